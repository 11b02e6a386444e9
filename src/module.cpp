// Functions only: with no classes to register, the modules of several instruction sets can share
// a process. python/nashgraph/_base/_core.pyi describes them.

#include "arrays.hpp"
#include "calls.hpp"
#include "names.hpp"
#include "nashgraph/flow.hpp"
#include "nashgraph/game.hpp"
#include "nashgraph/lags.hpp"
#include "nashgraph/select.hpp"
#include "nashgraph/solve.hpp"

namespace nashgraph::bindings {
namespace {

using Optional = std::optional<RowArrays>;
using FlowArrays = std::tuple<RowArrays, RowArrays, Index, Array<Player>>;
using Writable = py::array_t<double, py::array::c_style>;

py::list solve_rows(const py::array& x, const std::optional<Array<double>>& sample_weight,
                    const Array<double>& alphas, bool relative, const Array<Player>& targets,
                    const Optional& factors, const Optional& candidates, const Optional& start,
                    double tol, Index max_iter, std::string_view strategy, Index shard,
                    Index n_shards, const Limits& limits) {
  const Problem problem{to_samples(x, sample_weight),
                        to_vector(alphas),
                        relative,
                        to_vector(targets),
                        to_rows(factors),
                        to_rows(candidates),
                        to_rows(start)};
  const Settings settings{tol, max_iter, named(kStrategies, strategy), shard, n_shards};
  py::list results;
  for (Solution& s : without_gil(limits, [&](const Resources& resources) {
         return solve(problem, settings, resources);
       })) {
    results.append(py::make_tuple(to_arrays(s.weights), to_array(s.alpha), to_array(s.dual_gap),
                                  to_array(s.converged), to_array(s.n_iter),
                                  name_of(kStrategies, s.strategy)));
  }
  return results;
}

TimeSeries to_series(const Array<double>& values, const Array<Index>& starts) {
  return {values.data(), values.shape(0), values.shape(1), to_vector(starts)};
}

const double* cells_of(const std::optional<Array<double>>& array, Index count) {
  if (array && array->size() != count) throw py::value_error("one number per row and period");
  return array ? array->data() : nullptr;
}

/// The arguments of a History, which keep alive the arrays that it points into.
struct HistoryArrays {
  explicit HistoryArrays(const py::dict& given)
      : values(given["values"]),
        weights(given["weights"]),
        covariates(given["covariates"]),
        surprises(given["surprises"].cast<std::optional<Array<double>>>()),
        history{to_series(values, given["starts"].cast<Array<Index>>()),
                given["n_shared"].cast<Index>(),
                to_rows(given["filters"].cast<Optional>()),
                cells_of(weights, values.shape(1)),
                nullptr,
                to_vector(given["doubts"].cast<Array<double>>()),
                to_vector(given["wanders"].cast<Array<std::uint8_t>>()),
                to_vector(given["sparse"].cast<Array<std::uint8_t>>()),
                nullptr,
                to_rows(given["memory"].cast<Optional>())} {
    history.covariates =
        cells_of(covariates, static_cast<Index>(history.doubts.size()) * values.shape(1));
    history.surprises = cells_of(surprises, history.memory.n_rows() * values.shape(1));
  }

  Array<double> values;
  Array<double> weights;
  Array<double> covariates;
  std::optional<Array<double>> surprises;
  History history;
};

/// The arguments of a selection, which keep alive the arrays that its problem points into.
struct SelectionJob {
  explicit SelectionJob(const py::dict& job)
      : x(job["x"]),
        weight(job["sample_weight"].cast<std::optional<Array<double>>>()),
        seen(job["seen"].cast<std::optional<Array<std::uint8_t>>>()),
        problem{to_samples(x, weight),
                to_rows(job["factors"].cast<Optional>()),
                to_rows(job["candidates"].cast<Optional>()),
                to_vector(job["counts"].cast<Array<double>>()),
                to_vector(job["units"].cast<Array<double>>()),
                job["max_neighbours"].cast<Index>(),
                named(kModels, job["model"].cast<std::string>()),
                job["n_outside"].cast<Index>(),
                to_vector(job["targets"].cast<Array<Player>>()),
                seen ? seen->data() : nullptr} {
    if (seen && seen->size() != x.size()) throw py::value_error("one mark per cell");
    const auto origins = job["origins"].cast<Array<Index>>();
    for (Index row = 0; row < origins.shape(0); ++row) {
      problem.origins.push_back(
          {static_cast<Player>(origins.at(row, 0)), origins.at(row, 1), origins.at(row, 2)});
    }
    problem.most_links = job["most_links"].cast<Index>();
    if (!job["history"].is_none()) problem.history = history.emplace(job["history"]).history;
  }

  py::array x;
  std::optional<Array<double>> weight;
  std::optional<Array<std::uint8_t>> seen;
  std::optional<HistoryArrays> history;
  SelectionProblem problem;
};

py::dict gather_shard(const py::dict& arguments, Index shard, Index n_shards,
                      const Limits& limits) {
  const SelectionJob job(arguments);
  const std::vector<Candidates> found = without_gil(limits, [&](const Resources& resources) {
    return gather_candidates(job.problem, shard, n_shards, resources);
  });
  py::dict pools;
  for (Index player = 0; player < static_cast<Index>(found.size()); ++player) {
    const Candidates& own = found[player];
    if (!own.players.empty())
      pools[py::int_(player)] =
          py::make_tuple(own.players, own.n_fixed, own.n_predictors, own.capped);
  }
  return pools;
}

py::dict select_rows(const py::dict& arguments, const py::dict& pools, const Limits& limits) {
  using py::literals::operator""_a;
  SelectionJob job(arguments);
  if (!pools.empty()) job.problem.gathered.resize(job.problem.n_inside());
  for (const auto& [player, pool] : pools) {
    Candidates& own = job.problem.gathered.at(player.cast<Index>());
    std::tie(own.players, own.n_fixed, own.n_predictors, own.capped) =
        pool.cast<std::tuple<std::vector<Player>, Index, Index, bool>>();
  }
  Selection found = without_gil(
      limits, [&](const Resources& resources) { return select(job.problem, resources); });
  py::list directions;
  for (const Direction direction : found.directions)
    directions.append(name_of(kDirections, direction));
  return py::dict(
      "weights"_a = to_arrays(found.weights), "model"_a = name_of(kModels, found.model),
      "status"_a = name_of(kStatuses, found.status),
      "noise_variances"_a = to_array(found.noise_variances), "noise"_a = found.noise,
      "evidence"_a = to_array(found.evidence), "covariances"_a = to_array(found.covariances),
      "directions"_a = directions, "probabilities"_a = to_array(found.probabilities),
      "sways"_a = to_array(found.sways), "with_inertia"_a = to_array(found.with_inertia),
      "inertia"_a = to_array(found.inertia), "inertia_errors"_a = to_array(found.inertia_errors),
      "wanders"_a = to_array(found.wanders), "capped"_a = to_array(found.capped));
}

Writable evaluate_game(const RowArrays& weights, const Array<double>& offset, double budget,
                       const py::array& x, std::string_view name, const Limits& limits) {
  const Game game{to_rows(weights), to_vector(offset), budget};
  const Samples samples = to_samples(x);
  const Quantity quantity = named(kQuantities, name);
  const Index axes = quantity == Quantity::kBestResponse ? 3 : 2;
  Writable result(std::vector<py::ssize_t>(x.shape(), x.shape() + axes));
  double* out = result.mutable_data();
  without_gil(limits, [&](const Resources& resources) {
    evaluate(game, samples, quantity, out, resources);
  });
  return result;
}

template <class Transform>
void transform_rows(const FlowArrays& arrays, Writable& rows, const Limits& limits,
                    const Transform& transform) {
  const auto& [links, sources, n_sources, order] = arrays;
  if (rows.shape(1) != order.size()) throw py::value_error("one column per coordinate");
  const Flow flow{to_rows(links), to_rows(sources), n_sources, to_vector(order)};
  double* data = rows.mutable_data();
  const Index count = rows.shape(0);
  without_gil(limits, [&](const Resources& resources) { transform(flow, data, count, resources); });
}

void propagate_rows(const FlowArrays& flow, Writable rows, const Limits& limits) {
  transform_rows(flow, rows, limits, propagate);
}

void project_rows(const FlowArrays& arrays, Writable rows, double accuracy, const Limits& limits) {
  transform_rows(arrays, rows, limits,
                 [&](const Flow& flow, double* data, Index count, const Resources& resources) {
                   project(flow, data, count, accuracy, resources);
                 });
}

py::tuple expect_series(const Array<double>& values, const Array<Index>& starts,
                        const RowArrays& memory, const std::optional<Array<double>>& pushes,
                        bool with_doubts, const Limits& limits) {
  const TimeSeries series = to_series(values, starts);
  const SparseRows rows = to_rows(memory);
  Writable expected({series.n_series, series.n_periods});
  Writable doubts({series.n_series, with_doubts ? series.n_periods : 0});
  const Expectations out{cells_of(pushes, values.size()), expected.mutable_data(),
                         with_doubts ? doubts.mutable_data() : nullptr};
  without_gil(limits, [&](const Resources& resources) { expect(series, rows, out, resources); });
  return py::make_tuple(expected, doubts);
}

Writable multiply_lags(const Array<double>& values, const Array<Index>& starts,
                       const RowArrays& filters, const Array<Index>& variables,
                       const Array<Index>& delays, const std::optional<Array<double>>& weights,
                       const Array<double>& plain, const Limits& limits) {
  const TimeSeries series = to_series(values, starts);
  const Index count = variables.shape(0);
  const LagRegressions regressions{to_rows(filters),
                                   to_vector(variables),
                                   to_vector(delays),
                                   variables.shape(1),
                                   cells_of(weights, count * series.n_periods),
                                   cells_of(plain, plain.shape(0) * series.n_periods),
                                   plain.shape(0)};
  Writable products({count, regressions.size(), regressions.size()});
  double* out = products.mutable_data();
  without_gil(limits, [&](const Resources& resources) {
    lag_products(series, regressions, out, resources);
  });
  return products;
}

}  // namespace

PYBIND11_MODULE(NASHGRAPH_MODULE, module) {
  using py::literals::operator""_a;
  py::register_local_exception_translator([](std::exception_ptr error) {  // NOLINT(*-value-param)
    try {
      if (error) std::rethrow_exception(error);
    } catch (const MemoryLimitError& limit) {
      py::set_error(PyExc_MemoryError, limit.what());
    }
  });
  module.def("solve", solve_rows, "x"_a, "sample_weight"_a, "alphas"_a, "relative"_a, "targets"_a,
             "factors"_a, "candidates"_a, "start"_a, "tol"_a, "max_iter"_a, "strategy"_a, "shard"_a,
             "n_shards"_a, "limits"_a);
  module.def("gather", gather_shard);
  module.def("select", select_rows);
  module.def("evaluate", evaluate_game);
  module.def("propagate", propagate_rows, "flow"_a, "rows"_a.noconvert(), "limits"_a);
  module.def("project", project_rows, "flow"_a, "rows"_a.noconvert(), "accuracy"_a, "limits"_a);
  module.def("expect", expect_series);
  module.def("lag_products", multiply_lags);
  module.def("default_threads", default_threads);
}

}  // namespace nashgraph::bindings
