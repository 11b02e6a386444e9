#include "nashgraph/select.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "inference/levels.hpp"
#include "lags/filter.hpp"
#include "measurement/relation_search.hpp"
#include "screening/targets.hpp"
#include "shocks/shock_search.hpp"

namespace nashgraph {
namespace {

void validate_origins(const SelectionProblem& problem) {
  const Index n = problem.n_inside();
  const Index k = problem.samples.n_actions;
  const auto& history = problem.history;
  const Index n_blocks = history ? history->series.n_series / k - history->n_shared : 0;
  bool sound =
      length(problem.origins) == problem.n_outside || (problem.origins.empty() && !history);
  for (const auto& [owner, block, delay] : problem.origins)
    sound = sound && owner >= 0 && owner < n && delay >= 0 && block >= 0 &&
            (!history || block < n_blocks);
  if (!sound)
    throw std::invalid_argument("origins must name a player and a block for each outsider");
  if (!history) return;
  if (n_blocks < n || history->n_shared < 0 || length(history->wanders) != n ||
      length(history->sparse) != n || history->filters.n_rows() < 2)
    throw std::invalid_argument("the history must hold every player, and at least two filters");
  nashgraph::validate(history->series, history->filters, history->filters.n_rows());
  if (history->surprises != nullptr) nashgraph::validate(history->series, history->memory, n * k);
}

void validate(const SelectionProblem& problem, Index n_columns) {
  const auto positive = [](double value) { return value > 0 && std::isfinite(value); };
  const auto fits = [&](const std::vector<double>& values) {
    return length(values) == n_columns && std::all_of(values.begin(), values.end(), positive);
  };
  if (!fits(problem.counts) || !(problem.units.empty() || fits(problem.units))) {
    throw std::invalid_argument("counts and units must be positive, one per column");
  }
  if (problem.max_neighbours < 0)
    throw std::invalid_argument("max_neighbours must not be negative");
  if (problem.n_outside < 0 || problem.n_inside() < 1) {
    throw std::invalid_argument("n_outside must leave at least one player");
  }
  if (!problem.targets.empty() && problem.model != NoiseModel::kNone)
    throw std::invalid_argument("targets need NoiseModel::kNone");
  EdgeRules(problem).validate(problem.samples.n_players);
  validate_origins(problem);
  bool sound = problem.gathered.empty() || length(problem.gathered) == problem.n_inside();
  for (const auto& [players, n_fixed, n_predictors, capped] : problem.gathered) {
    sound = sound && n_fixed >= 1 && n_predictors >= 0 && n_fixed + n_predictors <= length(players);
    for (const Player player : players)
      sound = sound && player >= 0 && player < problem.samples.n_players;
  }
  if (!sound) throw std::invalid_argument("gathered must hold every player's candidates");
}

bool claims_measurement(Selection::Status status) {
  return status == Selection::Status::kTightRelations || status == Selection::Status::kOneLevel ||
         status == Selection::Status::kImposed;
}

std::vector<Response> predict(const Observations& data, const std::vector<Pool>& pools) {
  std::vector<Response> responses(data.problem.n_inside());
  data.team.for_each_with(length(responses), [&] {
    return [&, refitter = Refitter(data)](Index player) mutable {
      const Pool& pool = pools[player];
      if (!pool.players.empty())
        responses[player] = refitter.refit_sound(pool.predictors(), pool.n_fixed);
    };
  });
  return responses;
}

/// The chance of an edge that was chosen by its evidence alone, at which its price is even odds.
double chance_of(const Observations& data, Player target, const Edge& edge) {
  const auto degrees = static_cast<double>(data.rank(target) * data.rank(edge.source));
  const double price =
      link_bound(degrees, static_cast<double>(data.n_players()), data.count(target));
  const bool known = EdgeRules(data.problem).factor(target, edge.source) == 0;
  return known ? 1 : 1 / (1 + std::exp(std::min(price - edge.evidence, 0.0) / 2));
}

void record(std::vector<Response> responses, const Observations& data, Selection& selection) {
  const Index k = data.k();
  const auto append = [k](const Matrix& block, std::vector<double>& to, Index rows) {
    to.insert(to.end(), block.data(), block.data() + block.size());
    if (block.size() == 0) to.resize(to.size() + rows * k);
  };
  responses.resize(data.n_players());
  selection.weights.starts.push_back(0);
  for (Player target = 0; target < length(responses); ++target) {
    const Response& response = responses[target];
    std::vector<const Edge*> edges;
    for (const Edge& edge : response.edges) {
      if (!edge.weights.isZero(0)) edges.push_back(&edge);
    }
    std::sort(edges.begin(), edges.end(),
              [](const Edge* a, const Edge* b) { return a->source < b->source; });
    for (const Edge* edge : edges) {
      selection.weights.columns.push_back(edge->source);
      append(edge->weights, selection.weights.values, k);
      append(edge->covariance, selection.covariances, k);
      append(edge->sway, selection.sways, k);
      append(edge->with_inertia, selection.with_inertia, k);
      selection.probabilities.push_back(
          std::isnan(edge->probability) ? chance_of(data, target, *edge) : edge->probability);
      selection.evidence.push_back(edge->evidence);
      selection.directions.push_back(edge->direction);
    }
    selection.weights.starts.push_back(length(selection.weights.columns));
    append(response.inertia, selection.inertia, k);
    append(response.inertia_errors, selection.inertia_errors, 1);
    selection.wanders.push_back(response.wanders ? 1 : 0);
    for (Index a = 0; a < k; ++a) {
      selection.noise_variances.push_back(
          response.residual.size() > 0 ? std::max(response.residual(a, a), 0.0) : NAN);
    }
  }
}

Selection choose(const Observations& data, const Cache& cache, const std::vector<Player>& targets) {
  const EdgeRules rules(data.problem);
  const NoiseModel wanted = data.problem.model;
  Selection selection;
  std::vector<Pool> pools(data.problem.n_inside());
  if (data.problem.gathered.empty()) gather_pools(data, cache, rules, targets, pools);
  std::transform(data.problem.gathered.begin(), data.problem.gathered.end(), pools.begin(),
                 [](const Candidates& given) { return Pool{given}; });
  for (Player player = 0; player < length(pools); ++player) {
    if (pools[player].capped) selection.capped.push_back(player);
  }
  if (wanted == NoiseModel::kNone) {
    record(predict(data, pools), data, selection);
    return selection;
  }
  if (wanted != NoiseModel::kShocks && wanted != NoiseModel::kShocksDraft) {
    const std::vector<Response> predictions = predict(data, pools);
    RelationSearch relations(data, cache, pools, predictions);
    selection.status = relations.run(wanted == NoiseModel::kMeasurement);
    if (claims_measurement(selection.status)) {
      selection.model = NoiseModel::kMeasurement;
      record(relations.responses(), data, selection);
      const Noise& noise = relations.noise();
      if (noise.level) selection.noise = std::sqrt(*noise.level);
      for (Index c = 0; c < length(noise.variances); ++c) {
        const bool exact =
            noise.variances[c] <= Noise::kLeast * data.variance(c) || data.variance(c) == 0;
        selection.noise_variances[c] = exact ? 0 : noise.variances[c];
      }
      return selection;
    }
    if (wanted == NoiseModel::kIfMeasured) {
      record(predictions, data, selection);
      return selection;
    }
  }
  selection.model = NoiseModel::kShocks;
  record(learn_shocks(data, rules, pools), data, selection);
  return selection;
}

template <class Job>
void with_observations(const SelectionProblem& problem, const Resources& resources,
                       const Job& job) {
  const SampleReader reader(problem.samples);
  validate(problem, reader.n_columns());
  const std::vector<Player> targets = targets_of(problem.targets, problem.n_inside());
  const EdgeRules rules(problem);
  // Each player's blocks are read many times over, which repays holding all of H.
  const bool dense = problem.targets.empty() && !rules.restricted() &&
                     Cache::dense_fits(reader, resources.max_memory);
  const Strategy strategy =
      dense ? Strategy::kDense
            : Cache::plan(reader, rules, length(targets), 1, resources.max_memory);
  constexpr double kWorkPerTarget = 5e6;
  const auto columns = static_cast<double>(reader.n_columns());
  const double work = columns * columns * static_cast<double>(reader.n_samples()) +
                      kWorkPerTarget * static_cast<double>(targets.size());
  Team::run(resources, work, [&](Team& team) {
    const Cache cache(reader, strategy, rules, length(targets), team);
    job(Observations(problem, cache.covariance(), team), cache, targets);
  });
}

}  // namespace

Selection select(const SelectionProblem& problem, const Resources& resources) {
  Selection selection;
  with_observations(
      problem, resources,
      [&](const Observations& data, const Cache& cache, const std::vector<Player>& targets) {
        selection = choose(data, cache, targets);
      });
  return selection;
}

std::vector<Candidates> gather_candidates(const SelectionProblem& problem, Index shard,
                                          Index n_shards, const Resources& resources) {
  std::vector<Pool> pools;
  with_observations(
      problem, resources,
      [&](const Observations& data, const Cache& cache, const std::vector<Player>& targets) {
        pools.resize(problem.n_inside());
        gather_pools(data, cache, EdgeRules(problem), shard_of(targets, shard, n_shards), pools);
      });
  return {pools.begin(), pools.end()};
}

}  // namespace nashgraph
