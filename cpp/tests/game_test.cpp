#include "nashgraph/game.hpp"

#include <gtest/gtest.h>

#include "nashgraph/flow.hpp"
#include "nashgraph/select.hpp"
#include "planted.hpp"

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

TEST(Select, FindsTheCoalitionsAndTheNoiseInAnyMemory) {
  const Planted x(400, 24, 2, 0.1);
  const SelectionProblem problem{
      x.samples, {}, {}, std::vector<double>(48, 400), std::vector<double>(48, 1)};
  for (const Index max_memory : {Index{1} << 30, Index{1000}}) {
    const Selection selection = select(problem, {2, max_memory, {}});
    EXPECT_NEAR(selection.noise.value_or(0), 0.1, 0.005);
    ASSERT_EQ(selection.weights.columns.size(), 72U);
    for (Index e = 0; e < 72; ++e) EXPECT_EQ(selection.weights.columns[e] / 4, e / 12);
  }
}

}  // namespace
}  // namespace nashgraph
