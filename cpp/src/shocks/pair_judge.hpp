#pragma once

#include <array>
#include <memory>
#include <optional>

#include "inference/moments.hpp"
#include "shocks/network.hpp"
#include "shocks/pair_model.hpp"
#include "shocks/tails.hpp"

namespace nashgraph {

using PerState = std::array<double, kStates>;

constexpr double kPromising = 0.3;  ///< Of the price: a link that gains less is not worked out.

/// Two players who might be linked.
struct Couple {
  std::array<Player, 2> sides{};
  std::array<bool, kStates> allowed{};  ///< By the rules on edges.
  double count = 0;                     ///< The observations that the two are worth together.
  double link_price = 0;                ///< For being linked at all,
  double free_price = 0;                ///< and besides that, for a second block of weights.
};

/// Compares the states of one couple at a time, in the network as it stands. Each thread has one.
class PairJudge {
 public:
  PairJudge(const Observations& data, const Network& network);

  /// The count and the prices of two players, with no state allowed yet.
  [[nodiscard]] Couple couple(Player first, Player second) const;

  /// For an unlinked couple: the chi-squared statistic of the correlation of their residuals.
  double leftover(const Couple& couple);

  /// Minus twice the log likelihood in each `wanted` state, up to a constant, with both rows
  /// refitted. It is infinite for the others, and for those that have no stable fit. Without
  /// `tails`, the likelihood is Gaussian.
  PerState judge(const Couple& couple, const std::array<bool, kStates>& wanted, const Tails* tails);

  /// The same figure for the couple last judged, at the weights that it has in the network.
  double current(const Couple& couple, State state);

  /// These describe a state of the couple last judged.
  [[nodiscard]] Network::Row row(State state, int side) const;
  [[nodiscard]] double variance_ratio(State state) const { return model_->variance_ratio(state); }

  /// The response of a player's sources to it, or an empty matrix if that does not settle.
  Matrix feedback_to(Player player, const std::vector<Player>& sources);

 private:
  MatrixView gather(const Couple& couple);
  Matrix residual_covariance(const Couple& couple, const MatrixView& covariance);

  const Observations& data_;
  const Network& network_;
  double caution_;
  Moments moments_;
  Feedback feedback_;
  std::unique_ptr<PairModel> model_;
  std::optional<Tails::Reader> shapes_;
  std::vector<Player> players_;  // The two sides, then their other sources.
  std::vector<Player> others_;
  std::array<std::vector<Index>, 2> sources_;  // Each side's, as places in others_.
  Matrix responses_;
  Matrix residuals_;  // The two residuals, as combinations of those players' columns.
  double count_ = 0;
  bool shaped_ = false;  // Whether the last judgement used the tails.
};

}  // namespace nashgraph
