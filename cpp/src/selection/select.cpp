#include "nashgraph/select.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "inference/refit.hpp"
#include "lasso/neighbourhoods.hpp"
#include "selection/noise_floor.hpp"

namespace nashgraph {
namespace {

void validate(const SelectionProblem& problem, Index n_columns) {
  const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
  const auto fits = [&](const std::vector<double>& values) {
    return length(values) == n_columns && std::all_of(values.begin(), values.end(), positive);
  };
  if (!fits(problem.counts) || !(problem.units.empty() || fits(problem.units))) {
    throw std::invalid_argument("counts and units must be positive, one per column");
  }
  if (problem.max_neighbours < 1) throw std::invalid_argument("max_neighbours must be at least 1");
}

Selection choose(const SelectionProblem& problem, const Problem& path, Paths& paths, Team& team) {
  const Index n = problem.samples.n_players;
  const Covariance& covariance = paths.cache().covariance();
  std::vector<Pool> pools(n);
  gather_pools(problem, path, paths, team, pools);

  NoiseFloor floor(problem, paths, pools, team);
  std::vector<Relation> predictors(n);
  std::vector<double> counts(n);
  team.for_each_with(n, [&] {
    return [&, best = std::make_unique<Predictors>(problem, covariance, team)](Index player) {
      best->choose(pools[player]);
      best->regression().describe(predictors[player]);
      counts[player] = best->prices().count();
      if (!problem.units.empty()) floor.observe(static_cast<Player>(player), *best);
    };
  });
  const NoiseFloor::Result found =
      problem.units.empty() ? NoiseFloor::Result{Selection::Status::kNotSought} : floor.find();
  const bool has_floor = found.status == Selection::Status::kNoiseFloor;

  Selection selection;
  selection.status = found.status;
  if (has_floor) selection.noise = std::sqrt(found.variance);
  selection.row_error.resize(n);
  Neighbourhoods rows(n, problem.samples.n_actions, team.memory());
  team.for_each_with(n, [&] {
    return [&, regression = std::make_unique<Regression>(problem, covariance, team)](Index player) {
      const Relation& simplest = floor.relation(static_cast<Player>(player));
      const bool at_floor = has_floor && !simplest.players.empty();
      const Refit result = refit(*regression, (at_floor ? simplest : predictors[player]).players,
                                 at_floor ? floor.assumed_variance(player) : 0, counts[player]);
      rows.add(result.relation);
      selection.row_error[player] = result.row_error;
    };
  });
  selection.weights = rows.game(0);
  return selection;
}

}  // namespace

Selection select(const SelectionProblem& problem, const Resources& resources) {
  const SampleReader reader(problem.samples);
  validate(problem, reader.n_columns());
  // Pools are gathered several times over, which repays holding all of H.
  Settings settings;
  if (!problem.candidates.given() && Cache::dense_fits(reader, resources.max_memory)) {
    settings.strategy = Strategy::kDense;
  }
  Selection selection;
  const Problem path = candidate_path(problem);
  Paths::run(path, settings, resources,
             [&](Paths& paths, Team& team) { selection = choose(problem, path, paths, team); });
  return selection;
}

}  // namespace nashgraph
