#pragma once

#include <vector>

#include "nashgraph/select.hpp"
#include "paths.hpp"

namespace nashgraph {

/// One player's pool: itself, its known neighbours, then candidates in the order of its path.
struct Pool {
  std::vector<Player> players;
  Index n_fixed = 1;
  std::vector<Player> followers;  ///< Those that seem to answer to the player, not it to them.

  /// The player's block, appending it if it is new.
  Index block_of(Player player);
};

/// The path to take candidates from: alpha_max halved again and again.
Problem candidate_path(const SelectionProblem& problem);

/// Replaces the pools of the path's targets. Each is followed until it has brought in many more
/// candidates than prediction can use, or only chance correlations are left to enter.
void gather_pools(const SelectionProblem& problem, const Problem& path, Paths& paths, Team& team,
                  std::vector<Pool>& pools);

}  // namespace nashgraph
