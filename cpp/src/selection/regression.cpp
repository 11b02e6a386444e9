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
  moments_ = {buffer_.reserve((2 * size_ + 2 * k_ + 1) * padded(size_)), padded(size_)};
  view(moments_.from(0, size_), size_, padded(size_) - size_).setZero();
  swept_ = moments_.from(size_, 0);
  trial_ = swept_.from(size_, 0);
  view(moments_, size_, size_) = moments;
  clear();
}

void Regression::clear() {
  std::copy_n(moments_.data, size_ * moments_.stride, swept_.data);
  chosen_.assign(n_blocks(), 0);
  in_.assign(padded(size_), 0.0);
  n_chosen_ = width_ = 0;
}

bool Regression::adds_nothing(Index column, double pivot) const {
  return variance(column) == 0 || (least_eigenvalue_ == 0 && pivot <= 1e-10 * variance(column));
}

const Regression::Fit* Regression::preview(Index block) {
  // Without a least eigenvalue, only the columns of the player and of the block matter.
  const bool whole = least_eigenvalue_ > 0;
  const Index width = whole ? size_ : 2 * k_;
  const Index first = whole ? block * k_ : k_;
  for (Index row = 0; row < 2 * k_; ++row) {
    const double* from = swept_(row < k_ ? row : (block - 1) * k_ + row);
    std::copy_n(from, padded(width), trial_(row));
    for (Index b = 0; !whole && b < k_; ++b) trial_(row, k_ + b) = from[block * k_ + b];
  }
  if (whole) trial_in_ = in_;
  const bool entering = !contains(block);
  Index moved = 0;
  for (Index b = k_ - 1; b >= 0; --b) {  // Swept rows are not needed again, so they drop off.
    const Index column = block * k_ + b;
    const double pivot = trial_(k_ + b, first + b);
    if (entering ? adds_nothing(column, pivot) : in_[column] == 0) continue;
    if (entering && whole) {
      // The pivot over the squared length of the relation behind it is an eigenvalue's bound.
      const double stretch = 1 + masked_dot(trial_(k_ + b), trial_(k_ + b), trial_in_);
      if (pivot <= least_eigenvalue_ * stretch) return nullptr;
    }
    sweep_variable(trial_, k_ + b + 1, whole ? size_ : k_ + b + 1, k_ + b, first + b, entering,
                   trial_(2 * k_));
    if (whole) trial_in_[column] = entering ? 1 : 0;
    ++moved;
  }
  const Index sign = entering ? 1 : -1;
  return &summarise(trial_, sign, sign * moved);
}

// The block's own rows are swept one by one. Every other row then changes by one product with them.
void Regression::sweep(Index block, bool for_good) {
  if (size_ > 100) team_.checkpoint();
  const bool entering = !contains(block);
  const Index first = block * k_;
  const Strided<double> own = swept_.from(first, 0);
  std::copy_n(own.data, k_ * swept_.stride, trial_.data);
  const auto of_other_rows = [&](const auto& change) {
    change(0, for_good ? k_ : first);
    change(first + k_, size_);
  };
  for (Index b = k_ - 1; b >= 0; --b) {
    const Index column = first + b;
    if (entering ? adds_nothing(column, own(b, column)) : in_[column] == 0) {
      std::fill_n(trial_(b), size_, 0.0);
      continue;
    }
    sweep_variable(own, k_, size_, b, column, entering, trial_(2 * k_));
    in_[column] = entering ? 1 : 0;
    width_ += entering ? 1 : -1;
    of_other_rows([&](Index from, Index to) {
      for (Index row = from; row < to; ++row) swept_(row, column) = 0;
    });
    if (!entering) view(trial_.from(b, 0), 1, size_) *= -1;
  }
  // Columns are skipped in whole vectors, so that none is changed twice.
  const Index lanes = Simd<double>::kLanes;
  const Index resume = std::max(first / lanes * lanes, padded(k_));
  const Index pause = for_good && least_eigenvalue_ == 0 ? padded(k_) : resume;
  of_other_rows([&](Index from, Index to) {
    for (const auto& [left, right] : {std::pair<Index, Index>{0, pause}, {resume, size_}}) {
      multiply(to - from, right - left, k_, trial_.from(0, from), own.from(0, left),
               subtract_from(swept_.from(from, left)));
    }
  });
  chosen_[block] ^= 1;
  n_chosen_ += entering ? 1 : -1;
}

const Regression::Fit& Regression::fit() {
  if (least_eigenvalue_ > 0) trial_in_ = in_;
  return summarise(swept_, 0, 0);
}

Matrix Regression::slopes(Index block) const {
  return view(swept_.from(0, block * k_), k_, k_) *
         Eigen::VectorXd::Map(&in_[block * k_], k_).asDiagonal();
}

const Regression::Fit& Regression::summarise(Strided<double> own, Index added_blocks,
                                             Index added_columns) {
  fit_.n_blocks = n_chosen_ + added_blocks;
  fit_.width = width_ + added_columns;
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
