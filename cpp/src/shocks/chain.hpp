#pragma once

#include <optional>
#include <vector>

#include "shocks/prior.hpp"

namespace nashgraph {

/// A Gibbs sampler over the states of the links, with the weights refitted at each move.
///
/// It draws each state by its score under the Prior, which it learns as it goes. Its draws depend
/// only on the order of the links, so they are the same for any threads and order of the players.
class Chain {
 public:
  enum class Phase : std::uint8_t {
    kTies,      ///< A couple that can be tied is either that or unlinked.
    kSearch,    ///< Every state is open, on the whitened series.
    kSampling,  ///< Only the shortlist is left. Mutual links lean, and all fits are kept.
  };

  /// The least chance of a link that is worth sampling, and returning.
  static constexpr double kShortlisted = 0.02;

  /// Chains with different numbers make different draws.
  Chain(const Observations& data, const EdgeRules& rules, const std::vector<Pool>& pools,
        Index number);

  /// Unlinks every couple.
  void restart();

  /// Starts from these rows instead, as far as the links allow.
  void restart(const std::vector<Network::Row>& rows);

  void enter(Phase phase) { phase_ = phase; }

  /// Credits the likelihood with this share of the observations, and has every link judged anew.
  void credit(double share);

  /// Draws each link's state once. A link whose players have not moved is not judged anew.
  void sweep();

  /// Finds whose shocks are clearly not normal, so that their links are judged by shape too.
  void test_tails();

  /// Ends the search, and keeps the links that have some chance.
  void shortlist();

  /// Makes a link worth only a share of its observations, and adds to its price.
  void distrust(Index index, double share, double surcharge);

  /// From now on, judges links on the unfiltered series, if the problem has them.
  void use_history();

  /// Has each player's equation choose between inertia and memory. With `simplify`, a reading may
  /// do without the delayed terms that it makes needless.
  void choose_readings(bool simplify);

  /// Moves each link to its given state, and refits the weights.
  void settle(const std::vector<State>& states);

  /// Replaces all weights, without regard to the links. The chain cannot go on after that.
  void finish(const std::vector<Network::Row>& rows);

  /// The misfits of some states of a link. These describe the link last judged on this thread.
  PerState judge(Index index, States wanted);
  [[nodiscard]] double current_score(Index index);
  [[nodiscard]] Link::Fit fit(State state);

  /// Puts that link in a state for a trial, which is then either undone or kept.
  void try_state(Index index, State state);
  [[nodiscard]] Index n_trials() const { return length(trials_); }
  [[nodiscard]] bool trials_differ() const;
  void undo_trials(Index kept);
  std::vector<Player> keep_trials();  ///< Returns the players whom they moved.

  /// As in PairJudge.
  [[nodiscard]] Couple couple(Player first, Player second) {
    return judges_.own().couple(first, second);
  }
  double leftover(const Couple& couple) { return judges_.own().leftover(couple); }
  Matrix feedback_to(Player player, const std::vector<Player>& sources) {
    return judges_.own().feedback_to(player, sources);
  }

  /// Whether an unlinked couple whose residuals are so correlated could come near to its price.
  [[nodiscard]] bool worth_judging(const Link& link, double leftover) const;

  /// Of the links that could be tied.
  [[nodiscard]] double share_tied() const;

  [[nodiscard]] const Observations& data() const { return data_; }
  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Links& links() const { return links_; }
  [[nodiscard]] const Prior& prior() const { return prior_; }
  [[nodiscard]] const Tails& tails() const { return tails_; }
  [[nodiscard]] const Equations* equations() const { return equations_ ? &*equations_ : nullptr; }
  [[nodiscard]] double credit() const { return credit_; }
  [[nodiscard]] bool allows_free() const { return allows_free_; }

 private:
  using Rows = std::array<Network::Row, 2>;

  /// A link's state and its players' rows: as a thread proposes them, or as they were before a
  /// trial.
  struct Move {
    Index index = 0;
    State state = kUnlinked;
    std::optional<Rows> rows;
  };

  template <class Wanted, class Propose>
  void pass(const Wanted& wanted, const Propose& propose);
  Move propose(Index index);
  Move move_to(Index index, State state, const PerState& misfits);
  void apply(const Move& move);
  void follow_moves();
  void disturb(Player player) { moved_at_[player] = ++clock_; }
  [[nodiscard]] bool promising(const Link& link) const;
  [[nodiscard]] bool due(Index index) const;
  [[nodiscard]] State drawn(Index index) const;
  [[nodiscard]] bool up_to_date(const Link& link) const;

  const Observations& data_;
  Network network_;
  PerThread<PairJudge> judges_;
  Links links_;
  Prior prior_;
  const Tails tails_;
  std::optional<Equations> equations_;
  Phase phase_ = Phase::kSearch;
  double credit_ = 1;
  bool allows_free_ = false;
  std::vector<char> shaped_;     // Per player.
  std::vector<Index> moved_at_;  // Per player: when its row last changed noticeably.
  std::vector<double> drifts_;   // And how much it has changed since.
  std::vector<Move> trials_;
  Index clock_ = 0;
  Index followed_at_ = 0;  // When the equations were last brought up to date.
  Index sweeps_;
};

}  // namespace nashgraph
