// Tells which instruction sets the processor and the operating system both support. It is a module
// of its own so that asking costs no more than loading a few kilobytes.

#include <pybind11/pybind11.h>

#if defined(NASHGRAPH_X86) && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace {

/// 0 for baseline, 1 for AVX2 with FMA, 2 for AVX-512 F, CD, DQ, BW and VL as well.
int best_level() {
#if !defined(NASHGRAPH_X86)
  return 0;
#elif defined(_MSC_VER)
  const auto has = [](auto bits, unsigned mask) { return (bits & mask) == mask; };
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  if (!has(basic[2], 0x18001000) || !has(_xgetbv(0), 0x6) || !has(extended[1], 0x128)) return 0;
  return has(_xgetbv(0), 0xE6) && has(extended[1], 0xD0030000) ? 2 : 1;
#else
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 0;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl");
  return avx512 ? 2 : 1;
#endif
}

}  // namespace

PYBIND11_MODULE(_processor, module) { module.def("best_level", best_level); }
