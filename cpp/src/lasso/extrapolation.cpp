#include "lasso/extrapolation.hpp"

#include <Eigen/Cholesky>

#include "linalg/dots.hpp"

namespace nashgraph {

// Each row is W and then G, with padding. After the iterates come their steps, and the combination.
MatrixView Extrapolation::iterates(const Subproblem& problem) {
  const Index width = 2 * problem.k() * padded(problem.size());
  return view({buffer_.reserve((2 * kSteps + 2) * width), width}, 2 * kSteps + 2, width);
}

void Extrapolation::note(const Subproblem& problem, Index step) {
  const Index size = padded(problem.size());
  view({&iterates(problem)(step, 0), size}, 2 * problem.k(), size) =
      view(problem.weights(), 2 * problem.k(), size);
}

void Extrapolation::move_to(const Eigen::Ref<const Eigen::RowVectorXd>& iterate,
                            Subproblem& problem) {
  const Index size = padded(problem.size());
  view(problem.weights(), 2 * problem.k(), size) =
      Eigen::Map<const Matrix>(iterate.data(), 2 * problem.k(), size);
  problem.measure_blocks();
}

void Extrapolation::leap(Subproblem& problem) {
  MatrixView rows = iterates(problem);
  const Index half = rows.cols() / 2;
  rows.block(kSteps + 1, 0, kSteps, half) =
      rows.block(1, 0, kSteps, half) - rows.block(0, 0, kSteps, half);
  const double* steps[kSteps];
  for (Index step = 0; step < kSteps; ++step) steps[step] = &rows(kSteps + 1 + step, 0);
  using Square = Eigen::Matrix<double, kSteps, kSteps>;
  Square products = Square::Zero();
  add_dots(steps, kSteps, steps, kSteps, half, {products.data(), kSteps});
  products.diagonal() *= 1 + 1e-10;
  Eigen::Matrix<double, kSteps, 1> shares =
      products.llt().solve(Eigen::Matrix<double, kSteps, 1>::Ones());
  shares /= shares.sum();

  // Summed as offsets from the last iterate, so that large shares cost no digits.
  auto combination = rows.row(2 * kSteps + 1);
  combination = rows.row(kSteps);
  for (Index step = 1; step < kSteps; ++step)
    combination += shares[step - 1] * (rows.row(step) - rows.row(kSteps));
  const double before = problem.objective();
  move_to(combination, problem);
  if (!(problem.objective() <= before * (1 + 1e-14))) move_to(rows.row(kSteps), problem);
}

}  // namespace nashgraph
