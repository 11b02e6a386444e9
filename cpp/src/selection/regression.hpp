#pragma once

#include <vector>

#include "linalg/eigensystem.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// Regressions of one player on subsets S of a small pool, from a matrix of moments.
///
/// The matrix is kept swept on S, so trying a block in or out costs O(k^2) row operations.
/// Block 0 is the player itself. Columns that are constant or repeat others are passed over.
class Regression {
 public:
  /// The outcome for some S, with coefficients B.
  struct Fit {
    Matrix residual;     ///< The Schur complement on the player.
    Matrix spread;       ///< I + B'B. Only kept with a least eigenvalue.
    Index width = 0;     ///< The columns of S that count.
    Index n_blocks = 0;  ///< |S|
  };

  Regression(Index n_actions, Team& team);

  /// Copies the moments, and empties S. With a `least_eigenvalue`, a block may join S only if the
  /// moments of S keep clear of it.
  void load(const Eigen::Ref<const Matrix>& moments, double least_eigenvalue = 0);
  void clear();

  /// The fit with this block in or out, or null if it may not join. Valid until the next call.
  const Fit* preview(Index block);
  void toggle(Index block) { sweep(block, false); }

  /// Adds a block at a third of the cost. Until clear(), only later blocks may be tried or added.
  void append(Index block) { sweep(block, true); }
  const Fit& fit();

  /// The player's coefficients on a block of S, which must have been built without append().
  [[nodiscard]] Matrix slopes(Index block) const;

  [[nodiscard]] bool contains(Index block) const { return chosen_[block] != 0; }
  [[nodiscard]] Index n_blocks() const { return size_ / k_; }
  [[nodiscard]] double variance(Index column) const { return moments_(column, column); }

 private:
  [[nodiscard]] bool adds_nothing(Index column, double pivot) const;
  const Fit& summarise(Strided<double> own, Index added_blocks, Index added_columns);
  void sweep(Index block, bool for_good);

  Index k_;
  Index size_ = 0;
  Index n_chosen_ = 0;
  Index width_ = 0;
  Team& team_;
  Buffer<double> buffer_;
  Strided<double> moments_;
  Strided<double> swept_;
  Strided<double> trial_;     // The player's rows, one block's rows, and a spare.
  std::vector<char> chosen_;  // Per block.
  std::vector<double> in_;    // Per column: 1 if swept, else 0.
  std::vector<double> trial_in_;
  double least_eigenvalue_ = 0;
  Fit fit_;
};

}  // namespace nashgraph
