#pragma once

#include <Eigen/Eigenvalues>
#include <vector>

#include "linalg/product.hpp"

namespace nashgraph {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Map<Matrix, 0, Eigen::OuterStride<>>;

inline MatrixView view(Strided<double> rows, Index height, Index width) {
  return {rows.data, height, width, Eigen::OuterStride<>(rows.stride)};
}

/// The inverse of a positive definite matrix, and the log of its determinant, which is infinity if
/// it is not positive definite.
Matrix inverse_of(const Eigen::Ref<const Matrix>& matrix);
double log_determinant(const Eigen::Ref<const Matrix>& matrix);

/// The rows and the columns at these places.
Matrix submatrix(const Matrix& matrix, const std::vector<Index>& places);

/// The covariance of the first `size` columns once the rest are regressed out. Those of the rest
/// that are constant, or repeat others, are passed over.
Matrix given_the_rest(Matrix covariance, Index size);

/// The sizes, each with the sign of its entry in `signs`.
Matrix with_signs(const Matrix& sizes, const Matrix& signs);

/// The eigenvalues, in rising order, and eigenvectors of symmetric matrices.
class Eigensystem {
 public:
  /// Reads the lower triangle only.
  void compute(const Eigen::Ref<const Matrix>& matrix, bool with_vectors = true);
  [[nodiscard]] const Eigen::VectorXd& values() const { return solver_.eigenvalues(); }
  [[nodiscard]] const Eigen::MatrixXd& vectors() const { return solver_.eigenvectors(); }

  /// A matrix B with B' A B = I on the range of the semidefinite A, so that B B' is a generalised
  /// inverse. The rank is judged on A's correlations, so the columns' units do not matter.
  Matrix whitener(const Eigen::Ref<const Matrix>& matrix);

 private:
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver_;
};

}  // namespace nashgraph
