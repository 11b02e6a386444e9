#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "nashgraph/resources.hpp"
#include "nashgraph/samples.hpp"
#include "nashgraph/sparse_rows.hpp"

namespace nashgraph {

/// Player i wants to play m_i = c_i + sum_j W_ij x_j, within |x_i| <= budget.
struct Game {
  SparseRows weights;
  std::vector<double> offset;  ///< Row-major (players, actions).
  double budget = std::numeric_limits<double>::infinity();
};

enum class Quantity : std::uint8_t {
  kBestResponse,  ///< m_i projected on the ball: k numbers per player.
  kPayoff,        ///< -|x_i - m_i|
  kRegret,        ///< |x_i - m_i| - max(0, |m_i| - budget); infinite outside the budget.
};

/// Writes the quantity for each sample and player to the row-major `out`.
void evaluate(const Game& game, const Samples& samples, Quantity quantity, double* out,
              const Resources& resources = {});

}  // namespace nashgraph
