#pragma once

#include <cmath>
#include <set>
#include <vector>

#include "screening/edge_rules.hpp"
#include "selection/pool.hpp"
#include "shocks/pair_judge.hpp"

namespace nashgraph {

/// A couple, and what was found when it was last judged.
struct Link : Couple {
  /// Each side's weights on the other in one state, and PairModel::variance_ratio().
  struct Fit {
    std::array<Matrix, 2> weights;
    double variance_ratio = 1;
  };

  State state = kUnlinked;
  PerState misfits{HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::vector<Fit> fits;  ///< Per state, once the search is over.
  Index judged_at = -1;
  std::array<Matrix, 2> weights;  ///< Each side's on the other, when last moved; empty for none.
  double leftover = HUGE_VAL;     ///< While unlinked: how correlated the residuals last were,
  double inflation = HUGE_VAL;    ///< the gain per unit of that, if it has been worked out,
  bool passed_over = false;       ///< and whether that was too little to be judged.
  double surcharge = 0;           ///< On its price, for what else could have made it.

  Index family = 0;
  int way = 0;  ///< Which of the family's two directions it is for side 0 to answer.
  Index delay = 0;

  [[nodiscard]] bool linked() const { return state != kUnlinked; }
  [[nodiscard]] bool one_way() const { return state == kFirstAnswers || state == kSecondAnswers; }
  [[nodiscard]] Player other_than(Player player) const { return sides[0] + sides[1] - player; }

  /// What the link gained when it was last judged.
  [[nodiscard]] double gain() const { return misfits[kUnlinked] - misfits[state]; }
};

/// The links between two players, at once and at every delay. A player's answer to its own past or
/// to a control is a family of its own.
struct Family {
  using Terms = std::array<int, 2>;

  std::vector<Index> members;
  Terms terms{};  ///< How many of them answer in each direction.
  bool between_players = false;
  bool either_way = false;  ///< Whether each of the players may answer to the other.
};

/// Which of a family's directions have a term.
enum Pattern : std::uint8_t { kNeither, kForward, kBackward, kBoth, kPatterns };
using PerPattern = std::array<double, kPatterns>;

constexpr Pattern pattern_of(const Family::Terms& terms) {
  return static_cast<Pattern>((terms[0] > 0 ? kForward : 0) + (terms[1] > 0 ? kBackward : 0));
}

/// The couples that a search considers, strongest correlation first. Their order and their sides
/// follow from their correlations, and not from the players' numbers.
class Links {
 public:
  /// Takes those that the pools suggest.
  Links(const Observations& data, const EdgeRules& rules, const std::vector<Pool>& pools,
        const PairJudge& judge);

  /// Keeps only the marked links, and adds the reverse of each that has a delay.
  void narrow(const std::vector<char>& kept, const PairJudge& judge);

  [[nodiscard]] Index size() const { return length(all_); }
  [[nodiscard]] const std::vector<Link>& all() const { return all_; }
  const Link& operator[](Index index) const { return all_[index]; }

  /// A state must be changed through set_state(), which keeps its family's count.
  Link& operator[](Index index) { return all_[index]; }
  void set_state(Index index, State state);

  [[nodiscard]] const std::vector<Index>& of(Player player) const { return of_[player]; }

  /// The index of the link between two players, or -1.
  [[nodiscard]] Index between(Player first, Player second) const;

  /// Links that can be judged at the same time.
  [[nodiscard]] const std::vector<std::vector<Index>>& batches() const { return batches_; }

  [[nodiscard]] const std::vector<Family>& families() const { return families_; }
  [[nodiscard]] const Family& family_of(const Link& link) const { return families_[link.family]; }

  /// The terms that a link's family would have with the link in this state.
  [[nodiscard]] Family::Terms terms_with(const Link& link, State state) const;

  /// The values that occur among the links, and the most observations that any is worth.
  [[nodiscard]] const std::set<Index>& delays() const { return delays_; }
  [[nodiscard]] Index longest_delay() const { return *delays_.rbegin(); }
  [[nodiscard]] const std::set<Index>& degrees() const { return degrees_; }
  [[nodiscard]] double count() const { return count_; }

 private:
  void add(Player first, Player second, const PairJudge& judge);
  void index();
  void find_families();

  const Observations& data_;
  const EdgeRules& rules_;
  std::vector<Link> all_;
  std::vector<std::vector<Index>> of_;
  std::vector<std::vector<Index>> batches_;
  std::vector<Family> families_;
  std::set<Index> delays_{0};
  std::set<Index> degrees_;
  double count_ = 1;
};

}  // namespace nashgraph
