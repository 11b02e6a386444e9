#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "selection/pools.hpp"
#include "selection/prediction.hpp"

namespace nashgraph {

/// Finds a noise variance common to all players, and the neighbourhoods that reach it.
///
/// Each round chooses every neighbourhood at the current variance and corrects the variance by the
/// residuals. A relation found for one player also holds for the others in it, so later
/// rounds start from the relations of a player's neighbours as well as from its own.
class NoiseFloor {
 public:
  NoiseFloor(const SelectionProblem& problem, Paths& paths, std::vector<Pool>& pools, Team& team);

  /// Notes what a player's best predictors, just chosen, say about the noise.
  void observe(Player player, Predictors& best);

  struct Result {
    Selection::Status status;
    double variance = NAN;  ///< With kNoiseFloor. It is 0 for exact equilibria.
  };

  /// Succeeds if one variance fits most of the players that others help to predict.
  Result find();

  /// After find() succeeds: the player's neighbourhood, with no players if none reaches the floor.
  [[nodiscard]] const Relation& relation(Player player) const { return choices_[player].relation; }

  [[nodiscard]] double assumed_variance(Index player) const { return choices_[player].assumed; }

 private:
  struct Choice {
    Relation relation;
    double variance = NAN;  // As this player alone suggests it.
    double ratio_error = NAN;
    double assumed = NAN;  // The variance at which it was chosen.
  };

  void choose(double variance, bool borrowing);
  void list_users();
  void look_past_followers();
  [[nodiscard]] std::vector<SubsetSearch::Blocks> starts(Player player, Pool& pool) const;
  [[nodiscard]] double squared_weight(const Relation& relation, Index term) const;
  [[nodiscard]] bool settled(Player player) const;
  [[nodiscard]] bool answers_to(Player user, Player player) const;
  [[nodiscard]] bool follows(Player user, Player player) const;
  [[nodiscard]] double quantile_of(double Choice::* field, double share) const;
  [[nodiscard]] std::optional<double> consensus(bool exact) const;

  const SelectionProblem& problem_;
  EdgeRules rules_;
  Paths& paths_;
  std::vector<Pool>& pools_;
  Team& team_;
  std::vector<double> least_variances_;  // NaN for players that nobody helps to predict.
  std::vector<double> greatest_variances_;
  std::vector<double> own_variances_;
  std::vector<std::vector<Player>> main_predictors_;
  std::vector<Choice> choices_;
  std::vector<std::vector<Player>> users_;      // Who answers to each player, most strongly first.
  std::vector<std::vector<Player>> followers_;  // The users that the player does not answer to.
  std::vector<char> fresh_;    // Whether a pool has been gathered again since the last round.
  std::vector<char> changed_;  // Whether the last round changed a player's neighbours.
};

}  // namespace nashgraph
