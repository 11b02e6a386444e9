#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "runtime/sizes.hpp"

#ifdef __GNUC__
#define NASHGRAPH_UNROLL _Pragma("GCC unroll 16")
#define NASHGRAPH_INLINE [[gnu::always_inline]] inline
#else
#define NASHGRAPH_UNROLL
#define NASHGRAPH_INLINE __forceinline
#endif

namespace nashgraph {

/// The widest vector register of this build, holding numbers of type T.
template <class T>
struct Simd {
  using Vector = typename Eigen::internal::packet_traits<T>::type;
  static constexpr Index kLanes = Eigen::internal::packet_traits<T>::size;

  static Vector zero() { return broadcast(0); }
  static Vector broadcast(T value) { return Eigen::internal::pset1<Vector>(value); }
  static Vector load(const T* from) { return Eigen::internal::ploadu<Vector>(from); }
  static void store(T* to, Vector value) { Eigen::internal::pstoreu(to, value); }
  static Vector add(Vector a, Vector b) { return Eigen::internal::padd(a, b); }
  static Vector subtract(Vector a, Vector b) { return Eigen::internal::psub(a, b); }
  static Vector times(Vector a, Vector b) { return Eigen::internal::pmul(a, b); }
  static Vector add_product(Vector sum, Vector a, Vector b) {
    return Eigen::internal::pmadd(a, b, sum);
  }
  static T total(Vector value) { return Eigen::internal::predux(value); }
};

/// Rounds a number of 16 bits by truncating a positive one, which vectorises on every processor.
inline std::int32_t nearest(double value) {
  return static_cast<std::int32_t>(value + 32'768.5) - 32'768;
}

/// Floats that memory holds as the nearest 16-bit integers.
template <>
struct Simd<std::int16_t> : Simd<float> {
  static Vector load(const std::int16_t* from) {
#if defined(EIGEN_VECTORIZE_AVX512)
    const auto items = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(items));
#elif defined(EIGEN_VECTORIZE_AVX2)
    const auto items = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(items));
#else
    float items[kLanes];
    std::copy_n(from, kLanes, items);
    return Simd<float>::load(items);
#endif
  }
  static void store(std::int16_t* to, Vector value) {
#ifdef EIGEN_VECTORIZE_AVX512
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to),
                        _mm512_cvtepi32_epi16(_mm512_cvtps_epi32(value)));
#else
    float items[kLanes];
    Simd<float>::store(items, value);
    for (Index lane = 0; lane < kLanes; ++lane)
      to[lane] = static_cast<std::int16_t>(nearest(items[lane]));
#endif
  }
};

/// Two 16-bit integers in one word, the first in the low half. The product of two pairs is their
/// dot product, which x86 computes at four times the rate of float64.
enum class Pair : std::int32_t {};

inline Pair make_pair16(std::int32_t first, std::int32_t second) {
  return static_cast<Pair>((static_cast<std::uint32_t>(first) & 0xFFFFU) |
                           (static_cast<std::uint32_t>(second) << 16U));
}

template <>
struct Simd<Pair> : Simd<std::int32_t> {
  static Vector broadcast(Pair pair) {
    return Simd<std::int32_t>::broadcast(static_cast<std::int32_t>(pair));
  }
  static Vector load(const Pair* from) {
    return Simd<std::int32_t>::load(reinterpret_cast<const std::int32_t*>(from));
  }
  static Simd<float>::Vector to_float(Vector sums) {
    return Eigen::internal::pcast<Vector, Simd<float>::Vector>(sums);
  }
  static Vector add_product(Vector sum, Vector a, Vector b) {
#if defined(EIGEN_VECTORIZE_AVX512)
    return pinned(_mm512_add_epi32(sum, _mm512_madd_epi16(a, b)));
#elif defined(EIGEN_VECTORIZE_AVX2)
    return pinned(_mm256_add_epi32(sum, _mm256_madd_epi16(a, b)));
#elif defined(EIGEN_VECTORIZE_SSE2) && !defined(EIGEN_VECTORIZE_AVX)
    return pinned(_mm_add_epi32(sum, _mm_madd_epi16(a, b)));
#else
    const auto high = [](Vector v) { return Eigen::internal::parithmetic_shift_right<16>(v); };
    const auto low = [&](Vector v) { return high(Eigen::internal::plogical_shift_left<16>(v)); };
    return add(sum, add(times(low(a), low(b)), times(high(a), high(b))));
#endif
  }

 private:
  /// Keeps GCC from putting off the additions, which would spill a tile's sums to memory.
  template <class Register>
  static Register pinned(Register sum) {
#if defined(__GNUC__) && defined(EIGEN_VECTORIZE_SSE2)
    asm("" : "+v"(sum));
#endif
    return sum;
  }
};

#ifdef EIGEN_VECTORIZE_SSE2
constexpr bool kFastPairs = true;
#else
constexpr bool kFastPairs = false;
#endif

#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
constexpr int kRegisters = 32;
#else
constexpr int kRegisters = 16;
#endif

/// Rows of doubles are padded to whole vectors, so that no kernel needs a scalar tail.
constexpr Index padded(Index count) { return round_up(count, Simd<double>::kLanes); }

/// A row length of an odd number of cache lines, so that rows read together do not share cache
/// sets.
template <class T = double>
constexpr Index odd_stride(Index count) {
  constexpr Index kLine = 64 / sizeof(T);
  return (divide_up(count, kLine) | 1) * kLine;
}

/// Calls body(k), with k a compile-time constant where it is small.
template <int Largest = 8, class Body>
NASHGRAPH_INLINE void with_fixed_size(Index k, const Body& body) {
  if constexpr (Largest == 0) {
    body(k);
  } else if (k == Largest) {
    body(std::integral_constant<Index, Largest>{});
  } else {
    with_fixed_size<Largest - 1>(k, body);
  }
}

}  // namespace nashgraph
