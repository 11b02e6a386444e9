#include "subset_search.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

constexpr double kStandardErrors = 4;     // How far above the floor a sufficient set may fall.
constexpr double kLeastResidual = 1e-10;  // Of a variance; below it a fit is exact.
constexpr double kProgress = 1e-6;        // The least gain for which a search moves.
constexpr double kLeaningPrice = 4;       // In neighbours, of a set that holds a follower.
constexpr double kFloorSurcharge = 1.75;  // True neighbours gain far more at a floor than chance.
constexpr double kLeastPlayers = 40;      // Added to n, or small games would admit chance edges.
constexpr Index kNone = -1;

}  // namespace

SubsetSearch::SubsetSearch(const SelectionProblem& problem, const Covariance& covariance,
                           Team& team)
    : problem_(problem),
      regression_(problem, covariance, team),
      neighbour_price_(2 *
                       std::log(static_cast<double>(problem.samples.n_players) + kLeastPlayers)) {
  const Eigen::Map<const Eigen::ArrayXd> counts(problem.counts.data(), length(problem.counts));
  gap_share_ = 1 - counts.mean() / counts.maxCoeff();
}

void SubsetSearch::load(const Pool& pool, double variance) {
  regression_.load(pool.players);
  n_fixed_ = pool.n_fixed;
  variance_ = variance;
  count_ = rank_ = 0;
  for (Index a = 0; a < regression_.k(); ++a) {
    if (regression_.variance(a) == 0) continue;
    count_ += problem_.counts[regression_.player() * regression_.k() + a];
    ++rank_;
  }
  count_ = rank_ > 0 ? count_ / rank_ : 1;
  // Gaps dilute true gains. Chance gains concentrate as blocks grow, which leaves room to give
  // some of that back.
  const double discount = std::pow(std::max(rank_, 1.0), -std::min(0.25, gap_share_ / 2));
  weight_price_ = std::log(std::max(count_, 20.0)) * discount;
}

// Leaves only the known neighbours in S; false if they are too collinear for this variance.
bool SubsetSearch::restart() {
  // A set that holds a whole relation of its own has an eigenvalue within sampling error of zero.
  regression_.reset(variance_, variance_ * kStandardErrors * std::sqrt(2 / count_));
  for (Index block = 1; block < n_fixed_; ++block) {
    if (regression_.preview(block) == nullptr) return false;
    regression_.toggle(block);
  }
  return true;
}

SubsetSearch::Blocks SubsetSearch::members() const {
  Blocks blocks;
  for (Index block = n_fixed_; block < regression_.n_blocks(); ++block) {
    if (regression_.contains(block)) blocks.push_back(block);
  }
  return blocks;
}

const Residual& SubsetSearch::residual() {
  regression_.describe(residual_);
  return residual_;
}

double SubsetSearch::samples_left(const Fit& fit) const {
  return std::max(count_ - static_cast<double>(fit.width), 1.0);
}

// Minus twice the log likelihood, up to a constant. At a floor it is T tr(spread^-1 residual) /
// variance; for prediction, T log det(residual), taken action by action since their counts differ.
double SubsetSearch::misfit(const Fit& fit) {
  const Index k = regression_.k();
  work_ = variance_ > 0 ? fit.spread : fit.residual;
  solved_ = fit.residual;
  double total = 0;
  for (Index a = 0; a < k; ++a) {
    if (regression_.variance(a) == 0) continue;
    double pivot = work_(a, a);
    if (variance_ > 0) {
      total += count_ * solved_(a, a) / (pivot * variance_);
    } else {
      pivot = std::max(pivot, 0.0) + kLeastResidual * regression_.variance(a);
      total += problem_.counts[regression_.player() * k + a] * std::log(pivot);
    }
    // Regress action a out of the later ones, in both matrices.
    for (Index b = a + 1; b < k; ++b) {
      const double slope = work_(b, a) / pivot;
      for (Index c = a + 1; c < k; ++c) {
        work_(b, c) -= slope * work_(a, c);
        solved_(b, c) -=
            slope * solved_(a, c) + (solved_(b, a) - slope * solved_(a, a)) * work_(a, c) / pivot;
      }
    }
  }
  return total;
}

// Extended BIC: a price per weight and per neighbour, inflated as S uses up the samples.
double SubsetSearch::score(const Fit* fit) {
  if (fit == nullptr || (fit->width > 0 && samples_left(*fit) < rank_ + 1)) return HUGE_VAL;
  const double penalty =
      weight_price_ * static_cast<double>(fit->width) * rank_ +
      (variance_ > 0 ? kFloorSurcharge : 1) * neighbour_price_ * static_cast<double>(fit->n_blocks);
  return misfit(*fit) + penalty * count_ / std::max(samples_left(*fit) - rank_, 1.0);
}

bool SubsetSearch::try_adding(Index block) {
  if (regression_.contains(block) || std::isinf(score(regression_.preview(block)))) return false;
  regression_.toggle(block);
  return true;
}

// Drops the least useful block while that lowers the score, else adds the most useful one.
void SubsetSearch::improve() {
  double current = score(&regression_.fit());
  for (Index move = 0; move < 4 * regression_.n_blocks(); ++move) {
    Index best = kNone;
    for (const bool dropping : {true, false}) {
      for (Index block = n_fixed_; block < regression_.n_blocks(); ++block) {
        if (regression_.contains(block) != dropping) continue;
        const double next = score(regression_.preview(block));
        if (next < current - kProgress) {
          current = next;
          best = block;
        }
      }
      if (best != kNone) break;
    }
    if (best == kNone) return;
    regression_.toggle(best);
  }
}

void SubsetSearch::by_prediction(const Pool& pool) {
  load(pool, 0);
  restart();
  // Starting from the best prefix finds neighbours that are useful only together.
  double best = score(&regression_.fit());
  Index best_end = n_fixed_;
  for (Index block = n_fixed_; block < regression_.n_blocks() && try_adding(block); ++block) {
    const double next = score(&regression_.fit());
    if (next < best) {
      best = next;
      best_end = block + 1;
    }
  }
  restart();
  for (Index block = n_fixed_; block < best_end; ++block) regression_.toggle(block);
  improve();
}

double SubsetSearch::own_variance() const {
  double total = 0;
  for (Index a = 0; a < regression_.k(); ++a) total += regression_.variance(a);
  return total / rank_;
}

SubsetSearch::Interval SubsetSearch::noise_variance() {
  const double least = regression_.mean_least_eigenvalue();
  const double left = samples_left(regression_.fit()) / count_;
  const double edge = 1 - std::sqrt(std::max(1 - left, 0.0));
  return {least / left, least / (edge * edge)};
}

double SubsetSearch::noise_ratio(const Fit& fit) {
  return (count_ + misfit(fit) / rank_) / samples_left(fit);
}

double SubsetSearch::ratio_error(const Fit& fit) const {
  // The second term allows for the error in the assumed variance.
  return std::sqrt(2 / (rank_ * samples_left(fit))) + 0.005;
}

double SubsetSearch::coefficient_error() {
  const double inverse = regression_.inverse_trace();
  const Fit& fit = regression_.fit();
  const double width = std::max(static_cast<double>(fit.width), 1.0);
  return std::sqrt(variance_ * fit.spread.trace() * inverse * (1 + variance_ * inverse / width) /
                   count_);
}

// Several sets can reach the floor: a coalition can stand in for a member, or a follower for one
// of its leaders. Stand-ins are more numerous or bring more noise, so sets are ranked by their size
// and the log of their residual variance, traded as extended BIC trades them at 100 samples.
double SubsetSearch::complexity(const Fit* fit) {
  constexpr double kNeighboursPerLog = 6;
  if (fit == nullptr) return HUGE_VAL;
  const double ratio = noise_ratio(*fit);
  if (ratio > 1 + kStandardErrors * ratio_error(*fit)) return HUGE_VAL;
  const double spread = fit->spread.trace() / static_cast<double>(regression_.k());
  return static_cast<double>(fit->n_blocks) +
         kNeighboursPerLog * std::log(spread * std::max(ratio, 0.5));
}

// Swaps members for others while that lowers the complexity, which it returns.
double SubsetSearch::simplify() {
  double current = complexity(&regression_.fit());
  for (bool moved = std::isfinite(current); moved;) {
    moved = false;
    for (const Index member : members()) {
      regression_.toggle(member);
      Index best = member;
      for (Index block = n_fixed_; block < regression_.n_blocks(); ++block) {
        if (block == member || regression_.contains(block)) continue;
        const double next = complexity(regression_.preview(block));
        if (next < current - 1e-3) {
          current = next;
          best = block;
        }
      }
      regression_.toggle(best);
      moved = moved || best != member;
    }
  }
  return current;
}

bool SubsetSearch::by_noise_floor(const Pool& pool, double variance,
                                  const std::vector<Blocks>& starts) {
  load(pool, variance);
  std::vector<Blocks> seen;
  Blocks best;
  double least = HUGE_VAL;
  for (const Blocks& start : starts) {
    if (rank_ == 0 || !restart()) return false;
    for (const Index block : start) try_adding(block);
    for (Index block = n_fixed_;
         block < regression_.n_blocks() && std::isinf(complexity(&regression_.fit())); ++block) {
      try_adding(block);
    }
    improve();
    if (std::count(seen.begin(), seen.end(), members()) > 0) continue;
    seen.push_back(members());
    double found = simplify();
    const auto follower = [&](Player player) {
      const auto place = std::find(pool.players.begin(), pool.players.end(), player);
      return place != pool.players.end() && regression_.contains(place - pool.players.begin());
    };
    if (std::any_of(pool.followers.begin(), pool.followers.end(), follower)) found += kLeaningPrice;
    if (found < least - kProgress) {
      least = found;
      best = members();
    }
  }
  if (std::isinf(least)) return false;
  restart();
  for (const Index block : best) regression_.toggle(block);
  return true;
}

}  // namespace nashgraph
