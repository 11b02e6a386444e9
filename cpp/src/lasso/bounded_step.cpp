#include "lasso/bounded_step.hpp"

#include "linalg/sweep_operator.hpp"

namespace nashgraph {

void BoundedStep::exchange(Strided<double> matrix, Index variable) {
  const Index size = length(step_);
  sweep_variable(matrix, size, size, variable, variable, free_[variable] == 0, pivot_row_.data());
  free_[variable] ^= 1;
}

const std::vector<double>& BoundedStep::solve(Strided<double> matrix,
                                              const std::vector<double>& right,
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
