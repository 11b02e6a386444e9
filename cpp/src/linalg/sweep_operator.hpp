#pragma once

#include "linalg/product.hpp"

namespace nashgraph {

/// Sweeps one variable into or out of the set F of a symmetric matrix A. Swept on F, the matrix
/// holds -A_FF^-1, the regression coefficients A_FF^-1 A_FN, and the Schur complement on N.
///
/// Updates `height` padded rows of `width` columns, one of which is the variable's own `row`.
/// `spare` has room for a padded row.
inline void sweep_variable(Strided<double> matrix, Index height, Index width, Index row,
                           Index column, bool entering, double* spare) {
  using S = Simd<double>;
  const double inverse = 1 / matrix(row, column);
  const double sign = entering ? 1 : -1;
  std::copy_n(matrix(row), padded(width), spare);
  for (Index i = 0; i < height; ++i) {
    double* out = matrix(i);
    const double factor = out[column] * inverse;
    const S::Vector scale = S::broadcast(i == row ? sign * inverse : -factor);
    for (Index c = 0; c < width; c += S::kLanes) {
      S::store(out + c,
               S::add_product(i == row ? S::zero() : S::load(out + c), scale, S::load(spare + c)));
    }
    out[column] = i == row ? -inverse : sign * factor;
  }
}

}  // namespace nashgraph
