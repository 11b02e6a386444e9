#pragma once

#include <vector>

#include "linalg/product.hpp"
#include "runtime/team.hpp"

// Products of a few long series, each `count` numbers padded with zeros, wherever they lie.

namespace nashgraph {

/// Adds the dot product of left[r] and right[c] to out(r, c).
void add_dots(const double* const* left, Index rows, const double* const* right, Index columns,
              Index count, Strided<double> out);

/// Adds the rows from `top` of the series' own products to `out`: the lower triangle, and a few
/// entries above it.
void add_lower_dots(const std::vector<const double*>& series, Index top, Index count,
                    Strided<double> out, Team& team);

}  // namespace nashgraph
