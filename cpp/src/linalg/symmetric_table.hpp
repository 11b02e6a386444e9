#pragma once

#include <algorithm>

#include "linalg/product.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// A square matrix filled from products of panels, with both triangles stored so that screens can
/// read whole rows.
template <class T, class Item>
class SymmetricTable {
 public:
  static constexpr Index kWidth = Panel<Item>::kWidth;

  static Index stride_for(Index size) { return odd_stride<T>(round_up(size, kWidth)); }
  static double bytes_for(Index size) {
    return static_cast<double>(round_up(size, kWidth)) * bytes_of<T>(stride_for(size));
  }

  SymmetricTable(Index size, Team& team)
      : n_panels_(divide_up(size, kWidth)),
        buffer_(team.memory()),
        rows_{buffer_.reserve(n_panels_ * kWidth * stride_for(size)), stride_for(size)} {
    // Mirroring makes all threads reach a new page at once, and then each of them would clear it.
    const Index page = MemoryBudget::kHugePage / bytes_of<T>(1);
    team.for_each(n_panels_ * kWidth * rows_.stride / page,
                  [&](Index i) { rows_.data[i * page] = 0; });
  }

  [[nodiscard]] Index n_panels() const { return n_panels_; }
  [[nodiscard]] Strided<const T> rows() const { return {rows_.data, rows_.stride}; }
  T* row(Index index) { return rows_(index); }

  /// Calls fill(row panel, column panel, tile) on each tile of the lower triangle, and copies it
  /// to the upper triangle if `mirror`. A thread takes as many rows of tiles at a time as let
  /// their panels, `depth` long, stay in the second-level cache.
  template <class Fill>
  void fill(Team& team, Index depth, bool mirror, const Fill& fill) {
    constexpr Index kCache = Index{400} << 10;
    const Index most = std::max<Index>(1, n_panels_ / (Index{4} * team.size()));
    const Index height = std::clamp<Index>(kCache / bytes_of<Item>(depth * kWidth), 1, most);
    team.for_each(divide_up(n_panels_, height), [&](Index band) {
      const Index last = n_panels_ - band * height;  // Longest bands first.
      for (Index column = 0; column < last; ++column) {
        team.checkpoint();
        for (Index row = std::max(column, last - height); row < last; ++row) {
          const Strided<T> tile = rows_.from(row * kWidth, column * kWidth);
          fill(row, column, tile);
          if (mirror && row != column) transpose(tile, rows_.from(column * kWidth, row * kWidth));
        }
      }
    });
  }

 private:
  static void transpose(Strided<T> from, Strided<T> to) {
    using S = Simd<T>;
    for (Index column = 0; column < kWidth; column += S::kLanes) {
      for (Index row = 0; row < kWidth; row += S::kLanes) {
        Eigen::internal::PacketBlock<typename S::Vector> square;
        for (Index i = 0; i < S::kLanes; ++i) square.packet[i] = S::load(&from(row + i, column));
        Eigen::internal::ptranspose(square);
        for (Index i = 0; i < S::kLanes; ++i) S::store(&to(column + i, row), square.packet[i]);
      }
    }
  }

  Index n_panels_;
  Buffer<T> buffer_;
  Strided<T> rows_;
};

}  // namespace nashgraph
