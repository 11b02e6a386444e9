#pragma once

#include <algorithm>
#include <vector>

#include "runtime/sizes.hpp"

namespace nashgraph {

/// The players from whom one player's neighbours are chosen. A player's place in it is its *block*.
struct Pool {
  std::vector<Player> players;  ///< Itself, its known neighbours, then candidates, best first.
  Index n_fixed = 1;            ///< Itself and its known neighbours.
  bool capped = false;          ///< Whether the limit on candidates kept out some that it needed.

  /// The best predictors, if they were chosen when the pool last had this many players.
  std::vector<Player> predictors = {};
  Index n_weighed = 0;

  /// The player's block, appending it if it is new.
  Index block_of(Player player) {
    const Index block = std::find(players.begin(), players.end(), player) - players.begin();
    if (block == length(players)) players.push_back(player);
    return block;
  }
};

}  // namespace nashgraph
