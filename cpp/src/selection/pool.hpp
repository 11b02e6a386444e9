#pragma once

#include <algorithm>
#include <vector>

#include "nashgraph/select.hpp"
#include "runtime/sizes.hpp"

namespace nashgraph {

/// One player's candidates. A player's place among them is its *block*.
struct Pool : Candidates {
  /// The player, its known neighbours and its best predictors.
  [[nodiscard]] std::vector<Player> predictors() const {
    return {players.begin(), players.begin() + n_fixed + n_predictors};
  }

  /// The player's block, appending it if it is new.
  Index block_of(Player player) {
    const Index block = std::find(players.begin(), players.end(), player) - players.begin();
    if (block == length(players)) players.push_back(player);
    return block;
  }
};

}  // namespace nashgraph
