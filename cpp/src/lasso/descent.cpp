#include "lasso/descent.hpp"

#include <cmath>

namespace nashgraph {

// True when there is nothing more to do; false if round-off stops it.
bool Descent::pivots(Subproblem& problem, double goal, bool rough) {
  while (pivoting_.step(problem)) {
    if (--left_ == 0 || rough || problem.gap() <= goal) return true;
  }
  return false;
}

// True when there is nothing more to do; false if, after `patience` sweeps, Newton looks cheaper.
bool Descent::sweeps(Subproblem& problem, double goal, Index patience) {
  constexpr Index kWindow = Extrapolation::kSteps;
  double earlier = HUGE_VAL;
  for (Index count = 1; left_ > 0; ++count) {
    const Index step = (count - 1) % kWindow;
    if (step == 0) extrapolation_.note(problem, 0);
    problem.sweep();
    --left_;
    const double gap = problem.gap();
    if (gap <= goal) break;
    extrapolation_.note(problem, step + 1);
    if (step + 1 < kWindow) continue;
    team_.checkpoint();
    // A Newton solve costs about this many sweeps.
    const double price = 25 + static_cast<double>(problem.n_active());
    if (count >= patience && gap * std::pow(gap / earlier, price / kWindow) > goal) return false;
    earlier = gap;
    if (left_ > 0) extrapolation_.leap(problem);
  }
  problem.refresh();
  return true;
}

// True when there is nothing more to do; false if the steps stall.
bool Descent::newton_steps(Subproblem& problem, double goal, bool rough) {
  constexpr Index kMostSteps = 50;
  if (!newton_.start(problem)) return false;
  for (Index count = 0; count < kMostSteps; ++count) {
    if (left_ == 0) return true;
    team_.checkpoint();
    --left_;
    if (!newton_.step(problem)) return false;
    if (rough || problem.gap() <= goal) return true;
  }
  return false;
}

Index Descent::run(Subproblem& problem, double goal, bool rough, Index budget) {
  left_ = budget;
  if (problem.k() == 1 && !stiff_ && pivots(problem, goal, rough)) return budget - left_;
  // Newton's cost grows faster with the blocks than that of sweeps, so they get another try.
  if (problem.n_blocks() > 2 * stiff_size_) stiff_ = false;
  Index patience = 2 * Extrapolation::kSteps;
  while (!(stiff_ && newton_steps(problem, goal, rough)) && !sweeps(problem, goal, patience)) {
    stiff_ = true;
    stiff_size_ = problem.n_blocks();
    patience *= 4;  // Each stall makes the next attempt wait longer.
  }
  return budget - left_;
}

}  // namespace nashgraph
