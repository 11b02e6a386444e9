#include "lasso/newton.hpp"

#include <cmath>

#include "linalg/cholesky.hpp"

namespace nashgraph {
namespace {

Strided<double> zero_rows(Buffer<double>& buffer, Index rows, Index columns) {
  const Index stride = odd_stride(columns);
  return {buffer.zeros(rows * stride), stride};
}

/// Copies k rows of the listed blocks side by side.
void gather_blocks(Strided<double> from, const Index* blocks, Index count, Index n_actions,
                   Strided<double> to) {
  with_fixed_size(n_actions, [&](auto k) {
    for (Index a = 0; a < k; ++a) {
      const double* __restrict source = from(a);
      double* __restrict target = to(a);
      for (Index j = 0; j < count; ++j) {
        for (Index b = 0; b < k; ++b) target[j * k + b] = source[blocks[j] * k + b];
      }
    }
  });
}

}  // namespace

Newton::Newton(Team& team)
    : team_(team),
      factor_buffer_(team.memory()),
      curvature_buffer_(team.memory()),
      hessian_buffer_(team.memory()) {}

bool Newton::evaluate(Subproblem& problem, const std::vector<double>& rho, double& objective) {
  const Index k = problem.k();
  blocks_.clear();
  objective = problem.response_square;
  for (Index block = 0; block < problem.n_blocks(); ++block) {
    if (rho[block] > 0) blocks_.push_back(block);
    objective += problem.lambda(block) * (problem.lambda(block) * rho[block]);
  }
  n_active_ = length(blocks_);
  const Index size = n_active_ * k;
  factor_ = zero_rows(factor_buffer_, size + k, size);
  solution_ = factor_.from(size, 0);
  for (Index j = 0; j < n_active_; ++j) {
    const Strided<double> own = factor_.from(j * k, j * k);
    gather_blocks(problem.gram().from(blocks_[j] * k, 0), &blocks_[j], n_active_ - j, k, own);
    for (Index b = 0; b < k; ++b) own(b, b) += 1 / rho[blocks_[j]];
  }
  if (!factorise(factor_, size, team_)) return false;
  gather_blocks(problem.cross(), blocks_.data(), n_active_, k, solution_);
  solve_rows(factor_, size, solution_, k);
  for (Index j = 0; j < n_active_; ++j) {
    objective -= block_dot(solution_.from(0, j * k), problem.cross().from(0, blocks_[j] * k), k);
  }
  return std::isfinite(objective);
}

void Newton::accept(Subproblem& problem) {
  const Index k = problem.k();
  for (Index a = 0; a < k; ++a) {
    double* row = problem.weights()(a);
    std::fill_n(row, problem.size(), 0.0);
    for (Index j = 0; j < n_active_; ++j) {
      for (Index b = 0; b < k; ++b) row[blocks_[j] * k + b] = solution_(a, j * k + b);
    }
  }
  problem.refresh();
}

bool Newton::start(Subproblem& problem) {
  rho_.resize(problem.n_blocks());
  for (Index block = 0; block < problem.n_blocks(); ++block) {
    rho_[block] = problem.norms[block] / problem.lambda(block);
  }
  if (!evaluate(problem, rho_, objective_)) return false;
  accept(problem);
  return true;
}

// With P = diag(1 / rho) on the active blocks S, N the entering ones and B = [-P, A_SN],
// M = diag(P, A_NN) - B' (A_SS + P)^-1 B. The result is <U_j M_jl, U_l>, with U_j = G_j / |G_j|.
Strided<double> Newton::curvature(const Subproblem& problem) {
  const Index k = problem.k();
  const Index count = length(blocks_);
  const Index size = n_active_ * k;
  const Index columns = count * k;
  const Strided<double> b = zero_rows(curvature_buffer_, size + columns + k, columns);
  const Strided<double> m = b.from(size, 0);
  const Strided<double> units = m.from(columns, 0);
  gather_blocks(problem.gradient(), blocks_.data(), count, k, units);
  for (Index j = 0; j < count; ++j) {
    const bool active = j < n_active_;
    gather_blocks(problem.gram().from(blocks_[j] * k, 0), blocks_.data() + n_active_,
                  count - n_active_, k, (active ? b : m).from(j * k, size));
    const double inverse = 1 / pulls_[j];
    for (Index row = j * k; row < (j + 1) * k; ++row) {
      for (Index a = 0; a < k; ++a) units(a, row) *= inverse;
      if (active) b(row, row) = -(m(row, row) = 1 / rho_[blocks_[j]]);
    }
  }
  subtract_inverse_form(factor_, size, b, columns, m, k - 1, team_);

  using S = Simd<double>;
  const Strided<double> hessian = zero_rows(hessian_buffer_, count, count);
  for (Index j = 0; j < count; ++j) {
    const Strided<double> own = m.from(j * k, 0);
    multiply(k, (j + 1) * k, k, units.from(0, j * k), units,
             [own](Index row, Index column, S::Vector sum) {
               const S::Vector before = row == 0 ? S::zero() : S::load(&own(0, column));
               S::store(&own(0, column), S::add_product(before, sum, S::load(&own(row, column))));
             });
    with_fixed_size(k, [&](auto width) {
      for (Index l = 0; l <= j; ++l) {
        double sum = 0;
        for (Index c = 0; c < width; ++c) sum += own(0, l * width + c);
        hessian(j, l) = hessian(l, j) = sum;
      }
    });
    hessian(j, j) *= 1 + 1e-10;  // Duplicates, or more blocks than samples, make it singular.
  }
  return hessian;
}

// Sets change_ and returns the slope of f along it. The bold step is Newton's for the equations
// 1 / |G_j| = 1 / lambda_j, which are nearly linear in rho; the plain one is sure to descend.
double Newton::plan_step(const Subproblem& problem, bool bold) {
  right_.clear();
  lower_.clear();
  for (Index j = 0; j < length(blocks_); ++j) {
    const double pull = pulls_[j];
    const double lambda = problem.lambda(blocks_[j]);
    right_.push_back((pull - lambda) * (bold ? pull / lambda : (pull + lambda) / (2 * pull)));
    lower_.push_back(-pull * rho_[blocks_[j]]);
  }
  const std::vector<double>& step = bounded_step_.solve(curvature(problem), right_, lower_, team_);
  change_.assign(problem.n_blocks(), 0.0);
  double slope = 0;
  for (Index j = 0; j < length(blocks_); ++j) {
    const Index block = blocks_[j];
    const double lambda = problem.lambda(block);
    change_[block] = step[j] <= lower_[j] ? -rho_[block] : step[j] / pulls_[j];
    slope += (lambda - pulls_[j]) * ((lambda + pulls_[j]) * change_[block]);
  }
  return slope;
}

bool Newton::step(Subproblem& problem) {
  rho_.resize(problem.n_blocks(), 0.0);
  for (Index block = 0; block < problem.n_blocks(); ++block) {
    if (rho_[block] == 0 && problem.pull(block) > problem.lambda(block)) blocks_.push_back(block);
  }
  pulls_.clear();
  for (const Index block : blocks_) pulls_.push_back(problem.pull(block));

  double slope = plan_step(problem, true);
  if (!(slope < 0)) slope = plan_step(problem, false);
  if (!(slope < 0)) return false;

  const double round_off = 1e-14 * problem.response_square;
  trial_.resize(rho_.size());
  double reach = 1;
  for (int attempt = 0; attempt < 8; ++attempt, reach *= 0.3) {
    for (Index block = 0; block < problem.n_blocks(); ++block) {
      trial_[block] = std::max(rho_[block] + reach * change_[block], 0.0);
    }
    double objective = 0;
    if (evaluate(problem, trial_, objective) && objective <= objective_ + round_off) {
      rho_.swap(trial_);
      objective_ = objective;
      accept(problem);
      return true;
    }
  }
  return false;
}

}  // namespace nashgraph
