#include "selection/noise_floor.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>

#include "selection/floor_search.hpp"

namespace nashgraph {
namespace {

constexpr int kMostRounds = 5;
constexpr Index kMostBorrowed = 4;  // Relations, from neighbours and from users each.

/// A quantile of the values that are not NaN, or NaN.
double quantile(std::vector<double> values, double share) {
  values.erase(std::remove_if(values.begin(), values.end(), [](double v) { return std::isnan(v); }),
               values.end());
  if (values.empty()) return NAN;
  std::sort(values.begin(), values.end());
  const double place = share * static_cast<double>(values.size() - 1);
  return (values[static_cast<Index>(std::floor(place))] +
          values[static_cast<Index>(std::ceil(place))]) /
         2;
}

}  // namespace

NoiseFloor::NoiseFloor(const SelectionProblem& problem, Paths& paths, std::vector<Pool>& pools,
                       Team& team)
    : problem_(problem),
      rules_(problem.factors, problem.candidates),
      paths_(paths),
      pools_(pools),
      team_(team),
      least_variances_(pools.size(), NAN),
      greatest_variances_(pools.size(), NAN),
      own_variances_(pools.size(), NAN),
      main_predictors_(pools.size()),
      choices_(pools.size()),
      users_(pools.size()),
      followers_(pools.size()),
      fresh_(pools.size()),
      changed_(pools.size()) {}

void NoiseFloor::observe(Player player, Predictors& best) {
  Regression& regression = best.regression();
  const Prices& prices = best.prices();
  if (prices.rank() == 0 || regression.fit().width == 0) return;

  // The least eigenvalues of H on the player and its predictors run below the noise variance, by as
  // much as the Marchenko-Pastur edge if the predictors hold many relations of their own.
  const double least = regression.mean_least_eigenvalue();
  const double left = prices.samples_left(regression.fit()) / prices.count();
  const double edge = 1 - std::sqrt(std::max(1 - left, 0.0));
  least_variances_[player] = least / left;
  greatest_variances_[player] = least / (edge * edge);
  double total = 0;
  for (Index a = 0; a < regression.k(); ++a) total += regression.variance(a);
  own_variances_[player] = total / prices.rank();

  Relation predictors;
  regression.describe(predictors);
  double largest = 0;
  for (Index term = 1; term < length(predictors.players); ++term)
    largest = std::max(largest, squared_weight(predictors, term));
  for (Index term = 1; term < length(predictors.players); ++term) {
    if (squared_weight(predictors, term) > largest / 4)
      main_predictors_[player].push_back(predictors.players[term]);
  }
}

std::vector<SubsetSearch::Blocks> NoiseFloor::starts(Player player, Pool& pool) const {
  std::vector<SubsetSearch::Blocks> all;
  const auto add = [&](const std::vector<Player>& first, const std::vector<Player>& second,
                       Player except) {
    SubsetSearch::Blocks blocks;
    for (const auto* sources : {&first, &second}) {
      for (const Player source : *sources) {
        if (source != except && rules_.allows(player, source))
          blocks.push_back(pool.block_of(source));
      }
    }
    std::sort(blocks.begin(), blocks.end());
    blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
    if (std::count(all.begin(), all.end(), blocks) == 0) all.push_back(blocks);
  };
  const std::vector<Player>& own = relation(player).players;
  add(own, {}, player);
  if (own.empty()) add(main_predictors_[player], {}, player);
  if (fresh_[player] != 0) add({}, {}, player);

  // A neighbour may stand in for its leaders, who bring less noise if its weights are small.
  for (Index term = 1; term < std::min(length(own), 1 + kMostBorrowed); ++term) {
    const Relation& theirs = relation(own[term]);
    double weight = 0;
    for (Index index = 1; index < length(theirs.players); ++index)
      weight += squared_weight(theirs, index);
    if (!answers_to(own[term], player) &&
        weight < 2 * static_cast<double>(problem_.samples.n_actions))
      add(own, theirs.players, own[term]);
  }
  for (Index index = 0; index < std::min(length(users_[player]), kMostBorrowed); ++index) {
    const Player user = users_[player][index];
    if (!follows(user, player)) add(relation(user).players, {}, player);
  }
  return all;
}

// In the units of the noise.
double NoiseFloor::squared_weight(const Relation& relation, Index term) const {
  const Index k = problem_.samples.n_actions;
  double sum = 0;
  for (Index row = term * k; row < (term + 1) * k; ++row) {
    for (Index a = 0; a < k; ++a) {
      const double weight = relation.coefficients[row * k + a] *
                            problem_.units[relation.column(a, k)] /
                            problem_.units[relation.column(row, k)];
      sum += weight * weight;
    }
  }
  return sum;
}

void NoiseFloor::list_users() {
  std::vector<std::tuple<double, Player, Player>> uses;
  for (const Choice& choice : choices_) {
    const auto& players = choice.relation.players;
    for (Index term = 1; term < length(players); ++term) {
      uses.emplace_back(-squared_weight(choice.relation, term), players[term], players.front());
    }
  }
  std::sort(uses.begin(), uses.end());
  for (auto& users : users_) users.clear();
  for (const auto& [order, player, user] : uses) users_[player].push_back(user);
}

bool NoiseFloor::answers_to(Player user, Player player) const {
  const auto& players = relation(user).players;
  return std::find(players.begin(), players.end(), player) != players.end();
}

bool NoiseFloor::follows(Player user, Player player) const {
  // Solved for the player instead, the user's relation would carry over twice the noise.
  const auto& theirs = relation(user).players;
  const Index term = std::find(theirs.begin(), theirs.end(), player) - theirs.begin();
  const auto k = static_cast<double>(problem_.samples.n_actions);
  if (squared_weight(relation(user), term) < 0.5 * k) return true;

  // Siblings with leaders in common seem to answer to each other, but unlike a coalition they do
  // so alone or beside players that do not answer back.
  const auto& own = relation(player).players;
  const auto silent = [&](Player other) { return !answers_to(other, player); };
  return answers_to(player, user) &&
         (own.size() == 2 || std::any_of(own.begin(), own.end(), silent));
}

// Followers predict a player so well that they can keep its neighbours off its path. Players that
// lean on their followers, or found nothing, take the path again with those barred.
void NoiseFloor::look_past_followers() {
  Problem path = candidate_path(problem_);
  path.factors = {{0}, {}, {}};
  for (Player player = 0; player < length(pools_); ++player) {
    const std::vector<Player>& own = relation(player).players;
    std::map<Player, double> factors;
    bool leans = false;
    followers_[player].clear();
    for (const Player user : users_[player]) {
      if (!follows(user, player)) continue;
      factors[user] = HUGE_VAL;
      followers_[player].push_back(user);
      leans = leans || own.empty() || answers_to(player, user);
    }
    for (Index e = problem_.factors.begin(player); e < problem_.factors.end(player); ++e) {
      factors[problem_.factors.columns[e]] = problem_.factors.values[e];
    }
    for (const auto& [source, factor] : factors) {
      path.factors.columns.push_back(source);
      path.factors.values.push_back(factor);
    }
    path.factors.starts.push_back(length(path.factors.columns));
    fresh_[player] = leans ? 1 : 0;
    if (leans) path.targets.push_back(player);
  }
  if (!path.targets.empty()) gather_pools(problem_, path, paths_, team_, pools_);
}

bool NoiseFloor::settled(Player player) const {
  const auto unchanged = [&](const std::vector<Player>& players) {
    return std::none_of(players.begin(), players.end(), [&](Player p) { return changed_[p] != 0; });
  };
  return changed_[player] == 0 && unchanged(relation(player).players) && unchanged(users_[player]);
}

void NoiseFloor::choose(double variance, bool borrowing) {
  std::vector<Choice> next(choices_.size());
  team_.for_each_with(length(pools_), [&] {
    auto owned = std::make_unique<FloorSearch>(problem_, paths_.cache().covariance(), team_);
    return [&, search = std::move(owned)](Index player) {
      // Without evidence of any relation, a set with huge weights could reach the floor by chance.
      if (std::isnan(least_variances_[player]) && users_[player].empty()) return;

      // The same starts would lead to the same choice.
      if (borrowing && fresh_[player] == 0 && settled(static_cast<Player>(player))) {
        next[player] = choices_[player];
        return;
      }
      Pool pool = pools_[player];
      std::vector<SubsetSearch::Blocks> from(1);
      if (borrowing) from = starts(static_cast<Player>(player), pool);
      if (!search->choose(pool, variance, from, followers_[player])) return;
      Choice& choice = next[player];
      search->regression().describe(choice.relation);
      const Regression::Fit& fit = search->regression().fit();
      choice.variance = variance * search->noise_ratio(fit);
      choice.assumed = variance;
      choice.ratio_error = search->ratio_error(fit);
    };
  });
  for (Index player = 0; player < length(next); ++player) {
    const auto& before = choices_[player].relation.players;
    const auto& after = next[player].relation.players;
    const bool same = std::is_permutation(before.begin(), before.end(), after.begin(), after.end());
    changed_[player] = borrowing && same ? 0 : 1;
  }
  choices_.swap(next);
  list_users();
}

double NoiseFloor::quantile_of(double Choice::* field, double share) const {
  std::vector<double> values;
  values.reserve(choices_.size());
  for (const Choice& choice : choices_) values.push_back(choice.*field);
  return quantile(values, share);
}

// The mean variance of the players near the median, if they are most of those with a relation.
std::optional<double> NoiseFloor::consensus(bool exact) const {
  const double centre = quantile_of(&Choice::variance, 0.5);
  double related = 0;
  double agreeing = 0;
  double total = 0;
  for (Index player = 0; player < length(choices_); ++player) {
    if (std::isnan(least_variances_[player])) continue;
    const Choice& choice = choices_[player];
    ++related;
    if (length(choice.relation.players) < 2) continue;
    if (exact || std::abs(std::log(choice.variance / centre)) < 3 * choice.ratio_error) {
      ++agreeing;
      total += choice.variance;
    }
  }
  if (agreeing < 0.75 * related) return std::nullopt;
  return exact ? 0 : total / agreeing;
}

NoiseFloor::Result NoiseFloor::find() {
  const double typical = quantile(own_variances_, 0.5);
  const double round_off = 1e-12 * typical;
  // Predictors that miss a neighbour give too high a value, which is the harder to recover from.
  const double least = quantile(least_variances_, 0.2);
  if (!(least < 0.6 * typical)) return {Selection::Status::kNoTightRelations};
  // Each rise lets poorer sets pass, which would ask for another, so the rises are capped.
  const double greatest = std::max(quantile(greatest_variances_, 0.2), round_off);
  double variance = std::max(std::sqrt(least * greatest), round_off);

  // While some sets still miss a neighbour, the lower quartile is a safer guide than the median.
  const auto correct = [&](bool borrowing) {
    choose(variance, borrowing);
    const double error = quantile_of(&Choice::ratio_error, 0.5);
    const double suggested = quantile_of(&Choice::variance, 0.25) * std::exp(0.67 * error);
    const double before = variance;
    variance = std::isnan(suggested) ? greatest
                                     : std::clamp(suggested, round_off, greatest * std::exp(error));
    return !(std::abs(variance / before - 1) <= error) && variance != before;
  };
  for (int round = 0; round < kMostRounds && correct(false);) ++round;
  for (int round = 0; round < kMostRounds; ++round) {
    look_past_followers();
    correct(true);
    if (std::count(changed_.begin(), changed_.end(), 1) == 0) break;
  }
  const std::optional<double> agreed = consensus(variance == round_off);
  if (!agreed) return {Selection::Status::kLevelsDisagree};
  return {Selection::Status::kNoiseFloor, *agreed};
}

}  // namespace nashgraph
