#pragma once

#include <vector>

#include "covariance/relation.hpp"
#include "nashgraph/sparse_rows.hpp"
#include "runtime/memory.hpp"

namespace nashgraph {

/// Collects the rows of one or more games, from threads that each own different players.
class Neighbourhoods {
 public:
  Neighbourhoods(Index n_players, Index n_actions, MemoryBudget& budget)
      : k_(n_actions), budget_(budget), rows_(n_players) {}

  /// Adds the next game's row for the relation's own player. Zero blocks are left out.
  void add(const Relation& relation);

  /// The game made of each player's row number `index`. Players without one have no neighbours.
  [[nodiscard]] SparseRows game(Index index) const;

 private:
  Index k_;
  MemoryBudget& budget_;
  std::vector<SparseRows> rows_;  // Per player, a row for each game.
};

}  // namespace nashgraph
