#pragma once

#include <algorithm>
#include <vector>

#include "nashgraph/select.hpp"
#include "runtime/sizes.hpp"

namespace nashgraph {

/// One player's candidates. A player's place among them is its *block*.
struct Pool : Candidates {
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
