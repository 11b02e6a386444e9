#include "linalg/eigensystem.hpp"

namespace nashgraph {

void Eigensystem::compute(const Eigen::Ref<const Matrix>& matrix, bool with_vectors) {
  solver_.compute(matrix, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
}

Matrix Eigensystem::whitener(const Eigen::Ref<const Matrix>& matrix) {
  const auto inverse_root = [](double floor) {
    return [floor](double value) { return value > floor ? 1 / std::sqrt(value) : 0; };
  };
  const Eigen::VectorXd scales = matrix.diagonal().unaryExpr(inverse_root(0));
  compute(Matrix(scales.asDiagonal() * matrix * scales.asDiagonal()));
  const Eigen::VectorXd roots = values().unaryExpr(inverse_root(1e-12 * values().maxCoeff()));
  return scales.asDiagonal() * vectors() * roots.asDiagonal();
}

}  // namespace nashgraph
