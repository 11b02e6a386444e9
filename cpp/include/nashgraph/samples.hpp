#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

namespace nashgraph {

using Index = std::ptrdiff_t;
using Player = std::int32_t;

/// A view of joint actions, indexed (sample, player, action), in any memory layout.
struct Samples {
  using Pointer = std::variant<const double*, const float*, const std::int64_t*,
                               const std::int32_t*, const std::int16_t*, const std::uint8_t*>;

  Pointer data;
  Index n_samples = 0;
  Index n_players = 0;
  Index n_actions = 0;
  std::array<Index, 3> strides{};   ///< In elements.
  const double* weights = nullptr;  ///< One per sample, or null for equal weights.

  static Samples row_major(Pointer data, Index n_samples, Index n_players, Index n_actions) {
    return {data, n_samples, n_players, n_actions, {n_players * n_actions, n_actions, 1}};
  }
};

}  // namespace nashgraph
