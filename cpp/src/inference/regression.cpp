#include "inference/regression.hpp"

#include <algorithm>

#include "linalg/sweep_operator.hpp"

namespace nashgraph {
namespace {

double masked_dot(const double* first, const double* second, const std::vector<double>& mask) {
  using S = Simd<double>;
  S::Vector sum = S::zero();
  for (Index c = 0; c < length(mask); c += S::kLanes) {
    sum = S::add_product(sum, S::times(S::load(first + c), S::load(&mask[c])), S::load(second + c));
  }
  return S::total(sum);
}

}  // namespace

Regression::Regression(const SelectionProblem& problem, const Covariance& covariance, Team& team)
    : problem_(problem),
      covariance_(covariance),
      k_(problem.samples.n_actions),
      team_(team),
      scratch_(team.memory()),
      buffer_(team.memory()),
      fit_{Matrix(k_, k_), Matrix(k_, k_)} {}

void Regression::load(const std::vector<Player>& pool) {
  const std::vector<double>& units = problem_.units;
  pool_ = pool;
  shift_by(0, 0);
  const Index size = length(pool) * k_;
  gram_ = {buffer_.zeros((2 * size + 2 * k_ + 1) * padded(size)), padded(size)};
  swept_ = gram_.from(size, 0);
  trial_ = swept_.from(size, 0);
  covariance_.blocks(pool, 0, gram_, scratch_);
  units_.clear();
  for (const Player player : pool) {
    for (Index a = 0; a < k_; ++a) units_.push_back(units.empty() ? 1 : units[player * k_ + a]);
  }
  for (Index row = 0; row < size; ++row) {
    for (Index c = 0; c <= row; ++c) gram_(c, row) = gram_(row, c) *= units_[row] * units_[c];
  }
}

void Regression::shift_by(double shift, double least_eigenvalue) {
  shift_ = shift;
  least_eigenvalue_ = least_eigenvalue;
}

void Regression::clear() {
  const Index size = length(units_);
  std::copy_n(gram_.data, size * gram_.stride, swept_.data);
  for (Index c = 0; c < size; ++c) {
    if (variance(c) > 0) swept_(c, c) -= shift_;
  }
  chosen_.assign(pool_.size(), 0);
  in_.assign(padded(size), 0.0);
}

bool Regression::adds_nothing(Index column, double pivot) const {
  return variance(column) == 0 || (shift_ == 0 && pivot <= 1e-10 * variance(column));
}

const Regression::Fit* Regression::preview(Index block) {
  std::copy_n(swept_.data, k_ * swept_.stride, trial_.data);
  std::copy_n(swept_(block * k_), k_ * swept_.stride, trial_(k_));
  trial_in_ = in_;
  const bool entering = !contains(block);
  for (Index b = k_ - 1; b >= 0; --b) {  // Swept rows are not needed again, so they drop off.
    const Index column = block * k_ + b;
    const double pivot = trial_(k_ + b, column);
    if (entering ? adds_nothing(column, pivot) : in_[column] == 0) continue;
    if (entering && shift_ > 0) {
      // The pivot over the squared length of the relation behind it is an eigenvalue's bound.
      const double stretch = 1 + masked_dot(trial_(k_ + b), trial_(k_ + b), trial_in_);
      if (pivot <= least_eigenvalue_ * stretch) return nullptr;
    }
    sweep_variable(trial_, k_ + b + 1, length(units_), k_ + b, column, entering, trial_(2 * k_));
    trial_in_[column] = entering ? 1 : 0;
  }
  return &summarise(trial_, entering ? 1 : -1);
}

void Regression::toggle(Index block) {
  const Index size = length(units_);
  if (size > 100) team_.checkpoint();
  const bool entering = !contains(block);
  for (Index column = (block + 1) * k_ - 1; column >= block * k_; --column) {
    if (entering ? adds_nothing(column, swept_(column, column)) : in_[column] == 0) continue;
    sweep_variable(swept_, size, size, column, column, entering, trial_(2 * k_));
    in_[column] = entering ? 1 : 0;
  }
  chosen_[block] ^= 1;
}

const Regression::Fit& Regression::fit() {
  trial_in_ = in_;
  return summarise(swept_, 0);
}

const Regression::Fit& Regression::summarise(Strided<double> own, Index added_blocks) {
  fit_.n_blocks = std::count(chosen_.begin(), chosen_.end(), 1) + added_blocks;
  fit_.width = static_cast<Index>(masked_dot(trial_in_.data(), trial_in_.data(), trial_in_));
  fit_.residual = view(own, k_, k_);

  for (Index a = 0; shift_ > 0 && a < k_; ++a) {
    for (Index b = 0; b <= a; ++b) {
      fit_.spread(b, a) = fit_.spread(a, b) =
          masked_dot(own(a), own(b), trial_in_) + (a == b ? 1 : 0);
    }
  }
  return fit_;
}

double Regression::inverse_trace() const {
  double trace = 0;
  for (Index c = 0; c < length(units_); ++c) trace -= in_[c] * swept_(c, c);
  return trace;
}

double Regression::mean_least_eigenvalue() {
  std::vector<Index> columns;
  Index own = 0;
  for (Index c = 0; c < length(units_); ++c) {
    if (c < k_ && variance(c) > 0) ++own;
    if ((c < k_ && variance(c) > 0) || in_[c] != 0) columns.push_back(c);
  }
  eigensystem_.compute(Matrix(view(gram_, length(units_), length(units_))(columns, columns)),
                       false);
  return std::max(eigensystem_.values().head(own).mean(), 0.0);
}

void Regression::describe(Relation& relation) const {
  relation.players.clear();
  relation.coefficients.clear();
  for (Index block = 0; block < n_blocks(); ++block) {
    if (block > 0 && !contains(block)) continue;
    relation.players.push_back(pool_[block]);
    for (Index c = block * k_; c < (block + 1) * k_; ++c) {
      for (Index a = 0; a < k_; ++a) {
        const double own = c == a ? 1 : 0;
        relation.coefficients.push_back(own - in_[c] * swept_(a, c) * units_[c] / units_[a]);
      }
    }
  }
}

}  // namespace nashgraph
