#pragma once

#include <optional>
#include <vector>

#include "shocks/links.hpp"

namespace nashgraph {

/// A Gibbs sampler over the states of the links, with the weights refitted at each move.
///
/// A state's score is `heat` times its misfit, plus its prices. The shares of one-way, tied and
/// free links, and how many links there are, are learned as it goes and set those prices. Its draws
/// depend only on the order of the links, so they are the same for any threads and order of the
/// players.
class Chain {
 public:
  /// Chains with different numbers make different draws.
  Chain(const Observations& given, const EdgeRules& rules, const std::vector<Pool>& pools,
        Index number);

  /// Draws each link's state once. A link whose players have not moved is not judged anew.
  void sweep();

  /// Refits the weights, with the states as they are, until they stop moving.
  void settle();

  /// Unlinks every couple.
  void restart();

  /// Of the links that could be tied.
  [[nodiscard]] double share_tied() const;

  /// Finds whose shocks are clearly not normal, so that their links are judged by shape too.
  void test_tails();

  /// Has every link of the player judged again, or every link that is there.
  void disturb(Player player) { moved_at_[player] = ++clock_; }
  void disturb_all();

  /// Judges these states of a link, leaving out kFree unless that is allowed yet.
  PerState judge(const Link& link, std::array<bool, kStates> wanted);
  [[nodiscard]] PerState scores(const Link& link, const PerState& misfits) const;
  [[nodiscard]] PerState probabilities(const Link& link) const;

  const Observations& data;
  Network network;
  PerThread<PairJudge> judges;
  Links links;
  const Tails tails;
  double count = 1;       ///< The most observations that any link is worth.
  double heat = 1;        ///< The share of those that the likelihood is credited with.
  bool counting = false;  ///< Whether the search is over, and only its doubts are being sampled.
  bool free_allowed = false;
  bool ties_only = false;  ///< Whether a couple that can be tied is either that or unlinked.

 private:
  /// What a thread proposes for one link.
  struct Move {
    State state = kUnlinked;
    std::optional<std::array<Network::Row, 2>> rows;
  };

  /// Makes the moves proposed for the links that are wanted, and returns how many rows they
  /// changed.
  template <class Wanted, class Propose>
  Index pass(const Wanted& wanted, const Propose& propose);
  Move move_to(Link& link, State state);
  Index apply(Link& link, const Move& move);
  void learn_prices();
  [[nodiscard]] bool promising(const Link& link) const;
  [[nodiscard]] bool due(Index index) const;
  [[nodiscard]] State drawn(Index index) const;
  [[nodiscard]] bool up_to_date(const Link& link) const;

  std::vector<char> shaped_;     // Per player.
  std::vector<Index> moved_at_;  // Per player: when its row last changed noticeably.
  std::vector<double> drifts_;   // And how much it has changed since.
  Index clock_ = 0;
  Index sweeps_;
  bool settling_ = false;
  PerState state_prices_{};
  double discount_ = 0;  // On the price of a link.
};

inline std::array<bool, kStates> only(State state) {
  std::array<bool, kStates> wanted{};
  wanted[state] = true;
  return wanted;
}

}  // namespace nashgraph
