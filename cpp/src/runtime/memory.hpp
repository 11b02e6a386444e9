#pragma once

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/sizes.hpp"

namespace nashgraph {

/// The bytes that a call may still take. Everything that can outgrow O(n + T) is charged to it.
class MemoryBudget {
 public:
  static constexpr Index kScratchPerThread = Index{8} << 20;
  static constexpr Index kHugePage = Index{2} << 20;

  MemoryBudget(Index max_memory, int n_threads)
      : max_memory_(max_memory), allowance_(n_threads * kScratchPerThread) {}

  [[nodiscard]] Index max_memory() const { return max_memory_; }

  /// Throws MemoryLimitError if the bytes are not there.
  void charge(Index bytes);

  /// Charged, uninitialised memory that starts on a cache line.
  void* allocate(Index bytes);
  void release(void* memory, Index bytes) noexcept;

 private:
  Index max_memory_;
  Index allowance_;
  std::atomic<Index> used_{0};
};

/// An array charged to a budget. It only grows, so reusing one does not allocate.
template <class T>
class Buffer {
 public:
  explicit Buffer(MemoryBudget& budget) : budget_(&budget) {}
  Buffer(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept : budget_(other.budget_) { swap(other); }
  Buffer& operator=(const Buffer&) = delete;
  Buffer& operator=(Buffer&&) = delete;
  ~Buffer() { budget_->release(data_, bytes_of<T>(capacity_)); }

  /// Room for `count` items, with arbitrary contents.
  T* reserve(Index count) {
    if (count > capacity_) {
      const Index capacity = std::max(count, capacity_ + capacity_ / 2);
      Buffer(*budget_).swap(*this);
      data_ = static_cast<T*>(budget_->allocate(bytes_of<T>(capacity)));
      capacity_ = capacity;
    }
    return data_;
  }

  T* zeros(Index count) {
    std::fill_n(reserve(count), count, T{});
    return data_;
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] MemoryBudget& budget() const { return *budget_; }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  MemoryBudget* budget_;
  T* data_ = nullptr;
  Index capacity_ = 0;
};

}  // namespace nashgraph
