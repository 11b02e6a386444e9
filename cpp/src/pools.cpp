#include "pools.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "subset_search.hpp"

namespace nashgraph {
namespace {

constexpr Index kPathPoints = 14;  // Down to a ten-thousandth of alpha_max.
constexpr double kPathStep = 0.5;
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
  const Eigen::Map<const Eigen::ArrayXd> counts(problem.counts.data(), length(problem.counts));
  return 2 * (std::sqrt(k * k - 0.5) + tail / std::sqrt(2.0)) * std::sqrt(counts.mean() / k) /
         counts.maxCoeff();
}

/// Appends the residual's new players, those with larger weights first, up to `most` candidates.
void extend(Pool& pool, const Residual& residual, Index k, Index most) {
  std::vector<std::pair<double, Player>> entering;
  for (Index term = pool.n_fixed; term < length(residual.players); ++term) {
    entering.emplace_back(-residual.squared_weight(term, k), residual.players[term]);
  }
  std::sort(entering.begin(), entering.end());
  for (const auto& [order, player] : entering) {
    if (length(pool.players) - pool.n_fixed < most) pool.block_of(player);
  }
}

}  // namespace

Index Pool::block_of(Player player) {
  const Index block = std::find(players.begin(), players.end(), player) - players.begin();
  if (block == length(players)) players.push_back(player);
  return block;
}

Problem candidate_path(const SelectionProblem& problem) {
  Problem path{problem.samples, {}, true, {}, problem.factors, problem.candidates, {}};
  for (Index point = 1; point <= kPathPoints; ++point) {
    path.alphas.insert(path.alphas.end(), problem.samples.n_players, std::pow(kPathStep, point));
  }
  return path;
}

void gather_pools(const SelectionProblem& problem, const Problem& path, Paths& paths, Team& team,
                  std::vector<Pool>& pools) {
  const double chance = chance_alpha(problem);
  paths.follow(path, [&] {
    auto search = std::make_shared<SubsetSearch>(problem, paths.cache().covariance(), team);
    return [&, search](Index point, PlayerSolver& solver) {
      Pool& pool = pools[solver.target()];
      const Residual& residual = solver.residual();
      if (point == 0) {
        pool.n_fixed = 1 + solver.n_known();
        pool.players.assign(residual.players.begin(), residual.players.begin() + pool.n_fixed);
      }
      extend(pool, residual, problem.samples.n_actions, problem.max_neighbours);
      const Index candidates = length(pool.players) - pool.n_fixed;
      if (candidates >= problem.max_neighbours || pool.players.size() == pools.size()) return false;

      // A full step past that level could let in a large share of all players.
      const double level = chance * residual.norm;
      const bool at_chance = solver.alpha() * kShortStep <= level;
      solver.explore(std::min(level, solver.alpha() * kShortStep));
      if (at_chance && candidates >= kChanceCandidates) return false;
      if (candidates < kSpareCandidates) return solver.alpha() > 0;
      search->by_prediction(pool);
      // A large coalition predicts nothing until nearly all of it is there.
      return search->n_chosen() == 0 || candidates < kSpareCandidates + 2 * search->n_chosen();
    };
  });
}

}  // namespace nashgraph
