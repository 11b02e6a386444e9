#pragma once

#include <vector>

#include "inference/observations.hpp"
#include "lasso/paths.hpp"
#include "selection/pool.hpp"

namespace nashgraph {

/// The path to take candidates from: alpha_max halved again and again.
Problem candidate_path(const SelectionProblem& problem);

/// Replaces the pools of the path's targets. Each is followed until it has brought in many more
/// candidates than prediction can use, or only chance correlations are left to enter.
void gather_pools(const Observations& data, const Problem& path, Paths& paths,
                  std::vector<Pool>& pools);

}  // namespace nashgraph
