#include "selection/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr double kLeastResidual = 1e-10;  // Of a variance; below it a fit is exact.

}  // namespace

PredictionScore::PredictionScore(const Observations& data)
    : data_(data),
      per_neighbour_(2 * std::log(static_cast<double>(data.n_players()) + 2 * kFewPlayers)) {
  const std::vector<double>& counts = data.problem.counts;
  const double mean =
      std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
  gap_share_ = 1 - mean / *std::max_element(counts.begin(), counts.end());
}

void PredictionScore::turn_to(Player player) {
  player_ = player;
  // A neighbour with gaps explains only the rows in which it is observed, so true neighbours gain
  // less than the price assumes. The gain of an unrelated block of k^2 weights varies less, beside
  // its mean, as k grows, so larger blocks can be charged less without admitting any.
  const auto rank = static_cast<double>(std::max<Index>(data_.rank(player_), 1));
  const double discount = std::pow(rank, -std::min(0.25, gap_share_ / 2));
  per_weight_ = std::log(std::max(data_.count(player_), 4 * kHandful)) * discount;
}

double PredictionScore::left(const Regression::Fit& fit) const {
  return data_.count(player_) - static_cast<double>(fit.width + data_.rank(player_));
}

double PredictionScore::score(const Regression::Fit& fit) {
  if (fit.width > 0 && left(fit) < 1) return HUGE_VAL;
  const double price = per_weight_ * static_cast<double>(fit.width * data_.rank(player_)) +
                       per_neighbour_ * static_cast<double>(fit.n_blocks);
  return misfit(fit) + price * data_.count(player_) / std::max(left(fit), 1.0);
}

double PredictionScore::misfit(const Regression::Fit& fit) {
  const Index k = data_.k();
  double total = 0;
  // The determinant is taken action by action, each given those before it, since their counts
  // differ.
  work_ = fit.residual;
  for (Index a = 0; a < k; ++a) {
    const double variance = data_.variance(player_ * k + a);
    if (variance == 0) continue;
    const double pivot = std::max(work_(a, a), 0.0) + kLeastResidual * variance;
    total += data_.problem.counts[player_ * k + a] * std::log(pivot);
    for (Index b = a + 1; b < k; ++b) {
      const double slope = work_(b, a) / pivot;
      for (Index c = a + 1; c < k; ++c) work_(b, c) -= slope * work_(a, c);
    }
  }
  return total;
}

}  // namespace nashgraph
