#include <gtest/gtest.h>

#include "covariance/sketch.hpp"
#include "lasso/block_update.hpp"
#include "lasso/bounded_step.hpp"
#include "linalg/cholesky.hpp"

namespace nashgraph {
namespace {

TEST(BlockUpdate, IsSoftThresholdingForAnIsotropicBlock) {
  const double d[] = {2, 2};
  const double z_squares[] = {9, 16};
  EXPECT_NEAR(block_norm(d, z_squares, 2, 1.0, 0.0), (5.0 - 1) / 2, 1e-14);
  EXPECT_EQ(block_norm(d, z_squares, 2, 5.0, 3.0), 0);
}

TEST(BlockUpdate, SolvesItsEquationFromAnyGuess) {
  // At t = 1 and lambda = 1 the terms are 0.36 and 0.64.
  const double d[] = {0.01, 99};
  const double z_squares[] = {0.36 * 1.01 * 1.01, 6400};
  for (const double guess : {0.0, 0.5, 1e6})
    EXPECT_NEAR(block_norm(d, z_squares, 2, 1.0, guess), 1, 1e-7);
}

TEST(Cholesky, SolvesASecondDifferenceSystemAndRefusesAnIndefiniteOne) {
  Team::run({}, 0, [](Team& team) {
    constexpr Index kSize = 37;
    std::vector<double> storage((kSize + 1) * padded(kSize));
    const Strided<double> matrix{storage.data(), padded(kSize)};
    for (Index i = 0; i < kSize; ++i) {
      matrix(i, i) = 2;
      if (i > 0) matrix(i - 1, i) = -1;
      matrix(kSize, i) = 2;
    }
    ASSERT_TRUE(factorise(matrix, kSize, team));
    solve_rows(matrix, kSize, matrix.from(kSize, 0), 1);
    for (Index i = 0; i < kSize; ++i) EXPECT_NEAR(matrix(kSize, i), (i + 1) * (kSize - i), 1e-9);
    matrix(20, 20) = -1;
    EXPECT_FALSE(factorise(matrix, kSize, team));
  });
}

TEST(BoundedStep, StopsAtABoundAndReoptimisesTheRest) {
  Team::run({}, 0, [](Team& team) {
    double matrix[2][8] = {{2, 1}, {1, 2}};
    const std::vector<double> step = BoundedStep().solve({matrix[0], 8}, {3, -3}, {0, -1}, team);
    EXPECT_NEAR(step[0], 2, 1e-14);
    EXPECT_EQ(step[1], -1);
  });
}

TEST(Sketch, ProductsOfColumnsAreWithinTheStatedError) {
  // A lone spike and a constant are the extremes for the size of one entry and of the rounding.
  constexpr Index kSamples = 1001;
  std::vector<double> x(2 * kSamples, 0.0);
  x[0] = -7;
  for (Index t = 0; t < kSamples; ++t) x[2 * t + 1] = 1e20;
  const SampleReader reader(Samples::row_major(x.data(), kSamples, 2, 1));
  Team::run({}, 0, [&](Team& team) {
    const Sketch sketch(reader, true, team);
    Buffer<Pair> scratch(team.memory());
    const Pair* panel = sketch.panel(0, scratch);
    std::int32_t sums[Sketch::kWidth][Sketch::kWidth];
    Panel<Pair>::multiply(panel, panel, sketch.depth(),
                          store_in(Strided<std::int32_t>{sums[0], Sketch::kWidth}));
    const double unit = Sketch::kNorm * Sketch::kNorm;
    const double margin = (2 + sketch.error()) * sketch.error();
    EXPECT_NEAR(sums[0][0] / unit, 1, margin);
    EXPECT_NEAR(sums[1][1] / unit, 1, margin);
    EXPECT_NEAR(sums[0][1] / unit, -1 / std::sqrt(kSamples), margin);
  });
}

TEST(MemoryBudget, RefusesWhatDoesNotFitAndTakesBackWhatIsFreed) {
  MemoryBudget budget(8000, 0);
  Buffer<double>(budget).reserve(1000);
  Buffer<double> kept(budget);
  EXPECT_NE(kept.reserve(1000), nullptr);
  EXPECT_THROW(Buffer<double>(budget).reserve(1), MemoryLimitError);
}

}  // namespace
}  // namespace nashgraph
