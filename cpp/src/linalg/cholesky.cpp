#include "linalg/cholesky.hpp"

#include <cmath>

namespace nashgraph {
namespace {

constexpr Index kPivotRows = 8;  // A whole number of vectors on every processor.

/// Subtracts from `count` rows of `target` what rows `from` to `to` of it contribute under U'.
void eliminate(Strided<double> factor, Index row, Index count, Index from, Index to,
               Strided<double> target, Index columns) {
  multiply(count, columns, to - from, factor.from(from, row), target.from(from, 0),
           subtract_from(target.from(row, 0)));
}

void scale_row(double* row, Index columns, double factor) {
  using S = Simd<double>;
  for (Index c = 0; c < columns; c += S::kLanes) {
    S::store(row + c, S::times(S::load(row + c), S::broadcast(factor)));
  }
}

}  // namespace

bool factorise(Strided<double> matrix, Index size, Team& team) {
  for (Index first = 0; first < size; first += kPivotRows) {
    if (first >= 256) team.checkpoint();
    const Index last = std::min(first + kPivotRows, size);
    const Strided<double> right = matrix.from(0, first);
    eliminate(matrix, first, last - first, 0, first, right, size - first);
    for (Index row = first; row < last; ++row) {
      eliminate(matrix, row, 1, first, row, right, size - first);
      const double pivot = matrix(row, row);
      if (!(pivot > 0)) return false;
      scale_row(right(row), size - first, 1 / std::sqrt(pivot));
      std::fill(right(row), &matrix(row, row), 0.0);
    }
  }
  return true;
}

void solve_rows(Strided<double> factor, Index size, Strided<double> rows, Index count) {
  using S = Simd<double>;
  for (Index first = 0; first < size; first += kPivotRows) {  // y U = b
    const Index last = std::min(first + kPivotRows, size);
    for (Index i = first; i < last; ++i) {
      const double inverse = 1 / factor(i, i);
      for (Index a = 0; a < count; ++a) {
        double sum = rows(a, i);
        for (Index j = first; j < i; ++j) sum -= rows(a, j) * factor(j, i);
        rows(a, i) = sum * inverse;
      }
    }
    multiply(count, size - last, last - first, rows.from(0, first).transposed(),
             factor.from(first, last), subtract_from(rows.from(0, last)));
  }
  for (Index first = (size - 1) / kPivotRows * kPivotRows; first >= 0; first -= kPivotRows) {
    const Index last = std::min(first + kPivotRows, size);  // x U' = y
    for (Index i = last - 1; i >= first; --i) {
      const double inverse = 1 / factor(i, i);
      for (Index a = 0; a < count; ++a) {
        S::Vector solved = S::zero();
        for (Index c = last; c < size; c += S::kLanes) {
          solved = S::add_product(solved, S::load(&factor(i, c)), S::load(&rows(a, c)));
        }
        double sum = rows(a, i) - S::total(solved);
        for (Index j = last - 1; j > i; --j) sum -= rows(a, j) * factor(i, j);
        rows(a, i) = sum * inverse;
      }
    }
  }
}

void solve_columns(Strided<double> factor, Index top, Index size, Strided<double> b,
                   Index columns) {
  using S = Simd<double>;
  for (Index first = top; first < size; first += 4) {
    const Index count = std::min<Index>(4, size - first);
    eliminate(factor, first, count, top, first, b, columns);
    for (Index row = first; row < first + count; ++row) {
      const S::Vector inverse = S::broadcast(1 / factor(row, row));
      for (Index c = 0; c < columns; c += S::kLanes) {
        S::Vector sum = S::load(&b(row, c));
        for (Index d = first; d < row; ++d)
          sum = S::add_product(sum, S::broadcast(-factor(d, row)), S::load(&b(d, c)));
        S::store(&b(row, c), S::times(sum, inverse));
      }
    }
  }
}

void subtract_inverse_form(Strided<double> factor, Index size, Strided<double> b, Index columns,
                           Strided<double> out, Index band, Team& team) {
  constexpr Index kStrip = 32;
  // The first row of B that is not zero from this column on, within a strip.
  const auto top_of = [&](Index column) {
    return column + kStrip > size && columns > size ? 0 : column;
  };
  for (Index column = 0; column < columns; column += kStrip) {
    if (size >= 256) team.checkpoint();
    solve_columns(factor, top_of(column), size, b.from(0, column),
                  std::min(kStrip, columns - column));
  }
  for (Index row = 0; row < columns; row += 4) {
    if (size >= 256) team.checkpoint();
    const Index count = std::min<Index>(4, columns - row);
    const Index top = row + count > size ? 0 : row;
    multiply(count, std::min(row + count + band, columns), size - top, b.from(top, row),
             b.from(top, 0), subtract_from(out.from(row, 0)));
  }
}

}  // namespace nashgraph
