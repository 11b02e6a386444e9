#pragma once

namespace nashgraph {

/// The value that a standard normal variable exceeds with this small probability.
double normal_bound(double probability);

/// The value that a chi-squared variable exceeds with this small probability.
double chi_squared_bound(double degrees, double probability);

/// What a chi-squared statistic must exceed for a link among so many players to be believed.
///
/// Chance then links a player to 0.15 / sqrt(degrees count) others: one in a hundred for single
/// weights and 225 observations, and ever fewer with more evidence to be had, as under BIC. Unlike
/// BIC's price, it does not overcharge large blocks.
double link_bound(double degrees, double n_players, double count);

}  // namespace nashgraph
