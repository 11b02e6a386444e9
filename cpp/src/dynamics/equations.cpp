#include "dynamics/equations.hpp"

#include <algorithm>
#include <numeric>

#include "dynamics/imputation.hpp"
#include "lags/products.hpp"

namespace nashgraph {
namespace {

constexpr int kRounds = 50;  // Of expectation and maximisation, for the shares of the kinds.

LagRegressions regression_of(const SelectionProblem& problem, const History& history, Player player,
                             const std::vector<Player>& sources) {
  const Index k = problem.samples.n_actions;
  LagRegressions own{history.filters,       {}, {}, 0, history.weights, history.covariates,
                     length(history.doubts)};
  const auto add = [&](Index block, Index delay) {
    for (Index a = 0; a < k; ++a) own.series.push_back(block * k + a);
    own.delays.resize(own.series.size(), delay);
  };
  add(player, 0);
  for (const Player source : sources)
    add(problem.origin(source).block, problem.origin(source).delay);
  for (Index back = history.n_shared; back > 0; --back) add(history.series.n_series / k - back, 0);
  add(player, 1);
  own.n_variables = length(own.series);
  return own;
}

/// Holds the covariates fixed, and puts the columns of each term together.
LagTable lag_table(const TimeSeries& series, const LagRegressions& regression,
                   const std::vector<double>& doubts, Team& team) {
  Matrix products(regression.size(), regression.size());
  LagMultiplier(series, regression, team).run(0, {products.data(), products.cols()});
  const Index n_terms = regression.filters.n_rows();
  std::vector<Index> order(regression.n_variables * n_terms);
  for (Index place = 0; place < length(order); ++place)
    order[place] = place % regression.n_variables * n_terms + place / regression.n_variables;
  const double total = ConstValues(regression.weights, series.n_periods).sum();
  products.diagonal().tail(length(doubts)).array() +=
      total * ConstValues(doubts.data(), length(doubts));
  return {submatrix(given_the_rest(products, length(order)), order) / total, n_terms};
}

/// How common each kind of reading is, as if one of each had been seen.
Equation::Odds prior_from(const std::vector<Equation::Odds>& likelihoods) {
  Eigen::ArrayXXd kinds = Eigen::ArrayXXd::Zero(Reading::kKinds, length(likelihoods));
  for (Index player = 0; player < length(likelihoods); ++player) {
    for (std::size_t index = 0; index < kReadings.size(); ++index) {
      double& own = kinds(kReadings[index].kind(), player);
      own = std::max(own, likelihoods[player][index]);
    }
  }
  Eigen::ArrayXd shares = Eigen::ArrayXd::Ones(Reading::kKinds);
  for (int round = 0; round < kRounds; ++round) {
    Eigen::ArrayXd counts = Eigen::ArrayXd::Ones(Reading::kKinds);
    for (Index player = 0; player < kinds.cols(); ++player) {
      const double total = (shares * kinds.col(player)).sum();
      if (total > 0) counts += shares * kinds.col(player) / total;
    }
    shares = counts / counts.sum();
  }
  Equation::Odds prior;
  for (std::size_t index = 0; index < prior.size(); ++index)
    prior[index] = shares[kReadings[index].kind()];
  return prior;
}

}  // namespace

Equations::Equations(const Observations& data, const Network& network,
                     const std::vector<std::vector<Player>>& sources, double credit)
    : data_(data), all_(sources.size()) {
  const SelectionProblem& problem = data.problem;
  if (!problem.history) return;
  const History& history = *problem.history;
  TimeSeries series = history.series;
  std::vector<double> filled;
  if (history.surprises != nullptr) {
    filled = imputed(problem, history, network, data.team);
    series.values = filled.data();
  }
  const auto rows =
      static_cast<double>((ConstValues(history.weights, series.n_periods) > 0).count());
  data.team.for_each(length(all_), [&](Index index) {
    const auto player = static_cast<Player>(index);
    const auto sparse = [&](Player source) {
      return history.sparse[problem.origin(source).owner] != 0;
    };
    std::vector<Player> own = sources[player];
    std::sort(own.begin(), own.end());
    const LagRegressions regression = regression_of(problem, history, player, own);
    const auto size = static_cast<double>(regression.n_variables + regression.n_plain +
                                          history.filters.n_rows() * data.k());
    const double count = std::min(data.count(player), rows);
    if (data.rank(player) == 0 || count <= 2 * size || sparse(player) ||
        std::any_of(own.begin(), own.end(), sparse))
      return;
    all_[player].emplace(lag_table(series, regression, history.doubts, data.team), std::move(own),
                         data.k(), credit * count, history.wanders[player] != 0);
  });
}

void Equations::choose_readings(const std::function<Start(Player)>& start) {
  std::vector<Equation::Odds> likelihoods(all_.size());
  data_.team.for_each(length(all_), [&](Index player) {
    std::optional<Equation>& equation = all_[player];
    if (!equation) return;
    const auto [row, feedback, prices] = start(static_cast<Player>(player));
    likelihoods[player] = equation->fit_readings(row, feedback, prices);
  });
  prior_ = prior_from(likelihoods);
  data_.team.for_each(length(all_), [&](Index player) {
    if (std::optional<Equation>& equation = all_[player]) equation->choose_reading(prior_);
  });
}

void Equations::follow(const Network& network, const std::vector<Player>& players) {
  data_.team.for_each(length(players), [&](Index item) {
    if (std::optional<Equation>& equation = all_[players[item]])
      equation->follow(network.row(players[item]));
  });
}

void Equations::complete(Player player, const Network::Row& row, Response& response) const {
  std::vector<Origin> origins;
  origins.reserve(row.sources.size());
  for (const Player source : row.sources) origins.push_back(data_.problem.origin(source));
  if (const Equation* equation = of(player)) {
    equation->complete(row, origins, prior_, response);
  } else if (const auto& history = data_.problem.history) {
    response.wanders = history->wanders[player] != 0;
  }
}

}  // namespace nashgraph
