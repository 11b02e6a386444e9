#pragma once

#include <vector>

#include "inference/refit.hpp"
#include "screening/edge_rules.hpp"
#include "selection/pool.hpp"

namespace nashgraph {

/// Learns x = W x + u, in which shocks are independent across players and the graph may have
/// cycles.
///
/// A Chain starts as if the panel were short, which lets directions settle among the strong links
/// before weak links can cover for wrong ones. The panel's length is then doubled until it is
/// whole, or as long as the model's misfit allows. The chain's visits decide the links and their
/// directions, and a link that a few rows carry is dropped.
std::vector<Response> learn_shocks(const Observations& data, const EdgeRules& rules,
                                   const std::vector<Pool>& pools);

}  // namespace nashgraph
