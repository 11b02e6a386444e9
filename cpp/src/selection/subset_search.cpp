#include "selection/subset_search.hpp"

#include <cmath>

namespace nashgraph {
namespace {

constexpr double kLeastGain = 1e-6;  // Well above round-off, so that a search cannot cycle.
constexpr Index kNone = -1;

}  // namespace

double SubsetSearch::score_with_toggled(Index block) {
  if (!barred_.empty() && barred_[block] != 0) return HUGE_VAL;
  const Regression::Fit* fit = regression_.preview(block);
  return fit == nullptr ? HUGE_VAL : criterion_.score(*fit);
}

void SubsetSearch::restart(const Blocks& blocks) {
  regression_.clear();
  for (Index block = 1; block < n_fixed_; ++block) regression_.toggle(block);
  for (const Index block : blocks) try_adding(block);
}

SubsetSearch::Blocks SubsetSearch::members() const {
  Blocks blocks;
  for (Index block = n_fixed_; block < regression_.n_blocks(); ++block) {
    if (regression_.contains(block)) blocks.push_back(block);
  }
  return blocks;
}

bool SubsetSearch::allow(Index block, bool allowed) {
  barred_.resize(regression_.n_blocks());
  barred_[block] = allowed ? 0 : 1;
  const double before = score();
  const bool changes =
      allowed ? score_with_toggled(block) < before - kLeastGain : regression_.contains(block);
  if (changes) regression_.toggle(block);
  return changes;
}

bool SubsetSearch::try_adding(Index block) {
  if (regression_.contains(block) || std::isinf(score_with_toggled(block))) return false;
  regression_.toggle(block);
  return true;
}

void SubsetSearch::take_best_prefix() {
  restart();
  double least = score();
  Blocks best;
  for (Index block = n_fixed_; block < regression_.n_blocks(); ++block) {
    const double next = score_with_toggled(block);
    if (std::isinf(next)) continue;
    regression_.append(block);
    if (next < least) {
      least = next;
      best = members();
    } else if (criterion_.suffices(regression_.fit())) {
      break;
    }
  }
  restart(best);
}

void SubsetSearch::add_and_drop() {
  double current = score();
  for (Index move = 0; move < 4 * regression_.n_blocks(); ++move) {
    Index best = kNone;
    for (const bool dropping : {true, false}) {
      for (Index block = n_fixed_; block < regression_.n_blocks(); ++block) {
        if (regression_.contains(block) != dropping) continue;
        const double next = score_with_toggled(block);
        if (next < current - kLeastGain) {
          current = next;
          best = block;
        }
      }
      if (best != kNone) break;
    }
    if (best == kNone) return;
    regression_.toggle(best);
  }
}

}  // namespace nashgraph
