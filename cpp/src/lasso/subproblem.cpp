#include "lasso/subproblem.hpp"

#include <cmath>

#include "lasso/block_update.hpp"

namespace nashgraph {
namespace {

/// The Frobenius product of two padded matrices.
double padded_dot(Strided<double> first, Strided<double> second, Index rows, Index columns) {
  using S = Simd<double>;
  S::Vector sum = S::zero();
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < columns; c += S::kLanes) {
      sum = S::add_product(sum, S::load(&first(r, c)), S::load(&second(r, c)));
    }
  }
  return S::total(sum);
}

}  // namespace

Subproblem::Subproblem(Index n_actions, MemoryBudget& budget)
    : k_(n_actions), storage_(budget), update_(k_ * (k_ + 2)) {
  reserve(1);
}

void Subproblem::clear() {
  factors_.clear();
  norms.clear();
  half_alpha = earlier_half_alpha_ = 0;
}

void Subproblem::reserve(Index blocks) {
  if (blocks * k_ <= stride_) return;
  const Index stride = odd_stride(blocks * k_ * 5 / 4);
  Buffer<double> larger(storage_.budget());
  const Strided<double> rows{larger.reserve((kSideMatrices * k_ + stride) * stride), stride};
  for (Index row = 0; size() > 0 && row < kSideMatrices * k_ + size(); ++row) {
    std::copy_n(cross()(row), padded(size()), rows(row));
  }
  storage_.swap(larger);
  stride_ = stride;
}

void Subproblem::append(const std::vector<double>& factors) {
  reserve(n_blocks() + length(factors));
  const Index before = size();
  factors_.insert(factors_.end(), factors.begin(), factors.end());
  norms.resize(factors_.size());
  using S = Simd<double>;
  for (Index row = 0; row < kSideMatrices * k_ + size(); ++row) {
    const Index first = row < kSideMatrices * k_ + before ? padded(before) : 0;
    for (Index c = first; c < size(); c += S::kLanes) S::store(&cross()(row, c), S::zero());
  }
}

Index Subproblem::n_active() const {
  return std::count_if(norms.begin(), norms.end(), [](double norm) { return norm > 0; });
}

void Subproblem::measure_blocks() {
  with_fixed_size(k_, [&](auto k) {
    for (Index block = 0; block < n_blocks(); ++block)
      norms[block] = std::sqrt(squared_norm(weights().from(0, block * k), k));
  });
}

void Subproblem::refresh(Index first) {
  measure_blocks();
  active_rows_.clear();
  for (Index block = 0; block < n_blocks(); ++block) {
    for (Index b = 0; norms[block] > 0 && b < k_; ++b) active_rows_.push_back(block * k_ + b);
  }
  using S = Simd<double>;
  const Index* rows = active_rows_.data();
  const Index from = first * k_ / S::kLanes * S::kLanes;
  multiply(
      k_, size() - from, length(active_rows_),
      [rows, w = weights()](Index d, Index a) { return w(a, rows[d]); },
      [rows, a = gram().from(0, from)](Index d) { return a(rows[d]); },
      [c = cross().from(0, from), g = gradient().from(0, from)](Index a, Index column,
                                                                S::Vector sum) {
        S::store(&g(a, column), S::subtract(S::load(&c(a, column)), sum));
      });
}

bool Subproblem::retune(double new_half_alpha) {
  const double step = half_alpha - earlier_half_alpha_;
  const double reach =
      earlier_half_alpha_ > 0 && step != 0 ? (new_half_alpha - half_alpha) / step : 0;
  const bool moves = reach > 0 && reach < 1.5 && n_active() > 0;
  earlier_half_alpha_ = half_alpha;
  half_alpha = new_half_alpha;
  for (Index a = 0; a < k_; ++a) {
    double* now = weights()(a);
    double* before = cross()(3 * k_ + a);
    for (Index c = 0; c < size(); ++c) {
      const double change = moves && now[c] != 0 ? reach * (now[c] - before[c]) : 0;
      before[c] = now[c];
      now[c] += change;
    }
  }
  if (moves) refresh();
  return moves;
}

double Subproblem::pull(Index block) const {
  return std::sqrt(squared_norm(gradient().from(0, block * k_), k_));
}

void Subproblem::sweep() {
  with_fixed_size(k_, [&](auto k) {
    const Strided<double> change{update_.data(), k};  // Holds z, then the change in the block.
    double* d = change(k);
    double* z_squares = change(k + 1);
    for (Index block = 0; block < n_blocks(); ++block) {
      const Strided<double> w = weights().from(0, block * k);
      const Strided<double> g = gradient().from(0, block * k);
      const double penalty = lambda(block);
      if (norms[block] == 0 && squared_norm(g, k) <= penalty * penalty) continue;
      for (Index b = 0; b < k; ++b) {
        d[b] = gram()(block * k + b, block * k + b);
        double squares = 0;
        for (Index a = 0; a < k; ++a) {
          const double z = g(a, b) + d[b] * w(a, b);
          change(b, a) = z;
          squares += z * z;
        }
        z_squares[b] = squares;
      }
      const double t = block_norm(d, z_squares, k, penalty, norms[block]);
      double squares = 0;
      for (Index b = 0; b < k; ++b) {
        const double shrink = t / (d[b] * t + penalty);
        squares += shrink * shrink * z_squares[b];
        for (Index a = 0; a < k; ++a) {
          const double updated = shrink * change(b, a);
          change(b, a) = updated - w(a, b);
          w(a, b) = updated;
        }
      }
      norms[block] = std::sqrt(squares);
      multiply(k, size(), k, change, gram().from(block * k, 0), subtract_from(gradient()));
    }
  });
}

double Subproblem::mean_squared_residual() const {
  return std::max(0.0, response_square - padded_dot(cross(), weights(), k_, size()) -
                           padded_dot(gradient(), weights(), k_, size()));
}

double Subproblem::objective() const {
  double penalty = 0;
  for (Index block = 0; block < n_blocks(); ++block) penalty += factors_[block] * norms[block];
  return mean_squared_residual() + 2 * half_alpha * penalty;
}

double Subproblem::gap(double outside) const {
  double pull_square = outside * outside;
  double penalty = 0;
  with_fixed_size(k_, [&](auto k) {
    for (Index block = 0; block < n_blocks(); ++block) {
      const double factor = factors_[block];
      const double square = squared_norm(gradient().from(0, block * k), k);
      pull_square = std::max(pull_square, square / (factor * factor));
      penalty += factor * norms[block];
    }
  });
  const double strongest = std::sqrt(pull_square);
  const double s = strongest > half_alpha ? half_alpha / strongest : 1;
  const double alignment = padded_dot(gradient(), weights(), k_, size());
  return std::max(0.0, (1 - s) * (1 - s) * mean_squared_residual() +
                           2 * (half_alpha * penalty - s * alignment));
}

}  // namespace nashgraph
