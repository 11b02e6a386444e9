#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <functional>

#include "covariance/dense_covariance.hpp"
#include "inference/refit.hpp"
#include "planted.hpp"
#include "screening/edge_rules.hpp"
#include "selection/prediction.hpp"

namespace nashgraph {
namespace {

/// Runs `body` with the covariance of two coalitions of four, and a pool of everyone for player 0.
void with_coalitions(const Planted& x,
                     const std::function<void(const SelectionProblem&, const Covariance&, Team&,
                                              const Pool&)>& body) {
  const SampleReader reader(x.samples);
  SelectionProblem problem;
  problem.samples = x.samples;
  problem.counts.assign(reader.n_columns(), static_cast<double>(reader.n_samples()));
  Team::run({}, 0, [&](Team& team) {
    body(problem, DenseCovariance(reader, team), team, {{0, 7, 1, 6, 2, 5, 3, 4}, 1});
  });
}

TEST(EdgeRules, KnownEdgesOutrankCandidatesAndNobodyAnswersToItself) {
  const SparseRows factors{{0, 3}, {1, 2, 3}, {0, HUGE_VAL, 0.5}};
  const SparseRows candidates{{0, 2}, {2, 4}, {}};
  const SparseRows none;
  const auto row = [](const EdgeRules& rules) {
    std::vector<double> all(6);
    for (Player source = 0; source < 6; ++source) all[source] = rules.factor(0, source);
    return all;
  };
  constexpr double kNo = HUGE_VAL;
  EXPECT_EQ(row({factors, none}), (std::vector<double>{kNo, 0, kNo, 0.5, 1, 1}));
  EXPECT_EQ(row({factors, candidates}), (std::vector<double>{kNo, 0, kNo, kNo, 1, kNo}));
}

TEST(Regression, PreviewsAndTogglesMatchLeastSquaresOnTheSamples) {
  const Planted x(60, 8, 2);
  const Eigen::Map<const Matrix> samples(x.values.data(), 60, 16);
  const Matrix design = samples(Eigen::placeholders::all, {2, 3, 14, 15});
  const Matrix own = samples.leftCols(2);
  const Matrix rest =
      own - design * (design.transpose() * design).llt().solve(design.transpose() * own);
  const Matrix expected = rest.transpose() * rest / 60;
  with_coalitions(x, [&](auto& problem, auto& covariance, auto& team, auto& pool) {
    Regression regression(problem, covariance, team);
    regression.load(pool.players);
    regression.clear();
    regression.toggle(1);
    EXPECT_TRUE(regression.preview(2)->residual.isApprox(expected, 1e-10));
    for (const Index block : {5, 2, 5}) regression.toggle(block);
    EXPECT_TRUE(regression.fit().residual.isApprox(expected, 1e-10));
  });
}

TEST(SubsetSearch, FollowsItsCriterion) {
  // Likes the least residual that `size` neighbours can leave.
  struct OfSize final : Criterion {
    Index size = 0;
    double score(const Regression::Fit& fit) override {
      return 100 * static_cast<double>(std::abs(fit.n_blocks - size)) + fit.residual.trace();
    }
  };
  with_coalitions(Planted(400, 8, 2), [](auto& problem, auto& covariance, auto& team, auto& pool) {
    Regression regression(problem, covariance, team);
    regression.load(pool.players);
    OfSize criterion;
    criterion.size = 3;
    SubsetSearch search(regression, 1, criterion);
    search.take_best_prefix();
    EXPECT_EQ(search.members(), (SubsetSearch::Blocks{1, 2, 3}));
    search.swap(1e-6);
    EXPECT_EQ(search.members(), (SubsetSearch::Blocks{2, 4, 6}));
    criterion.size = 0;
    search.add_and_drop();
    EXPECT_TRUE(search.members().empty());
  });
}

TEST(Predictors, AreTheCoalitionBesideAKnownStranger) {
  with_coalitions(Planted(400, 8, 2), [](auto& problem, auto& covariance, auto& team, auto pool) {
    Predictors predictors(problem, covariance, team);
    pool.n_fixed = 2;
    predictors.choose(pool);
    Relation relation;
    predictors.regression().describe(relation);
    EXPECT_EQ(relation.players, (std::vector<Player>{0, 7, 1, 2, 3}));
  });
}

TEST(Refit, RemovesTheBiasThatNoiseCauses) {
  // With signal variance 3/4 and noise 1/4, least squares finds -1/2 in place of each -1.
  const Planted x(50'000, 8, 1, 0.5);
  with_coalitions(x, [](auto& problem, auto& covariance, auto& team, auto& /*pool*/) {
    Regression regression(problem, covariance, team);
    EXPECT_NEAR(refit(regression, {0, 1, 2, 3}, 0, 50'000).relation.coefficients[1], 0.5, 0.02);
    EXPECT_NEAR(refit(regression, {0, 1, 2, 3}, 0.25, 50'000).relation.coefficients[1], 1, 0.04);
  });
}

}  // namespace
}  // namespace nashgraph
