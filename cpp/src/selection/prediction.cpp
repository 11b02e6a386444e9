#include "selection/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

constexpr double kLeastResidual = 1e-10;  // Of a variance; below it a fit is exact.

}  // namespace

Predictors::Predictors(const SelectionProblem& problem, const Covariance& covariance, Team& team)
    : problem_(problem), regression_(problem, covariance, team), prices_(problem) {}

const Regression::Fit& Predictors::choose(const Pool& pool) {
  regression_.load(pool.players);
  prices_.load(regression_);
  SubsetSearch search(regression_, pool.n_fixed, *this);
  search.take_best_prefix();
  search.add_and_drop();
  return regression_.fit();
}

// The determinant is taken action by action, each given those before it, since their counts differ.
double Predictors::score(const Regression::Fit& fit) {
  const Index k = regression_.k();
  work_ = fit.residual;
  double total = 0;
  for (Index a = 0; a < k; ++a) {
    if (regression_.variance(a) == 0) continue;
    const double pivot = std::max(work_(a, a), 0.0) + kLeastResidual * regression_.variance(a);
    total += problem_.counts[regression_.player() * k + a] * std::log(pivot);
    for (Index b = a + 1; b < k; ++b) {
      const double slope = work_(b, a) / pivot;
      for (Index c = a + 1; c < k; ++c) work_(b, c) -= slope * work_(a, c);
    }
  }
  return total + prices_.of(fit);
}

}  // namespace nashgraph
