#pragma once

#include <vector>

#include "measurement/basis.hpp"
#include "selection/pools.hpp"

namespace nashgraph {

/// Finds a basis of short circuits, at the noise that is believed when it is called.
///
/// Every free player looks for a circuit among the other free players, and those found are given
/// pivots, until there are no more. Long circuits are then exchanged for shorter ones.
class BasisSearch {
 public:
  BasisSearch(const Observations& data, const Cache& cache, const EdgeRules& rules,
              const std::vector<Pool>& pools, const Noise& noise);

  /// Searches anew, looking first at the members of the circuits found last time.
  void find();

  /// Keeps the circuits' members, and fits their weights again.
  void refit();

  /// Drops the basis, and all that it has added to the pools.
  void forget();

  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] const Pool& pool(Player player) const { return pools_[player]; }

 private:
  [[nodiscard]] bool is_free_inside(Player player) const {
    return player < data_.problem.n_inside() && basis_.is_free(player);
  }
  [[nodiscard]] std::vector<Circuit> search(const std::vector<Player>& players) const;
  Index offer(std::vector<Circuit> circuits);
  void extend_pools(const std::vector<Player>& players);
  void shorten();
  void substitute();

  const Observations& data_;
  const Cache& cache_;
  const EdgeRules& rules_;
  const Noise& noise_;
  const std::vector<Pool>& first_pools_;
  std::vector<Pool> pools_;
  std::vector<Pool> free_pools_;  // Those last gathered without pivots.
  Basis basis_;
};

}  // namespace nashgraph
