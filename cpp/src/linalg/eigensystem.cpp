#include "linalg/eigensystem.hpp"

#include <Eigen/Cholesky>

namespace nashgraph {

Matrix inverse_of(const Eigen::Ref<const Matrix>& matrix) {
  return Eigen::LLT<Matrix>(matrix).solve(Matrix::Identity(matrix.rows(), matrix.rows()));
}

double log_determinant(const Eigen::Ref<const Matrix>& matrix) {
  const Eigen::LLT<Matrix> factor(matrix);
  const double value = 2 * factor.matrixLLT().diagonal().array().log().sum();
  return factor.info() == Eigen::Success && !std::isnan(value) ? value : HUGE_VAL;
}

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
