#include "linalg/dots.hpp"

namespace nashgraph {
namespace {

constexpr Index kWide = kRegisters == 32 ? 4 : 3;
constexpr Index kTall = kRegisters == 32 ? 6 : 3;

template <Index Height>
void add_tile_of_dots(const double* const* left, const double* const* right, Index columns,
                      Index count, Strided<double> out) {
  using S = Simd<double>;
  S::Vector sums[Height][kWide];
  const double* rights[kWide];
  NASHGRAPH_UNROLL
  for (Index j = 0; j < kWide; ++j) {
    rights[j] = right[std::min(j, columns - 1)];
    NASHGRAPH_UNROLL
    for (Index i = 0; i < Height; ++i) sums[i][j] = S::zero();
  }
  for (Index t = 0; t < count; t += S::kLanes) {
    S::Vector loaded[kWide];
    NASHGRAPH_UNROLL
    for (Index j = 0; j < kWide; ++j) loaded[j] = S::load(rights[j] + t);
    NASHGRAPH_UNROLL
    for (Index i = 0; i < Height; ++i) {
      const S::Vector factor = S::load(left[i] + t);
      NASHGRAPH_UNROLL
      for (Index j = 0; j < kWide; ++j) sums[i][j] = S::add_product(sums[i][j], factor, loaded[j]);
    }
  }
  NASHGRAPH_UNROLL
  for (Index i = 0; i < Height; ++i) {
    NASHGRAPH_UNROLL
    for (Index j = 0; j < kWide; ++j) {
      if (j < columns) out(i, j) += S::total(sums[i][j]);
    }
  }
}

}  // namespace

void add_dots(const double* const* left, Index rows, const double* const* right, Index columns,
              Index count, Strided<double> out) {
  for (Index row = 0; row < rows; row += kTall) {
    with_fixed_size<kTall>(std::min(kTall, rows - row), [&](auto height) {
      if constexpr (!std::is_integral_v<decltype(height)>) {
        for (Index c = 0; c < columns; c += kWide) {
          add_tile_of_dots<height>(left + row, right + c, columns - c, count, out.from(row, c));
        }
      }
    });
  }
}

void add_lower_dots(const std::vector<const double*>& series, Index top, Index count,
                    Strided<double> out, Team& team) {
  for (Index row = top; row < length(series); row += kTall) {
    if (row >= 256) team.checkpoint();
    const Index rows = std::min(kTall, length(series) - row);
    add_dots(&series[row], rows, series.data(), row + rows, count, out.from(row - top, 0));
  }
}

}  // namespace nashgraph
