#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "lags/filter.hpp"
#include "runtime/team.hpp"

namespace nashgraph {
namespace {

constexpr Index kCachedPeriods = 1024;  // Filtered at once, so that every lag finds them in cache.
constexpr Index kFewPeriods = 10;

/// Works out the expectations of one stretch of a series at a time, from its first observed value.
///
/// The observed values are filtered all at once. Each gap then passes its expected value on to the
/// later periods that look back at it, together with the size of its error. Errors are added as if
/// they were perfectly correlated, which is exact for a filter of one lag.
class Forecaster {
 public:
  void run(const Filter& memory, const double* values, Index count, const Expectations& out) {
    const ConstValues given(values, count);
    const bool gaps = std::isnan(given.sum());
    if (gaps) {
      observed_ = given.isNaN().select(0, given);
      errors_.setZero(count);
    }
    for (Index piece = 0; piece * kCachedPeriods < count; ++piece) {
      const Range periods = Range::piece(piece, kCachedPeriods, count);
      memory.apply(gaps ? observed_.data() : values, periods, out.expected + periods.first);
    }
    if (out.pushes != nullptr) Values(out.expected, count) += ConstValues(out.pushes, count);

    double total = values[0];
    for (Index age = 1; age < (gaps ? count : std::min(count, memory.reach())); ++age) {
      double& expected = out.expected[age];
      if (age < memory.reach()) expected += memory.beyond(age) * total / static_cast<double>(age);
      total += std::isnan(values[age]) ? expected : values[age];
      if (std::isnan(values[age])) pass_on(memory, age, count, out.expected);
    }
    out.expected[0] = NAN;
    if (out.doubts == nullptr) return;
    if (gaps) Values(out.doubts, count) = errors_.square();
    add_early_doubts(memory, count, out.doubts);
  }

 private:
  /// A value from before the start is about as unknown as one a few periods ahead. That matters
  /// only to a smooth series, in which it is worth more than a whole surprise.
  static void add_early_doubts(const Filter& memory, Index count, double* doubts) {
    std::array<double, kFewPeriods> echoes{1};
    double spread = 1;
    for (Index age = 1; age < kFewPeriods; ++age) {
      for (Index tap = 0; tap < memory.size() && memory.lag(tap) <= age; ++tap)
        echoes[age] += memory.weight(tap) * echoes[age - memory.lag(tap)];
      spread += echoes[age] * echoes[age];
    }
    for (Index age = 1; age < std::min(count, kFewPeriods); ++age) {
      double unknown = 0;
      for (Index tap = 0; tap < memory.size() && memory.lag(tap) <= kFewPeriods; ++tap)
        unknown += memory.lag(tap) > age ? spread * memory.weight(tap) * memory.weight(tap) : 0;
      doubts[age] += unknown > 1 ? unknown : 0;
    }
  }

  void pass_on(const Filter& memory, Index gap, Index count, double* expected) {
    const double error = std::copysign(std::sqrt(errors_[gap] * errors_[gap] + 1), errors_[gap]);
    for (Index tap = 0; tap < memory.size() && gap + memory.lag(tap) < count; ++tap) {
      expected[gap + memory.lag(tap)] += memory.weight(tap) * expected[gap];
      errors_[gap + memory.lag(tap)] += memory.weight(tap) * error;
    }
  }

  Eigen::ArrayXd observed_;
  Eigen::ArrayXd errors_;
};

Expectations from(const Expectations& all, Index cell) {
  return {all.pushes == nullptr ? nullptr : all.pushes + cell, all.expected + cell,
          all.doubts == nullptr ? nullptr : all.doubts + cell};
}

}  // namespace

void expect(const TimeSeries& series, const SparseRows& memory, const Expectations& out,
            const Resources& resources) {
  validate(series, memory, series.n_series);
  if (std::count(memory.columns.begin(), memory.columns.end(), 0) > 0)
    throw std::invalid_argument("a memory's lags must be at least 1");
  const Index count = series.n_periods;
  const auto work = static_cast<double>(count) *
                    static_cast<double>(length(memory.columns) + 8 * series.n_series);
  Team::run(resources, work, [&](Team& team) {
    team.for_each_with(series.n_series, [&] {
      return [&, forecaster = Forecaster()](Index index) mutable {
        const Filter filter(memory, index);
        const Expectations own = from(out, index * count);
        if (own.doubts != nullptr) Values(own.doubts, count).setZero();
        Values(own.expected, count).setConstant(filter.size() > 0 ? NAN : 0);
        if (filter.size() == 0) {
          if (own.pushes != nullptr) std::copy_n(own.pushes, count, own.expected);
          return;
        }
        for (Index number = 0; number < length(series.starts); ++number) {
          const Range run = run_of(series, number);
          const Index first = first_observed(series, index, run);
          const Index left = run.first + run.count - first;
          if (left > 0)
            forecaster.run(filter, series.values + index * count + first, left, from(own, first));
        }
      };
    });
  });
}

}  // namespace nashgraph
