#pragma once

#include <memory>

#include "covariance/dense_covariance.hpp"
#include "covariance/restricted_covariance.hpp"
#include "covariance/sketch.hpp"
#include "nashgraph/solve.hpp"
#include "screening/edge_rules.hpp"
#include "screening/row_screen.hpp"

namespace nashgraph {

/// Everything that the threads share about X: a Covariance, and what its screens read.
/// It takes three quarters of the memory budget at most, leaving the rest to the solvers.
class Cache {
 public:
  /// The fastest strategy that fits, judged from sizes alone.
  static Strategy plan(const SampleReader& reader, const EdgeRules& rules, Index n_targets,
                       Index n_points, Index max_memory);
  static bool dense_fits(const SampleReader& reader, Index max_memory);

  /// Under restricted rules there is nothing to screen, so it prepares exact blocks only.
  Cache(const SampleReader& reader, Strategy strategy, const EdgeRules& rules, Index n_targets,
        Team& team);

  [[nodiscard]] Strategy strategy() const { return strategy_; }
  [[nodiscard]] const Covariance& covariance() const;
  [[nodiscard]] std::unique_ptr<Screen> make_screen() const;

  /// How many players a thread should screen together.
  [[nodiscard]] Index batch_size(Index n_targets) const;

 private:
  const SampleReader& reader_;
  Strategy strategy_;
  Team& team_;
  std::unique_ptr<DenseCovariance> dense_;
  std::unique_ptr<RestrictedCovariance> restricted_;
  std::unique_ptr<Sketch> sketch_;
  std::unique_ptr<CosineTable> table_;
};

}  // namespace nashgraph
