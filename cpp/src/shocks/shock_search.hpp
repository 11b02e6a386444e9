#pragma once

#include <vector>

#include "inference/refit.hpp"
#include "screening/edge_rules.hpp"
#include "selection/pool.hpp"

namespace nashgraph {

/// Learns x = W x + u, in which shocks are independent across players and the graph may have
/// cycles.
///
/// A search on the whitened series gives a shortlist of links. Those are then sampled, on the
/// unfiltered series if the problem has them, and the responses are the means over that sample.
std::vector<Response> learn_shocks(const Observations& data, const EdgeRules& rules,
                                   const std::vector<Pool>& pools);

}  // namespace nashgraph
