#pragma once

#include <vector>

#include "selection/regression.hpp"

namespace nashgraph {

/// Judges the subsets of one pool. Lower is better, and infinity rules a subset out.
class Criterion {
 public:
  Criterion() = default;
  Criterion(const Criterion&) = delete;
  Criterion& operator=(const Criterion&) = delete;
  virtual ~Criterion() = default;

  virtual double score(const Regression::Fit& fit) = 0;

  /// Whether a subset leaves so little that no longer prefix need be tried.
  virtual bool suffices(const Regression::Fit& /*fit*/) { return false; }
};

/// Local search for the subset S of a pool that a criterion likes best. The regression holds S,
/// whose first `n_fixed` blocks, the player and its known neighbours, never move.
class SubsetSearch {
 public:
  using Blocks = std::vector<Index>;

  SubsetSearch(Regression& regression, Index n_fixed, Criterion& criterion)
      : regression_(regression), n_fixed_(n_fixed), criterion_(criterion) {}

  /// Makes S the known neighbours, and those of these blocks that the criterion lets join.
  void restart(const Blocks& blocks = {});

  /// Makes S the best prefix of the blocks that may join, which finds neighbours that are useful
  /// only together.
  void take_best_prefix();

  /// Drops the least useful block while that lowers the score, else adds the most useful one.
  void add_and_drop();

  /// Lets a block join S, or keeps it out. Returns whether S changed: it takes the block in at once
  /// if that lowers the score.
  bool allow(Index block, bool allowed);

  [[nodiscard]] double score() { return criterion_.score(regression_.fit()); }

  /// S without the known neighbours.
  [[nodiscard]] Blocks members() const;

 private:
  bool try_adding(Index block);
  double score_with_toggled(Index block);

  Regression& regression_;
  Index n_fixed_;
  Criterion& criterion_;
  std::vector<char> barred_;  // Per block, once any is.
};

}  // namespace nashgraph
