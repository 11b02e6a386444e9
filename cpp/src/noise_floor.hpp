#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "subset_search.hpp"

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
  void observe(Player player, SubsetSearch& search);

  /// The variance, if one value fits most of the players that others help to predict.
  /// It is 0 for exact equilibria.
  std::optional<double> find();

  /// After find() succeeds: the player's neighbourhood, with no players if none reaches the floor.
  [[nodiscard]] const Residual& residual(Player player) const { return choices_[player].residual; }
  [[nodiscard]] double row_error(Player player) const { return choices_[player].row_error; }

 private:
  struct Choice {
    Residual residual;
    double variance = NAN;  // As this player alone suggests it.
    double ratio_error = NAN;
    double row_error = NAN;
  };

  void choose(double variance, bool borrowing);
  void list_users();
  void look_past_followers();
  [[nodiscard]] std::vector<SubsetSearch::Blocks> starts(Player player, Pool& pool) const;
  [[nodiscard]] double squared_weight(const Residual& residual, Index term) const;
  [[nodiscard]] bool settled(Player player) const;
  [[nodiscard]] bool answers_to(Player user, Player player) const;
  [[nodiscard]] bool follows(Player user, Player player) const;
  [[nodiscard]] bool allowed(Player source, Player target) const;
  [[nodiscard]] double quantile_of(double Choice::* field, double share) const;
  [[nodiscard]] std::optional<double> consensus(bool exact) const;

  const SelectionProblem& problem_;
  Paths& paths_;
  std::vector<Pool>& pools_;
  Team& team_;
  std::vector<double> least_variances_;  // NaN for players that nobody helps to predict.
  std::vector<double> greatest_variances_;
  std::vector<double> own_variances_;
  std::vector<std::vector<Player>> main_predictors_;
  std::vector<Choice> choices_;
  std::vector<std::vector<Player>> users_;  // Who answers to each player, most strongly first.
  std::vector<char> fresh_;    // Whether a pool has been gathered again since the last round.
  std::vector<char> changed_;  // Whether the last round changed a player's neighbours.
};

}  // namespace nashgraph
