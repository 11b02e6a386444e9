#pragma once

#include <vector>

#include "covariance/covariance.hpp"
#include "linalg/eigensystem.hpp"
#include "nashgraph/select.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// Regressions of one player on subsets S of a small pool, with the covariance H - shift I.
///
/// The matrix is kept swept on S, so trying a block in or out costs O(k^2) row operations.
/// Block 0 is the player itself. Columns that are constant or repeat others are passed over.
class Regression {
 public:
  /// The outcome for some S, with coefficients B.
  struct Fit {
    Matrix residual;     ///< The Schur complement: the residual's covariance less shift (I + B'B).
    Matrix spread;       ///< I + B'B. Only kept with a shift.
    Index width = 0;     ///< The columns of S that count.
    Index n_blocks = 0;  ///< |S|
  };

  Regression(const SelectionProblem& problem, const Covariance& covariance, Team& team);

  /// Gathers the pool's covariance, with each column multiplied by the problem's units.
  void load(const std::vector<Player>& pool);

  /// Sets the shift, which load() leaves at 0, for the next clear(). A block may then join S only
  /// if H_SS - shift I keeps clear of `least_eigenvalue`.
  void shift_by(double shift, double least_eigenvalue);

  /// Empties S.
  void clear();

  /// The fit with this block in or out, or null if it may not join. Valid until the next call.
  const Fit* preview(Index block);
  void toggle(Index block);
  const Fit& fit();

  [[nodiscard]] bool contains(Index block) const { return chosen_[block] != 0; }
  [[nodiscard]] Index n_blocks() const { return length(pool_); }
  [[nodiscard]] Index k() const { return k_; }
  [[nodiscard]] Player player() const { return pool_.front(); }
  [[nodiscard]] double variance(Index column) const { return gram_(column, column); }

  /// The trace of (H_SS - shift I)^-1.
  [[nodiscard]] double inverse_trace() const;

  /// The least eigenvalues of H on the player and S, one per action that the player varies.
  double mean_least_eigenvalue();

  /// The current coefficients, in the units of the covariance.
  void describe(Relation& relation) const;

 private:
  [[nodiscard]] bool adds_nothing(Index column, double pivot) const;
  const Fit& summarise(Strided<double> own, Index added_blocks);

  const SelectionProblem& problem_;
  const Covariance& covariance_;
  Index k_;
  Team& team_;
  Covariance::Scratch scratch_;
  Buffer<double> buffer_;
  Strided<double> gram_;
  Strided<double> swept_;
  Strided<double> trial_;  // The player's rows, one block's rows, and a spare.
  std::vector<Player> pool_;
  std::vector<double> units_;
  std::vector<char> chosen_;  // Per block.
  std::vector<double> in_;    // Per column: 1 if swept, else 0.
  std::vector<double> trial_in_;
  double shift_ = 0;
  double least_eigenvalue_ = 0;
  Fit fit_;
  Eigensystem eigensystem_;
};

}  // namespace nashgraph
