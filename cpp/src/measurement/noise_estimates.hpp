#pragma once

#include <optional>
#include <vector>

#include "measurement/basis.hpp"

namespace nashgraph {

/// A first guess from each player's best predictors. What they leave is the player's own noise plus
/// theirs, and it is split in proportion to what each of those has left in turn.
Noise guess_noise(const Observations& data, const std::vector<Response>& predictions);

/// Noise of one variance in restored units.
Noise noise_at_level(const Observations& data, double level, double doubt);

/// The noise that each of some circuits would need, if it were of one level in restored units.
class Levels {
 public:
  Levels(const Observations& data, const std::vector<std::vector<Player>>& circuits);

  /// The level on which this share of them agree, if there is one. It is 0 if they are exact.
  /// `slack` is the relative error allowed beyond sampling error.
  [[nodiscard]] std::optional<double> common(double slack, double share) const;

 private:
  std::vector<double> levels_;
  std::vector<double> errors_;
};

struct PooledNoise {
  Noise noise;

  /// Two relations with a member in common share its noise. This is the slope of their residuals'
  /// correlations on those that the earlier noise implies, and its standard error.
  double sharing = 0;
  double sharing_error = 0;
};

/// Estimates each column's noise from the variances and covariances of the relations that it is in.
/// What those leave open stays in the proportions of `prior`. The basis was fitted with `earlier`.
/// Until it has `settled`, some of its circuits may be wrong, so it is trusted like a short panel.
PooledNoise pool_noise(const Observations& data, const Basis& basis, const Noise& earlier,
                       const Noise& prior, bool settled);

}  // namespace nashgraph
