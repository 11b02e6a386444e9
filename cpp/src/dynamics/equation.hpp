#pragma once

#include <array>
#include <vector>

#include "dynamics/network.hpp"
#include "dynamics/reading.hpp"
#include "inference/refit.hpp"

namespace nashgraph {

/// One player's equation on the unfiltered series, with the sources that it might have:
///
///   filter(L) (x - A x(t - 1) - sum_j W_j z_j - B controls) = e.
///
/// To the search for links it is a covariance of the player and those sources, from which the
/// inertia A, the controls and the filter have been taken out.
class Equation {
 public:
  using Odds = std::array<double, kReadings.size()>;

  /// The table holds blocks of k columns: the player, each source, each control, and the player a
  /// period before. `wanders` tells whether its levels do.
  Equation(LagTable table, std::vector<Player> sources, Index k, double count, bool wanders);

  /// Fits every reading, starting from a row whose sources answer to the player by `feedback`.
  /// A reading drops any source that fails to pay its price. Returns their likelihoods, in
  /// proportion.
  Odds fit_readings(const Network::Row& row, const Matrix& feedback,
                    const std::vector<double>& prices);

  /// Takes the reading that is likeliest under these prior odds, and linearises it at its fit.
  void choose_reading(const Odds& prior);

  /// Refits the inertia and the filter to a row, and linearises the equation there.
  void follow(const Network::Row& row);

  /// The covariance of the player, which has this place among `players`, and the others. Any that
  /// is not one of its sources is independent noise in it.
  void covariance(const std::vector<Player>& players, Index place, Matrix& out) const;

  /// By how much that covariance overstates the energy of a row, for being linearised elsewhere.
  [[nodiscard]] double excess(const Network::Row& row) const;

  /// Gives a response its inertia, and its edges the errors that delays and inertia add.
  /// `owners` has the player behind each source of the row that fit_readings() last took.
  void complete(const Network::Row& row, const std::vector<Origin>& origins, const Odds& prior,
                Response& response) const;

 private:
  /// A fit, and the places in the row of the sources that it kept.
  struct Candidate {
    ReadingFit fit;
    std::vector<Index> kept;
    std::vector<Player> sources;
    double score = HUGE_VAL;
  };

  [[nodiscard]] Index block_of(Player source) const;
  [[nodiscard]] std::vector<Index> columns_of(const std::vector<Player>& sources) const;
  [[nodiscard]] LagTable table_of(const std::vector<Player>& sources, const Reading& reading) const;
  [[nodiscard]] Candidate fit_reading(const Reading& reading, const Network::Row& row,
                                      const Matrix& feedback,
                                      const std::vector<double>& prices) const;
  [[nodiscard]] ReadingFit fit_around(const Network::Row& row) const;
  [[nodiscard]] Odds odds(const Odds& prior) const;
  [[nodiscard]] Matrix inertia_of(const ReadingFit& fit, const Reading& reading) const;
  void linearise(const Network::Row& row);

  LagTable table_;
  std::vector<Player> sources_;  // In rising order.
  Index k_;
  Index n_controls_;  // In columns.
  double count_;
  bool wanders_;
  std::array<Candidate, kReadings.size()> candidates_;
  Index chosen_ = 0;
  ReadingFit own_;     // Of the controls, the inertia and the filter.
  Matrix covariance_;  // Of the player and all its sources, given those.
};

}  // namespace nashgraph
