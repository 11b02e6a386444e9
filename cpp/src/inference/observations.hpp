#pragma once

#include <vector>

#include "covariance/covariance.hpp"
#include "covariance/gaps.hpp"
#include "covariance/sample_reader.hpp"
#include "nashgraph/select.hpp"

namespace nashgraph {

/// Everything that the threads of one selection share about the data.
class Observations {
 public:
  Observations(const SelectionProblem& given, const Covariance& blocks, Team& threads);

  [[nodiscard]] Index k() const { return problem.samples.n_actions; }
  [[nodiscard]] Index n_players() const { return problem.samples.n_players; }

  /// A column's variance over the rows in which it was observed. It is 0 for a constant.
  [[nodiscard]] double variance(Index column) const { return variances_[column]; }

  /// How many of a player's actions vary, and how many independent observations they are worth.
  [[nodiscard]] Index rank(Player player) const { return ranks_[player]; }
  [[nodiscard]] double count(Player player) const { return counts_[player]; }

  /// By how much persistence inflates the variance of the player's covariances.
  [[nodiscard]] double persistence(Player player) const { return persistence_[player]; }

  const SelectionProblem& problem;
  const SampleReader reader;
  const Covariance& covariance;
  const Gaps gaps;
  Team& team;

 private:
  std::vector<double> variances_;
  std::vector<Index> ranks_;
  std::vector<double> counts_;
  std::vector<double> persistence_;
};

}  // namespace nashgraph
