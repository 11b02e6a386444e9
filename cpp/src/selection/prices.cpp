#include "selection/prices.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

// The prices are derived for large n and T. Below these sizes they would admit chance edges.
constexpr double kLeastPlayers = 40;
constexpr double kLeastSamples = 20;

}  // namespace

Prices::Prices(const SelectionProblem& problem)
    : problem_(problem),
      per_neighbour_(2 * std::log(static_cast<double>(problem.samples.n_players) + kLeastPlayers)) {
  const Eigen::Map<const Eigen::ArrayXd> counts(problem.counts.data(), length(problem.counts));
  gap_share_ = 1 - counts.mean() / counts.maxCoeff();
}

void Prices::load(const Regression& regression) {
  count_ = rank_ = 0;
  for (Index a = 0; a < regression.k(); ++a) {
    if (regression.variance(a) == 0) continue;
    count_ += problem_.counts[regression.player() * regression.k() + a];
    ++rank_;
  }
  count_ = rank_ > 0 ? count_ / rank_ : 1;
  // A neighbour with gaps explains only the rows in which it is observed, so true neighbours gain
  // less than the price assumes. The gain of an unrelated block of k^2 weights varies less, beside
  // its mean, as k grows, so larger blocks can be charged less without admitting any.
  const double discount = std::pow(std::max(rank_, 1.0), -std::min(0.25, gap_share_ / 2));
  per_weight_ = std::log(std::max(count_, kLeastSamples)) * discount;
}

double Prices::samples_left(const Regression::Fit& fit) const {
  return std::max(count_ - static_cast<double>(fit.width), 1.0);
}

double Prices::of(const Regression::Fit& fit, double surcharge) const {
  if (fit.width > 0 && samples_left(fit) < rank_ + 1) return HUGE_VAL;
  const double price = per_weight_ * static_cast<double>(fit.width) * rank_ +
                       surcharge * per_neighbour_ * static_cast<double>(fit.n_blocks);
  return price * count_ / std::max(samples_left(fit) - rank_, 1.0);
}

}  // namespace nashgraph
