#include "nashgraph/solve.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "planted.hpp"

namespace nashgraph {
namespace {

/// The duality gap over the objective at zero, by plain loops over the samples.
double relative_gap(const Planted& x, const SparseRows& w, Index i, double alpha) {
  const Index k = x.samples.n_actions;
  const Index n = x.samples.n_players;
  const auto count = static_cast<double>(x.samples.n_samples);
  std::vector<double> gradient(n * k * k);
  double null = 0;
  double loss = 0;
  double alignment = 0;
  for (Index t = 0; t < x.samples.n_samples; ++t) {
    for (Index a = 0; a < k; ++a) {
      const double own = x.at(t, i * k + a);
      double residual = own;
      for (Index e = w.begin(i); e < w.end(i); ++e) {
        for (Index b = 0; b < k; ++b)
          residual -= w.values[(e * k + a) * k + b] * x.at(t, w.columns[e] * k + b);
      }
      for (Index c = 0; c < n * k; ++c) gradient[c * k + a] += 2 * residual * x.at(t, c) / count;
      null += own * own / count;
      loss += residual * residual / count;
      alignment += residual * own / count;
    }
  }
  const auto norm = [k](const double* block) {
    return std::sqrt(std::inner_product(block, block + k * k, block, 0.0));
  };
  double strongest = alpha;
  for (Index j = 0; j < n; ++j)
    strongest = std::max(strongest, j == i ? 0 : norm(&gradient[j * k * k]));
  double primal = loss;
  for (Index e = w.begin(i); e < w.end(i); ++e) primal += alpha * norm(&w.values[e * k * k]);
  const double scale = alpha / strongest;
  return (primal - (2 * scale * alignment - scale * scale * loss)) / null;
}

class EveryStrategy : public testing::TestWithParam<Strategy> {
 protected:
  static Settings settings() {
    Settings settings;
    settings.strategy = GetParam();
    return settings;
  }
};

INSTANTIATE_TEST_SUITE_P(Solve, EveryStrategy,
                         testing::Values(Strategy::kDense, Strategy::kSketched, Strategy::kTiled));

TEST_P(EveryStrategy, MeetsTheGapOnEasyAndIllConditionedData) {
  for (const Index k : {1, 3, 9}) {
    for (const double shock : {0.0, 3.0}) {
      for (const Index n_samples : {11, 531}) {
        const Planted x(n_samples, 13, k, 0.2, shock);
        const Solution solution = solve(x.problem(0.05), settings()).front();
        for (Index i = 0; i < 13; ++i) {
          EXPECT_TRUE(solution.converged[i]);
          EXPECT_LE(relative_gap(x, solution.weights, i, 0.05), 1.001e-6);
        }
      }
    }
  }
}

TEST_P(EveryStrategy, GivesTheSameBitsOnAnyThreadsAndShards) {
  const Planted x(100, 160, 2);
  const Solution whole = solve(x.problem(0.4), settings(), {1, Index{1} << 30, {}}).front();
  std::vector<double> joined;
  Settings part = settings();
  for (part.n_shards = 3; part.shard < 3; ++part.shard) {
    const auto values = solve(x.problem(0.4), part, {3, Index{1} << 30, {}}).front().weights.values;
    joined.insert(joined.end(), values.begin(), values.end());
  }
  EXPECT_FALSE(joined.empty());
  EXPECT_EQ(joined, whole.weights.values);
}

TEST_P(EveryStrategy, KeepsKnownEdgesAndDropsForbiddenOnesInLittleMemory) {
  const Planted x(90, 6, 2);
  Problem problem = x.problem(1);
  problem.alphas.resize(12, 0.3);
  problem.relative = true;
  problem.factors = {{0, 2, 2, 2, 2, 2, 2}, {1, 5}, {HUGE_VAL, 0}};
  const std::vector<Solution> path = solve(problem, settings(), {1, 1000, {}});
  EXPECT_EQ(path[0].weights.columns, std::vector<Player>{5});
  EXPECT_GE(path[1].weights.find(0, 2), 0);
  EXPECT_EQ(path[1].weights.find(0, 1), -1);
}

TEST(Solve, AThrowingHeartbeatCancelsTheCall) {
  const Planted x(100, 200, 2, 0.2, 3);
  Settings endless;
  endless.tol = 1e-300;
  endless.max_iter = Index{1} << 50;
  for (const int threads : {1, 2}) {
    const Resources resources{threads, Index{1} << 30,
                              [](Index) { throw std::logic_error("stop"); }};
    EXPECT_THROW(solve(x.problem(0.01), endless, resources), std::logic_error);
  }
}

TEST(Solve, BadInputThrows) {
  Planted x(20, 200, 1);
  EXPECT_THROW(solve(x.problem(-1)), std::invalid_argument);
  EXPECT_THROW(solve(x.problem(0), {}, {2, Index{1} << 30, {}}), std::invalid_argument);
  Problem problem = x.problem(1);
  problem.candidates = {{0, 1}, {7}, {}};
  EXPECT_THROW(solve(problem), std::invalid_argument);
  x.values[7] = NAN;
  EXPECT_THROW(solve(x.problem(1)), std::invalid_argument);
}

}  // namespace
}  // namespace nashgraph
