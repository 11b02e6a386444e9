#pragma once

#include <cmath>
#include <vector>

#include "nashgraph/sparse_rows.hpp"

namespace nashgraph {

/// Which edges may appear, and at what multiple of the penalty.
///
/// No player answers to itself. A factor of 0 makes an edge known, and infinity forbids it. Where
/// candidates are given, every other edge that is not known is forbidden too, as is every such
/// edge from a barred player.
class EdgeRules {
 public:
  /// The rules of a Problem or a SelectionProblem, which must outlive them.
  template <class Given, class = decltype(Given::factors)>
  explicit EdgeRules(const Given& problem)
      : factors_(&problem.factors), candidates_(&problem.candidates) {}

  /// The same rules with the marked players barred. The marks must outlive them too.
  [[nodiscard]] EdgeRules without(const std::vector<bool>& barred) const;

  /// Throws std::invalid_argument unless these are rules for so many players.
  void validate(Index n_players) const;

  /// The edge's penalty factor: 0 if it is known, and infinity if it may not appear.
  [[nodiscard]] double factor(Player target, Player source) const;

  [[nodiscard]] bool allows(Player target, Player source) const {
    return std::isfinite(factor(target, source));
  }

  /// A lower bound on the target's positive factors.
  [[nodiscard]] double least_factor(Player target) const;

  /// Replaces `sources` with the target's known neighbours.
  void list_known(Player target, std::vector<Player>& sources) const;

  /// Whether only listed candidates may appear, so that nobody else needs checking.
  [[nodiscard]] bool restricted() const { return candidates_->given(); }
  [[nodiscard]] const SparseRows& candidates() const { return *candidates_; }

 private:
  const SparseRows* factors_;
  const SparseRows* candidates_;
  const std::vector<bool>* barred_ = nullptr;
};

}  // namespace nashgraph
