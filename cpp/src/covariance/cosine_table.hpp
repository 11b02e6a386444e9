#pragma once

#include <cstdint>
#include <vector>

#include "covariance/dense_covariance.hpp"
#include "covariance/sketch.hpp"

namespace nashgraph {

/// The cosines between all columns, in 16 bits each. Screens wait on memory, and this is a quarter
/// of what H would have them read.
struct CosineTable {
  using Table = SymmetricTable<std::int16_t, Pair>;

  CosineTable(const Sketch& sketch, Team& team);
  CosineTable(const DenseCovariance& covariance, const SampleReader& reader, Team& team);

  Table cosines;
  double error;  ///< The columns behind the cosines are within this share of those of X.
  double step;   ///< The cosine that 1 stands for. Each is rounded by up to half of that.
  std::vector<double> column_norms;
  std::vector<double> player_norms;
};

}  // namespace nashgraph
