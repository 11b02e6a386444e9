#include "nashgraph/sparse_rows.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace nashgraph {

Index SparseRows::find(Index row, Player column) const {
  const auto last = columns.begin() + end(row);
  const auto found = std::lower_bound(columns.begin() + begin(row), last, column);
  return found != last && *found == column ? found - columns.begin() : -1;
}

void SparseRows::validate(const char* name, Index rows, Index n_columns, Index width) const {
  const auto entries = static_cast<Index>(columns.size());
  bool valid = n_rows() == rows && starts.front() == 0 && starts.back() == entries &&
               std::is_sorted(starts.begin(), starts.end()) &&
               static_cast<Index>(values.size()) == entries * width;
  for (Index row = 0; valid && row < rows; ++row) {
    Player previous = -1;
    for (Index entry = begin(row); valid && entry < end(row); ++entry) {
      valid = previous < columns[entry] && columns[entry] < n_columns;
      previous = columns[entry];
    }
  }
  if (!valid) {
    throw std::invalid_argument(std::string(name) + " must have " + std::to_string(rows) +
                                " rows of rising columns below " + std::to_string(n_columns) +
                                ", with " + std::to_string(width) + " values per entry");
  }
}

}  // namespace nashgraph
