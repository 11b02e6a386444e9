#include "selection/pools.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "selection/prediction.hpp"

namespace nashgraph {
namespace {

constexpr Index kPathPoints = 14;  // Down to a ten-thousandth of alpha_max.
constexpr double kPathStep = 0.5;
constexpr Index kFirstCandidates = 64;
constexpr Index kSpareCandidates = 12;
constexpr Index kChanceCandidates = 6;
constexpr double kShortStep = 0.9;

/// The alpha, per unit of residual, at which kChanceCandidates unrelated players would enter.
/// A block of chance covariances has the norm of a chi variable with k^2 degrees of freedom.
double chance_alpha(const SelectionProblem& problem) {
  const auto k = static_cast<double>(problem.samples.n_actions);
  const double rarity =
      2 * std::log1p(static_cast<double>(problem.samples.n_players) / kChanceCandidates);
  const double tail =
      std::sqrt(std::max(rarity - std::log1p(6.3 * rarity), 0.0));  // Normal quantile.
  const Eigen::ArrayXd counts = Eigen::ArrayXd::Map(problem.counts.data(), length(problem.counts));
  return 2 * (std::sqrt(k * k - 0.5) + tail / std::sqrt(2.0)) * std::sqrt(counts.mean() / k) /
         counts.maxCoeff();
}

/// Appends the relation's new players, those with larger weights first, up to `most` candidates.
void extend(Pool& pool, const Relation& relation, Index k, Index most) {
  std::vector<std::pair<double, Player>> entering;
  for (Index term = pool.n_fixed; term < length(relation.players); ++term) {
    entering.emplace_back(-relation.squared_weight(term, k), relation.players[term]);
  }
  std::sort(entering.begin(), entering.end());
  for (const auto& [order, player] : entering) {
    if (length(pool.players) - pool.n_fixed < most) pool.block_of(player);
  }
}

}  // namespace

Problem candidate_path(const SelectionProblem& problem) {
  Problem path{problem.samples,    {}, true, problem.targets, problem.factors,
               problem.candidates, {}, {}};
  for (Player player = 0; problem.targets.empty() && player < problem.n_inside(); ++player) {
    path.targets.push_back(player);
  }
  for (Index point = 1; point <= kPathPoints; ++point) {
    path.alphas.insert(path.alphas.end(), problem.samples.n_players, std::pow(kPathStep, point));
  }
  return path;
}

void gather_pools(const Observations& data, const Problem& path, Paths& paths,
                  std::vector<Pool>& pools) {
  const double chance = chance_alpha(data.problem);
  const Index limit =
      data.problem.max_neighbours > 0 ? data.problem.max_neighbours : data.n_players();
  paths.follow(path, [&] {
    return [&, predictors = std::make_shared<Predictors>(data)](
               Index point, PlayerSolver& solver) -> std::optional<Paths::Next> {
      Pool& pool = pools[solver.target()];
      const Relation& relation = solver.relation();
      if (point == 0) {
        const Index n_fixed = 1 + solver.n_known();
        pool = {{{relation.players.begin(), relation.players.begin() + n_fixed}, n_fixed, false}};
      }
      const auto candidates = [&] { return length(pool.players) - pool.n_fixed; };
      const auto n_chosen = [&] { return length(predictors->choose(pool)) - pool.n_fixed; };

      // The pool grows in steps, so that it never takes in far more than it can use. Having chosen
      // nobody is no reason to stop short of the first step: a large coalition predicts nothing
      // until nearly all of it is in the pool.
      for (Index room = std::max(kFirstCandidates, candidates());; room *= 2) {
        extend(pool, relation, data.k(), std::min(room, limit));
        if (candidates() < std::min(room, limit)) break;
        const Index chosen = n_chosen();
        pool.capped =
            candidates() == limit && 4 * chosen > 3 * limit && limit + 1 < data.n_players();
        if (candidates() == limit || candidates() >= kSpareCandidates + 2 * chosen)
          return std::nullopt;
      }
      if (length(pool.players) == data.n_players()) return std::nullopt;

      // Below this alpha mostly unrelated players enter, so the path takes only short steps there.
      const double level = chance * relation.norm;
      const double short_step = solver.alpha() * kShortStep;
      const Paths::Next next{PlayerSolver::Purpose::kExplore, std::min(level, short_step)};
      if (solver.alpha() == 0 || (short_step <= level && candidates() >= kChanceCandidates))
        return std::nullopt;
      if (candidates() < kSpareCandidates) return next;
      const Index chosen = n_chosen();
      if (chosen == 0 || candidates() < kSpareCandidates + 2 * chosen) return next;
      return std::nullopt;
    };
  });
}

}  // namespace nashgraph
