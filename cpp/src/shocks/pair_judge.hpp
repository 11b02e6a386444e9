#pragma once

#include <array>
#include <memory>
#include <optional>

#include "dynamics/equations.hpp"
#include "inference/moments.hpp"
#include "shocks/pair_model.hpp"
#include "shocks/tails.hpp"

namespace nashgraph {

using PerState = std::array<double, kStates>;

using States = std::array<bool, kStates>;

inline States only(State state) {
  States wanted{};
  wanted[state] = true;
  return wanted;
}

inline State best_linked(const PerState& misfits) {
  return static_cast<State>(std::min_element(misfits.begin() + 1, misfits.end()) - misfits.begin());
}

/// The factor by which a cautious judgement shrinks the differences between a link's states.
///
/// No model is exact, and what it misses of a link grows with the panel as fast as the link's own
/// evidence does. So those differences count only beside that evidence.
double blur_of(const PerState& misfits);

/// The price of a link around which so much of a change returns; see kLoopPrice.
double loop_price(State state, double loop, Index k);

/// Among standardised series, the squares of a row's weights add up to more than 1 only if they
/// cancel each other. Cycles of such weights can imitate any cluster of ordinary links.
double cancelling_price(const Network::Row& row);

/// Two players who might be linked.
struct Couple {
  std::array<Player, 2> sides{};
  bool inside = true;  ///< False if side 1 is only ever a source.
  States allowed{};    ///< By the rules on edges.
  double count = 0;    ///< The observations that the two are worth together.
  Index degrees = 0;   ///< The weights in one block between them.
};

/// What a judgement draws on, besides the Gaussian likelihood of the whitened series.
struct Evidence {
  const Equations* equations = nullptr;  ///< Used if both sides have one.
  const Tails* tails = nullptr;          ///< Used if the couple gains at least `promising`.
  double promising = 0;
  double worthwhile = 0;  ///< The gain that a second block of weights must be able to make.
  bool cautious = false;  ///< Whether to allow for a model that is not exact.
};

/// Compares the states of one couple at a time, in the network as it stands. Each thread has one.
class PairJudge {
 public:
  PairJudge(const Observations& data, const Network& network);

  /// Two players, with no state allowed yet.
  [[nodiscard]] Couple couple(Player first, Player second) const;

  /// For an unlinked couple: the chi-squared statistic of the correlation of their residuals.
  double leftover(const Couple& couple);

  /// Minus twice the log likelihood in each `wanted` state, up to a constant, with both rows
  /// refitted. It is infinite for the others, and for those that have no stable fit.
  PerState judge(const Couple& couple, const States& wanted, const Evidence& evidence);

  /// The same figure for the couple last judged, at the weights that it has in the network.
  /// It is that of the whitened series.
  double current(const Couple& couple, State state);

  /// These describe a state of the couple last judged.
  [[nodiscard]] Network::Row row(State state, int side) const;
  [[nodiscard]] double variance_ratio(State state) const { return model_->variance_ratio(state); }

  /// The response of a player's sources to it, or an empty matrix if that does not settle.
  Matrix feedback_to(Player player, const std::vector<Player>& sources);

 private:
  void list_players(const Couple& couple);
  MatrixView gather(const Couple& couple);
  std::array<MatrixView, 2> gather(const Couple& couple,
                                   const std::array<const Equation*, 2>& equations);
  void add_shapes(const Couple& couple, const Tails& tails, PerState& misfits);
  template <class Gain>
  void subtract(PerState& misfits, int side, const Gain& gain) const;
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
  std::array<Matrix, 2> covariances_;
  Matrix responses_;
  Matrix residuals_;  // The two residuals, as combinations of those players' columns.
  double count_ = 0;
  bool promising_ = false;  // Whether the last couple gained enough to be looked at closely.
  bool shaped_ = false;     // Whether the last judgement used the tails,
  double withheld_ = 0;     // and how much of their gain kUnlinked was denied.
};

}  // namespace nashgraph
