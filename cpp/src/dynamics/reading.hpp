#pragma once

#include <array>

#include "dynamics/lag_table.hpp"

namespace nashgraph {

/// One account of why a player's actions persist. It may adjust slowly, which is inertia, or its
/// shocks may linger, which is memory. Only inertia makes a response build up.
struct Reading {
  static constexpr Index kAllTerms = 1 << 20;

  bool inertia = false;
  Index terms = 1;            ///< Of the memory, the first of which is no lag at all.
  bool unit_root = false;     ///< Whether the shocks never fade.
  bool from_inertia = false;  ///< Whether its fit starts with all of the persistence there.

  /// Readings of one kind are about as common as each other in a panel.
  [[nodiscard]] int kind() const { return (terms > 1 ? 1 : 0) + (inertia ? 2 : 0); }
  static constexpr int kKinds = 4;

  /// The first term of the memory whose weight is estimated.
  [[nodiscard]] Index first_free() const { return unit_root ? 2 : 1; }
};

/// Inertia and one lag of memory can nearly trade places, so both starts are tried.
constexpr std::array<Reading, 10> kReadings{{{false, 1},
                                             {false, 2},
                                             {false, Reading::kAllTerms},
                                             {true, 1},
                                             {true, 2},
                                             {true, Reading::kAllTerms},
                                             {true, Reading::kAllTerms, false, true},
                                             {false, 2, true},
                                             {false, Reading::kAllTerms, true},
                                             {true, Reading::kAllTerms, true}}};

/// The fit of filter(L) (x - slopes z) = e under one reading.
///
/// The table holds a player's k actions x, and then the regressors z. With inertia, the last k of
/// those are its actions a period before.
struct ReadingFit {
  Matrix slopes;
  Eigen::VectorXd filter;
  Matrix residual;   ///< The covariance of e.
  Matrix precision;  ///< The inverse covariance of the regressors, given the memory's terms.
  double energy = HUGE_VAL;  ///< Minus twice the log likelihood, per observation.
  double price = 0;  ///< What the weights of memory and inertia cost, by Laplace's approximation.

  /// Takes steps of Gauss and Newton's method from the slopes that it has, until they gain little.
  /// `feedback` is the response of the first regressors to x within a period, which is taken out of
  /// them so that the likelihood has its Jacobian. `count` is the number of observations.
  void improve(const LagTable& table, const Reading& reading, const Matrix& feedback, double count);

  /// [I, -slopes]
  [[nodiscard]] Matrix to_shock() const;

 private:
  void refit_filter(const LagTable& table, const Reading& reading, double count);
  void refit_slopes(const LagTable& table, const Reading& reading, const Matrix& feedback,
                    double count);
};

/// What the prior on a weight of memory or inertia adds to its regressor's variance.
double prior_ridge(const Matrix& residual, double count);

}  // namespace nashgraph
