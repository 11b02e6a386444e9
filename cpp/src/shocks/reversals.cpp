#include "shocks/reversals.hpp"

#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr Index kLongestRun = 500;  // Bounds the depth of the recursion.

class Reverser {
 public:
  Reverser(Chain& chain, Tally& tally)
      : chain_(chain), links_(chain.links()), tally_(tally), reached_(links_.size()) {}

  /// Gives a link whose direction is in doubt each direction, and follows what that sets free.
  void start_from(Index index) {
    const Link& link = links_[index];
    if (!link.linked() || !link.allowed[kTied] || reached_[index] != 0 || sure(index)) return;
    for (const Player player : link.sides) follow(index, player, 0);
  }

  /// Reverses, as a whole, each ring of players who have one source apiece.
  void turn_rings() {
    std::vector<Index> walks(chain_.data().problem.n_inside(), -1);
    for (Player start = 0; start < length(walks); ++start) {
      Player player = start;
      for (Index link = only_source(player); link >= 0 && walks[player] < 0;
           link = only_source(player)) {
        walks[player] = start;
        player = links_[link].other_than(player);
      }
      if (walks[player] == start) turn_ring(player);
    }
  }

 private:
  [[nodiscard]] bool sure(Index index) const {
    const Link& link = links_[index];
    return link.one_way() && link.allowed[kTied] && tally_.sure_of(index, link.state);
  }

  [[nodiscard]] State reversed(Index index) const {
    return links_[index].state == kFirstAnswers ? kSecondAnswers : kFirstAnswers;
  }

  /// The chance of a reading that costs so much, against the one that stands.
  static double chance(double cost) { return 1 / (1 + std::exp(std::max(cost, 0.0) / 2)); }

  double cost_of(Index index, State state) {
    chain_.data().team.checkpoint();
    States wanted = only(links_[index].state);
    wanted[state] = true;
    const PerState misfits = chain_.judge(index, wanted);
    blur_ = blur_of(misfits);
    return chain_.credit() * (misfits[state] - misfits[links_[index].state]);
  }

  /// Makes one player of a link the only one who answers. The other may then answer to someone
  /// else.
  void follow(Index index, Player target, double spent) {
    const Link& link = links_[index];
    const State state = link.sides[0] == target ? kFirstAnswers : kSecondAnswers;
    spent += cost_of(index, state);
    const Index depth = chain_.n_trials();
    if (!std::isfinite(spent) || chance(spent) < kDoubt || depth > kLongestRun) return;
    if (state != link.state && sure(index)) tally_.reverse(index, chance(spent), chain_.fit(state));
    if (state != link.state) reached_[index] = 1;
    chain_.try_state(index, state);
    const Player source = link.other_than(target);
    for (const Index next : links_.of(source)) {
      const Link& beyond = links_[next];
      if (next != index && reached_[next] == 0 && beyond.allowed[kTied] &&
          answers(beyond.state, beyond.sides[0] == source ? 1 : 0))
        follow(next, source, spent);
    }
    chain_.undo_trials(depth);
  }

  /// The link to a player's one source within a period, if it has one and that is sure, or else -1.
  [[nodiscard]] Index only_source(Player player) const {
    Index found = -1;
    for (const Index index : links_.of(player)) {
      const Link& link = links_[index];
      if (!link.inside || !answers(link.state, link.sides[0] == player ? 0 : 1)) continue;
      if (found >= 0 || !sure(index)) return -1;
      found = index;
    }
    return found;
  }

  /// Reverses each link in turn, refits them all, and returns the cost of the reversals.
  double turn(const std::vector<Index>& ring, std::vector<Link::Fit>& fits) {
    double spent = 0;
    for (const bool reversing : {true, false}) {
      for (const Index index : ring) {
        const State state = reversing ? reversed(index) : links_[index].state;
        const double cost = cost_of(index, state);
        spent += cost * blur_;
        if (!std::isfinite(spent)) return HUGE_VAL;
        chain_.try_state(index, state);
        if (!reversing) fits.push_back(chain_.fit(state));
      }
    }
    return spent / blur_;
  }

  // Until the ring closes, its weights are not those of a ring. That costs the same each way.
  void turn_ring(Player start) {
    std::vector<Index> ring;
    for (Player player = start; ring.empty() || player != start;
         player = links_[ring.back()].other_than(player))
      ring.push_back(only_source(player));
    std::vector<Link::Fit> fits;
    const double there = turn(ring, fits);
    const double spent =
        std::isfinite(there) ? (there - turn({ring.rbegin(), ring.rend()}, fits)) / 2 : there;
    chain_.undo_trials(0);
    if (!std::isfinite(spent) || chance(spent) < kDoubt) return;
    for (Index place = 0; place < length(ring); ++place)
      tally_.reverse(ring[place], chance(spent), fits[place]);
  }

  Chain& chain_;
  const Links& links_;
  Tally& tally_;
  double blur_ = 1;            // Of the last cost. Costs add up to a likelihood only without it.
  std::vector<char> reached_;  // Per link: whether some run has reversed it.
};

}  // namespace

void allow_for_reversals(Chain& chain, Tally& tally) {
  chain.settle(tally.modes());
  Reverser reverser(chain, tally);
  reverser.turn_rings();
  for (Index index = 0; index < chain.links().size(); ++index) reverser.start_from(index);
}

}  // namespace nashgraph
