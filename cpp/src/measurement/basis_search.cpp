#include "measurement/basis_search.hpp"

#include <algorithm>
#include <memory>

#include "measurement/circuit_search.hpp"
#include "screening/targets.hpp"
#include "selection/recruiter.hpp"

namespace nashgraph {
namespace {

constexpr int kMostPasses = 8;

/// The most players that a circuit can have without being long, beside these.
Index usual_size(const std::vector<Circuit>& circuits) {
  std::vector<Index> sizes;
  sizes.reserve(circuits.size());
  for (const Circuit& circuit : circuits) sizes.push_back(length(circuit.players));
  std::sort(sizes.begin(), sizes.end());
  return sizes.empty() ? 0 : sizes[length(sizes) / 2] + 1;
}

/// Puts these players straight after the pool's own, in their order.
void promote(Pool& pool, const std::vector<Player>& players) {
  Pool ordered{{{pool.players.front()}}};
  for (const Player player : players) ordered.block_of(player);
  for (const Player player : pool.players) ordered.block_of(player);
  pool.players = ordered.players;
}

}  // namespace

BasisSearch::BasisSearch(const Observations& data, const Cache& cache, const EdgeRules& rules,
                         const std::vector<Pool>& pools, const Noise& noise)
    : data_(data),
      cache_(cache),
      rules_(rules),
      noise_(noise),
      first_pools_(pools),
      pools_(pools),
      free_pools_(pools.size()),
      basis_(rules, data.n_players()) {}

void BasisSearch::forget() {
  pools_ = first_pools_;
  basis_ = Basis(rules_, data_.n_players());
}

// Each of these players' circuit with free players, if it has one.
std::vector<Circuit> BasisSearch::search(const std::vector<Player>& players) const {
  std::vector<std::optional<Circuit>> found(players.size());
  data_.team.for_each_with(length(players), [&] {
    return [&, searcher = std::make_unique<CircuitSearch>(data_, noise_)](Index index) {
      std::vector<Player> pool;
      for (const Player player : pools_[players[index]].players) {
        if (pool.empty() || is_free_inside(player)) pool.push_back(player);
      }
      // Long pools offer long circuits, so a pool is read only as far as it must be.
      for (Index size = 1 + least_batch(data_.k()); !found[index]; size *= 2) {
        found[index] = searcher->find({pool.begin(), pool.begin() + std::min(size, length(pool))});
        if (size >= length(pool)) break;
      }
    };
  });
  std::vector<Circuit> circuits;
  for (std::optional<Circuit>& circuit : found) {
    if (circuit) circuits.push_back(std::move(*circuit));
  }
  return circuits;
}

// A long circuit is often a sum of short ones, which should have the first choice of pivots.
Index BasisSearch::offer(std::vector<Circuit> circuits) {
  const Index usual = usual_size(circuits);
  const auto last = std::stable_partition(
      circuits.begin(), circuits.end(),
      [&](const Circuit& circuit) { return length(circuit.players) <= usual; });
  const Index taken = basis_.offer({circuits.begin(), last});
  return taken + basis_.offer({last, circuits.end()});
}

// Pivots can predict a player so well that they keep its other relations out of its pool. A pool
// without them is gathered anew only when one of its players has since become a pivot.
void BasisSearch::extend_pools(const std::vector<Player>& players) {
  std::vector<bool> barred(data_.n_players());
  for (Player player = 0; player < data_.n_players(); ++player)
    barred[player] = !is_free_inside(player);
  std::vector<Player> due;
  for (const Player player : players) {
    const std::vector<Player>& own = free_pools_[player].players;
    if (own.empty() || std::any_of(own.begin() + 1, own.end(), [&](Player p) { return barred[p]; }))
      due.push_back(player);
  }
  gather_pools(data_, cache_, rules_.without(barred), due, free_pools_);
  for (const Player player : players) promote(pools_[player], free_pools_[player].players);
}

// A hub's followers fill its pool, so its first circuit may run through several of them.
void BasisSearch::shorten() {
  const Index usual = usual_size(basis_.circuits);
  std::vector<Player> pivots;
  for (const Player pivot : basis_.pivots) {
    const std::vector<Player>& members = basis_.circuit_of(pivot).players;
    const auto other_pivot = [&](Player player) {
      return player != pivot && !basis_.is_free(player);
    };
    if (length(members) > usual && std::any_of(members.begin(), members.end(), other_pivot))
      pivots.push_back(pivot);
  }
  extend_pools(pivots);
  for (const Circuit& circuit : search(pivots)) basis_.improve(circuit.players.front(), circuit);
}

// Adding a multiple of one circuit to another keeps the basis's span, and can cancel a member. That
// lessens the burden where a follower stands in for its leaders, or a coalition for one member.
void BasisSearch::substitute() {
  const auto memberships = basis_.memberships();
  std::vector<Circuit> better = basis_.circuits;
  data_.team.for_each_with(length(better), [&] {
    return [&, searcher = std::make_unique<CircuitSearch>(data_, noise_)](Index index) {
      const Player pivot = basis_.pivots[index];
      const Circuit& own = basis_.circuits[index];
      const auto cancel = [&](Player member, const Circuit& other) {
        Pool both{{{pivot}}};
        for (const Circuit* circuit : {&own, &other}) {
          for (const Player player : circuit->players) {
            if (player != member) both.block_of(player);
          }
        }
        const std::optional<Circuit> found = searcher->find(both.players, length(both.players) - 1);
        if (found && basis_.may_own(pivot, *found) && found->relieves(pivot, better[index]))
          better[index] = *found;
      };
      for (const Player member : own.players) {
        for (const Circuit* other : memberships[member]) {
          const auto shared = std::count_if(own.players.begin(), own.players.end(),
                                            [&](Player p) { return other->has(p); });
          // Only then can the result be as small, or be rid of a pivot whose noise it need not
          // carry.
          const bool stands_in = !basis_.is_free(member) && other == &basis_.circuit_of(member);
          if (!other->has(pivot) && (2 * shared > length(other->players) || stands_in))
            cancel(member, *other);
        }
      }
    };
  });
  for (Index index = 0; index < length(better); ++index)
    basis_.improve(basis_.pivots[index], better[index]);
}

// Any relation among the free players is independent of the basis, so it is complete when they have
// none.
void BasisSearch::find() {
  const auto memberships = basis_.memberships();
  for (Player player = 0; player < data_.problem.n_inside(); ++player) {
    if (memberships[player].empty()) continue;
    promote(pools_[player],
            (basis_.is_free(player) ? *memberships[player].front() : basis_.circuit_of(player))
                .players);
  }
  const Index known = length(basis_.circuits);
  basis_ = Basis(rules_, data_.n_players());
  std::vector<Player> players = targets_of({}, data_.problem.n_inside());
  for (int pass = 0; pass < kMostPasses && offer(search(players)) > 0; ++pass) {
    players.erase(std::remove_if(players.begin(), players.end(),
                                 [&](Player p) { return !basis_.is_free(p); }),
                  players.end());
    if (players.empty()) break;
    // Finding as many circuits as last time, from the same pools, leaves nothing to look for.
    if (length(basis_.circuits) == known) break;
    extend_pools(players);
  }
  shorten();
  substitute();
}

void BasisSearch::refit() {
  data_.team.for_each_with(length(basis_.circuits), [&] {
    return [&, fitter = CircuitFitter(data_)](Index index) mutable {
      basis_.circuits[index] = fitter.fit(basis_.circuits[index].players, noise_.variances);
    };
  });
}

}  // namespace nashgraph
