#include "nashgraph/select.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "measurement/relation_search.hpp"
#include "screening/targets.hpp"
#include "shocks/shock_search.hpp"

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
  if (problem.max_neighbours < 0)
    throw std::invalid_argument("max_neighbours must not be negative");
  if (problem.n_outside < 0 || problem.n_inside() < 1) {
    throw std::invalid_argument("n_outside must leave at least one player");
  }
  if (!problem.targets.empty() && problem.model != NoiseModel::kNone)
    throw std::invalid_argument("targets need NoiseModel::kNone");
  EdgeRules(problem).validate(problem.samples.n_players);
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

void record(std::vector<Response> responses, const Observations& data, Selection& selection) {
  const Index k = data.k();
  const auto append = [](const Matrix& block, std::vector<double>& to) {
    to.insert(to.end(), block.data(), block.data() + block.size());
  };
  responses.resize(data.n_players());
  selection.weights.starts.push_back(0);
  for (Response& response : responses) {
    std::vector<const Edge*> edges;
    for (const Edge& edge : response.edges) {
      if (!edge.weights.isZero(0)) edges.push_back(&edge);
    }
    std::sort(edges.begin(), edges.end(),
              [](const Edge* a, const Edge* b) { return a->source < b->source; });
    for (const Edge* edge : edges) {
      selection.weights.columns.push_back(edge->source);
      append(edge->weights, selection.weights.values);
      append(edge->covariance, selection.covariances);
      selection.evidence.push_back(edge->evidence);
      selection.directions.push_back(edge->direction);
    }
    selection.weights.starts.push_back(length(selection.weights.columns));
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
  if (wanted != NoiseModel::kShocks) {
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
