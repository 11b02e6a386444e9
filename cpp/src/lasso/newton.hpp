#pragma once

#include <vector>

#include "lasso/bounded_step.hpp"
#include "lasso/subproblem.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// Projected Newton for subproblems too ill-conditioned for block descent.
///
/// Since 2 lambda |W| is the least |W|^2 / rho + lambda^2 rho over rho >= 0, and W is then a ridge
/// regression, the problem is to minimise over one scalar per block the smooth convex
///
///   f(rho) = c - <C, W(rho)> + sum_j lambda_j^2 rho_j,   W(rho) = C (A + diag(1 / rho))^-1.
///
/// Its gradient is lambda_j^2 - |G_j|^2 and its Hessian is 2 <G_j M_jl, G_l>, with
/// M = (A^-1 + diag rho)^-1. Blocks with rho = 0 are exactly zero.
class Newton {
 public:
  explicit Newton(Team& team);

  /// Moves to W(rho) at the current block norms, which never raises the objective. False, with
  /// nothing changed, if that system is numerically singular.
  bool start(Subproblem& problem);

  /// One step, after start() or another step; blocks may have been appended since. False if it
  /// finds no lower point.
  bool step(Subproblem& problem);

 private:
  bool evaluate(Subproblem& problem, const std::vector<double>& rho, double& objective);
  void accept(Subproblem& problem);
  Strided<double> curvature(const Subproblem& problem);
  double plan_step(const Subproblem& problem, bool bold);

  Team& team_;
  BoundedStep bounded_step_;
  std::vector<double> rho_;
  std::vector<double> trial_;
  std::vector<double> change_;
  double objective_ = 0;
  std::vector<Index> blocks_;  // Those with rho > 0, then those that want to enter.
  Index n_active_ = 0;
  std::vector<double> pulls_;  // |G_j| for each of blocks_.
  std::vector<double> right_;
  std::vector<double> lower_;
  Strided<double> factor_;
  Strided<double> solution_;
  Buffer<double> factor_buffer_;
  Buffer<double> curvature_buffer_;
  Buffer<double> hessian_buffer_;
};

}  // namespace nashgraph
