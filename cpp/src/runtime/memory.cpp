#include "runtime/memory.hpp"

#include <new>
#include <string>

#include "nashgraph/resources.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace nashgraph {
namespace {

constexpr Index kCacheLine = 64;

std::align_val_t alignment_for(Index bytes) {
  return static_cast<std::align_val_t>(bytes >= MemoryBudget::kHugePage ? MemoryBudget::kHugePage
                                                                        : kCacheLine);
}

}  // namespace

void MemoryBudget::charge(Index bytes) {
  const Index needed = used_ += bytes;
  if (needed - allowance_ > max_memory_) {
    used_ -= bytes;
    throw MemoryLimitError("this needs at least " + std::to_string(needed) +
                           " bytes, but max_memory is " + std::to_string(max_memory_) +
                           "; raise max_memory, or ask for a sparser game or fewer targets");
  }
}

void* MemoryBudget::allocate(Index bytes) {
  charge(bytes);
  void* memory = ::operator new(bytes, alignment_for(bytes));
#ifdef __linux__
  // Faulting a table in by 4 KiB pages takes about as long as computing it.
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void MemoryBudget::release(void* memory, Index bytes) noexcept {
  ::operator delete(memory, alignment_for(bytes));
  used_ -= bytes;
}

}  // namespace nashgraph
