#pragma once

#include <vector>

#include "dynamics/network.hpp"
#include "nashgraph/select.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// Returns the history's series with each gap drawn from its distribution given all that was seen,
/// under a network among the whitened series.
///
/// Comparing two directions of a link needs the same rows in both players' equations, so no
/// equation may leave out its own gaps. A best guess would be too regular, and fake links through
/// it. The draws depend on neither the order nor the signs of the series.
std::vector<double> imputed(const SelectionProblem& problem, const History& history,
                            const Network& network, Team& team);

}  // namespace nashgraph
