#pragma once

#include "inference/moments.hpp"
#include "selection/pool.hpp"
#include "selection/subset_search.hpp"

namespace nashgraph {

/// Chooses the best predictors from one pool at a time, by extended BIC (Chen and Chen, 2008):
///
///   T log det(the residual's covariance) + log T for each weight + 2 log n for each neighbour.
///
/// The prices rise as S uses up the samples, to infinity when none are left.
class Predictors final : public Criterion {
 public:
  explicit Predictors(const Observations& data);

  /// The player, its known neighbours, and its other predictors.
  const std::vector<Player>& choose(Pool& pool);
  double score(const Regression::Fit& fit) override;

 private:
  const Observations& data_;
  Moments moments_;
  Regression regression_;
  Player player_ = 0;
  double per_neighbour_;
  double per_weight_ = 0;
  double gap_share_ = 0;
  Matrix work_;
};

}  // namespace nashgraph
