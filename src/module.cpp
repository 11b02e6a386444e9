// Functions only: with no classes to register, the modules of several instruction sets can share
// a process. python/nashgraph/_base/_core.pyi describes them.

#include "arrays.hpp"
#include "names.hpp"
#include "nashgraph/flow.hpp"
#include "nashgraph/game.hpp"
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
                        to_rows(start),
                        {}};
  const Settings settings{tol, max_iter, named(kStrategies, strategy), shard, n_shards};
  const Resources resources = to_resources(limits);
  py::list results;
  for (Solution& s : without_gil([&] { return solve(problem, settings, resources); })) {
    results.append(py::make_tuple(to_arrays(s.weights), to_array(s.alpha), to_array(s.dual_gap),
                                  to_array(s.converged), to_array(s.n_iter),
                                  name_of(kStrategies, s.strategy)));
  }
  return results;
}

py::dict select_rows(const py::array& x, const std::optional<Array<double>>& sample_weight,
                     const std::optional<Array<std::uint8_t>>& seen, const Optional& factors,
                     const Optional& candidates, const Array<double>& counts,
                     const Array<double>& units, Index max_neighbours, std::string_view model,
                     Index n_outside, const Array<Player>& targets, const Limits& limits) {
  using py::literals::operator""_a;
  if (seen && seen->size() != x.size()) throw py::value_error("one mark per cell");
  const SelectionProblem problem{to_samples(x, sample_weight),
                                 to_rows(factors),
                                 to_rows(candidates),
                                 to_vector(counts),
                                 to_vector(units),
                                 max_neighbours,
                                 named(kModels, model),
                                 n_outside,
                                 to_vector(targets),
                                 seen ? seen->data() : nullptr};
  const Resources resources = to_resources(limits);
  Selection found = without_gil([&] { return select(problem, resources); });
  py::list directions;
  for (const Direction direction : found.directions)
    directions.append(name_of(kDirections, direction));
  return py::dict("weights"_a = to_arrays(found.weights), "model"_a = name_of(kModels, found.model),
                  "status"_a = name_of(kStatuses, found.status),
                  "noise_variances"_a = to_array(found.noise_variances), "noise"_a = found.noise,
                  "evidence"_a = to_array(found.evidence),
                  "covariances"_a = to_array(found.covariances), "directions"_a = directions,
                  "capped"_a = to_array(found.capped));
}

Writable evaluate_game(const RowArrays& weights, const Array<double>& offset, double budget,
                       const py::array& x, std::string_view name, const Limits& limits) {
  const Game game{to_rows(weights), to_vector(offset), budget};
  const Samples samples = to_samples(x);
  const Resources resources = to_resources(limits);
  const Quantity quantity = named(kQuantities, name);
  const Index axes = quantity == Quantity::kBestResponse ? 3 : 2;
  Writable result(std::vector<py::ssize_t>(x.shape(), x.shape() + axes));
  double* out = result.mutable_data();
  without_gil([&] { evaluate(game, samples, quantity, out, resources); });
  return result;
}

template <class Transform>
void transform_rows(const FlowArrays& arrays, Writable& rows, const Limits& limits,
                    const Transform& transform) {
  const auto& [links, sources, n_sources, order] = arrays;
  if (rows.shape(1) != order.size()) throw py::value_error("one column per coordinate");
  const Flow flow{to_rows(links), to_rows(sources), n_sources, to_vector(order)};
  const Resources resources = to_resources(limits);
  double* data = rows.mutable_data();
  const Index count = rows.shape(0);
  without_gil([&] { transform(flow, data, count, resources); });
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
  module.def("select", select_rows, "x"_a, "sample_weight"_a, "seen"_a, "factors"_a, "candidates"_a,
             "counts"_a, "units"_a, "max_neighbours"_a, "model"_a, "n_outside"_a, "targets"_a,
             "limits"_a);
  module.def("evaluate", evaluate_game);
  module.def("propagate", propagate_rows, "flow"_a, "rows"_a.noconvert(), "limits"_a);
  module.def("project", project_rows, "flow"_a, "rows"_a.noconvert(), "accuracy"_a, "limits"_a);
  module.def("default_threads", default_threads);
}

}  // namespace nashgraph::bindings
