#pragma once

#include <vector>

#include "linalg/product.hpp"
#include "runtime/memory.hpp"

namespace nashgraph {

/// One player's group lasso over a few blocks, in covariance form:
///
///   minimise  c - 2 <C, W> + <W A, W> + 2 sum_j lambda_j |W_j|_F,   lambda_j = f_j alpha / 2.
///
/// C, W and G = C - W A are k x (blocks k), padded with zeros. Each diagonal block of A is
/// diagonal.
class Subproblem {
 public:
  Subproblem(Index n_actions, MemoryBudget& budget);

  void clear();

  /// Adds blocks with these factors. The caller fills in their part of A and C, and then refreshes.
  void append(const std::vector<double>& factors);

  [[nodiscard]] Index k() const { return k_; }
  [[nodiscard]] Index n_blocks() const { return length(factors_); }
  [[nodiscard]] Index size() const { return n_blocks() * k_; }
  [[nodiscard]] double factor(Index block) const { return factors_[block]; }
  [[nodiscard]] double lambda(Index block) const { return half_alpha * factors_[block]; }
  [[nodiscard]] Index n_active() const;

  [[nodiscard]] Strided<double> cross() const { return {storage_.data(), stride_}; }
  [[nodiscard]] Strided<double> weights() const { return cross().from(k_, 0); }
  [[nodiscard]] Strided<double> gradient() const { return cross().from(2 * k_, 0); }
  [[nodiscard]] Strided<double> gram() const { return cross().from(kSideMatrices * k_, 0); }

  /// Recomputes G and the block norms from W, dropping the round-off that sweeps gather.
  /// Of G, the blocks before `first` may be left as they are.
  void refresh(Index first = 0);

  /// Recomputes the block norms alone.
  void measure_blocks();

  /// Sets a new alpha. If the last two solutions came from a path, moves W on along the line
  /// through them, which is nearly exact while no block enters or leaves. True if W moved.
  bool retune(double new_half_alpha);

  /// |G_j|_F
  [[nodiscard]] double pull(Index block) const;

  /// One cycle of exact block updates.
  void sweep();

  [[nodiscard]] double mean_squared_residual() const;
  [[nodiscard]] double objective() const;

  /// The duality gap at the residual, scaled by the largest s <= 1 that makes it dual feasible:
  ///
  ///   (1 - s)^2 |R|^2 + 2 sum_j lambda_j |W_j| - 2 s <G, W>.
  ///
  /// `outside` bounds the pull of the blocks that are not part of this problem.
  [[nodiscard]] double gap(double outside = 0) const;

  double half_alpha = 0;
  double response_square = 0;  ///< c
  std::vector<double> norms;   ///< |W_j|_F

 private:
  void reserve(Index blocks);

  static constexpr Index kSideMatrices = 4;  // C, W, G and the W before, stored above A.

  Index k_;
  double earlier_half_alpha_ = 0;
  Index stride_ = 0;
  Buffer<double> storage_;
  std::vector<double> factors_;
  std::vector<double> update_;
  std::vector<Index> active_rows_;
};

}  // namespace nashgraph
