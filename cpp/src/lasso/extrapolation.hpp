#pragma once

#include "lasso/subproblem.hpp"
#include "linalg/eigensystem.hpp"

namespace nashgraph {

/// Anderson acceleration of block descent (Bertrand and Massias, 2021).
///
/// Once the support has settled, a sweep is nearly a linear map. The affine combination of the last
/// few iterates whose steps cancel best is then much nearer to its fixed point than any of them.
/// G is affine in W, so the same combination gives it without a product.
class Extrapolation {
 public:
  static constexpr Index kSteps = 5;

  explicit Extrapolation(MemoryBudget& budget) : buffer_(budget) {}

  /// Notes the iterate after `step` sweeps, from 0 to kSteps.
  void note(const Subproblem& problem, Index step);

  /// After the last step: moves to that combination, unless its objective is higher.
  void leap(Subproblem& problem);

 private:
  static void move_to(const Eigen::Ref<const Eigen::RowVectorXd>& iterate, Subproblem& problem);
  [[nodiscard]] MatrixView iterates(const Subproblem& problem);

  Buffer<double> buffer_;
};

}  // namespace nashgraph
