#pragma once

#include <vector>

#include "linalg/cholesky.hpp"

namespace nashgraph {

/// The Cholesky factor A = U'U of a matrix that gains and loses variables. Changing m of s
/// variables costs O(m s^2), where a new factor would cost s^3 / 3.
class GrowingCholesky {
 public:
  explicit GrowingCholesky(Team& team)
      : team_(team), storage_(team.memory()), spare_(team.memory()) {}

  void clear() { size_ = 0; }
  [[nodiscard]] Index size() const { return size_; }

  /// Makes room for so many more variables, and returns U. The caller writes their columns of A
  /// into it, down to the diagonal, and then calls append().
  Strided<double> widen(Index count);

  /// False, and the factor is spoiled, if the larger A is not positive definite.
  bool append(Index count);

  /// Keeps only these variables, which are listed in rising order.
  void keep(const std::vector<Index>& kept);

  /// Overwrites a padded row b with b A^-1.
  void solve(double* row) const { solve_rows(factor_, size_, {row, 0}, 1); }

 private:
  Team& team_;
  Buffer<double> storage_;
  Buffer<double> spare_;
  Strided<double> factor_;
  Index size_ = 0;
};

}  // namespace nashgraph
