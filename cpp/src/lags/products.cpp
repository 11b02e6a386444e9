#include "lags/products.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "linalg/dots.hpp"

namespace nashgraph {
namespace {

constexpr Index kPiece = 256;  // Periods whose terms are held at once.

void add_earlier_means(const Filter& filter, const double* values, Range ages, double* out) {
  if (ages.first >= filter.reach()) return;
  double total = std::accumulate(values, values + ages.first, 0.0);
  for (Index age = ages.first; age < std::min(ages.first + ages.count, filter.reach()); ++age) {
    if (age > 0) out[age - ages.first] += filter.beyond(age) * total / static_cast<double>(age);
    total += values[age];
  }
}

}  // namespace

LagMultiplier::LagMultiplier(const TimeSeries& series, const LagRegressions& regressions,
                             Team& team)
    : series_(series),
      regressions_(regressions),
      team_(team),
      buffer_(team.memory()),
      terms_{buffer_.zeros(regressions.size() * odd_stride(kPiece)), odd_stride(kPiece)} {
  for (Index row = 0; row < regressions.size(); ++row) rows_.push_back(terms_(row));
  for (Index row = 0; row < regressions.filters.n_rows(); ++row)
    reach_ = std::max(reach_, Filter(regressions.filters, row).reach());
}

void LagMultiplier::run(Index regression, Strided<double> out) {
  const Index size = regressions_.size();
  std::fill_n(out.data, size * size, 0.0);
  for (Index number = 0; number < length(series_.starts); ++number) {
    const Range periods = shared_periods(regression, run_of(series_, number));
    for (Index piece = 0; piece * kPiece < periods.count; ++piece) {
      const Range ages = Range::piece(piece, kPiece, periods.count);
      load(regression, periods.first, ages);
      weigh(regression, periods.first, ages);
      add_lower_dots(rows_, 0, round_up(ages.count, Simd<double>::kLanes), out, team_);
    }
  }
  for (Index row = 0; row < size; ++row) {
    for (Index column = 0; column < row; ++column) out(column, row) = out(row, column);
  }
}

// The periods of a run from the first in which every variable has begun.
Range LagMultiplier::shared_periods(Index regression, Range run) const {
  Index first = run.first;
  for (Index variable = 0; variable < regressions_.n_variables; ++variable) {
    const Index place = regression * regressions_.n_variables + variable;
    first = std::max(first, first_observed(series_, regressions_.series[place], run) +
                                regressions_.delays[place]);
  }
  return {first, run.first + run.count - first};
}

void LagMultiplier::load(Index regression, Index first, Range ages) {
  Index row = 0;
  for (Index variable = 0; variable < regressions_.n_variables; ++variable) {
    const Index place = regression * regressions_.n_variables + variable;
    const double* values = series_.values + regressions_.series[place] * series_.n_periods + first -
                           regressions_.delays[place];
    for (Index index = 0; index < regressions_.filters.n_rows(); ++index, ++row) {
      const Filter filter(regressions_.filters, index);
      filter.apply(values, ages, terms_(row));
      add_earlier_means(filter, values, ages, terms_(row));
    }
  }
  for (Index term = 0; term < regressions_.n_plain; ++term, ++row) {
    std::copy_n(regressions_.plain + term * series_.n_periods + first + ages.first, ages.count,
                terms_(row));
  }
}

// Scales the terms so that their plain products are the weighted ones, and clears blank periods.
void LagMultiplier::weigh(Index regression, Index first, Range ages) {
  roots_.setZero(kPiece);
  auto roots = roots_.head(ages.count);
  roots = 1;
  if (regressions_.weights != nullptr) {
    const double* weights = regressions_.weights + regression * series_.n_periods;
    roots = ConstValues(weights + first + ages.first, ages.count).sqrt();
  }
  if (ages.first == 0 && reach_ > 0) roots[0] = 0;
  for (const double* row : rows_) roots += 0 * ConstValues(row, ages.count);
  const bool blanks = std::isnan(roots.sum());
  for (Index row = 0; row < length(rows_); ++row) {
    Values terms(terms_(row), kPiece);
    terms.tail(kPiece - ages.count).setZero();
    terms *= roots_;
    if (blanks) terms = terms.isNaN().select(0, terms);
  }
}

void lag_products(const TimeSeries& series, const LagRegressions& regressions, double* out,
                  const Resources& resources) {
  validate(series, regressions.filters, regressions.filters.n_rows());
  const Index places = length(regressions.series);
  bool sound = regressions.n_variables > 0 && places % regressions.n_variables == 0 &&
               length(regressions.delays) == places;
  for (Index place = 0; sound && place < places; ++place) {
    const Index index = regressions.series[place];
    sound = index >= 0 && index < series.n_series && regressions.delays[place] >= 0;
  }
  if (!sound) throw std::invalid_argument("each variable needs a series, and a delay from 0 up");

  const Index count = places / regressions.n_variables;
  const Index size = regressions.size();
  const Index taps = regressions.n_variables * length(regressions.filters.columns);
  const double work =
      static_cast<double>(count * series.n_periods) * static_cast<double>(size * (size + 8) + taps);
  Team::run(resources, work, [&](Team& team) {
    team.for_each_with(count, [&] {
      return [&, multiplier = LagMultiplier(series, regressions, team)](Index regression) mutable {
        multiplier.run(regression, {out + regression * size * size, size});
      };
    });
  });
}

}  // namespace nashgraph
