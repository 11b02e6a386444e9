#include "bounded_step.hpp"

#include <cmath>

namespace nashgraph {

// Swept on F, the matrix holds -B_FF^-1, B_FF^-1 B_FN and the Schur complement on the rest, N.
void BoundedStep::exchange(Rows<double> matrix, Index variable) {
  const Index size = length(step_);
  const double inverse = 1 / matrix(variable, variable);
  const double sign = free_[variable] != 0 ? -1 : 1;
  double* row = pivot_row_.data();
  std::copy_n(matrix(variable), padded(size), row);
  multiply(
      size, size, 1, [row, inverse](Index /*d*/, Index i) { return row[i] * inverse; },
      [row](Index /*d*/) { return row; }, subtract_from(matrix));
  for (Index i = 0; i < size; ++i) {
    matrix(variable, i) = matrix(i, variable) = sign * row[i] * inverse;
  }
  matrix(variable, variable) = -inverse;
  free_[variable] ^= 1;
}

const std::vector<double>& BoundedStep::solve(Rows<double> matrix, const std::vector<double>& right,
                                              const std::vector<double>& lower, Team& team) {
  const Index size = length(right);
  step_.assign(size, 0.0);
  descent_ = right;
  free_.assign(size, 0);
  pivot_row_.resize(padded(size));
  for (Index i = 0; i < size; ++i) {
    if (size >= 256) team.checkpoint();
    if (lower[i] < 0 && matrix(i, i) > 0) exchange(matrix, i);
  }
  for (Index round = 0; round < 4 * size; ++round) {
    if (size >= 256) team.checkpoint();
    // On F this is minus the Newton direction, and on N the fall in `descent_` along it.
    direction_.assign(padded(size), 0.0);
    for (Index i = 0; i < size; ++i) {
      if (free_[i] == 0 || descent_[i] == 0) continue;
      for (Index j = 0; j < padded(size); ++j) direction_[j] += descent_[i] * matrix(i, j);
    }
    double reach = 1;
    Index next = -1;
    for (Index i = 0; i < size; ++i) {
      const double room = std::max(step_[i] - lower[i], 0.0);
      if (free_[i] != 0 && reach * direction_[i] > room) {
        reach = room / direction_[i];
        next = i;
      }
    }
    for (Index i = 0; i < size; ++i) {
      if (free_[i] != 0) step_[i] -= reach * direction_[i];
      descent_[i] -= reach * (free_[i] != 0 ? descent_[i] : direction_[i]);
    }
    if (next >= 0) {
      step_[next] = lower[next];
    } else {
      double best = 0;
      for (Index i = 0; i < size; ++i) {
        if (free_[i] != 0 || descent_[i] <= 0 || matrix(i, i) <= 0) continue;
        const double gain = descent_[i] * descent_[i] / matrix(i, i);
        if (gain > best) {
          best = gain;
          next = i;
        }
      }
      if (next < 0) break;
    }
    exchange(matrix, next);
  }
  return step_;
}

}  // namespace nashgraph
