#pragma once

#include "selection/pool.hpp"
#include "selection/prices.hpp"
#include "selection/subset_search.hpp"

namespace nashgraph {

/// Chooses the best predictors from one pool at a time, by extended BIC:
///
///   T log det(the residual's covariance) + the prices of S.
class Predictors final : public Criterion {
 public:
  Predictors(const SelectionProblem& problem, const Covariance& covariance, Team& team);

  const Regression::Fit& choose(const Pool& pool);
  double score(const Regression::Fit& fit) override;

  /// These describe the last choice.
  [[nodiscard]] Regression& regression() { return regression_; }
  [[nodiscard]] const Prices& prices() const { return prices_; }

 private:
  const SelectionProblem& problem_;
  Regression regression_;
  Prices prices_;
  Matrix work_;
};

}  // namespace nashgraph
