#pragma once

#include "shocks/chain.hpp"

namespace nashgraph {

/// How much larger than chance the correlations are that the network leaves unexplained: at
/// least 1.
///
/// No linear model is exactly true of real data, so on long panels ever more links look
/// significant. As in genomic control (Devlin and Roeder, 1999), the misfit is read from the median
/// statistic, here among players two links apart.
double overdispersion(Chain& chain);

/// The same among players who have nothing to do with each other. It exceeds 1 if the series are
/// worth fewer observations than they were counted as.
double overcounting(Chain& chain);

/// The typical correlation between the sizes of linked players' shocks, which is 0 if shocks are
/// independent. It is positive when responses bend, or vary from row to row. A linear fit then
/// misses about that share of each strong link, and weak links nearby take up what it misses.
double dependence(const Chain& chain);

}  // namespace nashgraph
