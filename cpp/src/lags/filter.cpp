#include "lags/filter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

namespace nashgraph {

double Filter::beyond(Index age) const {
  const Index first = std::upper_bound(lags_, lags_ + size_, age) - lags_;
  return std::accumulate(weights_ + first, weights_ + size_, 0.0);
}

// Eigen's sums would round differently wherever the arrays happen to start.
void Filter::apply(const double* values, Range periods, double* out) const {
  Values(out, periods.count).setZero();
  for (Index tap = 0; tap < size_; ++tap) {
    const Index skipped = std::max<Index>(lag(tap) - periods.first, 0);
    const Index shift = periods.first - lag(tap);
    const double factor = weight(tap);
    for (Index i = skipped; i < periods.count; ++i) out[i] += factor * values[i + shift];
  }
}

Range run_of(const TimeSeries& series, Index run) {
  const Index end = run + 1 < length(series.starts) ? series.starts[run + 1] : series.n_periods;
  return {series.starts[run], end - series.starts[run]};
}

Index first_observed(const TimeSeries& series, Index index, Range run) {
  const double* values = series.values + index * series.n_periods;
  const auto observed = [](double value) { return !std::isnan(value); };
  return std::find_if(values + run.first, values + run.first + run.count, observed) - values;
}

void validate(const TimeSeries& series, const SparseRows& filters, Index n_filters) {
  const std::vector<Index>& starts = series.starts;
  if (starts.empty() || starts.front() != 0 || starts.back() > series.n_periods ||
      !std::is_sorted(starts.begin(), starts.end())) {
    throw std::invalid_argument("the runs must start at 0, and rise within the periods");
  }
  if (!filters.given()) throw std::invalid_argument("the filters must be given");
  filters.validate("the filters", n_filters, std::numeric_limits<Player>::max(), 1);
}

}  // namespace nashgraph
