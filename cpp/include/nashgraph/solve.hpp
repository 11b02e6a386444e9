#pragma once

#include <cstdint>
#include <vector>

#include "nashgraph/resources.hpp"
#include "nashgraph/samples.hpp"
#include "nashgraph/sparse_rows.hpp"

namespace nashgraph {

/// How H = X'X / T is held. Every strategy meets the same certificate.
enum class Strategy : std::uint8_t {
  kAutomatic,
  kDense,     ///< All of H in float64.
  kSketched,  ///< A low-precision H to screen with, and exact blocks for candidates only.
  kTiled,     ///< Exact blocks for candidates only, and screening by tiles of X' R.
};

/// For each target i and each row of `alphas`, minimise
///
///   (1/T) sum_t |x_i^t - sum_{j != i} W_ij x_j^t|^2 + alpha_i sum_{j != i} f_ij |W_ij|_F.
struct Problem {
  Samples samples;
  std::vector<double> alphas;   ///< Row-major (points, players). Each point starts from the last.
  bool relative = false;        ///< Whether `alphas` are fractions of each player's alpha_max.
  std::vector<Player> targets;  ///< In rising order. Empty means everyone.
  SparseRows factors;           ///< f_ij where it is not 1: 0 is a known edge, infinity forbidden.
  SparseRows candidates;        ///< If given, the only edges allowed besides known ones. No values.
  SparseRows start;             ///< If given, the blocks to start from.

  [[nodiscard]] Index n_points() const {
    return static_cast<Index>(alphas.size()) / samples.n_players;
  }
};

struct Settings {
  double tol = 1e-6;        ///< Bound on a player's duality gap over its objective.
  Index max_iter = 10'000;  ///< Sweeps plus Newton steps, per player and point.
  Strategy strategy = Strategy::kAutomatic;

  /// Solve only this one of `n_shards` equal runs of the targets. The strategy is chosen as for
  /// the whole job, so the shards add up to the very same result.
  Index shard = 0;
  Index n_shards = 1;
};

/// The result at one row of alphas. Vectors have one entry per player; players that were not
/// solved have no blocks, and NaN for alpha and gap.
struct Solution {
  SparseRows weights;
  std::vector<double> alpha;
  std::vector<double> dual_gap;
  std::vector<std::uint8_t> converged;
  std::vector<Index> n_iter;
  Strategy strategy = Strategy::kAutomatic;  ///< The one that was used.
};

/// Throws std::invalid_argument for bad input and MemoryLimitError past `max_memory`.
std::vector<Solution> solve(const Problem& problem, const Settings& settings = {},
                            const Resources& resources = {});

}  // namespace nashgraph
