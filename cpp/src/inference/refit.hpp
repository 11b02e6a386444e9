#pragma once

#include <cmath>
#include <vector>

#include "inference/moments.hpp"

namespace nashgraph {

/// One estimated edge into a player.
struct Edge {
  Player source = 0;
  Matrix weights;     ///< W_ij
  Matrix covariance;  ///< Of the estimates on the diagonal of W_ij.

  /// The Wald statistic for W_ij = 0, with the jackknife's variance (HC3; MacKinnon and White).
  double evidence = 0;

  /// (sum_t q_t)^2 / sum_t q_t^2, where q_t is row t's part in the evidence. If m rows carry all of
  /// the evidence, this is at most m.
  double carriers = 0;

  /// The jackknife's variance over the one that assumes all rows to be alike.
  double inflation = 1;

  /// As in Selection. A matrix that is empty stands for zeros.
  Direction direction = Direction::kUndetermined;
  double probability = NAN;
  Matrix sway = {};
  Matrix with_inertia = {};
};

/// One player's response.
struct Response {
  std::vector<Edge> edges;
  Matrix residual;  ///< The covariance of what the edges leave.

  /// As in Selection. A matrix that is empty stands for zeros.
  Matrix inertia = {};
  Matrix inertia_errors = {};
  bool wanders = false;
};

/// Estimates responses to neighbours that are already chosen, without shrinkage, over the rows in
/// which all of them were observed. Each thread has its own.
class Refitter {
 public:
  explicit Refitter(const Observations& data)
      : data_(data), moments_(data), series_(data.team.memory()) {}

  /// Regresses players[0] on the rest. `feedback`, unless it is empty, is how the rest respond to
  /// players[0], which is taken out of them first so that they do not carry its own shock.
  Response refit(const std::vector<Player>& players, const Matrix& feedback = {});

  /// Drops the weakest of the neighbours past the first `n_fixed` players until all are sound.
  Response refit_sound(std::vector<Player> players, Index n_fixed);

  /// Whether an edge stands without trusting the rows to be alike, and on more than a handful.
  [[nodiscard]] bool sound(Player target, const Edge& edge) const;

 private:
  const Observations& data_;
  Moments moments_;
  Buffer<double> series_;
};

}  // namespace nashgraph
