#pragma once

#include <vector>

#include "linalg/product.hpp"
#include "nashgraph/samples.hpp"
#include "runtime/team.hpp"

namespace nashgraph {

/// Reads pieces of X as float64, whatever its type and layout. Row t is scaled by the root of its
/// share of the weight, so that H is the plain product of what is read. Column j k + a is player
/// j's action a.
class SampleReader {
 public:
  explicit SampleReader(const Samples& samples);

  /// Reads the values as they are, without the scaling.
  static SampleReader unscaled(const Samples& samples);

  [[nodiscard]] Index n_samples() const { return samples_.n_samples; }
  [[nodiscard]] Index n_players() const { return samples_.n_players; }
  [[nodiscard]] Index n_actions() const { return samples_.n_actions; }
  [[nodiscard]] Index n_columns() const { return n_players() * n_actions(); }

  /// out(t, c), and out(c, t), counted from the start of each range.
  void read(Range samples, Range columns, Strided<double> out) const;
  void read_transposed(Range samples, Range columns, Strided<double> out) const;

  /// The root of H's diagonal, checked as by require_usable().
  [[nodiscard]] std::vector<double> column_norms(Team& team) const;

  /// Throws, naming the cause, unless a column with this diagonal entry of H can be solved for.
  void require_usable(Index column, double mean_square) const;

  /// Throws, naming the cell, if the column holds a NaN or an infinity.
  void require_finite(Index column) const;

 private:
  template <bool Transposed>
  void copy(Range samples, Range columns, Strided<double> out) const;

  Samples samples_;
  std::vector<Index> offsets_;  // Of each column within a sample.
  bool contiguous_;             // Whether offsets_[c] == c.
  double scale_ = 1;
  std::vector<double> row_scales_;  // Empty for equal weights.
};

}  // namespace nashgraph
