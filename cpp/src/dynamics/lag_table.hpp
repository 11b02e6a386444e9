#pragma once

#include <vector>

#include "linalg/eigensystem.hpp"

namespace nashgraph {

/// The mean products of some columns, each of which comes under every term of a memory.
///
/// A *filter* is a weight for each term, with 1 on the first, which is no lag at all.
class LagTable {
 public:
  LagTable() = default;

  /// `products` has a square of all the columns for each pair of terms.
  LagTable(Matrix products, Index n_terms) : products_(std::move(products)), n_terms_(n_terms) {}

  [[nodiscard]] Index n_terms() const { return n_terms_; }
  [[nodiscard]] Index width() const { return products_.cols() / n_terms_; }
  [[nodiscard]] const Matrix& products() const { return products_; }

  /// The table of some of the columns, under the first `n_terms` terms.
  [[nodiscard]] LagTable of_columns(const std::vector<Index>& columns, Index n_terms) const;

  /// The table of the combinations of columns that the rows of `map` give.
  [[nodiscard]] LagTable combined(const Matrix& map) const;

  /// The covariance of the filtered columns, followed by the combination `residual` under each term
  /// from `first_free` on. Regressing on those allows, to first order, for a change of the filter.
  [[nodiscard]] Matrix linearised(const Eigen::VectorXd& filter, const Matrix& residual,
                                  Index first_free) const;

 private:
  Matrix products_;
  Index n_terms_ = 1;
};

}  // namespace nashgraph
