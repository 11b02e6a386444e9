#pragma once

#include <cstdint>
#include <vector>

#include "runtime/team.hpp"

namespace nashgraph {

/// Which cells of X were observed, one bit each. Rows without weight count as observed nowhere, and
/// a column that was never observed counts as a constant without gaps.
class Gaps {
 public:
  using Bits = std::vector<std::uint64_t>;

  /// `seen` is row-major (columns, samples), or null if every cell was observed.
  Gaps(const Samples& samples, const std::uint8_t* seen, Team& team);

  [[nodiscard]] bool any() const { return !columns_.empty(); }

  /// The share of the weighted rows in which a column was observed, and in which two both were.
  [[nodiscard]] double share(Index column) const { return any() ? shares_[column] : 1; }
  [[nodiscard]] double share(Index first, Index second) const;

  /// Marks the rows in which all of these players were observed, and returns their share.
  double complete_rows(const std::vector<Player>& players, Bits& rows) const;

  static bool has(const Bits& rows, Index row) {
    return ((rows[row / 64] >> (row % 64)) & 1U) != 0;
  }

 private:
  [[nodiscard]] double share_of(const Bits& rows) const;

  Index k_;
  double n_weighted_ = 0;
  Bits weighted_;
  std::vector<Bits> columns_;  // Empty without gaps.
  std::vector<double> shares_;
};

}  // namespace nashgraph
