#include "measurement/basis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

namespace nashgraph {

Basis::Basis(const EdgeRules& rules, Index n_players)
    : rules_(&rules), circuit_of_(n_players, -1) {}

bool Basis::may_own(Player player, const Circuit& circuit) const {
  const auto allowed = [&](Player other) {
    return other == player || rules_->allows(player, other);
  };
  return std::isfinite(circuit.burden(player)) &&
         std::all_of(circuit.players.begin(), circuit.players.end(), allowed);
}

bool Basis::closes_loop(Player pivot, const Circuit& circuit) const {
  std::set<Player> reached;
  std::vector<Player> waiting = circuit.players;
  while (!waiting.empty()) {
    const Player player = waiting.back();
    waiting.pop_back();
    if (player == pivot || is_free(player) || !reached.insert(player).second) continue;
    if (circuit_of(player).has(pivot)) return true;
    const std::vector<Player>& members = circuit_of(player).players;
    waiting.insert(waiting.end(), members.begin(), members.end());
  }
  return false;
}

// A circuit that is offered again, or that combines others, closes a loop whatever its pivot.
Index Basis::offer(const std::vector<Circuit>& offered) {
  // Copies differ in their order and by round-off, which must not be what chooses among them.
  std::vector<Index> order(offered.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
    return offered[a].burdens.front() < offered[b].burdens.front();
  });
  std::set<std::pair<std::vector<Player>, Index>> seen;
  std::vector<std::tuple<double, Index, Player>> choices;
  for (const Index index : order) {
    const Circuit& circuit = offered[index];
    if (!seen.emplace(circuit.members(), circuit.directions.rows()).second) continue;
    for (const Player player : circuit.players) {
      if (may_own(player, circuit)) choices.emplace_back(circuit.burden(player), index, player);
    }
  }
  std::sort(choices.begin(), choices.end());
  const Index before = length(circuits);
  for (const auto& [excess, index, player] : choices) {
    if (!is_free(player) || closes_loop(player, offered[index])) continue;
    circuit_of_[player] = length(circuits);
    circuits.push_back(offered[index]);
    pivots.push_back(player);
  }
  return length(circuits) - before;
}

void Basis::improve(Player pivot, const Circuit& circuit) {
  Circuit& own = circuits[circuit_of_[pivot]];
  if (may_own(pivot, circuit) && circuit.relieves(pivot, own) && !closes_loop(pivot, circuit))
    own = circuit;
}

std::vector<std::vector<const Circuit*>> Basis::memberships() const {
  std::vector<std::vector<const Circuit*>> all(circuit_of_.size());
  for (const Circuit& circuit : circuits) {
    for (const Player player : circuit.players) all[player].push_back(&circuit);
  }
  for (Player player = 0; player < length(all); ++player) {
    std::stable_sort(
        all[player].begin(), all[player].end(),
        [&](const Circuit* a, const Circuit* b) { return a->burden(player) < b->burden(player); });
  }
  return all;
}

}  // namespace nashgraph
