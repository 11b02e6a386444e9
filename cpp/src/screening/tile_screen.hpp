#pragma once

#include "covariance/restricted_covariance.hpp"
#include "covariance/sketch.hpp"
#include "screening/screen.hpp"

namespace nashgraph {

/// Screens without any table, as tiles of X' times the residuals of many players at once.
///
/// Both sides are rounded as in Sketch, each column by a fraction e of its norm at most, so a
/// block differs from X_j' R by at most (2 + e) e |X_j| |R|.
class TileScreen final : public Screen {
 public:
  TileScreen(const Sketch& sketch, const RestrictedCovariance& covariance, Index n_actions,
             Team& team);
  void run(const std::vector<Request>& requests) override;

  /// Reads only the first of the samples.
  void glance(const std::vector<Request>& requests) override;

 private:
  void offer(const std::vector<Request>& requests, Index depth);
  void round_residuals(const std::vector<Request>& requests);
  void add_squares(Index panel, Index n_requests, Index depth, Strided<double> squares);

  const Sketch& sketch_;
  const RestrictedCovariance& covariance_;
  Index k_;
  Team& team_;
  Covariance::Scratch scratch_;
  Buffer<Pair> residuals_;  // In panels of Panel::kHeight series.
  Buffer<Pair> panel_;
  Buffer<double> squares_;
  std::vector<double> series_norms_;
  std::vector<double> margins_;
};

}  // namespace nashgraph
