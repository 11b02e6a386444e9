#include "nashgraph/select.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "neighbourhoods.hpp"
#include "noise_floor.hpp"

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
  std::vector<Residual> predictors(n);
  team.for_each_with(n, [&] {
    return [&, search = std::make_unique<SubsetSearch>(problem, covariance, team)](Index player) {
      search->by_prediction(pools[player]);
      predictors[player] = search->residual();
      if (!problem.units.empty()) floor.observe(static_cast<Player>(player), *search);
    };
  });
  const std::optional<double> variance = floor.find();

  Selection selection;
  if (variance) selection.noise = std::sqrt(*variance);
  Neighbourhoods rows(n, problem.samples.n_actions, team.memory());
  for (Player player = 0; player < n; ++player) {
    const bool at_floor = variance && !floor.residual(player).players.empty();
    rows.add(at_floor ? floor.residual(player) : predictors[player]);
    selection.row_error.push_back(at_floor ? floor.row_error(player) : NAN);
  }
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
