#include "covariance/cosine_table.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

double step_for(double error) { return (1 + error) * (1 + error) / Sketch::kNorm; }

}  // namespace

CosineTable::CosineTable(const Sketch& sketch, Team& team)
    : cosines(length(sketch.column_norms()), team),
      error(sketch.error()),
      step(step_for(error)),
      column_norms(sketch.column_norms()),
      player_norms(sketch.player_norms()) {
  using S = Simd<std::int16_t>;
  const auto scale = static_cast<float>(1 / (step * Sketch::kNorm * Sketch::kNorm));
  cosines.fill(team, sketch.depth(), true, [&](Index row, Index column, auto tile) {
    Buffer<Pair> left(team.memory());
    Buffer<Pair> right(team.memory());
    Panel<Pair>::multiply(sketch.panel(row, left), sketch.panel(column, right), sketch.depth(),
                          [tile, scale](Index r, Index c, auto sum) {
                            S::store(&tile(r, c),
                                     S::times(Simd<Pair>::to_float(sum), S::broadcast(scale)));
                          });
  });
}

CosineTable::CosineTable(const DenseCovariance& covariance, const SampleReader& reader, Team& team)
    : cosines(reader.n_columns(), team), error(0), step(step_for(error)) {
  const Index size = reader.n_columns();
  const Strided<const double> products = covariance.rows();
  std::vector<double> scales;
  for (Index column = 0; column < size; ++column) {
    column_norms.push_back(std::sqrt(products(column, column)));
    scales.push_back(column_norms.back() > 0 ? 1 / column_norms.back() : 0);
  }
  player_norms = norms_of_players(column_norms, reader.n_actions());
  team.for_each(cosines.n_panels(), [&](Index panel) {
    const Range rows = Range::piece(panel, Table::kWidth, size);
    for (Index row = rows.first; row < rows.first + rows.count; ++row) {
      const auto rounded = [scale = scales[row] / step](double product, double other_scale) {
        return static_cast<std::int16_t>(nearest(product * scale * other_scale));
      };
      std::int16_t* out = cosines.row(row);
      std::transform(products(row), products(row) + size, scales.begin(), out, rounded);
      std::fill(out + size, out + cosines.rows().stride, 0);
    }
  });
}

}  // namespace nashgraph
