#pragma once

#include <vector>

#include "covariance/sample_reader.hpp"

namespace nashgraph {

std::vector<double> norms_of_players(const std::vector<double>& column_norms, Index n_actions);

/// X in 16-bit integers, for screening.
///
/// Each column is scaled to norm kNorm and rounded, which moves it by at most sqrt(T) / 2: a
/// fraction error() of its norm. By Cauchy-Schwarz no partial sum of a dot product overflows 32
/// bits, so products of rounded columns are exact and that rounding is the only error.
class Sketch {
 public:
  static constexpr double kNorm = 32'767;
  static constexpr Index kWidth = Panel<Pair>::kWidth;
  static constexpr Index kMostSamples = 700'000'000;  // (kNorm + sqrt(T) / 2)^2 < 2^31.

  static double bytes_for(const SampleReader& reader);

  /// With `keep`, stores every panel; without, rounds a panel anew whenever it is asked for.
  Sketch(const SampleReader& reader, bool keep, Team& team);

  [[nodiscard]] Index n_panels() const { return divide_up(reader_.n_columns(), kWidth); }
  [[nodiscard]] Index depth() const { return divide_up(reader_.n_samples(), 2); }
  [[nodiscard]] double error() const;
  [[nodiscard]] const std::vector<double>& column_norms() const { return column_norms_; }
  [[nodiscard]] const std::vector<double>& player_norms() const { return player_norms_; }

  /// depth() rows of kWidth pairs of consecutive samples.
  const Pair* panel(Index index, Buffer<Pair>& scratch) const;

  /// Rounds one series like a column, to every `stride`-th pair of `out`, and returns its norm.
  double round_series(const double* series, Pair* out, Index stride) const;

 private:
  void round_panel(Index index, Pair* out) const;

  const SampleReader& reader_;
  std::vector<double> column_norms_;
  std::vector<double> player_norms_;
  Buffer<Pair> panels_;
};

}  // namespace nashgraph
