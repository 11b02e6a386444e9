#pragma once

#include <cmath>
#include <vector>

#include "screening/edge_rules.hpp"
#include "selection/pool.hpp"
#include "shocks/pair_judge.hpp"

namespace nashgraph {

/// A couple, and what the search believes about it.
struct Link : Couple {
  State state = kUnlinked;
  PerState misfits{};
  PerState visits{};  ///< Each state's mean probability over the sweeps that count.
  Index judged_at = -1;
  std::array<Matrix, 2> weights;  ///< Each side's on the other, when last judged; empty for none.
  double leftover = HUGE_VAL;     ///< While unlinked: how correlated the residuals last were,
  double inflation = HUGE_VAL;    ///< the gain per unit of that, if it has been worked out,
  bool passed_over = false;       ///< and whether that was too little to be judged.
  double variance_ratio = 1;
  Direction direction = Direction::kUndetermined;
  bool inside = true;  ///< False if side 1 is only ever a source.

  [[nodiscard]] bool linked() const { return state != kUnlinked; }
  [[nodiscard]] bool one_way() const { return state == kFirstAnswers || state == kSecondAnswers; }
  [[nodiscard]] Player other_than(Player player) const { return sides[0] + sides[1] - player; }

  /// What the link gained when it was last judged.
  [[nodiscard]] double gain() const { return misfits[kUnlinked] - misfits[state]; }
};

/// The couples that a search considers: those that the pools suggest, or all in a small game.
/// Their order and their sides follow from their correlations, and not from the players' numbers.
struct Links {
  Links(const Observations& data, const EdgeRules& rules, const std::vector<Pool>& pools,
        PerThread<PairJudge>& judges);

  /// The index of the link between two players, or -1.
  [[nodiscard]] Index between(Player first, Player second) const;

  std::vector<Link> all;                    ///< Strongest correlation first.
  std::vector<std::vector<Index>> of;       ///< Per player.
  std::vector<std::vector<Index>> batches;  ///< Links that can be judged at the same time.
};

}  // namespace nashgraph
