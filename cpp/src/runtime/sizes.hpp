#pragma once

#include <algorithm>
#include <vector>

#include "nashgraph/samples.hpp"

namespace nashgraph {

template <class T>
Index length(const std::vector<T>& items) {
  return static_cast<Index>(items.size());
}

template <class T>
constexpr Index bytes_of(Index count) {
  return count * static_cast<Index>(sizeof(T));
}

constexpr Index divide_up(Index count, Index unit) { return (count + unit - 1) / unit; }
constexpr Index round_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

/// A run of consecutive items, such as samples or columns.
struct Range {
  Index first = 0;
  Index count = 0;

  /// The `index`-th run of `size` items out of `total`.
  static Range piece(Index index, Index size, Index total) {
    return {index * size, std::min(size, total - index * size)};
  }
};

}  // namespace nashgraph
