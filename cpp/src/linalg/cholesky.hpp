#pragma once

#include "linalg/product.hpp"
#include "runtime/team.hpp"

// Cholesky factorisation for the few hundred rows of a working set. At that size a general
// library spends most of its time packing; these run the register kernel on the matrix in place.
// All rows must be padded to whole vectors of finite numbers.

namespace nashgraph {

/// Overwrites the upper triangle of A with U, where A = U'U. False if A is not positive definite.
bool factorise(Strided<double> matrix, Index size, Team& team);

/// Overwrites each of `count` rows b with b A^-1.
void solve_rows(Strided<double> factor, Index size, Strided<double> rows, Index count);

/// Overwrites the rows of B from `top` up to `size` with those of U'^-1 B. Its earlier rows are 0.
void solve_columns(Strided<double> factor, Index top, Index size, Strided<double> b, Index columns);

/// Overwrites B, `size` x `columns`, with Z = U'^-1 B, and subtracts Z'Z = B' A^-1 B from the lower
/// triangle of `out` and from the `band` diagonals above it. The first `size` columns of B must
/// be lower triangular, which saves two thirds of the work on them.
void subtract_inverse_form(Strided<double> factor, Index size, Strided<double> b, Index columns,
                           Strided<double> out, Index band, Team& team);

}  // namespace nashgraph
