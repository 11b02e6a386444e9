#include "lasso/working_set.hpp"

#include <cmath>
#include <limits>

namespace nashgraph {
namespace {

/// out = left right, for k x k blocks, with `left` a function of (row, column).
template <class Size, class Left>
NASHGRAPH_INLINE void multiply_blocks(Size k, const Left& left, Strided<const double> right,
                                      Strided<double> out) {
  for (Index a = 0; a < k; ++a) {
    double* __restrict row = out(a);
    for (Index b = 0; b < k; ++b) row[b] = left(a, 0) * right(0, b);
    for (Index c = 1; c < k; ++c) {
      const double factor = left(a, c);
      for (Index b = 0; b < k; ++b) row[b] += factor * right(c, b);
    }
  }
}

}  // namespace

Axes::Axes(Index n_players, Index n_actions, MemoryBudget& budget)
    : k_(n_actions), known_(n_players), cache_(budget) {
  cache_.reserve(n_players * (k_ + 1) * k_);
}

void Axes::diagonalise(Strided<double> block, double round_off, Strided<double> out) {
  eigensystem.compute(view(block, k_, k_));
  view(out, k_, k_) = eigensystem.vectors();
  for (Index b = 0; b < k_; ++b) {
    out(k_, b) = eigensystem.values()[b];
    if (out(k_, b) <= round_off) view(out, k_ + 1, k_).col(b).setZero();
  }
}

void Axes::of_player(Player player, Strided<double> block, Strided<double> out) {
  double* cached = cache_.data() + player * (k_ + 1) * k_;
  if (!known_[player]) diagonalise(block, 1e-15 * view(block, k_, k_).trace(), {cached, k_});
  known_[player] = true;
  std::copy_n(cached, (k_ + 1) * k_, out.data);
}

WorkingSet::WorkingSet(const Covariance& covariance, Index n_actions, Scratch& scratch)
    : problem(n_actions, scratch.rows.budget()),
      covariance_(covariance),
      k_(n_actions),
      scratch_(scratch),
      turned_(k_ * k_) {}

void WorkingSet::start(Player target, const std::vector<Player>& known) {
  problem.clear();
  players_.assign(1, target);
  players_.insert(players_.end(), known.begin(), known.end());
  const Index size = length(players_) * k_;
  const Strided<double> rows{scratch_.rows.zeros(size * size), size};
  covariance_.blocks(players_, 0, rows, scratch_.covariance);
  traces_.clear();
  hidden_pull_ = 0;
  for (Index row = 0; row < size; row += k_)
    traces_.push_back(view(rows.from(row, row), k_, k_).trace());
  problem.response_square = null_objective();
  if (known.empty()) return;
  whitener_ = scratch_.axes.eigensystem.whitener(view(rows.from(k_, k_), size - k_, size - k_));
  loadings_ = view(rows.from(k_, 0), size - k_, k_).transpose() * whitener_;
  problem.response_square -= loadings_.squaredNorm();
}

void WorkingSet::admit(const std::vector<Player>& players, const std::vector<double>& factors) {
  const Index first = problem.n_blocks();
  players_.insert(players_.end(), players.begin(), players.end());
  problem.append(factors);

  const Index width = length(players_) * k_;
  const Strided<double> rows{scratch_.rows.zeros(length(players) * k_ * width), width};
  covariance_.blocks(players_, n_leading() + first, rows, scratch_.covariance);
  const auto own_block = [&](Index block) {
    return rows.from((block - first) * k_, (n_leading() + block) * k_);
  };
  for (Index block = first; block < problem.n_blocks(); ++block)
    traces_.push_back(view(own_block(block), k_, k_).trace());
  if (n_leading() > 1) regress_out_known(rows, first);

  axes_.resize(problem.n_blocks() * (k_ + 1) * k_);
  for (Index block = first; block < problem.n_blocks(); ++block) {
    const Strided<double> axes{&axes_[block * (k_ + 1) * k_], k_};
    if (n_leading() > 1) {
      scratch_.axes.diagonalise(own_block(block), 1e-14 * traces_[n_leading() + block], axes);
    } else {
      scratch_.axes.of_player(players[block - first], own_block(block), axes);
    }
  }
  store_rotated(rows, first);
  problem.refresh(first);
}

void WorkingSet::regress_out_known(Strided<double> rows, Index first) {
  const Index height = problem.size() - first * k_;
  const Index known = whitener_.rows();
  const Matrix added = view(rows.from(0, k_), height, known) * whitener_;
  loadings_.conservativeResize(k_ + problem.size(), known);
  loadings_.bottomRows(height) = added;
  const Matrix explained = added * loadings_.transpose();
  view(rows, height, k_) -= explained.leftCols(k_);
  view(rows.from(0, k_ + known), height, problem.size()) -= explained.rightCols(problem.size());
}

void WorkingSet::store_rotated(Strided<double> rows, Index first) {
  with_fixed_size(k_, [&](auto k) {
    const auto axes = [&](Index block) {
      return Strided<const double>{&axes_[block * (k + 1) * k], k};
    };
    const Strided<double> turned{turned_.data(), k};
    const Strided<double> gram = problem.gram();
    for (Index block = first; block < problem.n_blocks(); ++block) {
      const Strided<double> own = rows.from((block - first) * k, 0);
      multiply_blocks(k, own.transposed(), axes(block), problem.cross().from(0, block * k));
      if (axes(block)(k, 0) == 0) {
        const double lost =
            squared_norm(own, k) - squared_norm(problem.cross().from(0, block * k), k);
        hidden_pull_ =
            std::max(hidden_pull_, std::sqrt(std::max(lost, 0.0)) / problem.factor(block));
      }
      for (Index other = 0; other < block; ++other) {
        const Strided<double> lower = gram.from(block * k, other * k);
        multiply_blocks(k, own.from(0, (n_leading() + other) * k), axes(other), turned);
        multiply_blocks(k, axes(block).transposed(), {turned.data, k}, lower);
        for (Index a = 0; a < k; ++a) {
          for (Index b = 0; b < k; ++b) gram(other * k + b, block * k + a) = lower(a, b);
        }
      }
      for (Index b = 0; b < k; ++b) gram(block * k + b, block * k + b) = axes(block)(k, b);
    }
  });
}

void WorkingSet::set_weights(Index block, const double* weights) {
  multiply_blocks(k_, Strided<const double>{weights, k_}, {&axes_[block * (k_ + 1) * k_], k_},
                  problem.weights().from(0, block * k_));
}

WorkingSet::RoundOff WorkingSet::round_off(const Relation& relation) const {
  double spread =
      std::sqrt(null_objective());  // The size of the terms that cancel in the residual.
  double largest = 0;
  Index term = 1;
  for (Index index = 1; index < length(players_); ++index) {
    if (index >= n_leading()) largest = std::max(largest, traces_[index]);
    if (term < length(relation.players) && relation.players[term] == players_[index]) {
      spread +=
          std::sqrt(traces_[index] * relation.squared_weight(term++, k_) / static_cast<double>(k_));
    }
  }
  constexpr double kUnit = std::numeric_limits<double>::epsilon();
  const double pull = largest > 0 ? problem.half_alpha + kUnit * std::sqrt(largest) * spread : 0;
  return {std::max(pull, hidden_pull_), kUnit * spread * spread};
}

void WorkingSet::describe(Relation& relation) const {
  relation.players.assign(players_.begin(), players_.begin() + n_leading());
  relation.coefficients.assign((n_leading() + problem.n_active()) * k_ * k_, 0.0);
  relation.norm = std::sqrt(problem.mean_squared_residual() + 1e-12 * null_objective());
  const Strided<double> out{relation.coefficients.data(), k_};
  for (Index a = 0; a < k_; ++a) out(a, a) = 1;

  Matrix unexplained;  // The residual's covariance with the whitened known neighbours.
  if (n_leading() > 1) unexplained = loadings_.topRows(k_);
  for (Index block = 0; block < problem.n_blocks(); ++block) {
    if (!(problem.norms[block] > 0)) continue;
    const Strided<double> own = out.from(length(relation.players) * k_, 0);
    const Strided<double> w = problem.weights().from(0, block * k_);
    const double* axes = &axes_[block * (k_ + 1) * k_];
    with_fixed_size(k_, [&](auto k) {
      for (Index b = 0; b < k; ++b) {
        for (Index a = 0; a < k; ++a) {
          double sum = 0;
          for (Index c = 0; c < k; ++c) sum += axes[b * k + c] * w(a, c);
          own(b, a) = -sum;
        }
      }
    });
    relation.players.push_back(players_[n_leading() + block]);
    if (n_leading() > 1) {
      unexplained += view(own, k_, k_).transpose() * loadings_.middleRows((block + 1) * k_, k_);
    }
  }
  if (n_leading() > 1) {
    view(out.from(k_, 0), whitener_.rows(), k_) = -(whitener_ * unexplained.transpose());
  }
}

}  // namespace nashgraph
