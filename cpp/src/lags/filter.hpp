#pragma once

#include <Eigen/Core>

#include "nashgraph/lags.hpp"
#include "runtime/sizes.hpp"

namespace nashgraph {

using Values = Eigen::Map<Eigen::ArrayXd>;
using ConstValues = Eigen::Map<const Eigen::ArrayXd>;

/// One row of weights on lags.
class Filter {
 public:
  Filter(const SparseRows& rows, Index row)
      : lags_(rows.columns.data() + rows.begin(row)),
        weights_(rows.values.data() + rows.begin(row)),
        size_(rows.end(row) - rows.begin(row)) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index lag(Index tap) const { return lags_[tap]; }
  [[nodiscard]] double weight(Index tap) const { return weights_[tap]; }
  [[nodiscard]] Index reach() const { return size_ == 0 ? 0 : lags_[size_ - 1]; }

  /// The sum of the weights on lags that are longer than `age`.
  [[nodiscard]] double beyond(Index age) const;

  /// Sets out[i] to the filtered values[periods.first + i], as if all before values[0] were 0.
  void apply(const double* values, Range periods, double* out) const;

 private:
  const Player* lags_;
  const double* weights_;
  Index size_;
};

/// The periods of one run.
Range run_of(const TimeSeries& series, Index run);

/// The first period of a run in which a series was observed, or else the one after the run.
Index first_observed(const TimeSeries& series, Index index, Range run);

/// Throws std::invalid_argument unless the runs divide the periods and the lags rise in each row.
void validate(const TimeSeries& series, const SparseRows& filters, Index n_filters);

}  // namespace nashgraph
