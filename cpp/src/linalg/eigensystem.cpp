#include "linalg/eigensystem.hpp"

#include <Eigen/Cholesky>
#include <cmath>

namespace nashgraph {

Matrix inverse_of(const Eigen::Ref<const Matrix>& matrix) {
  return Eigen::LLT<Matrix>(matrix).solve(Matrix::Identity(matrix.rows(), matrix.rows()));
}

double log_determinant(const Eigen::Ref<const Matrix>& matrix) {
  const Eigen::LLT<Matrix> factor(matrix);
  const double value = 2 * factor.matrixLLT().diagonal().array().log().sum();
  return factor.info() == Eigen::Success && !std::isnan(value) ? value : HUGE_VAL;
}

Matrix submatrix(const Matrix& matrix, const std::vector<Index>& places) {
  const auto size = static_cast<Index>(places.size());
  Matrix chosen(size, size);
  for (Index row = 0; row < size; ++row) {
    const double* own = matrix.row(places[row]).data();
    for (Index c = 0; c < size; ++c) chosen(row, c) = own[places[c]];
  }
  return chosen;
}

Matrix given_the_rest(Matrix covariance, Index size) {
  const Eigen::VectorXd whole = covariance.diagonal();
  for (Index last = covariance.rows() - 1; last >= size; --last) {
    const double pivot = covariance(last, last);
    for (Index row = 0; row < last && pivot > 1e-11 * whole[last]; ++row)
      covariance.row(row).head(last) -=
          covariance(last, row) / pivot * covariance.row(last).head(last);
  }
  return covariance.topLeftCorner(size, size);
}

Matrix with_signs(const Matrix& sizes, const Matrix& signs) {
  return sizes.binaryExpr(signs,
                          [](double size, double sign) { return std::copysign(size, sign); });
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
