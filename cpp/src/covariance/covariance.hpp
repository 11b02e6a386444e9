#pragma once

#include <vector>

#include "covariance/relation.hpp"
#include "linalg/product.hpp"
#include "runtime/memory.hpp"

namespace nashgraph {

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
  virtual void blocks(const std::vector<Player>& players, Index first, Strided<double> out,
                      Scratch& scratch) const = 0;

  /// Writes |X_j' R / T|_F, half the norm of the loss's gradient, for each of `players`.
  virtual void gradient_norms(const Relation& relation, const std::vector<Player>& players,
                              double* out, Scratch& scratch) const = 0;
};

}  // namespace nashgraph
