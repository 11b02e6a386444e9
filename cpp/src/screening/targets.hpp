#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "runtime/sizes.hpp"

namespace nashgraph {

/// The players to work for: those `listed`, or else the first `n_players`.
inline std::vector<Player> targets_of(const std::vector<Player>& listed, Index n_players) {
  if (listed.empty()) {
    std::vector<Player> everyone(n_players);
    std::iota(everyone.begin(), everyone.end(), 0);
    return everyone;
  }
  if (listed.front() < 0 || listed.back() >= n_players ||
      std::adjacent_find(listed.begin(), listed.end(), std::greater_equal<>()) != listed.end())
    throw std::invalid_argument("targets must be distinct players in rising order");
  return listed;
}

/// One of `n_shards` equal runs of the targets.
inline std::vector<Player> shard_of(const std::vector<Player>& targets, Index shard,
                                    Index n_shards) {
  if (shard < 0 || shard >= n_shards) throw std::invalid_argument("shard must be below n_shards");
  return {targets.begin() + shard * length(targets) / n_shards,
          targets.begin() + (shard + 1) * length(targets) / n_shards};
}

}  // namespace nashgraph
