#include "shocks/directions.hpp"

#include <algorithm>
#include <cmath>

#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr double kTooFew = kShortPanel / 4;

constexpr int kLongestRun = 500;  // Bounds the depth of the recursion.

void take_most_visited(Chain& chain) {
  for (Link& link : chain.links.all) {
    const auto most = std::max_element(link.visits.begin() + 1, link.visits.end());
    const State best =
        link.visits[kUnlinked] > 0.5 ? kUnlinked : static_cast<State>(most - link.visits.begin());
    if (link.linked() || best != kUnlinked) link.judged_at = -1;
    link.state = best;
  }
  chain.settle();
}

// Reversing one link can make its neighbours' reversal free in turn, as along a chain of players,
// and a sampler is slow to walk so far. So every run of reversals within the budget is tried.
void follow_reversals(Chain& chain, Link& link, double budget, int depth) {
  const State other = link.state == kFirstAnswers ? kSecondAnswers : kFirstAnswers;
  if (!link.allowed[other] || depth > kLongestRun) return;
  chain.data.team.checkpoint();
  std::array<bool, kStates> wanted = only(link.state);
  wanted[other] = true;
  const PerState misfits = chain.judge(link, wanted);
  const double cost = misfits[other] - misfits[link.state];
  if (!(cost < budget)) return;
  link.direction = Direction::kUndetermined;
  const std::array kept{chain.network.row(link.sides[0]), chain.network.row(link.sides[1])};
  for (int side = 0; side < 2; ++side)
    chain.network.set_row(link.sides[side], chain.judges.own().row(other, side));
  for (const Player player : link.sides) {
    for (const Index index : chain.links.of[player]) {
      Link& next = chain.links.all[index];
      if (next.direction == Direction::kOneWay)
        follow_reversals(chain, next, budget - std::max(cost, 0.0), depth + 1);
    }
  }
  for (int side = 0; side < 2; ++side) chain.network.set_row(link.sides[side], kept[side]);
}

}  // namespace

void decide_directions(Chain& chain) {
  take_most_visited(chain);
  std::vector<Link>& links = chain.links.all;
  chain.data.team.for_each(length(links), [&](Index index) {
    Link& link = links[index];
    if (link.one_way()) {
      const double sureness = link.visits[link.state] / (1 - link.visits[kUnlinked]);
      const double seen = link.count * static_cast<double>(chain.data.k());
      const double trust = std::min((seen - kTooFew) / (kShortPanel - kTooFew), 1.0);
      if ((trust > 0 && sureness >= 1 - kDoubt * trust * trust) || !link.allowed[kTied])
        link.direction = Direction::kOneWay;
    } else if (link.linked()) {
      const PerState misfits = chain.judge(link, link.allowed);
      const double rival = std::min(misfits[kFirstAnswers], misfits[kSecondAnswers]);
      if (chain.heat * (rival - misfits[link.state]) > kClearMargin)
        link.direction = Direction::kMutual;
    }
  });
  const auto doubtful = [](const Link& link) {
    return link.one_way() && link.direction == Direction::kUndetermined;
  };
  std::vector<Link*> starts;
  for (Link& link : links) {
    if (doubtful(link)) starts.push_back(&link);
  }
  for (Link* link : starts) follow_reversals(chain, *link, kEquivalent, 0);
  for (Link& link : links) {
    if (!doubtful(link)) continue;
    link.state = kTied;
    link.judged_at = -1;
  }
  chain.settle();
}

}  // namespace nashgraph
