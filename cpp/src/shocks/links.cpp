#include "shocks/links.hpp"

#include <algorithm>
#include <cmath>

namespace nashgraph {
namespace {

constexpr Index kSmallGame = 64;  // Players, among whom every couple is affordable.
constexpr Index kPlayersPerMove =
    24;  // Moves made at once are this sparse, so they rarely interact.

using Ends = std::array<Player, 2>;

std::vector<Ends> couples_of(const Observations& data, const std::vector<Pool>& pools) {
  std::vector<Ends> couples;
  const auto add = [&](Player first, Player second) {
    if (data.rank(first) > 0 && data.rank(second) > 0)
      couples.push_back({std::min(first, second), std::max(first, second)});
  };
  const bool every = length(pools) <= kSmallGame && data.problem.max_neighbours == 0;
  for (Player player = 0; player < length(pools); ++player) {
    for (Index block = 1; block < length(pools[player].players); ++block)
      add(player, pools[player].players[block]);
    for (Player other = 0; every && other < player; ++other) add(player, other);
  }
  std::sort(couples.begin(), couples.end());
  couples.erase(std::unique(couples.begin(), couples.end()), couples.end());
  return couples;
}

/// Puts the most correlated couples first, and in each the player who is more correlated with all.
std::vector<Ends> in_order(const Observations& data, const std::vector<Ends>& couples) {
  const Index k = data.k();
  std::vector<std::pair<float, Ends>> sized(couples.size());  // Single precision hides round-off.
  data.team.for_each_with(length(couples), [&] {
    return [&, moments = Moments(data)](Index index) mutable {
      const auto [first, second] = couples[index];
      const double size = moments.pairwise({first, second}).topRightCorner(k, k).squaredNorm();
      sized[index] = {-static_cast<float>(size), couples[index]};
    };
  });
  std::sort(sized.begin(), sized.end());
  std::vector<double> reach(data.n_players());
  for (const auto& [size, ends] : sized) {
    for (const Player player : ends) reach[player] -= size;
  }
  std::vector<Ends> ordered;
  for (auto [size, ends] : sized) {
    if (ends[1] < data.problem.n_inside() && reach[ends[1]] > reach[ends[0]])
      std::swap(ends[0], ends[1]);
    ordered.push_back(ends);
  }
  return ordered;
}

/// Each link joins the first batch with room, after every earlier link of its players.
std::vector<std::vector<Index>> batches_of(const std::vector<Link>& links,
                                           const Observations& data) {
  const Index room = std::max<Index>(1, data.problem.n_inside() / kPlayersPerMove);
  std::vector<std::vector<Index>> batches;
  std::vector<Index> free_from(data.n_players());
  Index first_open = 0;
  for (Index index = 0; index < length(links); ++index) {
    const auto [first, second] = links[index].sides;
    Index batch = std::max({first_open, free_from[first], free_from[second]});
    while (batch < length(batches) && length(batches[batch]) == room) ++batch;
    if (batch == length(batches)) batches.emplace_back();
    batches[batch].push_back(index);
    free_from[first] = free_from[second] = batch + 1;
    while (first_open < length(batches) && length(batches[first_open]) == room) ++first_open;
  }
  return batches;
}

}  // namespace

Links::Links(const Observations& data, const EdgeRules& rules, const std::vector<Pool>& pools,
             PerThread<PairJudge>& judges)
    : of(data.n_players()) {
  const std::vector<Ends> couples = couples_of(data, pools);
  data.team.memory().charge(bytes_of<Link>(length(couples)));
  for (const auto& [first, second] : in_order(data, couples)) {
    Link link;
    static_cast<Couple&>(link) = judges.own().couple(first, second);
    link.inside = second < data.problem.n_inside();
    const std::array factors{rules.factor(first, second),
                             link.inside ? rules.factor(second, first) : HUGE_VAL};
    if (std::isinf(factors[0]) && std::isinf(factors[1])) continue;
    for (int state = 0; state < kStates; ++state) {
      for (int side = 0; side < 2; ++side) {
        const bool obeys = answers(static_cast<State>(state), side) ? std::isfinite(factors[side])
                                                                    : factors[side] > 0;
        link.allowed[state] = obeys && (side == 0 || link.allowed[state]);
      }
    }
    for (const Player player : link.sides) of[player].push_back(length(all));
    all.push_back(link);
  }
  batches = batches_of(all, data);
}

Index Links::between(Player first, Player second) const {
  if (of[first].size() > of[second].size()) std::swap(first, second);
  for (const Index index : of[first]) {
    if (all[index].other_than(first) == second) return index;
  }
  return -1;
}

}  // namespace nashgraph
