#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lasso/player_solver.hpp"
#include "screening/cache.hpp"

namespace nashgraph {

/// Takes players down their paths of alphas, in parallel, on a cache chosen for the problem.
class Paths {
 public:
  /// How a player's path goes on from a point.
  struct Next {
    PlayerSolver::Purpose purpose = PlayerSolver::Purpose::kCertify;
    double least_alpha = 0;  ///< The next alpha is raised to this.
  };

  /// Receives each solved point, on the thread that solved it. Returning nothing ends that path.
  using Visitor = std::function<std::optional<Next>(Index point, PlayerSolver& solver)>;

  /// Validates the problem and runs `job` with a team for it.
  static void run(const Problem& problem, const Settings& settings, const Resources& resources,
                  const std::function<void(Paths&, Team&)>& job);

  [[nodiscard]] const Cache& cache() const { return *cache_; }

  /// Follows each target's path, with one make_visitor() per thread. The problem may differ from
  /// the one that the cache was chosen for, in all but its samples and candidates.
  void follow(const Problem& problem, const std::function<Visitor()>& make_visitor);

 private:
  class Worker;

  Paths(const Problem& problem, const Settings& settings, const SampleReader& reader, Team& team);
  bool exact_blocks_cost_too_much(const Problem& problem);

  const Settings& settings_;
  Team& team_;

  std::unique_ptr<Cache> cache_;
};

}  // namespace nashgraph
