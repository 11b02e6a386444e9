#include "shocks/kicks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace nashgraph {
namespace {

constexpr int kRounds = 3;
constexpr Index kMostAnswers = 60;    // Links judged in one kick; more means that it has run wild.
constexpr Index kJudgedPerLink = 25;  // In all kicks together, which bounds their time.
constexpr Index kPatience = 3000;     // Links judged in vain, after which kicks are given up.
constexpr double kLeastGain = 1;      // In chi-squared: above the error of the bookkeeping.

/// A link, and the states that it is forced among.
using Push = std::pair<Index, States>;

class Kicker {
 public:
  explicit Kicker(Chain& chain)
      : chain_(chain), links_(chain.links()), stirred_(chain.data().n_players(), 1) {
    for (const Link& link : links_.all()) budget_ += link.linked() ? kJudgedPerLink : 0;
    // Among ties, only the exceptions need kicks.
    budget_ =
        std::lround(static_cast<double>(budget_) * std::min(1.0, 4 * (1 - chain.share_tied())));
  }

  /// Kicks at the links of the players whom the last round moved.
  void round() {
    const std::vector<char> due = std::exchange(stirred_, std::vector<char>(stirred_.size()));
    if (spent()) return;
    for (const Index index : most_suspect_first(due)) {
      if (spent()) return;
      const Link& link = links_[index];
      if (!any_near(link, [](const Link& other) { return other.state != kTied; })) continue;
      std::vector<Push> pushes = open_triangles(link);
      const bool odd =
          !pushes.empty() || any_near(link, [](const Link& other) { return !other.one_way(); });
      if (length(pushes) > (link.linked() ? 0 : 1)) {
        pushes.emplace_back(index, link.allowed).second[kUnlinked] = false;
        if (kick(pushes)) continue;
      }
      if (odd && link.one_way() && kick(ties_around(link))) continue;
      for (const State state : {kFirstAnswers, kSecondAnswers, kTied}) {
        if (odd && link.linked() && state != link.state && link.allowed[state] &&
            kick({{index, only(state)}}))
          break;
      }
    }
  }

 private:
  [[nodiscard]] bool spent() const { return budget_ <= 0 || in_vain_ >= kPatience; }

  /// The links of these players. The budget may not reach all, so those on the most triangles lead.
  [[nodiscard]] std::vector<Index> most_suspect_first(const std::vector<char>& due) const {
    std::vector<Index> order;
    std::vector<Index> triangles(links_.size());
    for (Index index = 0; index < links_.size(); ++index) {
      const Link& link = links_[index];
      if (!link.allowed[kTied] || (due[link.sides[0]] == 0 && due[link.sides[1]] == 0)) continue;
      order.push_back(index);
      if (link.linked()) triangles[index] = length(open_triangles(link));
    }
    std::stable_sort(order.begin(), order.end(), [&](Index first, Index second) {
      return triangles[first] > triangles[second];
    });
    return order;
  }

  template <class Test>
  [[nodiscard]] bool any_near(const Link& link, const Test& test) const {
    for (const Player player : link.sides) {
      for (const Index index : links_.of(player)) {
        const Link& other = links_[index];
        if (other.linked() && other.allowed[kTied] && test(other)) return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::vector<Push> open_triangles(const Link& link) const {
    std::vector<Push> pushes;
    for (const Index first : links_.of(link.sides[0])) {
      if (!links_[first].linked() || &links_[first] == &link) continue;
      const Index second = links_.between(link.sides[1], links_[first].other_than(link.sides[0]));
      if (second < 0 || !links_[second].linked()) continue;
      const Index weaker = links_[first].gain() < links_[second].gain() ? first : second;
      if (links_[weaker].allowed[kUnlinked]) pushes.emplace_back(weaker, only(kUnlinked));
    }
    return pushes;
  }

  /// A triangle of ties fits much as a cycle around it does, so only tying all of it can undo one.
  [[nodiscard]] std::vector<Push> ties_around(const Link& link) const {
    std::vector<Push> pushes;
    if (!any_near(link, [](const Link& other) { return other.state == kTied; })) return pushes;
    for (const Player player : link.sides) {
      for (const Index index : links_.of(player)) {
        const Link& other = links_[index];
        if (other.one_way() && other.allowed[kTied]) pushes.emplace_back(index, only(kTied));
      }
    }
    return pushes;
  }

  /// Moves a link to its best state among these, and returns whether that is another.
  bool answer(Index index, const States& wanted) {
    const Link& link = links_[index];
    const State before = link.state;
    --budget_;
    ++in_vain_;
    const PerState scores = chain_.prior().scores(link, chain_.judge(index, wanted));
    const auto best =
        static_cast<State>(std::min_element(scores.begin(), scores.end()) - scores.begin());
    // Moves next door loosen a tie, so it is restored, and charged for, even if it stays.
    if (std::isinf(scores[best]) || (best == before && best != kTied)) return false;
    cost_ += scores[best] - chain_.current_score(index);
    chain_.try_state(index, best);
    return before != best;
  }

  bool kick(const std::vector<Push>& pushes) {
    chain_.data().team.checkpoint();
    cost_ = 0;
    std::vector<Index> queue;
    queue.reserve(pushes.size());
    for (const Push& push : pushes) queue.push_back(push.first);
    const Index last = budget_ - kMostAnswers;
    for (Index next = 0; next < length(queue) && budget_ > last; ++next) {
      const Index index = queue[next];
      const Link& link = links_[index];
      const bool pushed = next < length(pushes);
      if (!pushed && !link.linked() && !chain_.worth_judging(link, chain_.leftover(link))) continue;
      if (!answer(index, pushed ? pushes[next].second : link.allowed)) continue;
      for (const Player player : link.sides) {
        for (const Index other : links_.of(player)) {
          if (std::find(queue.begin() + next, queue.end(), other) == queue.end())
            queue.push_back(other);
        }
      }
    }
    const bool better = chain_.trials_differ() && cost_ < -kLeastGain && budget_ > last;
    if (!better) chain_.undo_trials(0);
    for (const Player player : chain_.keep_trials()) stirred_[player] = 1;
    if (better) in_vain_ = 0;
    return better;
  }

  Chain& chain_;
  const Links& links_;
  std::vector<char> stirred_;
  Index budget_ = 0;
  Index in_vain_ = 0;  // Links judged since a kick last helped.
  double cost_ = 0;
};

}  // namespace

void kick_out_of_local_optima(Chain& chain) {
  Kicker kicker(chain);
  for (int round = 0; round < kRounds; ++round) {
    kicker.round();
    chain.sweep();
  }
}

}  // namespace nashgraph
