#pragma once

#include "inference/observations.hpp"
#include "selection/subset_search.hpp"

namespace nashgraph {

/// Extended BIC (Chen and Chen, 2008), for one player's predictors S at a time:
///
///   T log det(the residual's covariance) + log T for each weight + 2 log n for each neighbour.
///
/// The prices rise as S uses up the samples, to infinity when none are left.
class PredictionScore final : public Criterion {
 public:
  explicit PredictionScore(const Observations& data);

  void turn_to(Player player);
  double score(const Regression::Fit& fit) override;

  /// The first term alone.
  double misfit(const Regression::Fit& fit);

  /// The observations that a fit has not used up.
  [[nodiscard]] double left(const Regression::Fit& fit) const;

 private:
  const Observations& data_;
  Player player_ = 0;
  double per_neighbour_;
  double per_weight_ = 0;
  double gap_share_ = 0;
  Matrix work_;
};

}  // namespace nashgraph
