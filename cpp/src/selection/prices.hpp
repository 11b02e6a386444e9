#pragma once

#include "inference/regression.hpp"
#include "nashgraph/select.hpp"

namespace nashgraph {

/// What extended BIC (Chen and Chen, 2008) charges one player for a subset, in units of minus twice
/// the log likelihood: log T for each weight and 2 log n for each neighbour.
class Prices {
 public:
  explicit Prices(const SelectionProblem& problem);

  /// Turns to the player whose pool the regression holds.
  void load(const Regression& regression);

  /// The independent observations that the player is worth, and the actions that it varies.
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double rank() const { return rank_; }
  [[nodiscard]] double samples_left(const Regression::Fit& fit) const;

  /// The price of S, which rises as S uses up the samples, to infinity when none are left.
  /// `surcharge` multiplies the price per neighbour.
  [[nodiscard]] double of(const Regression::Fit& fit, double surcharge = 1) const;

 private:
  const SelectionProblem& problem_;
  double per_neighbour_;
  double gap_share_;
  double per_weight_ = 0;
  double count_ = 0;
  double rank_ = 0;
};

}  // namespace nashgraph
