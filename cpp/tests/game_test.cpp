#include "nashgraph/game.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "nashgraph/flow.hpp"

namespace nashgraph {
namespace {

TEST(Game, RegretLeavesOutWhatTheBudgetForbids) {
  const Game game{{{0, 1, 1}, {1}, {3}}, {0, 0}, 1};
  const std::vector<float> x{0.5, 1, 2, 0};
  std::vector<double> regret(4);
  evaluate(game, Samples::row_major(x.data(), 2, 2, 1), Quantity::kRegret, regret.data());
  EXPECT_EQ(regret, (std::vector<double>{0.5, 1, HUGE_VAL, 0}));
}

TEST(Flow, ProjectsOnALineAndChecksItsOrder) {
  Flow line{{{0, 0, 1}, {0}, {2}}, {{0, 1, 1}, {0}, {1}}, 1, {0, 1}};  // x_1 = 2 x_0
  std::vector<double> x{5, 0};
  project(line, x.data(), 1, 1e-14);
  EXPECT_NEAR(x[0], 1, 1e-14);
  EXPECT_NEAR(x[1], 2, 1e-14);
  line.links.columns = {1};
  EXPECT_THROW(propagate(line, x.data(), 1), std::invalid_argument);
}

}  // namespace
}  // namespace nashgraph
