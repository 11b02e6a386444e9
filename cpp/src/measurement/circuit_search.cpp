#include "measurement/circuit_search.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/levels.hpp"
#include "inference/settings.hpp"
#include "linalg/cholesky.hpp"

namespace nashgraph {
namespace {}  // namespace

CircuitSearch::CircuitSearch(const Observations& data, const Noise& noise)
    : data_(data),
      noise_(noise),
      moments_(data),
      fitter_(data),
      regression_(data.k(), data.team),
      work_(data.team.memory()) {}

// Filling a share 1 - p of a column with zeros acts as further noise of variance (1 - p) / p.
double CircuitSearch::from_gaps(Index column) const {
  return data_.variance(column) * (1 / data_.gaps.share(column) - 1);
}

Matrix CircuitSearch::noisy_covariance(const std::vector<Player>& players) {
  const Index k = data_.k();
  Matrix gram = moments_.pairwise(players);
  for (Index c = 0; c < gram.rows(); ++c) {
    const Index column = players[c / k] * k + c % k;
    gram(c, c) += from_gaps(column) + Noise::kLeast * data_.variance(column);
  }
  return gram;
}

bool CircuitSearch::contained(const Circuit& circuit, const std::vector<Player>& pool,
                              bool trusted) {
  std::vector<Player> players = circuit.players;
  const double count = data_.count(players.front());
  for (const Player player : pool) {
    const bool room = kRowsPerColumn * static_cast<double>(length(players) * data_.k()) < count;
    if (room && player < data_.problem.n_inside() &&
        circuit.place_of(player) == length(circuit.players))
      players.push_back(player);
  }
  Matrix gram = noisy_covariance(players);
  regularise(gram, 0);
  const Index inside = circuit.directions.cols();
  const Index outside = gram.rows() - inside;
  const Matrix cross = circuit.directions * gram.topRightCorner(inside, outside);
  const Matrix own = Matrix(circuit.directions * gram.topLeftCorner(inside, inside)) *
                     circuit.directions.transpose();
  const Matrix explained =
      cross *
      Matrix(Eigen::LLT<Matrix>(gram.bottomRightCorner(outside, outside)).solve(cross.transpose()));
  const double share = inverse_of(own).cwiseProduct(explained).sum();

  // Outsiders were pooled as the most correlated of all players, each given those before it. The
  // mean statistic of such a top share is about the bound for a quarter of that share.
  const auto rank = static_cast<double>(own.rows());
  const auto outsiders = static_cast<double>(length(players) - length(circuit.players));
  const double rarity =
      std::min(outsiders / static_cast<double>((trusted ? 4 : 1) * data_.n_players()), 0.1);
  const double mean = outsiders > 0 ? outsiders * chi_squared_bound(rank * rank, rarity) : 0;
  const double by_chance =
      trusted ? mean + normal_bound(kRelationLevel) * std::sqrt(2 * mean) : mean;
  return share <= by_chance / count + kLeak * rank;
}

void CircuitSearch::load(const std::vector<Player>& pool) {
  const Index k = data_.k();
  count_ = data_.count(pool.front());
  rank_ = static_cast<double>(data_.rank(pool.front()));
  price_ = link_bound(rank_ * rank_, static_cast<double>(data_.n_players()), count_);

  Matrix gram = noisy_covariance(pool);
  const Index size = gram.rows();
  Eigen::VectorXd scales(size);
  Eigen::VectorXd ridge(size);
  Eigen::VectorXd varies(size);
  for (Index c = 0; c < size; ++c) {
    const Index column = pool[c / k] * k + c % k;
    const double blank = 1 - data_.gaps.share(column);
    const double total = noise_.variances[column] + from_gaps(column);
    const double doubt = noise_.doubts[column] * noise_.variances[column] / total;
    const double gap_doubt =
        blank > 0 ? from_gaps(column) / total * std::sqrt(3 / (blank * count_)) : 0;
    scales[c] = 1 / std::sqrt(total);
    ridge[c] = count_ * kTypicalShare * (doubt * doubt + gap_doubt * gap_doubt);
    varies[c] = data_.variance(column) > 0 ? 1 : 0;
  }
  gram = scales.asDiagonal() * gram * scales.asDiagonal();

  // K = H - 2 I - L + (I + L) (H + L)^-1 (I + L), in which nothing large cancels.
  const Eigen::VectorXd lift = ridge.array() + 1;
  const Index stride = odd_stride(size);
  const Strided<double> factor{work_.zeros(3 * size * stride), stride};
  const Strided<double> lifted = factor.from(size, 0);
  const Strided<double> minus_form = lifted.from(size, 0);
  gram.diagonal() += ridge;
  view(factor, size, size) = gram;
  view(lifted, size, size).diagonal() = lift;
  if (!factorise(factor, size, data_.team)) varies.setZero();
  if (varies.any()) subtract_inverse_form(factor, size, lifted, size, minus_form, 0, data_.team);
  gram.diagonal() -= 2 * lift;
  double degrees = 0;
  for (Index row = 0; row < size; ++row) {
    for (Index c = 0; c <= row; ++c)
      gram(c, row) = gram(row, c) = (gram(row, c) - minus_form(row, c)) * varies[row] * varies[c];
    degrees += varies[row] * (1 + ridge[row] * minus_form(row, row) / (lift[row] * lift[row]));
  }
  // S may not hold a relation of its own, which would show as a misfit that chance can explain.
  regression_.load(gram, chi_squared_bound(std::max(degrees, 1.0), kRelationLevel) / count_);
}

double CircuitSearch::misfit(const Regression::Fit& fit) {
  const Index k = data_.k();
  spread_ = fit.spread;
  residual_ = fit.residual;
  double total = 0;
  for (Index a = 0; a < k; ++a) {
    const double pivot = spread_(a, a);
    total += count_ * residual_(a, a) / pivot;
    // Regress action a out of the later ones, in both matrices.
    for (Index b = a + 1; b < k; ++b) {
      const double slope = spread_(b, a) / pivot;
      for (Index c = a + 1; c < k; ++c) {
        spread_(b, c) -= slope * spread_(a, c);
        residual_(b, c) -= slope * residual_(a, c) +
                           (residual_(b, a) - slope * residual_(a, a)) * spread_(a, c) / pivot;
      }
    }
  }
  return total;
}

double CircuitSearch::score(const Regression::Fit& fit) {
  const double left = count_ - static_cast<double>(fit.width) - rank_;
  if (fit.width > 0 && left < 1) return HUGE_VAL;
  return misfit(fit) + price_ * static_cast<double>(fit.n_blocks) * count_ / std::max(left, 1.0);
}

// Outsiders were pooled for their correlation with the player, so each may show nearly a price.
bool CircuitSearch::suffices(const Regression::Fit& fit) {
  return misfit(fit) <= price_ * static_cast<double>(regression_.n_blocks() - fit.n_blocks);
}

double CircuitSearch::doubt_of(const Circuit& circuit) const {
  const Index k = data_.k();
  double doubt = 0;
  for (Index c = 0; c < circuit.directions.cols(); ++c) {
    const Index column = circuit.players[c / k] * k + c % k;
    doubt += circuit.directions.col(c).squaredNorm() * noise_.variances[column] *
             noise_.doubts[column] / rank_;
  }
  return doubt;
}

bool CircuitSearch::at_noise(const Circuit& circuit) const {
  const double room =
      normal_bound(kRelationLevel) * std::sqrt(2 / (rank_ * circuit.count)) + 2 * doubt_of(circuit);
  return std::log(circuit.variances.mean()) < room && std::isfinite(circuit.burdens.front());
}

// A needless member can lessen the misfit by chance, or by making up for an error in the noise. So
// the least useful member must also pay its price in the residuals' variance, over as many
// observations as the doubt about the noise is worth.
Circuit CircuitSearch::pruned(Circuit circuit, SubsetSearch::Blocks blocks) {
  while (length(blocks) > 1) {
    std::vector<double> misfits;
    misfits.reserve(blocks.size());
    for (const Index block : blocks) misfits.push_back(misfit(*regression_.preview(block)));
    const Index weakest = std::min_element(misfits.begin(), misfits.end()) - misfits.begin();
    std::vector<Player> members = circuit.players;
    members.erase(members.begin() + 1 + weakest);
    const double count = 1 / (1 / circuit.count + std::pow(kTypicalShare * doubt_of(circuit), 2));
    const double worth_it =
        circuit.variances.mean() * std::exp((price_ - rank_ * rank_) / (count * rank_));
    if (!(fitter_.least_variance(members, noise_.variances, worth_it) < worth_it)) break;
    const Circuit smaller = fitter_.fit(members, noise_.variances);
    if (!at_noise(smaller)) break;
    circuit = smaller;
    regression_.toggle(blocks[weakest]);
    blocks.erase(blocks.begin() + weakest);
  }
  return circuit;
}

std::optional<Circuit> CircuitSearch::find(const std::vector<Player>& pool, Index n_start) {
  if (length(pool) < 2 || data_.rank(pool.front()) == 0) return std::nullopt;
  load(pool);
  SubsetSearch search(regression_, 1, *this);
  if (n_start == 0) {
    search.take_best_prefix();
  } else {
    SubsetSearch::Blocks start(n_start);
    std::iota(start.begin(), start.end(), 1);
    search.restart(start);
  }
  search.add_and_drop();
  std::vector<Player> members{pool.front()};
  for (const Index block : search.members()) members.push_back(pool[block]);

  if (length(members) < 2 || !suffices(regression_.fit())) return std::nullopt;
  Circuit circuit = fitter_.fit(members, noise_.variances);
  if (!at_noise(circuit)) return std::nullopt;

  return pruned(circuit, search.members());
}

}  // namespace nashgraph
