#include <gtest/gtest.h>

#include <numeric>

#include "dynamics/reading.hpp"
#include "inference/draws.hpp"
#include "observed.hpp"
#include "shocks/ordering.hpp"
#include "shocks/reversals.hpp"

namespace nashgraph {
namespace {

/// Equilibria of x = W x + u, for a lower triangular W. With `skewed`, the shocks are exponential.
Matrix equilibria(const Matrix& weights, Index count, bool skewed = false) {
  Matrix x(count, weights.rows());
  for (Index t = 0; t < count; ++t) {
    for (Index i = 0; i < x.cols(); ++i) {
      const double shock = skewed ? -std::log1p(-uniform_draw(i, t)) - 1 : normal_draw(i, t);
      x(t, i) = shock + weights.row(i).head(i).dot(x.row(t).head(i));
    }
  }
  return x;
}

/// Every player's pool holds everyone.
std::vector<Pool> whole_pools(Index n) {
  std::vector<Pool> pools(n);
  for (Player player = 0; player < n; ++player) {
    pools[player].players.resize(n);
    std::iota(pools[player].players.begin(), pools[player].players.end(), 0);
    std::swap(pools[player].players[0], pools[player].players[player]);
  }
  return pools;
}

void with_chain(const Matrix& x, const std::function<void(Chain&)>& body) {
  with_data(Samples::row_major(x.data(), x.rows(), x.cols(), 1), [&](const Observations& data) {
    const EdgeRules rules(data.problem);
    Chain chain(data, rules, whole_pools(x.cols()), 0);
    for (const double credit : {0.05, 0.2, 1.0}) {
      chain.credit(credit);
      for (int count = 0; count < 4; ++count) chain.sweep();
    }
    body(chain);
  });
}

Matrix collider() {
  Matrix weights = Matrix::Zero(4, 4);
  weights(2, 0) = weights(2, 1) = 0.6;
  return weights;
}

TEST(Chain, SweepsFindAColliderAndARestartForgetsIt) {
  with_chain(equilibria(collider(), 2000), [](Chain& chain) {
    EXPECT_NEAR(chain.network().row(2).on(0)(0, 0), 0.6, 0.07);
    EXPECT_NEAR(chain.network().row(2).on(1)(0, 0), 0.6, 0.07);
    EXPECT_TRUE(chain.network().sources(3).empty());
    chain.restart();
    EXPECT_TRUE(chain.network().sources(2).empty());
  });
}

TEST(Chain, ATrialThatIsUndoneLeavesNoTrace) {
  with_chain(equilibria(collider(), 2000), [](Chain& chain) {
    const Index index = chain.links().between(0, 2);
    const Matrix before = chain.network().row(2).on(0);
    chain.judge(index, only(kUnlinked));
    chain.try_state(index, kUnlinked);
    EXPECT_TRUE(chain.trials_differ());
    EXPECT_EQ(chain.network().row(2).on(0).size(), 0);
    EXPECT_EQ(pattern_of(chain.links().family_of(chain.links()[index]).terms), kNeither);
    chain.undo_trials(0);
    EXPECT_TRUE(chain.links()[index].linked());
    EXPECT_EQ(chain.network().row(2).on(0), before);
  });
}

TEST(Tally, APathHasNoDirectionUnderNormalShocks) {
  Matrix weights = Matrix::Zero(12, 12);
  weights.diagonal(-1).setConstant(0.7);
  with_chain(equilibria(weights, 3000), [](Chain& chain) {
    chain.shortlist();
    Tally tally(chain);
    for (int count = 0; count < 12; ++count) {
      chain.sweep();
      tally.count_sweep();
    }
    allow_for_reversals(chain, tally);
    Index believed = 0;
    for (const std::vector<Claim>& own : tally.claims()) {
      for (const Claim& claim : own) {
        believed += claim.probability > 0.99 ? 1 : 0;
        if (claim.probability > 0.99) EXPECT_EQ(claim.direction, Direction::kUndetermined);
      }
    }
    EXPECT_EQ(believed, 22);
  });
}

TEST(Tails, SkewedShocksAreFarthestFromNormalInTheTrueDirection) {
  Matrix weights = Matrix::Zero(2, 2);
  weights(1, 0) = 1;
  for (const bool skewed : {false, true}) {
    const Matrix x = equilibria(weights, 2000, skewed);
    with_data(Samples::row_major(x.data(), 2000, 2, 1), [&](const Observations& data) {
      const Tails tails(data);
      Tails::Reader reader(tails);
      const Network::Row none{{}, Matrix(1, 0)};
      const double right = reader.gain(0, none) + reader.gain(1, {{0}, Matrix::Ones(1, 1)});
      const double wrong = reader.gain(1, none) + reader.gain(0, {{1}, Matrix::Ones(1, 1) / 2});
      EXPECT_EQ(right > wrong + 100, skewed);
      EXPECT_EQ(right < 20, !skewed);  // Chi-squared, with four degrees of freedom.
      EXPECT_EQ(tails.shaped(Network(2, 1))[0] != 0, skewed);
    });
  }
}

TEST(Ordering, FindsSourcesAmongSiblingsThatPredictAsWell) {
  Matrix weights = Matrix::Zero(5, 5);
  weights.bottomLeftCorner(3, 2) << 4, 3, 3, 4, 4, -3;
  const Matrix x = equilibria(weights, 1000);
  with_data(Samples::row_major(x.data(), 1000, 5, 1), [&](const Observations& data) {
    const std::vector<Network::Row> rows = acyclic_rows(data, whole_pools(5), 0);
    for (Player player = 0; player < 5; ++player)
      ASSERT_EQ(rows[player].sources.size(), player < 2 ? 0U : 2U);
    EXPECT_NEAR(rows[4].on(1)(0, 0), -3, 0.15);
  });
}

TEST(ReadingFit, TellsInertiaFromMemory) {
  // y(t) = 0.7 y(t - 1) + 0.4 z(t) + e(t). The columns are y, z and y(t - 1), now and a period
  // before.
  constexpr Index kCount = 4000;
  Matrix columns = Matrix::Zero(kCount, 6);
  for (Index t = 1; t < kCount; ++t) {
    const double z = normal_draw(0, t);
    columns.row(t) << 0.7 * columns(t - 1, 0) + 0.4 * z + normal_draw(1, t), z, columns(t - 1, 0),
        columns.row(t - 1).head(3);
  }
  const LagTable table(columns.transpose().lazyProduct(columns) / kCount, 2);
  ReadingFit inertia;
  inertia.slopes.setZero(1, 2);
  inertia.improve(table.of_columns({0, 1, 2}, 1), {true, 1}, Matrix(0, 1), kCount);
  EXPECT_NEAR(inertia.slopes(0, 0), 0.4, 0.05);
  EXPECT_NEAR(inertia.slopes(0, 1), 0.7, 0.04);
  ReadingFit memory;
  memory.slopes.setZero(1, 1);
  memory.improve(table.of_columns({0, 1}, 2), {false, 2}, Matrix(0, 1), kCount);
  EXPECT_GT(kCount * (memory.energy - inertia.energy), 100);
}

}  // namespace
}  // namespace nashgraph
