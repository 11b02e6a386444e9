#pragma once

#include <vector>

#include "selection/pool.hpp"
#include "selection/prices.hpp"
#include "selection/subset_search.hpp"

namespace nashgraph {

/// Chooses, from one pool at a time, the simplest set that explains the player up to noise.
///
/// If S suffices, regressing with H - variance I leaves residuals whose covariance is
/// variance (I + B'B). Followers would lower the residual too, but are not needed to reach that.
/// The criterion is T tr((I + B'B)^-1 residual) / variance, plus the prices of S.
class FloorSearch final : public Criterion {
 public:
  FloorSearch(const SelectionProblem& problem, const Covariance& covariance, Team& team);

  /// Searches from each start, preferring sets without `followers`. False if no set suffices.
  bool choose(const Pool& pool, double variance, const std::vector<SubsetSearch::Blocks>& starts,
              const std::vector<Player>& followers);
  double score(const Regression::Fit& fit) override;

  [[nodiscard]] Regression& regression() { return regression_; }
  [[nodiscard]] const Prices& prices() const { return prices_; }

  /// The noise variance that the residuals suggest over the one assumed, and its standard error.
  [[nodiscard]] double noise_ratio(const Regression::Fit& fit);
  [[nodiscard]] double ratio_error(const Regression::Fit& fit) const;

 private:
  class Complexity;

  double misfit(const Regression::Fit& fit);

  Regression regression_;
  Prices prices_;
  double variance_ = 0;
  Matrix spread_;
  Matrix residual_;
};

}  // namespace nashgraph
