#pragma once

#include <vector>

#include "memory.hpp"
#include "product.hpp"

namespace nashgraph {

/// One player's k residual series, as a combination of the columns of a few players.
struct Residual {
  std::vector<Player> players;       ///< The player itself, then its neighbours.
  std::vector<double> coefficients;  ///< Row-major (players k, k): I, then each -W_ij'.
  double norm = 0;                   ///< An upper bound on the root of the mean squared residual.

  /// |W_ij|_F^2 for players[index].
  [[nodiscard]] double squared_weight(Index index, Index k) const {
    return Eigen::Map<const Eigen::VectorXd>(&coefficients[index * k * k], k * k).squaredNorm();
  }

  /// The column of X that row `term` of the coefficients multiplies.
  [[nodiscard]] Index column(Index term, Index k) const { return players[term / k] * k + term % k; }
};

/// Exact blocks of H = X'X / T, however they are stored. One object serves all threads.
class Covariance {
 public:
  /// One thread's working space.
  struct Scratch {
    explicit Scratch(MemoryBudget& budget) : gathered(budget), series(budget), products(budget) {}
    Buffer<double> gathered;
    Buffer<double> series;
    Buffer<double> products;
    std::vector<const double*> left;
    std::vector<const double*> right;
    Index blocks_computed = 0;  ///< From the samples, as opposed to looked up.
  };

  Covariance() = default;
  Covariance(const Covariance&) = delete;
  Covariance& operator=(const Covariance&) = delete;
  virtual ~Covariance() = default;

  /// Writes the block rows of players[first:], each up to and including its diagonal block.
  virtual void blocks(const std::vector<Player>& players, Index first, Rows<double> out,
                      Scratch& scratch) const = 0;

  /// Writes |X_j' R / T|_F, half the norm of the loss's gradient, for each of `players`.
  virtual void gradient_norms(const Residual& residual, const std::vector<Player>& players,
                              double* out, Scratch& scratch) const = 0;
};

}  // namespace nashgraph
