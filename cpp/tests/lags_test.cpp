#include "nashgraph/lags.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>
#include <vector>

namespace nashgraph {
namespace {

TimeSeries one_series(const std::vector<double>& values, std::vector<Index> starts = {0}) {
  return {values.data(), 1, static_cast<Index>(values.size()), std::move(starts)};
}

TEST(Expect, AGapTakesItsExpectedValueAndAddsItsDoubt) {
  const std::vector<double> values{NAN, 8, NAN, NAN, 3, 5};
  std::vector<double> expected(6);
  std::vector<double> doubts(6);
  expect(one_series(values), {{0, 1}, {1}, {0.5}}, {nullptr, expected.data(), doubts.data()});
  EXPECT_TRUE(std::isnan(expected[0]) && std::isnan(expected[1]));
  EXPECT_EQ(std::vector(expected.begin() + 2, expected.end()), (std::vector<double>{4, 2, 1, 1.5}));
  EXPECT_DOUBLE_EQ(doubts[3], 0.25);
  EXPECT_DOUBLE_EQ(doubts[4], 0.25 + 0.0625);
  EXPECT_EQ(doubts[5], 0);
}

TEST(Expect, ALagBeforeItsRunStandsForTheMeanSoFar) {
  const std::vector<double> values{2, 4, 9, 1, 100, 50};
  std::vector<double> expected(6);
  expect(one_series(values, {0, 4}), {{0, 1}, {3}, {1.0}}, {nullptr, expected.data(), nullptr});
  EXPECT_EQ(expected[1], 2);
  EXPECT_EQ(expected[2], 3);
  EXPECT_EQ(expected[3], 2);
  EXPECT_TRUE(std::isnan(expected[4]));
  EXPECT_EQ(expected[5], 100);
}

TEST(LagProducts, AreTheWeightedSumsOverThePeriodsThatHaveEveryTerm) {
  constexpr Index kCount = 700;
  std::vector<double> values(2 * kCount);
  std::vector<double> weights(kCount);
  for (Index cell = 0; cell < 2 * kCount; ++cell) values[cell] = std::sin(cell * cell);
  for (Index t = 0; t < kCount; ++t) weights[t] = static_cast<double>(t % 3);
  values[kCount + 300] = NAN;
  const std::vector<double> ones(kCount, 1);
  const SparseRows filters{{0, 1, 3}, {0, 0, 1}, {1, 1, -1}};  // The value, and its change.
  const LagRegressions regressions{filters, {0, 1}, {0, 2}, 2, weights.data(), ones.data(), 1};
  std::vector<double> found(25);
  lag_products({values.data(), 2, kCount}, regressions, found.data());

  std::vector<double> expected(25);
  for (Index t = 3; t < kCount; ++t) {
    const double delayed = values[kCount + t - 2];
    const std::vector<double> terms{values[t], values[t] - values[t - 1], delayed,
                                    delayed - values[kCount + t - 3], 1};
    for (Index cell = 0; cell < 25 && !std::isnan(terms[3]); ++cell)
      expected[cell] += weights[t] * terms[cell / 5] * terms[cell % 5];
  }
  for (Index cell = 0; cell < 25; ++cell) EXPECT_NEAR(found[cell], expected[cell], 1e-9);
}

TEST(Lags, RunsAndLagsThatCannotBeAreRefused) {
  const std::vector<double> values{1, 2, 3};
  std::vector<double> out(3);
  const Expectations into{nullptr, out.data(), nullptr};
  EXPECT_THROW(expect(one_series(values, {0, 4}), {{0, 1}, {1}, {1.0}}, into),
               std::invalid_argument);
  EXPECT_THROW(expect(one_series(values), {{0, 1}, {0}, {1.0}}, into), std::invalid_argument);
  EXPECT_THROW(lag_products(one_series(values), {{{0, 1}, {0}, {1.0}}, {1}, {0}}, out.data()),
               std::invalid_argument);
}

}  // namespace
}  // namespace nashgraph
