#include "dynamics/lag_table.hpp"

#include "runtime/sizes.hpp"

namespace nashgraph {
namespace {

/// Multiplies each band of as many rows as `map` has columns by it.
Matrix mapped_bands(const Matrix& map, const Matrix& bands) {
  const Index count = bands.rows() / map.cols();
  Matrix mapped = Matrix::Zero(count * map.rows(), bands.cols());
  for (Index band = 0; band < count; ++band) {
    for (Index row = 0; row < map.rows(); ++row) {
      for (Index c = 0; c < map.cols(); ++c) {
        if (map(row, c) != 0)
          mapped.row(band * map.rows() + row) += map(row, c) * bands.row(band * map.cols() + c);
      }
    }
  }
  return mapped;
}

/// The sum of the bands of `height` rows, each times its weight.
Matrix summed_bands(const Eigen::VectorXd& weights, const Matrix& bands, Index height) {
  Matrix sum = bands.topRows(height);
  for (Index band = 1; band < weights.size(); ++band)
    sum += weights[band] * bands.middleRows(band * height, height);
  return sum;
}

}  // namespace

LagTable LagTable::of_columns(const std::vector<Index>& columns, Index n_terms) const {
  std::vector<Index> places;
  places.reserve(n_terms * columns.size());
  for (Index term = 0; term < n_terms; ++term) {
    for (const Index column : columns) places.push_back(term * width() + column);
  }
  return {submatrix(products_, places), n_terms};
}

LagTable LagTable::combined(const Matrix& map) const {
  return {mapped_bands(map, mapped_bands(map, products_).transpose()), n_terms_};
}

Matrix LagTable::linearised(const Eigen::VectorXd& filter, const Matrix& residual,
                            Index first_free) const {
  const Index size = width();
  const Index free = (n_terms_ - first_free) * residual.rows();
  const Matrix halfway = summed_bands(filter, products_, size).transpose();
  Matrix gram(size + free, size + free);
  gram.topLeftCorner(size, size) = summed_bands(filter, halfway, size);
  gram.bottomLeftCorner(free, size) = mapped_bands(residual, halfway).bottomRows(free);
  gram.topRightCorner(size, free) = gram.bottomLeftCorner(free, size).transpose();
  if (free > 0)
    gram.bottomRightCorner(free, free) = combined(residual).products_.bottomRightCorner(free, free);
  return gram;
}

}  // namespace nashgraph
