#pragma once

#include <optional>
#include <vector>

#include "inference/settings.hpp"

namespace nashgraph {

/// What is believed about the measurement noise of each column.
struct Noise {
  /// Of a column's variance: less noise than this is round-off.
  static constexpr double kLeast = 1e-10;

  std::vector<double> variances;  ///< Positive, and 1 for a constant column.
  std::vector<double> doubts;     ///< One of the three above.
  std::optional<double> level;    ///< The variance that all share in restored units, if one does.
};

}  // namespace nashgraph
