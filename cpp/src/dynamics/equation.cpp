#include "dynamics/equation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/levels.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

/// The rows of some of a matrix's bands of k rows.
Matrix bands_of(const Matrix& matrix, const std::vector<Index>& bands, Index k) {
  Matrix chosen(length(bands) * k, matrix.cols());
  for (Index j = 0; j < length(bands); ++j)
    chosen.middleRows(j * k, k) = matrix.middleRows(bands[j] * k, k);
  return chosen;
}

/// The Wald statistic, per observation, of one block of slopes.
double significance(const ReadingFit& fit, Index block) {
  const Index k = fit.slopes.rows();
  const Matrix own = fit.slopes.middleCols(block * k, k);
  const Matrix weighed = inverse_of(fit.residual).lazyProduct(own);
  return own.lazyProduct(inverse_of(fit.precision.block(block * k, block * k, k, k)))
      .cwiseProduct(weighed)
      .sum();
}

/// Adds up the blocks of regressors whose sources stand for one player's actions.
Matrix sum_over_delays(const std::vector<Origin>& origins, Player owner, const ReadingFit& fit,
                       bool at_once) {
  const Index k = fit.slopes.rows();
  Matrix sum = Matrix::Zero(fit.slopes.cols(), k);
  for (Index j = 0; j < length(origins); ++j) {
    if (origins[j].block == owner && (!at_once || origins[j].delay == 0))
      sum.middleRows(j * k, k).setIdentity();
  }
  return sum;
}

}  // namespace

Equation::Equation(LagTable table, std::vector<Player> sources, Index k, double count, bool wanders)
    : table_(std::move(table)),
      sources_(std::move(sources)),
      k_(k),
      n_controls_(table_.width() - (length(sources_) + 2) * k),
      count_(count),
      wanders_(wanders) {}

Index Equation::block_of(Player source) const {
  const auto found = std::lower_bound(sources_.begin(), sources_.end(), source);
  return found != sources_.end() && *found == source ? 1 + (found - sources_.begin()) : -1;
}

std::vector<Index> Equation::columns_of(const std::vector<Player>& sources) const {
  std::vector<Index> columns((length(sources) + 1) * k_);
  std::iota(columns.begin(), columns.begin() + k_, 0);
  for (Index j = 0; j < length(sources); ++j)
    std::iota(&columns[(j + 1) * k_], &columns[(j + 1) * k_] + k_, block_of(sources[j]) * k_);
  return columns;
}

LagTable Equation::table_of(const std::vector<Player>& sources, const Reading& reading) const {
  std::vector<Index> columns = columns_of(sources);
  for (Index c = 0; c < n_controls_ + (reading.inertia ? k_ : 0); ++c)
    columns.push_back((length(sources_) + 1) * k_ + c);
  return table_.of_columns(columns, std::min(reading.terms, table_.n_terms()));
}

Matrix Equation::inertia_of(const ReadingFit& fit, const Reading& reading) const {
  return reading.inertia ? Matrix(fit.slopes.rightCols(k_)) : Matrix::Zero(k_, k_);
}

Equation::Candidate Equation::fit_reading(const Reading& reading, const Network::Row& row,
                                          const Matrix& feedback,
                                          const std::vector<double>& prices) const {
  Candidate candidate{{}, std::vector<Index>(row.sources.size()), row.sources};
  auto& [fit, kept, sources, score] = candidate;
  std::iota(kept.begin(), kept.end(), 0);
  fit.slopes.setZero(k_, row.weights.cols() + n_controls_ + (reading.inertia ? k_ : 0));
  fit.slopes.leftCols(row.weights.cols()) = row.weights;
  if (reading.from_inertia) fit.improve(table_of(sources, {true, 1}), {true, 1}, feedback, count_);
  while (true) {
    fit.improve(table_of(sources, reading), reading, bands_of(feedback, kept, k_), count_);
    if (std::isinf(fit.energy)) return candidate;
    Index weakest = -1;
    double least = 0;
    for (Index j = 0; j < length(kept); ++j) {
      const double margin =
          prices[kept[j]] > 0 ? count_ * significance(fit, j) - prices[kept[j]] : 0;
      if (margin < least) std::tie(weakest, least) = std::pair(j, margin);
    }
    if (weakest < 0) break;
    Matrix fewer(k_, fit.slopes.cols() - k_);
    fewer << fit.slopes.leftCols(weakest * k_), fit.slopes.rightCols(fewer.cols() - weakest * k_);
    fit.slopes = fewer;
    kept.erase(kept.begin() + weakest);
    sources.erase(sources.begin() + weakest);
  }
  const Eigen::VectorXd inertia = inertia_of(fit, reading).diagonal();
  if (inertia.mean() < 0 || inertia.maxCoeff() > kMostInertia) return candidate;
  score = count_ * fit.energy + fit.price;
  for (const Index place : kept) score += prices[place];
  // Among wandering series, chance alone makes shocks seem to fade (Engle and Granger, 1987).
  if (wanders_ && !reading.unit_root)
    score += chi_squared_bound(static_cast<double>(k_ * (3 + row.weights.cols())), kLevel);
  return candidate;
}

Equation::Odds Equation::fit_readings(const Network::Row& row, const Matrix& feedback,
                                      const std::vector<double>& prices) {
  for (std::size_t index = 0; index < kReadings.size(); ++index) {
    const Reading& reading = kReadings[index];
    const bool repeats = reading.terms == 2 && table_.n_terms() == 2;
    candidates_[index] = repeats ? Candidate{} : fit_reading(reading, row, feedback, prices);
  }
  Odds even;
  even.fill(1);
  return odds(even);
}

Equation::Odds Equation::odds(const Odds& prior) const {
  double least = HUGE_VAL;
  for (const Candidate& candidate : candidates_) least = std::min(least, candidate.score);
  Odds odds{1};
  if (std::isinf(least)) return odds;
  for (std::size_t index = 0; index < odds.size(); ++index)
    odds[index] = prior[index] * std::exp((least - candidates_[index].score) / 2);
  const double total = std::accumulate(odds.begin(), odds.end(), 0.0);
  for (double& own : odds) own /= total;
  return odds;
}

void Equation::choose_reading(const Odds& prior) {
  const Odds chances = odds(prior);
  chosen_ = std::max_element(chances.begin(), chances.end()) - chances.begin();
  const Candidate& best = candidates_[chosen_];
  const Index width = length(best.sources) * k_;
  own_ = best.fit;
  if (std::isinf(best.score)) {
    own_.slopes.setZero(k_, width + n_controls_);
    own_.filter.setOnes(1);
    own_.residual.setIdentity(k_, k_);
  }
  const Network::Row row{best.sources, own_.slopes.leftCols(width)};
  own_.slopes = Matrix(own_.slopes.rightCols(own_.slopes.cols() - width));
  linearise(row);
}

ReadingFit Equation::fit_around(const Network::Row& row) const {
  const Index others = own_.slopes.cols();
  Matrix map = Matrix::Zero(k_ + others, k_ + row.weights.cols() + others);
  map.topLeftCorner(k_, k_ + row.weights.cols()) = row.to_residual();
  map.bottomRightCorner(others, others).setIdentity();
  ReadingFit fit = own_;
  const Reading& reading = kReadings[chosen_];
  fit.improve(table_of(row.sources, reading).combined(map), reading, Matrix(0, k_), count_);
  return fit;
}

void Equation::follow(const Network::Row& row) {
  ReadingFit fit = fit_around(row);
  if (std::isinf(fit.energy)) return;
  own_ = std::move(fit);
  linearise(row);
}

void Equation::linearise(const Network::Row& row) {
  const Reading& reading = kReadings[chosen_];
  const Index size = (length(sources_) + 1) * k_;
  Matrix to_shock = Matrix::Identity(k_, size + own_.slopes.cols());
  for (Index j = 0; j < length(row.sources); ++j)
    to_shock.middleCols(block_of(row.sources[j]) * k_, k_) = -row.weights.middleCols(j * k_, k_);
  to_shock.rightCols(own_.slopes.cols()) = -own_.slopes;
  Matrix gram = table_of(sources_, reading).linearised(own_.filter, to_shock, reading.first_free());
  gram.diagonal().tail(gram.cols() - size - n_controls_).array() +=
      prior_ridge(own_.residual, count_);
  covariance_ = given_the_rest(gram, size);
}

void Equation::covariance(const std::vector<Player>& players, Index place, Matrix& out) const {
  std::vector<Index> blocks(players.size());
  for (Index j = 0; j < length(players); ++j) blocks[j] = j == place ? 0 : block_of(players[j]);
  out.setIdentity(length(players) * k_, length(players) * k_);
  for (Index row = 0; row < out.rows(); ++row) {
    for (Index j = 0; j < length(players) && blocks[row / k_] >= 0; ++j) {
      if (blocks[j] >= 0)
        std::copy_n(&covariance_(blocks[row / k_] * k_ + row % k_, blocks[j] * k_), k_,
                    &out(row, j * k_));
    }
  }
}

double Equation::excess(const Network::Row& row) const {
  if (own_.filter.size() == kReadings[chosen_].first_free()) return 0;
  const Matrix map = row.to_residual();
  const Matrix halfway = map.lazyProduct(submatrix(covariance_, columns_of(row.sources)));
  Matrix residual = halfway.lazyProduct(map.transpose());
  regularise(residual, 0);
  const double gain = log_determinant(residual) - fit_around(row).energy;
  return std::isfinite(gain) ? gain : 0;
}

// The long run of a source is the sum of its weights over 1 - A. It moves with the error of A under
// the chosen reading, and the other readings widen that by how likely they are and how far they
// lie.
void Equation::complete(const Network::Row& row, const std::vector<Origin>& origins,
                        const Odds& prior, Response& response) const {
  const Odds chances = odds(prior);
  const Reading& reading = kReadings[chosen_];
  const ReadingFit& fit = candidates_[chosen_].fit;
  response.wanders = wanders_ && reading.unit_root;
  if (std::isinf(candidates_[chosen_].score)) return;
  response.inertia = inertia_of(own_, reading);
  response.inertia *=
      kMostInertia / std::max(response.inertia.cwiseAbs().rowwise().sum().maxCoeff(), kMostInertia);
  const Eigen::ArrayXd inertia = response.inertia.diagonal();
  const Eigen::ArrayXd noise = fit.residual.diagonal().array() / count_;

  // Row a: how each slope of action a moves with one standard error of that action's inertia.
  Matrix moves = Matrix::Zero(k_, fit.slopes.cols());
  for (Index a = 0; reading.inertia && a < k_; ++a) {
    const Index own = fit.slopes.cols() - k_ + a;
    moves.row(a) = fit.precision.row(own) * std::sqrt(noise[a] / fit.precision(own, own));
  }
  const Eigen::ArrayXd error =
      reading.inertia ? Eigen::ArrayXd(moves.rightCols(k_).diagonal()) : Eigen::ArrayXd::Zero(k_);
  const auto long_run = [&](std::size_t index, Player owner) -> Matrix {
    const ReadingFit& other = candidates_[index].fit;
    const Matrix total = other.slopes.lazyProduct(sum_over_delays(origins, owner, other, false));
    return total.array().colwise() / (1 - inertia_of(other, kReadings[index]).diagonal().array());
  };

  std::vector<Player> done;
  for (Index j = 0; j < length(row.sources); ++j) {
    const Player owner = origins[j].block;
    Edge& edge = response.edges[j];
    if (origins[j].delay > 0) edge.covariance.setZero();
    if (std::count(done.begin(), done.end(), owner) > 0) continue;
    done.push_back(owner);
    for (const bool at_once : {false, true}) {
      const Matrix sum = sum_over_delays(origins, owner, fit, at_once);
      const Matrix halfway = fit.precision.lazyProduct(sum);
      Matrix part = fit.residual.cwiseProduct(sum.transpose().lazyProduct(halfway)) / count_;
      part.diagonal() -= moves.lazyProduct(sum).diagonal().cwiseAbs2();
      edge.covariance += at_once ? -part : part;
    }
    const Matrix reported = long_run(chosen_, owner);
    const Matrix shared = moves.lazyProduct(sum_over_delays(origins, owner, fit, false));
    const Matrix tilt =
        (shared.array() + reported.array().colwise() * error).colwise() / (1 - inertia);
    Matrix squares = tilt.cwiseAbs2();
    for (std::size_t index = 0; index < chances.size(); ++index) {
      if (chances[index] > 0)
        squares += chances[index] * (long_run(index, owner) - reported).cwiseAbs2();
    }
    edge.with_inertia = with_signs(squares.cwiseSqrt(), reading.inertia ? tilt : reported);
  }

  Eigen::ArrayXd variances = error.square();
  for (std::size_t index = 0; index < chances.size(); ++index) {
    if (chances[index] > 0)
      variances +=
          chances[index] *
          (inertia_of(candidates_[index].fit, kReadings[index]).diagonal().array() - inertia)
              .square();
  }
  response.inertia_errors = variances.sqrt().matrix().transpose();
}

}  // namespace nashgraph
