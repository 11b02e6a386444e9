#pragma once

#include <vector>

#include "dynamics/network.hpp"
#include "inference/observations.hpp"
#include "selection/pool.hpp"

namespace nashgraph {

/// Returns each player's row in a good network without cycles.
///
/// Where responses are strong, a player's siblings predict it as well as its sources do, and no
/// move of one link finds the way out. This searches over orders of the players instead, in which
/// each takes its best predictors among those before it (Andrews and others' BOSS, 2023). Start 0
/// is from the players whom the others predict best, and each other start is from a shuffle of
/// that.
std::vector<Network::Row> acyclic_rows(const Observations& data, const std::vector<Pool>& pools,
                                       Index start);

}  // namespace nashgraph
