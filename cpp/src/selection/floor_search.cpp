#include "selection/floor_search.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

constexpr double kStandardErrors = 4;     // How far above the floor a sufficient set may fall.
constexpr double kLeaningPrice = 4;       // In neighbours, of a set that holds a follower.
constexpr double kFloorSurcharge = 1.75;  // True neighbours gain far more at a floor than chance.

}  // namespace

/// Ranks the sets that reach the floor, and rules out the rest.
///
/// A coalition can stand in for a member, or a follower for one of its leaders. Stand-ins are more
/// numerous or bring more noise, so sets are ranked by their size and the log of their residual
/// variance, traded as extended BIC trades them at 100 samples.
class FloorSearch::Complexity final : public Criterion {
 public:
  explicit Complexity(FloorSearch& floor) : floor_(floor) {}

  double score(const Regression::Fit& fit) override {
    constexpr double kNeighboursPerLog = 6;
    const double ratio = floor_.noise_ratio(fit);
    if (ratio > 1 + kStandardErrors * floor_.ratio_error(fit)) return HUGE_VAL;
    const double spread = fit.spread.trace() / static_cast<double>(fit.spread.rows());
    return static_cast<double>(fit.n_blocks) +
           kNeighboursPerLog * std::log(spread * std::max(ratio, 0.5));
  }

 private:
  FloorSearch& floor_;
};

FloorSearch::FloorSearch(const SelectionProblem& problem, const Covariance& covariance, Team& team)
    : regression_(problem, covariance, team), prices_(problem) {}

double FloorSearch::misfit(const Regression::Fit& fit) {
  const Index k = regression_.k();
  spread_ = fit.spread;
  residual_ = fit.residual;
  double total = 0;
  for (Index a = 0; a < k; ++a) {
    if (regression_.variance(a) == 0) continue;
    const double pivot = spread_(a, a);
    total += prices_.count() * residual_(a, a) / (pivot * variance_);
    // Regress action a out of the later ones, in both matrices.
    for (Index b = a + 1; b < k; ++b) {
      const double slope = spread_(b, a) / pivot;
      for (Index c = a + 1; c < k; ++c) {
        spread_(b, c) -= slope * spread_(a, c);
        residual_(b, c) -= slope * residual_(a, c) +
                           (residual_(b, a) - slope * residual_(a, a)) * spread_(a, c) / pivot;
      }
    }
  }
  return total;
}

double FloorSearch::score(const Regression::Fit& fit) {
  return misfit(fit) + prices_.of(fit, kFloorSurcharge);
}

double FloorSearch::noise_ratio(const Regression::Fit& fit) {
  return (prices_.count() + misfit(fit) / prices_.rank()) / prices_.samples_left(fit);
}

double FloorSearch::ratio_error(const Regression::Fit& fit) const {
  // The second term allows for the error in the assumed variance.
  return std::sqrt(2 / (prices_.rank() * prices_.samples_left(fit))) + 0.005;
}

bool FloorSearch::choose(const Pool& pool, double variance,
                         const std::vector<SubsetSearch::Blocks>& starts,
                         const std::vector<Player>& followers) {
  variance_ = variance;
  regression_.load(pool.players);
  prices_.load(regression_);
  // A set that holds a whole relation of its own has an eigenvalue within sampling error of zero.
  regression_.shift_by(variance, variance * kStandardErrors * std::sqrt(2 / prices_.count()));

  Complexity complexity(*this);
  SubsetSearch fitting(regression_, pool.n_fixed, *this);
  SubsetSearch simplifying(regression_, pool.n_fixed, complexity);
  const auto leans_on = [&](Player player) {
    const auto place = std::find(pool.players.begin(), pool.players.end(), player);
    return place != pool.players.end() && regression_.contains(place - pool.players.begin());
  };
  std::vector<SubsetSearch::Blocks> seen;
  SubsetSearch::Blocks best;
  double least = HUGE_VAL;
  for (const SubsetSearch::Blocks& start : starts) {
    if (prices_.rank() == 0 || !fitting.restart()) return false;
    for (const Index block : start) fitting.try_adding(block);
    for (Index block = pool.n_fixed;
         block < regression_.n_blocks() && std::isinf(simplifying.score()); ++block) {
      fitting.try_adding(block);
    }
    fitting.add_and_drop();
    if (std::count(seen.begin(), seen.end(), fitting.members()) > 0) continue;
    seen.push_back(fitting.members());
    simplifying.swap(1e-3);
    double found = simplifying.score();
    if (std::any_of(followers.begin(), followers.end(), leans_on)) found += kLeaningPrice;
    if (found < least - 1e-6) {
      least = found;
      best = fitting.members();
    }
  }
  return std::isfinite(least) && fitting.restart(best);
}

}  // namespace nashgraph
