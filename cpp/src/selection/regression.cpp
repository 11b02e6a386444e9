#include "selection/regression.hpp"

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

Regression::Regression(Index n_actions, Team& team)
    : k_(n_actions), team_(team), buffer_(team.memory()), fit_{Matrix(k_, k_), Matrix(k_, k_)} {}

void Regression::load(const Eigen::Ref<const Matrix>& moments, double least_eigenvalue) {
  size_ = moments.rows();
  least_eigenvalue_ = least_eigenvalue;
  moments_ = {buffer_.zeros((2 * size_ + 2 * k_ + 1) * padded(size_)), padded(size_)};
  swept_ = moments_.from(size_, 0);
  trial_ = swept_.from(size_, 0);
  view(moments_, size_, size_) = moments;
  clear();
}

void Regression::clear() {
  std::copy_n(moments_.data, size_ * moments_.stride, swept_.data);
  chosen_.assign(n_blocks(), 0);
  in_.assign(padded(size_), 0.0);
}

bool Regression::adds_nothing(Index column, double pivot) const {
  return variance(column) == 0 || (least_eigenvalue_ == 0 && pivot <= 1e-10 * variance(column));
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
    if (entering && least_eigenvalue_ > 0) {
      // The pivot over the squared length of the relation behind it is an eigenvalue's bound.
      const double stretch = 1 + masked_dot(trial_(k_ + b), trial_(k_ + b), trial_in_);
      if (pivot <= least_eigenvalue_ * stretch) return nullptr;
    }
    sweep_variable(trial_, k_ + b + 1, size_, k_ + b, column, entering, trial_(2 * k_));
    trial_in_[column] = entering ? 1 : 0;
  }
  return &summarise(trial_, entering ? 1 : -1);
}

void Regression::toggle(Index block) {
  if (size_ > 100) team_.checkpoint();
  const bool entering = !contains(block);
  for (Index column = (block + 1) * k_ - 1; column >= block * k_; --column) {
    if (entering ? adds_nothing(column, swept_(column, column)) : in_[column] == 0) continue;
    sweep_variable(swept_, size_, size_, column, column, entering, trial_(2 * k_));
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

  for (Index a = 0; least_eigenvalue_ > 0 && a < k_; ++a) {
    for (Index b = 0; b <= a; ++b) {
      fit_.spread(b, a) = fit_.spread(a, b) =
          masked_dot(own(a), own(b), trial_in_) + (a == b ? 1 : 0);
    }
  }
  return fit_;
}

}  // namespace nashgraph
