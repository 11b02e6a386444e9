#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "lasso/player_solver.hpp"
#include "screening/cache.hpp"

namespace nashgraph {

/// Takes players down their paths of alphas, in parallel, on a cache chosen for the problem.
class Paths {
 public:
  /// Receives each solved point, on the thread that solved it, and says whether that path goes on.
  using Visitor = std::function<bool(Index point, PlayerSolver& solver)>;

  /// Validates the problem and runs `job` with a team for it.
  static void run(const Problem& problem, const Settings& settings, const Resources& resources,
                  const std::function<void(Paths&, Team&)>& job);

  [[nodiscard]] Strategy strategy() const { return cache_->strategy(); }

  /// Follows the path of each target in the settings' shard.
  void follow(const Visitor& visitor);

 private:
  class Worker;

  Paths(const Problem& problem, const Settings& settings, const SampleReader& reader, Team& team);
  bool exact_blocks_cost_too_much();

  const Problem& problem_;
  const Settings& settings_;
  Team& team_;
  std::vector<Player> targets_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace nashgraph
