#include "inference/refit.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {

Refit refit(Regression& regression, const std::vector<Player>& players, double noise_variance,
            double count) {
  regression.load(players);
  regression.shift_by(noise_variance, 0);
  regression.clear();
  for (Index block = 1; block < length(players); ++block) regression.toggle(block);

  Refit result{{}, NAN};
  regression.describe(result.relation);
  if (noise_variance > 0) {
    const double inverse = regression.inverse_trace();
    const Regression::Fit& fit = regression.fit();
    const double width = std::max(static_cast<double>(fit.width), 1.0);
    result.row_error = std::sqrt(noise_variance * fit.spread.trace() * inverse *
                                 (1 + noise_variance * inverse / width) / count);
  }
  return result;
}

}  // namespace nashgraph
