#include "shocks/links.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace nashgraph {
namespace {

constexpr Index kPlayersPerMove =
    24;  // Moves made at once are this sparse, so they rarely interact.

using Ends = std::array<Player, 2>;

std::vector<Ends> couples_of(const Observations& data, const std::vector<Pool>& pools) {
  std::vector<Ends> couples;
  const auto add = [&](Player first, Player second) {
    if (data.rank(first) > 0 && data.rank(second) > 0)
      couples.push_back({std::min(first, second), std::max(first, second)});
  };
  for (Player player = 0; player < length(pools); ++player) {
    for (Index block = 1; block < length(pools[player].players); ++block)
      add(player, pools[player].players[block]);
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
             const PairJudge& judge)
    : data_(data), rules_(rules) {
  const std::vector<Ends> couples = couples_of(data, pools);
  data.team.memory().charge(bytes_of<Link>(length(couples)));
  for (const auto& [first, second] : in_order(data, couples)) add(first, second, judge);
  index();
}

void Links::add(Player first, Player second, const PairJudge& judge) {
  Link link;
  static_cast<Couple&>(link) = judge.couple(first, second);
  const Origin origin = data_.problem.origin(second);
  const std::array factors{rules_.factor(first, second),
                           link.inside ? rules_.factor(second, first) : HUGE_VAL};
  if (std::isinf(factors[0]) && std::isinf(factors[1])) return;
  for (int state = 0; state < kStates; ++state) {
    for (int side = 0; side < 2; ++side) {
      const bool obeys = answers(static_cast<State>(state), side) ? std::isfinite(factors[side])
                                                                  : factors[side] > 0;
      link.allowed[state] = obeys && (side == 0 || link.allowed[state]);
    }
  }
  link.delay = origin.delay;
  link.way = first < origin.owner ? 0 : 1;
  delays_.insert(link.delay);
  degrees_.insert(link.degrees);
  count_ = std::max(count_, link.count);
  all_.push_back(std::move(link));
}

void Links::index() {
  of_.assign(data_.n_players(), {});
  for (Index index = 0; index < size(); ++index) {
    for (const Player player : all_[index].sides) of_[player].push_back(index);
  }
  batches_ = batches_of(all_, data_);
  find_families();
}

void Links::find_families() {
  families_.clear();
  std::map<Ends, Index> numbers;
  for (Index index = 0; index < size(); ++index) {
    Link& link = all_[index];
    const Player first = link.sides[0];
    const Origin origin = data_.problem.origin(link.sides[1]);
    const bool paired = origin.is_action() && origin.owner != first;
    link.family = length(families_);
    if (paired) {
      const Ends ends{std::min(first, origin.owner), std::max(first, origin.owner)};
      link.family = numbers.emplace(ends, link.family).first->second;
    }
    if (link.family == length(families_)) {
      const bool either_way = paired && origin.owner < data_.problem.n_inside() &&
                              rules_.allows(first, origin.owner) &&
                              rules_.allows(origin.owner, first);
      families_.push_back({{}, {}, paired, either_way});
    }
    families_[link.family].members.push_back(index);
    set_state(index, std::exchange(link.state, kUnlinked));
  }
}

void Links::narrow(const std::vector<char>& kept, const PairJudge& judge) {
  const SelectionProblem& problem = data_.problem;
  std::map<std::pair<Index, Index>, Player> earlier;
  for (auto source = static_cast<Player>(problem.n_inside()); source < data_.n_players(); ++source)
    earlier[{problem.origin(source).block, problem.origin(source).delay}] = source;
  std::vector<Link> before = std::exchange(all_, {});
  std::set<Ends> listed;
  for (Index index = 0; index < length(before); ++index) {
    if (kept[index] == 0) continue;
    listed.insert(before[index].sides);
    all_.push_back(std::move(before[index]));
  }
  for (Index index = 0, count = size(); index < count; ++index) {
    const Origin origin = problem.origin(all_[index].sides[1]);
    const auto reverse = earlier.find({all_[index].sides[0], origin.delay});
    if (origin.delay > 0 && origin.is_action() && reverse != earlier.end() &&
        data_.rank(origin.owner) * data_.rank(reverse->second) > 0 &&
        listed.insert({origin.owner, reverse->second}).second)
      add(origin.owner, reverse->second, judge);
  }
  index();
}

Family::Terms Links::terms_with(const Link& link, State state) const {
  Family::Terms terms = family_of(link).terms;
  for (int side = 0; side < 2; ++side)
    terms[link.way ^ side] += (answers(state, side) ? 1 : 0) - (answers(link.state, side) ? 1 : 0);
  return terms;
}

void Links::set_state(Index index, State state) {
  Link& link = all_[index];
  families_[link.family].terms = terms_with(link, state);
  link.state = state;
}

Index Links::between(Player first, Player second) const {
  if (of_[first].size() > of_[second].size()) std::swap(first, second);
  for (const Index index : of_[first]) {
    if (all_[index].other_than(first) == second) return index;
  }
  return -1;
}

}  // namespace nashgraph
