#pragma once

#include <algorithm>
#include <cmath>

#include "linalg/simd.hpp"

namespace nashgraph {

/// The norm of the exact minimiser of one block, whose covariance is diag(d):
///
///   minimise  sum_b d_b |w_b|^2 - 2 <z, w> + 2 lambda |w|_F.
///
/// It is zero when |z| <= lambda. Otherwise w_b = z_b t / (d_b t + lambda), where t = |w|_F solves
/// q(t) = sum_b |z_b|^2 / (d_b t + lambda)^2 = 1. Newton's method runs on q^(-1/2), which is
/// concave, and linear when all d_b are equal, so it converges from any `guess` in a step or two.
template <class Size>
NASHGRAPH_INLINE double block_norm(const double* d, const double* z_squares, Size k, double lambda,
                                   double guess) {
  double total = 0;
  for (Index b = 0; b < k; ++b) total += z_squares[b];
  if (total <= lambda * lambda) return 0;
  double t = guess;
  for (int step = 0; step < 100; ++step) {
    double q = 0;
    double slope = 0;
    for (Index b = 0; b < k; ++b) {
      const double inverse = 1 / (d[b] * t + lambda);
      const double term = z_squares[b] * inverse * inverse;
      q += term;
      slope += term * d[b] * inverse;
    }
    if (slope <= 0) return 0;
    const double change = (std::sqrt(q) - 1) * (q / slope);
    t = std::max(t + change, 0.0);
    if (k == 1 || std::abs(change) <= 1e-4 * t || std::abs(q - 1) < 1e-15) break;
  }
  return t;
}

}  // namespace nashgraph
