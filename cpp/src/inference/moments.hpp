#pragma once

#include <functional>
#include <vector>

#include "inference/observations.hpp"
#include "linalg/eigensystem.hpp"

namespace nashgraph {

/// The covariance of a few players, under three readings of the gaps, which agree when there are
/// none. Each thread has its own, and a result is valid until the next call.
class Moments {
 public:
  using Players = std::vector<Player>;

  explicit Moments(const Observations& data);

  /// With gaps as zeros. It is never indefinite, but gaps dilute it as noise would.
  MatrixView filled(const Players& players);

  /// Each entry over the rows in which both columns were observed, which has no bias but can be
  /// indefinite. A share `caution` of the correlations comes from filled() instead.
  MatrixView pairwise(const Players& players, double caution = 0);

  /// The observations that would give two players' correlations the variance that they have in
  /// that.
  [[nodiscard]] double pairwise_count(Player first, Player second, double caution) const;

  /// Over the rows in which all were observed. If those are too few, it is filled().
  MatrixView complete(const Players& players);

  /// Visits the rows behind the last complete(), in pieces of (columns, rows) that are scaled so
  /// that their products add up to it. Their rows are padded with zeros. With a `step`, it visits
  /// only one piece in so many.
  void for_each_piece(const Players& players, const std::function<void(const MatrixView&)>& visit,
                      Index step = 1);

  /// The independent observations behind the last complete(), and whether it had to fill gaps.
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] bool diluted() const { return diluted_; }

 private:
  MatrixView square(Index size);

  const Observations& data_;
  Covariance::Scratch scratch_;
  Buffer<double> gram_;
  Buffer<double> piece_;
  Gaps::Bits rows_;
  double share_ = 1;  // Of all rows, that complete() used.
  double count_ = 0;
  bool diluted_ = false;
};

/// Makes a covariance safe to invert: a constant becomes independent noise, and the rest gain a
/// share `ridge` of their variance.
void regularise(Eigen::Ref<Matrix> covariance, double ridge);

}  // namespace nashgraph
