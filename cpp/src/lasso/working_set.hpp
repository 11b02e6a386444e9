#pragma once

#include <vector>

#include "covariance/covariance.hpp"
#include "lasso/subproblem.hpp"
#include "linalg/eigensystem.hpp"

namespace nashgraph {

/// Gives each candidate the coordinates in which its own covariance is diagonal. Rotation leaves
/// the penalty as it is. One thread's working sets share one, so each player is diagonalised once.
class Axes {
 public:
  Axes(Index n_players, Index n_actions, MemoryBudget& budget);

  /// The k x k rotation Q, followed by a row of eigenvalues: block = Q diag Q'. Axes whose
  /// variance is `round_off` or less are set to zero, so that no weight is ever put on them.
  void diagonalise(Strided<double> block, double round_off, Strided<double> out);
  void of_player(Player player, Strided<double> block, Strided<double> out);

  Eigensystem eigensystem;

 private:
  Index k_;
  std::vector<bool> known_;
  Buffer<double> cache_;
};

/// The candidate neighbours of one player, with their exact covariance as a Subproblem.
///
/// Known neighbours have no penalty, so they are regressed out of the player and of every
/// candidate. The residual is then orthogonal to them, as the duality gap requires.
class WorkingSet {
 public:
  /// What the working sets of one thread share.
  struct Scratch {
    Scratch(Index n_players, Index n_actions, MemoryBudget& budget)
        : covariance(budget), axes(n_players, n_actions, budget), rows(budget) {}
    Covariance::Scratch covariance;
    Axes axes;
    Buffer<double> rows;
  };

  WorkingSet(const Covariance& covariance, Index n_actions, Scratch& scratch);

  void start(Player target, const std::vector<Player>& known);
  void admit(const std::vector<Player>& players, const std::vector<double>& factors);

  /// Sets a block of the subproblem from a row-major W_ij. The caller then refreshes.
  void set_weights(Index block, const double* weights);

  /// Describes the current residual in the original coordinates.
  void describe(Relation& relation) const;

  /// What round-off in H can hide at this residual: a pull this strong, and this much objective.
  struct RoundOff {
    double pull;
    double objective;
  };
  [[nodiscard]] RoundOff round_off(const Relation& relation) const;

  /// The objective at W = 0.
  [[nodiscard]] double null_objective() const { return traces_.front(); }

  /// The target and its known neighbours.
  [[nodiscard]] Index n_leading() const { return length(players_) - problem.n_blocks(); }

  Subproblem problem;

 private:
  void regress_out_known(Strided<double> rows, Index first);
  void store_rotated(Strided<double> rows, Index first);

  const Covariance& covariance_;
  Index k_;
  Scratch& scratch_;
  std::vector<Player> players_;  // The target, its known neighbours, then the candidates.
  std::vector<double> axes_;     // (k + 1) x k per candidate.
  std::vector<double> turned_;
  double hidden_pull_ = 0;      // Along the axes that were set to zero.
  std::vector<double> traces_;  // Of H_jj for each of players_.

  Matrix whitener_;  // Of the known neighbours.
  Matrix loadings_;  // Covariance of the target, then each candidate, with the whitened known ones.
};

}  // namespace nashgraph
