#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <numeric>
#include <set>

#include "dynamics/network.hpp"
#include "inference/refit.hpp"
#include "measurement/circuit_search.hpp"
#include "measurement/relation_search.hpp"
#include "observed.hpp"
#include "planted.hpp"
#include "screening/edge_rules.hpp"
#include "selection/pools.hpp"
#include "selection/recruiter.hpp"
#include "shocks/pair_model.hpp"

namespace nashgraph {
namespace {

const Pool kEveryone{{{0, 7, 1, 6, 2, 5, 3, 4}}};

TEST(EdgeRules, KnownEdgesOutrankCandidatesAndNobodyAnswersToItself) {
  Problem problem;
  problem.factors = {{0, 3}, {1, 2, 3}, {0, HUGE_VAL, 0.5}};
  const auto row = [](const EdgeRules& rules) {
    std::vector<double> all(6);
    for (Player source = 0; source < 6; ++source) all[source] = rules.factor(0, source);
    return all;
  };
  constexpr double kNo = HUGE_VAL;
  EXPECT_EQ(row(EdgeRules(problem)), (std::vector<double>{kNo, 0, kNo, 0.5, 1, 1}));
  problem.candidates = {{0, 2}, {2, 4}, {}};
  EXPECT_EQ(row(EdgeRules(problem)), (std::vector<double>{kNo, 0, kNo, kNo, 1, kNo}));
  EXPECT_EQ(row(EdgeRules(problem).without(std::vector<bool>(6, true))),
            (std::vector<double>{kNo, 0, kNo, kNo, kNo, kNo}));
}

TEST(Regression, PreviewsTogglesAndRefitsMatchLeastSquaresOnTheSamples) {
  const Planted x(60, 8, 2);
  const Eigen::Map<const Matrix> samples(x.values.data(), 60, 16);
  const Matrix design = samples(Eigen::placeholders::all, {2, 3, 14, 15});
  const Matrix own = samples.leftCols(2);
  const Matrix slopes = (design.transpose() * design).llt().solve(design.transpose() * own);
  const Matrix rest = own - design * slopes;
  const Matrix expected = rest.transpose() * rest / 60;
  with_data(x.samples, [&](const Observations& data) {
    Regression regression(2, data.team);
    regression.load(Moments(data).filled(kEveryone.players));
    regression.toggle(1);
    EXPECT_TRUE(regression.preview(2)->residual.isApprox(expected, 1e-10));
    for (const Index block : {5, 2, 5}) regression.toggle(block);
    EXPECT_TRUE(regression.fit().residual.isApprox(expected, 1e-10));
    EXPECT_TRUE(Refitter(data).refit({0, 1, 7}).edges[0].weights.isApprox(
        slopes.topRows(2).transpose(), 1e-9));
  });
}

TEST(SubsetSearch, FollowsItsCriterion) {
  struct OfSize final : Criterion {
    Index size = 3;
    double score(const Regression::Fit& fit) override {
      return 100 * static_cast<double>(std::abs(fit.n_blocks - size)) + fit.residual.trace();
    }
  };
  const Planted x(400, 8, 2);
  with_data(x.samples, [](const Observations& data) {
    Regression regression(2, data.team);
    regression.load(Moments(data).filled(kEveryone.players));
    OfSize criterion;
    SubsetSearch search(regression, 1, criterion);
    search.take_best_prefix();
    EXPECT_EQ(search.members(), (SubsetSearch::Blocks{1, 2, 3}));
    criterion.size = 1;
    search.add_and_drop();
    EXPECT_EQ(search.members(), (SubsetSearch::Blocks{2}));
  });
}

TEST(Recruiter, PredictsFromTheCoalitionBesideAKnownStranger) {
  const Planted x(400, 8, 2);
  with_data(x.samples, [](const Observations& data) {
    Recruiter recruiter(data);
    Recruitment recruitment = recruiter.start({0, 7});
    EXPECT_TRUE(recruiter.weigh(recruitment, {6, 1, 5, 2}, 8));
    EXPECT_TRUE(recruiter.weigh(recruitment, {4, 3}, 8));
    EXPECT_FALSE(recruiter.weigh(recruitment, {}, 8));
    EXPECT_EQ(recruitment.pool.n_predictors, 3);
    const std::vector<Player> found = recruitment.pool.predictors();
    EXPECT_EQ(std::set(found.begin(), found.end()), (std::set<Player>{0, 1, 2, 3, 7}));
  });
}

TEST(Refitter, AnEdgeThatThreeRowsCarryIsNotSound) {
  Planted x(400, 8, 1);
  for (const Index t : {5, 50, 300}) x.values[t * 8] = x.values[t * 8 + 7] = 30;
  with_data(x.samples, [](const Observations& data) {
    Refitter refitter(data);
    EXPECT_FALSE(refitter.sound(0, refitter.refit({0, 7}).edges[0]));
    EXPECT_TRUE(refitter.sound(1, refitter.refit({1, 2}).edges[0]));
  });
}

TEST(Circuit, RemovesTheBiasThatNoiseCauses) {
  // With signal variance 3/4 and noise 1/4, least squares finds -1/2 in place of each -1.
  const Planted x(50'000, 8, 1, 0.5);
  with_data(x.samples, [](const Observations& data) {
    const Noise noise{std::vector<double>(8, 0.25), std::vector<double>(8, kSharedNoise), 0.25};
    const std::optional<Circuit> circuit = CircuitSearch(data, noise).find(kEveryone.players);
    ASSERT_EQ(circuit.value_or(Circuit{}).players, (std::vector<Player>{0, 1, 2, 3}));
    const Response response =
        CircuitFitter(data).solve_for(2, circuit.value_or(Circuit{}), noise, {}, {});
    EXPECT_NEAR(response.edges[0].weights(0, 0), -1, 0.03);
    EXPECT_NEAR(Refitter(data).refit({0, 1, 2, 3}).edges[0].weights(0, 0), -0.5, 0.02);
  });
}

Selection::Status status_of(const Planted& x, bool imposed) {
  const SelectionProblem problem = problem_for(x.samples);
  const SampleReader reader(x.samples);
  const EdgeRules rules(problem);
  std::vector<Player> everyone(x.samples.n_players);
  std::iota(everyone.begin(), everyone.end(), 0);
  Selection::Status status{};
  Team::run({}, 0, [&](Team& team) {
    const Cache cache(reader, Strategy::kDense, rules, length(everyone), team);
    const Observations data(problem, cache.covariance(), team);
    std::vector<Pool> pools(everyone.size());
    gather_pools(data, cache, rules, everyone, pools);
    std::vector<Response> predictions;
    predictions.reserve(pools.size());
    for (const Pool& pool : pools) predictions.push_back(Refitter(data).refit(pool.predictors()));
    status = RelationSearch(data, cache, pools, predictions).run(imposed);
  });
  return status;
}

TEST(RelationSearch, ClaimsTightRelationsAndNoOthersUnlessItIsToldTo) {
  EXPECT_EQ(status_of(Planted(400, 12, 1, 0.1), false), Selection::Status::kTightRelations);
  EXPECT_EQ(status_of(Planted(400, 12, 1, 3), false), Selection::Status::kLooseRelations);
  EXPECT_EQ(status_of(Planted(400, 12, 1, 1), true), Selection::Status::kImposed);
}

TEST(Feedback, SumsEveryPathThatAvoidsTheHeldPlayers) {
  // 0 -> 1 at 0.5, and 1 and 2 answer each other at 0.5: 1 responds by 0.5 / (1 - 0.25).
  Network network(3, 1);
  network.set_row(0, {{2}, Matrix::Constant(1, 1, 9)});
  network.set_row(1, {{0, 2}, Matrix::Constant(1, 2, 0.5)});
  network.set_row(2, {{1}, Matrix::Constant(1, 1, 0.5)});
  MemoryBudget budget(1000, 1);
  Matrix responses;
  ASSERT_TRUE(Feedback(network, 1e-9, budget).find({0}, {1, 2}, responses));
  EXPECT_NEAR(responses(0, 0), 2.0 / 3, 1e-8);
  EXPECT_NEAR(responses(1, 0), 1.0 / 3, 1e-8);
}

TEST(PairModel, ALonePairFitsAsWellOneWayAsTied) {
  // Two players who answer each other at 0.5 have the correlation 2 w / (1 + w^2) = 0.8.
  double covariance[] = {1, 0.8, 0.8, 1};
  Team::run({}, 0, [&](Team& team) {
    const auto model = PairModel::make(1, team);
    const MatrixView shared = view({covariance, 2}, 2, 2);
    ASSERT_TRUE(model->load({shared, shared}, Matrix(0, 2), {}));
    EXPECT_NEAR(model->solve(kUnlinked, 1e-14, 0), 0, 1e-12);
    EXPECT_NEAR(model->solve(kFirstAnswers, 1e-14, 0), std::log(0.36), 1e-9);
    EXPECT_NEAR(model->solve(kTied, 1e-14, 0), std::log(0.36), 1e-9);
    EXPECT_NEAR(model->weights(kTied, 1)(0, 0), 0.5, 1e-6);
  });
}

TEST(Select, OrientsAColliderUnderShocks) {
  Planted x(2000, 3, 2, 0);
  for (Index t = 0; t < 2000; ++t) {
    for (Index a = 0; a < 2; ++a) x.values[t * 6 + 4 + a] += 0.5 * (x.at(t, a) + x.at(t, 2 + a));
  }
  const Selection selection = select(problem_for(x.samples), {2, Index{1} << 30, {}});
  EXPECT_EQ(selection.model, NoiseModel::kShocks);
  EXPECT_EQ(selection.weights.starts, (std::vector<Index>{0, 0, 0, 2}));
  EXPECT_EQ(selection.directions, std::vector<Direction>(2, Direction::kOneWay));
  EXPECT_NEAR(selection.weights.values[0], 0.5, 0.06);
}

TEST(Select, FindsTheCoalitionsAndTheNoiseInAnyMemory) {
  const Planted x(400, 24, 2, 0.1);
  for (const Index max_memory : {Index{1} << 30, Index{1000}}) {
    const Selection selection = select(problem_for(x.samples), {2, max_memory, {}});
    EXPECT_NEAR(selection.noise.value_or(0), 0.1, 0.005);
    ASSERT_EQ(selection.weights.columns.size(), 72U);
    for (Index e = 0; e < 72; ++e) EXPECT_EQ(selection.weights.columns[e] / 4, e / 12);
  }
}

}  // namespace
}  // namespace nashgraph
