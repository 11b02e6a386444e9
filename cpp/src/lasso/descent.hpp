#pragma once

#include "lasso/extrapolation.hpp"
#include "lasso/newton.hpp"
#include "lasso/pivoting.hpp"
#include "lasso/subproblem.hpp"

namespace nashgraph {

/// Drives one player's subproblem down by accelerated block sweeps, and changes to Newton steps
/// once the rate of the sweeps shows that those would be cheaper. With one action, pivoting comes
/// before either.
class Descent {
 public:
  Descent(Newton& newton, Team& team)
      : pivoting_(team), extrapolation_(team.memory()), newton_(newton), team_(team) {}

  void start() {
    stiff_ = false;
    pivoting_.start();
  }

  /// Takes between one and `budget` iterations towards a gap of `goal`, and returns how many.
  /// With `rough`, Newton and pivoting stop early, because more blocks are about to be added.
  Index run(Subproblem& problem, double goal, bool rough, Index budget);

 private:
  bool pivots(Subproblem& problem, double goal, bool rough);
  bool sweeps(Subproblem& problem, double goal, Index patience);
  bool newton_steps(Subproblem& problem, double goal, bool rough);

  Pivoting pivoting_;
  Extrapolation extrapolation_;
  Newton& newton_;
  Team& team_;
  bool stiff_ = false;    // Whether this player has needed Newton steps.
  Index stiff_size_ = 0;  // Its blocks at that time.
  Index left_ = 0;        // Iterations that this run may still take.
};

}  // namespace nashgraph
