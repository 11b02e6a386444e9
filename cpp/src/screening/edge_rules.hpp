#pragma once

#include <cmath>
#include <vector>

#include "nashgraph/solve.hpp"

namespace nashgraph {

/// Which edges may appear, and at what multiple of the penalty.
///
/// No player answers to itself. A factor of 0 makes an edge known, and infinity forbids it. Where
/// candidates are given, every other edge that is not known is forbidden too, as is every such
/// edge from a barred player.
class EdgeRules {
 public:
  explicit EdgeRules(const Problem& problem) : problem_(&problem) {}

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
  [[nodiscard]] bool restricted() const { return problem_->candidates.given(); }

 private:
  const Problem* problem_;
};

}  // namespace nashgraph
