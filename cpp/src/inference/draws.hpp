#pragma once

#include <cmath>
#include <cstdint>

#include "nashgraph/samples.hpp"

// Random numbers that depend only on their arguments, and so not on the threads that ask for them.

namespace nashgraph {

/// In [0, 1), by Steele, Lea and Flood's SplitMix64. `place` must be below 2^32.
inline double uniform_draw(Index stream, Index place) {
  auto bits = ((static_cast<std::uint64_t>(stream) << 32U) + place + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53;
}

/// Standard normal, by Box and Muller's method.
inline double normal_draw(Index stream, Index place) {
  constexpr double kTwoPi = 6.283185307179586;
  return std::sqrt(-2 * std::log1p(-uniform_draw(2 * stream, place))) *
         std::cos(kTwoPi * uniform_draw(2 * stream + 1, place));
}

}  // namespace nashgraph
