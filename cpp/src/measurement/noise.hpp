#pragma once

#include <optional>
#include <vector>

namespace nashgraph {

/// What is believed about the measurement noise of each column.
struct Noise {
  /// Of a column's variance: less noise than this is round-off.
  static constexpr double kLeast = 1e-10;

  // Relative standard errors of a variance that is a first guess, that was estimated from the
  // column's own relations, and that all columns share.
  static constexpr double kGuessed = 0.6;
  static constexpr double kEstimated = 0.15;
  static constexpr double kShared = 0.05;

  std::vector<double> variances;  ///< Positive, and 1 for a constant column.
  std::vector<double> doubts;     ///< One of the three above.
  std::optional<double> level;    ///< The variance that all share in restored units, if one does.
};

}  // namespace nashgraph
