#include "linalg/growing_cholesky.hpp"

#include <cmath>

namespace nashgraph {
namespace {

// Rows are read in whole vectors from any column, so a vector of zeros follows each.
constexpr Index kMargin = Simd<double>::kLanes;

/// Folds `count` rows into `row` by the Householder reflection that zeroes their first entries.
/// `column` has room for those entries.
void fold(double* row, Strided<double> others, Index count, Index width, double* column) {
  using S = Simd<double>;
  double squares = 0;
  for (Index r = 0; r < count; ++r) {
    column[r] = others(r, 0);
    squares += column[r] * column[r];
  }
  const double head = row[0];
  const double inverse = 1 / std::sqrt(head * head + squares);
  const S::Vector share = S::broadcast(-inverse / (1 + head * inverse));
  for (Index c = 0; c < width; c += S::kLanes) {
    const S::Vector before = S::load(row + c);
    S::Vector after = S::times(before, S::broadcast(head));
    for (Index r = 0; r < count; ++r)
      after = S::add_product(after, S::broadcast(column[r]), S::load(&others(r, c)));
    after = S::times(after, S::broadcast(inverse));
    S::store(row + c, after);
    const S::Vector pull = S::times(S::add(before, after), share);
    for (Index r = 0; r < count; ++r)
      S::store(&others(r, c),
               S::add_product(S::load(&others(r, c)), S::broadcast(column[r]), pull));
  }
}

}  // namespace

Strided<double> GrowingCholesky::widen(Index count) {
  const Index size = size_ + count;
  if (size + kMargin > factor_.stride) {
    const Index stride = odd_stride(size * 5 / 4 + kMargin);
    Buffer<double> larger(team_.memory());
    const Strided<double> rows{larger.zeros(stride * stride), stride};
    for (Index row = 0; row < size_; ++row) std::copy_n(factor_(row), size_, rows(row));
    storage_.swap(larger);
    factor_ = rows;
  }
  using S = Simd<double>;
  for (Index row = 0; row < size; ++row) {
    for (Index c = size_; c < size; c += S::kLanes) S::store(&factor_(row, c), S::zero());
    S::store(&factor_(row, size), S::zero());
  }
  return factor_;
}

bool GrowingCholesky::append(Index count) {
  const Strided<double> border = factor_.from(0, size_);
  const Strided<double> corner = factor_.from(size_, size_);
  solve_columns(factor_, 0, size_, border, count);
  for (Index row = 0; row < count; row += 4) {
    multiply(std::min<Index>(4, count - row), count - row, size_, border.from(0, row),
             border.from(0, row), subtract_from(corner.from(row, row)));
  }
  size_ += count;
  return factorise(corner, count, team_);
}

// Without the lost columns, the lost rows are what keeps U from being triangular.
void GrowingCholesky::keep(const std::vector<Index>& kept) {
  using S = Simd<double>;
  const Index size = length(kept);
  Index first = 0;
  while (first < size && kept[first] == first) ++first;
  const Index stride = factor_.stride;
  const Strided<double> lost{spare_.reserve((size_ - size + 1) * stride), stride};
  const auto gather = [&](Index from, Index start, double* to) {
    const double* source = factor_(from);
    for (Index c = start; c < size; ++c) to[c] = source[kept[c]];
    S::store(to + size, S::zero());
  };
  for (Index row = 0, old = 0; row < size; ++row, ++old) {
    for (; old < kept[row]; ++old) gather(old, row, lost(old - row));
    gather(old, std::max(row, first), factor_(row));
    if (old > row)
      fold(&factor_(row, row), lost.from(0, row), old - row, size - row, lost(size_ - size));
  }
  size_ = size;
}

}  // namespace nashgraph
