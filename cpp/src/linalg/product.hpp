#pragma once

#include <algorithm>

#include "linalg/simd.hpp"

// The one matrix product behind the covariance, the screens, the sweeps and the factorisations:
//
//   sum(r, c) = sum over d of left(d, r) * right(d)[c],   handed to finish(r, c, vector).
//
// `left` gives numbers and `right` gives row pointers, so rows may lie anywhere. Each sum runs in
// the order of d whatever the tiling, which keeps results independent of how work is divided.

namespace nashgraph {

/// A row-major matrix that belongs to someone else.
template <class T>
struct Strided {
  T* data = nullptr;
  Index stride = 0;

  T* operator()(Index row) const { return data + row * stride; }
  T& operator()(Index row, Index column) const { return data[row * stride + column]; }
  [[nodiscard]] Strided from(Index row, Index column) const {
    return {(*this)(row) + column, stride};
  }
  [[nodiscard]] auto transposed() const {
    return [*this](Index row, Index column) { return (*this)(column, row); };
  }
};

/// The Frobenius product of two k x k blocks.
template <class Size>
NASHGRAPH_INLINE double block_dot(Strided<double> first, Strided<double> second, Size k) {
  double sum = 0;
  for (Index a = 0; a < k; ++a) {
    double row = 0;
    for (Index b = 0; b < k; ++b) row += first(a, b) * second(a, b);
    sum += row;
  }
  return sum;
}

template <class Size>
NASHGRAPH_INLINE double squared_norm(Strided<double> block, Size k) {
  return block_dot(block, block, k);
}

/// Height x Width vectors of sums from (row, column), held in registers.
template <class T, int Height, int Width, class Left, class Right, class Finish>
NASHGRAPH_INLINE void multiply_tile(Index row, Index column, Index depth, const Left& left,
                                    const Right& right, const Finish& finish) {
  using S = Simd<T>;
  typename S::Vector sums[Height][Width];
  NASHGRAPH_UNROLL
  for (int i = 0; i < Height; ++i) {
    NASHGRAPH_UNROLL
    for (int j = 0; j < Width; ++j) sums[i][j] = S::zero();
  }
  for (Index d = 0; d < depth; ++d) {
    const auto* items = right(d) + column;
    using Stored = Simd<std::decay_t<decltype(*items)>>;
    typename S::Vector loaded[Width];
    NASHGRAPH_UNROLL
    for (int j = 0; j < Width; ++j) loaded[j] = Stored::load(items + j * S::kLanes);
    NASHGRAPH_UNROLL
    for (int i = 0; i < Height; ++i) {
      const auto factor = S::broadcast(left(d, row + i));
      NASHGRAPH_UNROLL
      for (int j = 0; j < Width; ++j) sums[i][j] = S::add_product(sums[i][j], factor, loaded[j]);
    }
  }
  NASHGRAPH_UNROLL
  for (int i = 0; i < Height; ++i) {
    NASHGRAPH_UNROLL
    for (int j = 0; j < Width; ++j) finish(row + i, column + j * S::kLanes, sums[i][j]);
  }
}

template <class T, int Height, class Left, class Right, class Finish>
void multiply_strip(Index row, Index columns, Index depth, Left left, Right right, Finish finish) {
  constexpr Index kLanes = Simd<T>::kLanes;
  constexpr int kWidth = kRegisters / 8;
  Index column = 0;
  for (; column + (kWidth - 1) * kLanes < columns; column += kWidth * kLanes) {
    multiply_tile<T, Height, kWidth>(row, column, depth, left, right, finish);
  }
  if (column + kLanes < columns) {
    multiply_tile<T, Height, 2>(row, column, depth, left, right, finish);
    column += 2 * kLanes;
  }
  if (column < columns) multiply_tile<T, Height, 1>(row, column, depth, left, right, finish);
}

/// A product of any shape. `columns` is rounded up to whole vectors.
template <class T = double, class Left, class Right, class Finish>
NASHGRAPH_INLINE void multiply(Index rows, Index columns, Index depth, const Left& left,
                               const Right& right, const Finish& finish) {
  Index row = 0;
  for (; row + 4 <= rows; row += 4) multiply_strip<T, 4>(row, columns, depth, left, right, finish);
  if (rows - row == 3) multiply_strip<T, 3>(row, columns, depth, left, right, finish);
  if (rows - row == 2) multiply_strip<T, 2>(row, columns, depth, left, right, finish);
  if (rows - row == 1) multiply_strip<T, 1>(row, columns, depth, left, right, finish);
}

template <class T>
auto store_in(Strided<T> out) {
  return [out](Index row, Index column, auto sum) { Simd<T>::store(&out(row, column), sum); };
}

inline auto add_to(Strided<double> out) {
  using S = Simd<double>;
  return [out](Index row, Index column, S::Vector sum) {
    S::store(&out(row, column), S::add(S::load(&out(row, column)), sum));
  };
}

inline auto subtract_from(Strided<double> out) {
  using S = Simd<double>;
  return [out](Index row, Index column, S::Vector sum) {
    S::store(&out(row, column), S::subtract(S::load(&out(row, column)), sum));
  };
}

/// Large products read their operands from panels: runs of kWidth columns, stored row by row.
template <class T>
struct Panel {
  static constexpr Index kWidth = 3 * Simd<T>::kLanes;
  static constexpr int kHeight = kRegisters == 32 ? (kWidth % 8 == 0 ? 8 : 6)  //
                                                  : (kWidth % 4 == 0 ? 4 : 3);

  /// The kWidth x kWidth product left' right.
  template <class Finish>
  static void multiply(const T* left, const T* right, Index depth, Finish finish) {
    for (Index row = 0; row < kWidth; row += kHeight) {
      multiply_tile<T, kHeight, 3>(row, 0, depth, Strided<const T>{left, kWidth},
                                   Strided<const T>{right, kWidth}, finish);
    }
  }
};

}  // namespace nashgraph
