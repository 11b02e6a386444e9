#pragma once

#include <vector>

#include "inference/regression.hpp"

namespace nashgraph {

/// One player's weights on neighbours that are already chosen, without shrinkage.
struct Refit {
  Relation relation;
  double row_error;  ///< The standard error of the weights in Frobenius norm, given noise.
};

/// Regresses players[0] on the rest with H - noise_variance I, which removes the bias that noise of
/// that variance causes. `count` is the number of independent observations.
Refit refit(Regression& regression, const std::vector<Player>& players, double noise_variance,
            double count);

}  // namespace nashgraph
