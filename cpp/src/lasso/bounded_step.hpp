#pragma once

#include <vector>

#include "linalg/product.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// Minimises p' B p / 2 - r' p subject to p >= lower, for a positive definite B and lower <= 0.
///
/// An active-set method from p = 0. B is kept swept on the free variables (the sweep operator
/// of regression), so that freeing or fixing one costs a single rank-one update.
class BoundedStep {
 public:
  /// Destroys `matrix`, whose rows must be padded with zeros.
  const std::vector<double>& solve(Strided<double> matrix, const std::vector<double>& right,
                                   const std::vector<double>& lower, Team& team);

 private:
  void exchange(Strided<double> matrix, Index variable);

  std::vector<double> step_;
  std::vector<double> descent_;  // r - B p
  std::vector<double> direction_;
  std::vector<double> pivot_row_;
  std::vector<char> free_;
};

}  // namespace nashgraph
