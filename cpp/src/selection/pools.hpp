#pragma once

#include <vector>

#include "inference/observations.hpp"
#include "screening/cache.hpp"
#include "selection/pool.hpp"

namespace nashgraph {

/// Replaces the targets' pools. In each round, a screen over all players finds those who are most
/// correlated with what a pool leaves unexplained, until only chance correlations are left.
void gather_pools(const Observations& data, const Cache& cache, const EdgeRules& rules,
                  const std::vector<Player>& targets, std::vector<Pool>& pools);

}  // namespace nashgraph
