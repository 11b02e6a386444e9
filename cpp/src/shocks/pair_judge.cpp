#include "shocks/pair_judge.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr double kRidge = 1e-8;       // Keeps the likelihood of exact relations finite.
constexpr double kAccuracy = 0.003;   // In units of chi-squared.
constexpr double kNoEvidence = 1e-3;  // A count at which no link can pay its price.

// A second block of weights has evidence of its own, so kFree is left as it is.
void blur_directions(PerState& misfits) {
  const double best = std::min({misfits[kFirstAnswers], misfits[kSecondAnswers], misfits[kTied]});
  const double blur = blur_of(misfits);
  for (int state = 1; state < kFree && std::isfinite(best); ++state)
    misfits[state] = best + (misfits[state] - best) / blur;
}

double typical_count(const Observations& data) {
  return *std::max_element(data.problem.counts.begin(), data.problem.counts.end());
}

}  // namespace

// A tie has no reverse reading, so it pays only for a loop that keeps over half of a change.
double loop_price(State state, double loop, Index k) {
  return -kLoopPrice * static_cast<double>(k) *
         std::min(std::log((1 - loop) * (state == kTied ? 2 : 1)), 0.0);
}

double cancelling_price(const Network::Row& row) {
  const double size = row.weights.squaredNorm() - static_cast<double>(row.weights.rows());
  return std::max(size, 0.0) / (kTypicalLink * kTypicalLink);
}

double blur_of(const PerState& misfits) {
  const double gain = misfits[kUnlinked] - misfits[best_linked(misfits)];
  return std::isfinite(gain) ? 1 + kMissed * std::max(gain, 0.0) : 1;
}

// Feedback is followed until it is half of the standard error of a weight.
PairJudge::PairJudge(const Observations& data, const Network& network)
    : data_(data),
      network_(network),
      caution_(std::min(
          1.0, kCautionPerAction * static_cast<double>(data.k()) / std::sqrt(typical_count(data)))),
      moments_(data),
      feedback_(network, std::min(0.015, 0.5 / std::sqrt(typical_count(data))), data.team.memory()),
      model_(PairModel::make(data.k(), data.team)) {}

Couple PairJudge::couple(Player first, Player second) const {
  return {{first, second},
          second < data_.problem.n_inside(),
          {},
          moments_.pairwise_count(first, second, caution_),
          data_.rank(first) * data_.rank(second)};
}

void PairJudge::list_players(const Couple& couple) {
  others_.clear();
  for (int side = 0; side < 2; ++side) {
    sources_[side].clear();
    for (const Network::Link link : network_.sources(couple.sides[side])) {
      if (link.other == couple.sides[1 - side]) continue;
      const Index place = std::find(others_.begin(), others_.end(), link.other) - others_.begin();
      if (place == length(others_)) others_.push_back(link.other);
      sources_[side].push_back(place);
    }
  }
  players_.assign(couple.sides.begin(), couple.sides.end());
  players_.insert(players_.end(), others_.begin(), others_.end());
}

MatrixView PairJudge::gather(const Couple& couple) {
  list_players(couple);
  MatrixView covariance = moments_.pairwise(players_, caution_);
  regularise(covariance, kRidge);
  return covariance;
}

std::array<MatrixView, 2> PairJudge::gather(const Couple& couple,
                                            const std::array<const Equation*, 2>& equations) {
  if (equations[0] == nullptr) {
    const MatrixView shared = gather(couple);
    return {shared, shared};
  }
  list_players(couple);
  const auto own = [&](int side) {
    Matrix& covariance = covariances_[side];
    equations[side]->covariance(players_, side, covariance);
    regularise(covariance, kRidge);
    return view({covariance.data(), covariance.cols()}, covariance.rows(), covariance.cols());
  };
  const MatrixView first = own(0);
  return {first, couple.inside ? own(1) : first};
}

Matrix PairJudge::residual_covariance(const Couple& couple, const MatrixView& covariance) {
  const Index k = data_.k();
  residuals_.setIdentity(2 * k, covariance.cols());
  for (int side = 0; side < 2; ++side) {
    for (const Network::Link link : network_.sources(couple.sides[side])) {
      const Index place =
          std::find(players_.begin(), players_.end(), link.other) - players_.begin();
      residuals_.block(side * k, place * k, k, k) =
          -Eigen::Map<const Matrix>(network_.block(link), k, k);
    }
  }
  return Matrix(residuals_ * covariance) * residuals_.transpose();
}

double PairJudge::current(const Couple& couple, State state) {
  const Index k = data_.k();
  const Matrix joint = residual_covariance(couple, gather(couple));
  const Matrix open =
      residuals_.leftCols(2 * k) + residuals_.rightCols(responses_.rows()) * responses_;
  double misfit = count_ * (log_determinant(joint.topLeftCorner(k, k)) +
                            log_determinant(joint.bottomRightCorner(k, k)) -
                            log_determinant(Matrix(open * open.transpose())));
  const auto total = [&](Index side) {
    const Matrix own = open.block(side * k, side * k, k, k);
    return Matrix(own.inverse() * open.block(side * k, (1 - side) * k, k, k));
  };
  misfit += loop_price(state, loop_strength(Matrix(total(0) * total(1))), k);
  for (int side = 0; promising_ && side < 2; ++side)
    misfit += cancelling_price(network_.row(couple.sides[side]));
  for (int side = 0; shaped_ && shapes_ && side < 2; ++side)
    misfit -= shapes_->gain(couple.sides[side], network_.row(couple.sides[side]));
  return misfit + (shaped_ && state == kUnlinked ? withheld_ : 0);
}

double PairJudge::leftover(const Couple& couple) {
  const Index k = data_.k();
  const Matrix joint = residual_covariance(couple, gather(couple));
  const double gain = log_determinant(joint.topLeftCorner(k, k)) +
                      log_determinant(joint.bottomRightCorner(k, k)) - log_determinant(joint);
  return couple.count * gain;
}

// A side that does not answer has one row in two states, unless feedback tells them apart.
template <class Gain>
void PairJudge::subtract(PerState& misfits, int side, const Gain& gain) const {
  Matrix alone;
  double gain_alone = 0;
  for (int state = 0; state < kStates; ++state) {
    if (std::isinf(misfits[state])) continue;
    const Network::Row own = row(static_cast<State>(state), side);
    const bool same = state != kUnlinked && std::isfinite(misfits[kUnlinked]) &&
                      own.weights.cols() == alone.cols() &&
                      count_ * (own.weights - alone).squaredNorm() < kAccuracy;
    const double gained = same ? gain_alone : gain(own);
    misfits[state] -= gained;
    if (state != kUnlinked) continue;
    alone = own.weights;
    gain_alone = gained;
  }
}

PerState PairJudge::judge(const Couple& couple, const States& wanted, const Evidence& evidence) {
  PerState misfits;
  misfits.fill(HUGE_VAL);
  std::array<const Equation*, 2> equations{};
  for (int side = 0; side < 2 && evidence.equations != nullptr; ++side)
    equations[side] = evidence.equations->of(couple.sides[side]);
  if (equations[0] == nullptr || (couple.inside && equations[1] == nullptr)) equations = {};
  const std::array<MatrixView, 2> covariances = gather(couple, equations);
  if (!feedback_.find({couple.sides[0], couple.sides[1]}, others_, responses_) ||
      !model_->load(covariances, responses_, sources_)) {
    return misfits;
  }
  // Each weight that the rows already have uses up an observation (Bartlett's correction). The
  // shocks' covariance is singular for any data unless k are left, beside a mean and a trend.
  const Index used = (std::max(length(sources_[0]), length(sources_[1])) + 1) * data_.k();
  shaped_ = promising_ = false;
  count_ = couple.count - static_cast<double>(used);
  if (count_ < static_cast<double>(data_.k() + 2)) count_ = kNoEvidence;
  for (const State state : {kUnlinked, kFirstAnswers, kSecondAnswers, kTied, kFree}) {
    // A free pair needs some state to start from.
    if (!wanted[state] && !(state == kTied && wanted[kFree])) continue;
    const double worthwhile = wanted[kTied] ? evidence.worthwhile / count_ : 0;
    const double energy = model_->solve(state, kAccuracy / count_, worthwhile);
    if (!wanted[state] || std::isinf(energy)) continue;
    misfits[state] = count_ * energy + loop_price(state, model_->loop(state), data_.k());
  }
  for (int side = 0; side < 2 && equations[side] != nullptr; ++side)
    subtract(misfits, side,
             [&](const Network::Row& own) { return count_ * equations[side]->excess(own); });
  const double best = misfits[best_linked(misfits)];
  promising_ = !(std::isfinite(best) && misfits[kUnlinked] - best < evidence.promising);
  for (int side = 0; promising_ && side < (couple.inside ? 2 : 1); ++side)
    subtract(misfits, side, [](const Network::Row& own) { return -cancelling_price(own); });
  if (promising_ && evidence.tails != nullptr) add_shapes(couple, *evidence.tails, misfits);
  if (evidence.cautious) blur_directions(misfits);
  return misfits;
}

// Actions with few values are farthest from normal when nothing is taken from them, though they are
// correlated. So shape may choose among the links, but may not speak for having none.
void PairJudge::add_shapes(const Couple& couple, const Tails& tails, PerState& misfits) {
  if (!shapes_) shapes_.emplace(tails);
  shaped_ = true;
  shapes_->select_rows(players_);
  const PerState normal = misfits;
  for (int side = 0; side < 2; ++side)
    subtract(misfits, side,
             [&](const Network::Row& own) { return shapes_->gain(couple.sides[side], own); });
  const State best = best_linked(misfits);
  const double favour = (misfits[best] - normal[best]) - (misfits[kUnlinked] - normal[kUnlinked]);
  withheld_ = std::isfinite(favour) ? std::max(favour, 0.0) : 0;
  misfits[kUnlinked] += withheld_;
}

Network::Row PairJudge::row(State state, int side) const {
  Network::Row row{{}, model_->weights(state, side)};
  for (const Index place : sources_[side]) row.sources.push_back(others_[place]);
  if (answers(state, side)) row.sources.push_back(players_[1 - side]);
  return row;
}

Matrix PairJudge::feedback_to(Player player, const std::vector<Player>& sources) {
  return feedback_.find({player}, sources, responses_) ? responses_ : Matrix();
}

}  // namespace nashgraph
