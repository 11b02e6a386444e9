#include "selection/recruiter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/levels.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr Index kByChance = 6;  // Unrelated players who are good enough, in one round.

// Of an action's variance. A smaller residual is not scaled up in full, which would let the
// round-off of a screen drown the other actions.
constexpr double kLeastScale = 1e-4;

}  // namespace

Recruiter::Recruiter(const Observations& data)
    : data_(data), criterion_(data), moments_(data), regression_(data.k(), data.team) {}

// Chance seldom fills the least batch. Large blocks cost more and are told from chance sooner.
Index least_batch(Index k) { return k > kByChance ? kByChance : 2 * kByChance; }

Index Recruiter::batch(const Recruitment& recruitment) const {
  return std::max(least_batch(data_.k()),
                  length(recruitment.residual.players) - recruitment.pool.n_fixed);
}

void Recruiter::load(const std::vector<Player>& players, Index n_regressors) {
  player_ = players.front();
  criterion_.turn_to(player_);
  const double level = kByChance / static_cast<double>(data_.n_players() + kByChance);
  by_chance_.assign(1, HUGE_VAL);
  for (Index added = 1; added <= data_.k(); ++added)
    by_chance_.push_back(
        chi_squared_bound(static_cast<double>(added * data_.rank(player_)), level));

  regression_.load(moments_.filled(players));
  regressors_.resize(n_regressors);
  std::iota(regressors_.begin(), regressors_.end(), 0);
  for (Index block = 1; block < n_regressors; ++block) regression_.toggle(block);
  misfit_ = criterion_.misfit(regression_.fit());
  width_ = regression_.fit().width;
}

bool Recruiter::mostly_unexplained(const Recruitment& recruitment) const {
  const double halved =
      std::log(2.0) * data_.count(player_) * static_cast<double>(data_.rank(player_));
  return recruitment.null_score - recruitment.score < halved;
}

// The likelihood ratio for adding the block, with Bartlett's correction, less what chance reaches.
double Recruiter::excess_over_chance(Index block) {
  const Regression::Fit& fit = *regression_.preview(block);
  const Index added = fit.width - width_;
  if (criterion_.left(fit) < 1) return -HUGE_VAL;
  const double rows =
      criterion_.left(fit) + static_cast<double>(data_.rank(player_) + added - 1) / 2;
  return (misfit_ - criterion_.misfit(fit)) * rows / data_.count(player_) - by_chance_[added];
}

void Recruiter::step_forward(Recruitment& recruitment) {
  while (true) {
    Index best = 0;
    double greatest = 0;
    for (Index block = 1; block < regression_.n_blocks(); ++block) {
      const double excess = regression_.contains(block) ? 0 : excess_over_chance(block);
      if (excess > greatest) {
        greatest = excess;
        best = block;
      }
    }
    if (best == 0) return;
    const Regression::Fit& fit = *regression_.preview(best);
    const double score = criterion_.score(fit);
    const bool room = kRowsPerColumn * static_cast<double>(fit.width) <= data_.count(player_);
    if (score < recruitment.score) {
      recruitment.score = score;
      recruitment.pool.n_predictors = length(regressors_) + 1 - recruitment.pool.n_fixed;
    } else if (!room || !mostly_unexplained(recruitment)) {
      return;
    }
    misfit_ = criterion_.misfit(fit);
    width_ = fit.width;
    regression_.toggle(best);
    regressors_.push_back(best);
  }
}

// An early choice can be made needless by later ones.
void Recruiter::settle_predictors(Pool& pool) {
  for (Index place = pool.n_fixed + pool.n_predictors; place < length(regressors_); ++place)
    regression_.toggle(regressors_[place]);
  SubsetSearch search(regression_, pool.n_fixed, criterion_);
  search.add_and_drop();
  const Blocks chosen = search.members();
  for (const Index block : chosen) {
    if (std::count(regressors_.begin(), regressors_.end(), block) == 0)
      regressors_.push_back(block);
  }
  std::stable_partition(regressors_.begin() + pool.n_fixed, regressors_.end(),
                        [&](Index block) { return regression_.contains(block); });
  pool.n_predictors = length(chosen);
}

void Recruiter::describe(const std::vector<Player>& players, Relation& residual) {
  const Index k = data_.k();
  Matrix spread = regression_.fit().residual;
  for (Index a = 0; a < k; ++a) spread(a, a) += kLeastScale * regression_.variance(a);
  const Matrix whitener = eigensystem_.whitener(spread);
  residual.norm = std::sqrt(static_cast<double>(k));
  residual.players.clear();
  residual.coefficients.resize(regressors_.size() * k * k);
  for (const Index block : regressors_) {
    view({&residual.coefficients[residual.players.size() * k * k], k}, k, k) =
        block == 0 ? whitener : Matrix(-regression_.slopes(block).transpose() * whitener);
    residual.players.push_back(players[block]);
  }
}

Recruitment Recruiter::start(const std::vector<Player>& fixed) {
  load(fixed, length(fixed));
  const double score = criterion_.score(regression_.fit());
  Recruitment recruitment{{{fixed, length(fixed)}}, {}, score, score};
  describe(fixed, recruitment.residual);
  return recruitment;
}

bool Recruiter::weigh(Recruitment& recruitment, const std::vector<Player>& newcomers, Index limit) {
  Pool& pool = recruitment.pool;
  const Index n_earlier = length(pool.players);
  const double earlier_score = recruitment.score;
  std::vector<Player> players = pool.players;
  players.insert(players.end(), newcomers.begin(), newcomers.end());
  load(players, length(recruitment.residual.players));

  // A few stay in any case, since the tests of a relation need outsiders.
  std::vector<bool> kept(players.size(), true);
  for (Index block = std::max(n_earlier, pool.n_fixed + kByChance); block < length(players);
       ++block)
    kept[block] = excess_over_chance(block) > 0;
  const bool full = std::count(kept.begin() + n_earlier, kept.end(), true) == batch(recruitment);
  step_forward(recruitment);

  const Index n_steps = length(regressors_) - pool.n_fixed;
  const bool begun = n_earlier == pool.n_fixed && n_steps > 0;
  const bool diffuse = mostly_unexplained(recruitment) && (full || begun);
  const bool more =
      !newcomers.empty() && n_steps < limit && (diffuse || recruitment.score < earlier_score);
  if (more) {
    describe(players, recruitment.residual);
  } else {
    settle_predictors(pool);
  }
  pool.players.clear();
  for (const Index block : regressors_) {
    pool.players.push_back(players[block]);
    kept[block] = false;
  }
  for (Index block = 0; block < length(players); ++block) {
    if (kept[block]) pool.players.push_back(players[block]);
  }
  return more;
}

}  // namespace nashgraph
