#pragma once

#include <vector>

#include "nashgraph/resources.hpp"
#include "nashgraph/sparse_rows.hpp"

namespace nashgraph {

/// A subspace {x : x = L x + V a}, whose free directions V flow downstream through an acyclic L.
/// Equilibrium sets have this form, and it stays sparse where a basis of them would be dense.
struct Flow {
  SparseRows links;           ///< L, strictly lower triangular: one number per entry.
  SparseRows sources;         ///< V: one number per entry, in linearly independent columns.
  Index n_sources = 0;        ///< The columns of V.
  std::vector<Player> order;  ///< The coordinate that each row of L and V stands for.
};

/// Overwrites each of `count` rows y with the x that solves x = L x + y.
void propagate(const Flow& flow, double* rows, Index count, const Resources& resources = {});

/// Overwrites each of `count` rows with its orthogonal projection on the subspace, by conjugate
/// gradients. Results lie in the subspace to round-off; `accuracy` bounds the relative residual of
/// the normal equations. Throws std::invalid_argument if L is too ill-conditioned to reach it.
void project(const Flow& flow, double* rows, Index count, double accuracy,
             const Resources& resources = {});

}  // namespace nashgraph
