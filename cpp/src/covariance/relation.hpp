#pragma once

#include <vector>

#include "linalg/simd.hpp"

namespace nashgraph {

/// One player's residual x_i - sum_j W_ij x_j, held as coefficients on a few players' columns.
struct Relation {
  std::vector<Player> players;       ///< The player itself, then its neighbours.
  std::vector<double> coefficients;  ///< Row-major (players k, k): I, then each -W_ij'.
  double norm = 0;                   ///< An upper bound on the root of the mean squared residual.

  /// |W_ij|_F^2 for players[index].
  [[nodiscard]] double squared_weight(Index index, Index k) const {
    return Eigen::Map<const Eigen::VectorXd>(&coefficients[index * k * k], k * k).squaredNorm();
  }

  /// The column of X that row `term` of the coefficients multiplies.
  [[nodiscard]] Index column(Index term, Index k) const { return players[term / k] * k + term % k; }
};

}  // namespace nashgraph
