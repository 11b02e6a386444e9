#include <benchmark/benchmark.h>

#include "lasso/block_update.hpp"
#include "planted.hpp"
#include "screening/cache.hpp"

namespace nashgraph {
namespace {

const Resources kOneThread{1, Index{1} << 30, {}};

/// The arguments are the strategy (1 dense, 2 sketched, 3 tiled), n and k, with T = 1000.
void shapes(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgNames({"strategy", "n", "k"})->Unit(benchmark::kMillisecond);
  for (const int strategy : {1, 2, 3}) {
    benchmark->Args({strategy, 2000, 1})->Args({strategy, 1000, 3})->Args({strategy, 300, 8});
  }
}

Strategy strategy_of(const benchmark::State& state) {
  return static_cast<Strategy>(state.range(0));
}

void block_update(benchmark::State& state) {
  const Index size = state.range(0);
  std::vector<double> d(size);
  std::vector<double> z_squares(size, 1.0);
  for (Index b = 0; b < size; ++b) d[b] = 0.5 + static_cast<double>(b);
  with_fixed_size(size, [&](auto k) {
    while (state.KeepRunning()) {
      benchmark::ClobberMemory();
      benchmark::DoNotOptimize(block_norm(d.data(), z_squares.data(), k, 0.3, 0.0));
    }
  });
}
BENCHMARK(block_update)->ArgName("k")->Arg(1)->Arg(3)->Arg(8)->Arg(17);

void covariance(benchmark::State& state) {
  const Planted x(1000, state.range(1), state.range(2));
  const SampleReader reader(x.samples);
  const Problem unrestricted;
  Team::run(kOneThread, 0, [&](Team& team) {
    while (state.KeepRunning()) {
      benchmark::DoNotOptimize(
          Cache(reader, strategy_of(state), EdgeRules(unrestricted), reader.n_players(), team)
              .strategy());
    }
  });
}
BENCHMARK(covariance)->Apply(shapes);

/// Checks the true residuals of 64 players against all the others.
void optimality_check(benchmark::State& state) {
  constexpr Player kPlayers = 64;
  const Index k = state.range(2);
  const Planted x(1000, state.range(1), k);
  const SampleReader reader(x.samples);
  const Problem unrestricted;
  std::vector<Relation> relations(kPlayers);
  std::vector<Shortlist> shortlists(kPlayers, Shortlist(EdgeRules(unrestricted)));
  std::vector<Screen::Request> requests;
  for (Player i = 0; i < kPlayers; ++i) {
    relations[i] = {{i, i ^ 1, i ^ 2, i ^ 3}, std::vector<double>(4 * k * k), 1};
    for (Index row = 0; row < 4 * k; ++row) relations[i].coefficients[row * k + row % k] = 1;
    shortlists[i].start(i);
    requests.push_back({&relations[i], &shortlists[i]});
  }
  Team::run(kOneThread, 0, [&](Team& team) {
    const Cache cache(reader, strategy_of(state), EdgeRules(unrestricted), kPlayers, team);
    const auto screen = cache.make_screen();
    while (state.KeepRunning()) {
      for (Shortlist& shortlist : shortlists) shortlist.open(0.2, 6);
      screen->run(requests);
    }
  });
}
BENCHMARK(optimality_check)->Apply(shapes);

void whole_solve(benchmark::State& state) {
  const Planted x(1000, state.range(1), state.range(2));
  const Problem problem = x.problem(0.12 * std::sqrt(static_cast<double>(state.range(2))));
  Settings settings;
  settings.strategy = strategy_of(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(solve(problem, settings, kOneThread));
}
BENCHMARK(whole_solve)->Apply(shapes);

}  // namespace
}  // namespace nashgraph
