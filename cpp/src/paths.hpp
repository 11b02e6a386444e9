#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cache.hpp"
#include "player_solver.hpp"

namespace nashgraph {

/// Takes players down their paths of alphas, in parallel, on a cache chosen for the problem.
class Paths {
 public:
  /// Receives each solved point, on the thread that solved it. Returning false ends that path.
  using Visitor = std::function<bool(Index point, PlayerSolver& solver)>;

  /// Validates the problem and runs `job` with a team for it.
  static void run(const Problem& problem, const Settings& settings, const Resources& resources,
                  const std::function<void(Paths&, Team&)>& job);

  [[nodiscard]] Index n_points() const { return n_points_; }
  [[nodiscard]] const Cache& cache() const { return *cache_; }

  void follow(const Visitor& visitor);

 private:
  class Worker;

  Paths(const Problem& problem, const Settings& settings, const SampleReader& reader, Team& team);
  bool exact_blocks_cost_too_much();

  const Problem& problem_;
  const Settings& settings_;
  Team& team_;
  Index n_points_;
  std::vector<Player> targets_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace nashgraph
