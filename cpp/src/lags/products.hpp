#pragma once

#include <vector>

#include "lags/filter.hpp"
#include "linalg/product.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// Adds up the lag_products() of one regression at a time. Each thread has its own.
class LagMultiplier {
 public:
  LagMultiplier(const TimeSeries& series, const LagRegressions& regressions, Team& team);

  void run(Index regression, Strided<double> out);

 private:
  [[nodiscard]] Range shared_periods(Index regression, Range run) const;
  void load(Index regression, Index first, Range ages);
  void weigh(Index regression, Index first, Range ages);

  const TimeSeries& series_;
  const LagRegressions& regressions_;
  Team& team_;
  Buffer<double> buffer_;
  Strided<double> terms_;
  std::vector<const double*> rows_;
  Eigen::ArrayXd roots_;
  Index reach_ = 0;
};

}  // namespace nashgraph
