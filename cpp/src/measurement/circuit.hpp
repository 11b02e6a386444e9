#pragma once

#include <cmath>
#include <vector>

#include "inference/refit.hpp"
#include "measurement/noise.hpp"

namespace nashgraph {

/// An exact relation B x = 0 among a few players, none of whom it can spare.
///
/// Any member can *own* it, by solving it for its own action. Data identify the relation, but not
/// its owner.
struct Circuit {
  std::vector<Player> players;
  Matrix directions;         ///< B, scaled so that noise alone would give B x the covariance I.
  Eigen::ArrayXd variances;  ///< Of the rows of B x, which are uncorrelated.
  double count = 0;          ///< The observations behind those, less one per weight.

  /// Per member: the mean log share of its actions' variance that the relation leaves as noise, if
  /// it owns it, plus the neighbours' price per observation. It is infinite if it cannot.
  std::vector<double> burdens;

  [[nodiscard]] Index place_of(Player player) const;
  [[nodiscard]] bool has(Player player) const { return place_of(player) < length(players); }
  [[nodiscard]] double burden(Player player) const { return burdens[place_of(player)]; }

  /// The players in ascending order, which is the same for every copy of a relation.
  [[nodiscard]] std::vector<Player> members() const;

  /// Whether this is another relation than `other`, and burdens the player less.
  [[nodiscard]] bool relieves(Player player, const Circuit& other) const {
    return burden(player) < other.burden(player) && members() != other.members();
  }
};

/// Fits circuits by total least squares: B spans the directions of least variance, in units of the
/// noise. Each thread has its own.
class CircuitFitter {
 public:
  explicit CircuitFitter(const Observations& data) : data_(data), moments_(data), refitter_(data) {}

  /// The relation has a row for each action that players[0] varies.
  Circuit fit(const std::vector<Player>& players, const std::vector<double>& noise);

  /// The mean of that circuit's variances, at less cost, but no more than `most`.
  double least_variance(const std::vector<Player>& players, const std::vector<double>& noise,
                        double most = HUGE_VAL);

  /// The covariance of two circuits' residuals.
  Matrix covariance(const Circuit& first, const Circuit& second);

  /// Solves a circuit for its owner. Any `known` neighbours outside it get their regression
  /// weights. Its regression on its best predictors is reused if they are the same players.
  Response solve_for(Player owner, const Circuit& circuit, const Noise& noise,
                     const std::vector<Player>& known, const Response& predicted);

 private:
  Eigen::VectorXd load(const std::vector<Player>& players, const std::vector<Index>& columns,
                       const std::vector<double>& noise);
  MatrixView undiluted(const std::vector<Player>& players);
  [[nodiscard]] std::vector<Index> varying(const std::vector<Player>& players, Range members) const;

  const Observations& data_;
  Moments moments_;
  Refitter refitter_;
  Eigensystem eigensystem_;
  Matrix gram_;       // Of the columns last loaded, corrected for the weights that are fitted,
  double count_ = 0;  // and the observations that those leave.
};

}  // namespace nashgraph
