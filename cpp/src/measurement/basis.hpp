#pragma once

#include <vector>

#include "measurement/circuit.hpp"
#include "screening/edge_rules.hpp"

namespace nashgraph {

/// Circuits that are sure to be independent, as in Gaussian elimination: each has a *pivot* of its
/// own, and no pivot depends on itself through them. The other players are *free*.
///
/// Since every player's response is then one of these circuits, I - W has exactly their rank.
class Basis {
 public:
  Basis(const EdgeRules& rules, Index n_players);

  /// Takes in the circuits that can be given a pivot, and returns how many. The least burdens
  /// choose first, which is complete pivoting on standardised weights. It leaves free players that
  /// are nearly uncorrelated, in terms of whom the other relations are short.
  Index offer(const std::vector<Circuit>& offered);

  /// Gives a pivot a circuit that burdens it less, unless it would then depend on itself.
  void improve(Player pivot, const Circuit& circuit);

  [[nodiscard]] bool is_free(Player player) const { return circuit_of_[player] < 0; }
  [[nodiscard]] const Circuit& circuit_of(Player pivot) const {
    return circuits[circuit_of_[pivot]];
  }

  /// Whether the rules on edges let a member answer to all of the others.
  [[nodiscard]] bool may_own(Player player, const Circuit& circuit) const;

  /// Per player: the circuits that it is in, from the least burden to the greatest.
  [[nodiscard]] std::vector<std::vector<const Circuit*>> memberships() const;

  std::vector<Circuit> circuits;
  std::vector<Player> pivots;

 private:
  [[nodiscard]] bool closes_loop(Player pivot, const Circuit& circuit) const;

  const EdgeRules* rules_;
  std::vector<Index> circuit_of_;
};

}  // namespace nashgraph
