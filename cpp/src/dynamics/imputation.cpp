#include "dynamics/imputation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "inference/draws.hpp"
#include "inference/moments.hpp"
#include "lags/filter.hpp"

namespace nashgraph {
namespace {

constexpr Index kSweeps = 4;  // Of Gibbs's sampler. Gaps that touch each other need more than one.

/// One series' part in a standardised shock, so many periods later.
struct Effect {
  Index shock;
  Index delay;
  double weight;
};

using Surprises =
    Eigen::Map<const Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

class Imputer {
 public:
  Imputer(const SelectionProblem& problem, const History& history, const Network& network,
          Team& team)
      : history_(history),
        k_(network.k()),
        surprises_(history.surprises, problem.n_inside() * k_, history.series.n_periods),
        shocks_(surprises_.rows(), surprises_.cols()),
        effects_(surprises_.rows()) {
    std::vector<Matrix> maps(problem.n_inside());
    std::vector<std::vector<Origin>> origins(problem.n_inside());
    team.for_each(problem.n_inside(), [&](Index index) {
      const auto player = static_cast<Player>(index);
      Network::Row row = network.row(player);
      for (const Player source : std::vector(row.sources)) {
        if (problem.origin(source).block >= problem.n_inside()) row.drop(source);
      }
      origins[player].push_back(problem.origin(player));
      for (const Player source : row.sources) origins[player].push_back(problem.origin(source));
      maps[player] = find_shocks(origins[player], row.to_residual());
    });
    for (Index shock = 0; shock < surprises_.rows(); ++shock) {
      const Matrix& map = maps[shock / k_];
      for (Index c = 0; c < map.cols(); ++c) {
        const Origin& origin = origins[shock / k_][c / k_];
        effects_[origin.block * k_ + c % k_].push_back({shock, origin.delay, map(shock % k_, c)});
      }
    }
  }

  void fill(std::vector<double>& values, Team& team) {
    const Eigen::ArrayXd skews = surprises_.isNaN().select(0, surprises_.cube()).rowwise().sum();
    std::vector<Index> order(skews.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](Index a, Index b) { return std::abs(skews[a]) < std::abs(skews[b]); });
    for (Index sweep = 0; sweep < kSweeps; ++sweep) {
      for (Index rank = 0; rank < length(order); ++rank) {
        team.checkpoint();
        const Index series = order[rank];
        draw(series, rank * kSweeps + sweep, skews[series] < 0 ? -1 : 1,
             &values[series * surprises_.cols()]);
      }
    }
  }

 private:
  /// Stores a player's shocks, standardised by those that it was seen to have, and returns their
  /// map.
  Matrix find_shocks(const std::vector<Origin>& origins, const Matrix& to_residual) {
    const Index periods = surprises_.cols();
    const Index first = origins[0].block * k_;
    Matrix own = Matrix::Zero(k_, periods);
    for (Index c = 0; c < to_residual.cols(); ++c) {
      const Origin& origin = origins[c / k_];
      const Index count = std::max<Index>(periods - origin.delay, 0);
      const auto source = surprises_.row(origin.block * k_ + c % k_).head(count);
      for (Index a = 0; a < k_; ++a)
        own.row(a).tail(count).array() += to_residual(a, c) * source.isNaN().select(0, source);
    }
    const Eigen::Array<double, 1, Eigen::Dynamic> seen =
        surprises_.middleRows(first, k_).colwise().sum().isFinite().cast<double>();
    const Matrix kept = own.array().rowwise() * seen;
    Matrix covariance = kept.lazyProduct(kept.transpose()) / std::max(seen.sum(), 1.0);
    regularise(covariance, 1e-6);
    const Matrix whitener = Eigensystem().whitener(covariance).transpose();
    shocks_.middleRows(first, k_) = whitener.lazyProduct(own).cast<float>();
    return whitener.lazyProduct(to_residual);
  }

  /// A value reaches the shocks through its own surprise, and through those that remember it.
  [[nodiscard]] std::vector<Effect> effects_of_value(Index series) const {
    const Filter memory(history_.memory, series);
    std::map<std::pair<Index, Index>, double> sums;
    for (const auto& [shock, delay, weight] : effects_[series]) {
      sums[{shock, delay}] += weight;
      for (Index tap = 0; tap < memory.size(); ++tap)
        sums[{shock, delay + memory.lag(tap)}] -= weight * memory.weight(tap);
    }
    std::vector<Effect> effects;
    effects.reserve(sums.size());
    for (const auto& [place, weight] : sums) effects.push_back({place.first, place.second, weight});
    return effects;
  }

  void draw(Index series, Index stream, double sign, double* values) {
    if (!surprises_.row(series).hasNaN()) return;
    const std::vector<Effect> effects = effects_of_value(series);
    for (Index number = 0; number < length(history_.series.starts); ++number) {
      const Range run = run_of(history_.series, number);
      for (Index t = run.first, end = t + run.count; t < end; ++t) {
        if (!std::isnan(surprises_(series, t))) continue;
        double pull = 0;
        double precision = 0;
        for (const auto& [shock, delay, weight] : effects) {
          if (t + delay >= end) continue;
          pull -= weight * shocks_(shock, t + delay);
          precision += weight * weight;
        }
        const double change =
            pull / precision + sign * normal_draw(stream, t) / std::sqrt(precision);
        values[t] += change;
        for (const auto& [shock, delay, weight] : effects) {
          if (t + delay < end) shocks_(shock, t + delay) += static_cast<float>(weight * change);
        }
      }
    }
  }

  const History& history_;
  Index k_;
  Surprises surprises_;
  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> shocks_;
  std::vector<std::vector<Effect>> effects_;  // Per series: those of its surprise.
};

}  // namespace

std::vector<double> imputed(const SelectionProblem& problem, const History& history,
                            const Network& network, Team& team) {
  const TimeSeries& series = history.series;
  std::vector<double> values(series.values, series.values + series.n_series * series.n_periods);
  Imputer(problem, history, network, team).fill(values, team);
  return values;
}

}  // namespace nashgraph
