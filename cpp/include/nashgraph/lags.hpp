#pragma once

#include <vector>

#include "nashgraph/resources.hpp"
#include "nashgraph/sparse_rows.hpp"

// Filters of series on their own past. A filter is a sparse row whose columns are lags.
//
// A series begins at its first observed value in a run. A lag that reaches back before that stands
// for the mean of the values so far, so a long filter needs no long history to start from.

namespace nashgraph {

/// Row-major (series, periods), with NaN in the gaps. No lag crosses from one run to the next.
struct TimeSeries {
  const double* values = nullptr;
  Index n_series = 0;
  Index n_periods = 0;
  std::vector<Index> starts{0};  ///< The first period of each run, rising from 0.
};

/// Where expect() reads and writes. Each array is laid out like the series.
struct Expectations {
  const double* pushes = nullptr;  ///< Added to each expectation; null for none.

  /// What each value's past leads one to expect. NaN if it has a filter and no past.
  double* expected = nullptr;

  /// The variance that what is unknown of that past adds to its surprise, as a share of the usual.
  /// May be null.
  double* doubts = nullptr;
};

/// Applies to each series its own row of `memory`, with every gap taking its expected value.
/// Periods left blank at the end are thereby forecast, or simulated if they are pushed at random.
void expect(const TimeSeries& series, const SparseRows& memory, const Expectations& out,
            const Resources& resources = {});

/// Regressions among filtered series, each with as many variables as the others.
struct LagRegressions {
  SparseRows filters;  ///< Every one is applied to every variable.

  /// Row-major (regressions, variables): which series each variable is, and how much earlier.
  std::vector<Index> series;
  std::vector<Index> delays;
  Index n_variables = 1;

  const double* weights = nullptr;  ///< Row-major (regressions, periods); null for equal ones.
  const double* plain = nullptr;    ///< Row-major (n_plain, periods): terms that no filter touches.
  Index n_plain = 0;

  [[nodiscard]] Index size() const { return n_variables * filters.n_rows() + n_plain; }
};

/// Writes each regression's size() x size() weighted sums of products: of each variable under each
/// filter, and then of the plain terms. A period counts only if none of them is blank in it.
void lag_products(const TimeSeries& series, const LagRegressions& regressions, double* out,
                  const Resources& resources = {});

}  // namespace nashgraph
