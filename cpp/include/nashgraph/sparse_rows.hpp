#pragma once

#include <vector>

#include "nashgraph/samples.hpp"

namespace nashgraph {

/// Compressed rows. Row i holds entries starts[i] to starts[i + 1], in rising column order.
///
/// For a game, the row is the target, the column is the source, and each entry's value is the
/// row-major k x k block W_ij. With no `starts` at all, the object stands for "not given".
struct SparseRows {
  std::vector<Index> starts;
  std::vector<Player> columns;
  std::vector<double> values;

  [[nodiscard]] bool given() const { return !starts.empty(); }
  [[nodiscard]] Index n_rows() const { return static_cast<Index>(starts.size()) - 1; }
  [[nodiscard]] Index begin(Index row) const { return given() ? starts[row] : 0; }
  [[nodiscard]] Index end(Index row) const { return given() ? starts[row + 1] : 0; }

  /// The entry at this row and column, or -1.
  [[nodiscard]] Index find(Index row, Player column) const;

  /// Throws std::invalid_argument unless this has the shape, with `width` values per entry.
  void validate(const char* name, Index rows, Index n_columns, Index width) const;
};

}  // namespace nashgraph
