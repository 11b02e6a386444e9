#pragma once

#include <vector>

#include "covariance/relation.hpp"
#include "inference/moments.hpp"
#include "selection/pool.hpp"
#include "selection/prediction.hpp"

namespace nashgraph {

/// The fewest newcomers in a round, with so many actions.
Index least_batch(Index k);

/// A pool that is still growing.
struct Recruitment {
  Pool pool;

  /// The player less its regression on the pool's first players, in units of its own spread.
  /// Those who are most correlated with it are the next newcomers.
  Relation residual;

  double null_score = 0;  ///< The extended BIC of the known neighbours alone,
  double score = 0;       ///< and with the pool's predictors, the best prefix of those players.
};

/// Grows pools by forward regression, a batch of newcomers at a time. Each thread has its own.
///
/// It is far more lenient than any criterion that chooses from the pool: a player is kept unless it
/// helps less than the best few unrelated players would by chance. While most of the target is
/// unexplained, such a player is regressed on too. That finds a large coalition, which predicts
/// nothing until nearly all of it is there.
class Recruiter {
 public:
  explicit Recruiter(const Observations& data);

  /// Starts a pool from the player, followed by its known neighbours.
  Recruitment start(const std::vector<Player>& fixed);

  /// How many newcomers the next round should take.
  [[nodiscard]] Index batch(const Recruitment& recruitment) const;

  /// Takes in those newcomers who may matter. If there is nothing more to find, or the regression
  /// has reached `limit` candidates, it settles the pool's predictors and returns false.
  bool weigh(Recruitment& recruitment, const std::vector<Player>& newcomers, Index limit);

 private:
  using Blocks = SubsetSearch::Blocks;

  void load(const std::vector<Player>& players, Index n_regressors);
  [[nodiscard]] bool mostly_unexplained(const Recruitment& recruitment) const;
  double excess_over_chance(Index block);
  void step_forward(Recruitment& recruitment);
  void settle_predictors(Pool& pool);
  void describe(const std::vector<Player>& players, Relation& residual);

  const Observations& data_;
  PredictionScore criterion_;
  Moments moments_;
  Regression regression_;
  Eigensystem eigensystem_;
  std::vector<double> by_chance_;  // Per number of new columns: the gain to beat.
  Player player_ = 0;
  Blocks regressors_;  // In the order in which they joined, from the player itself.
  double misfit_ = 0;  // Of the regression on those,
  Index width_ = 0;    // and its columns.
};

}  // namespace nashgraph
