#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "nashgraph/resources.hpp"
#include "runtime/memory.hpp"

namespace nashgraph {

/// The threads, memory and cancellation of one call.
///
/// With several threads, the job runs on a companion thread while the caller's only gives
/// heartbeats, so its OpenMP state is never touched and it answers signals promptly.
class Team {
 public:
  /// Runs `job`. `work` is a rough count of its operations: small jobs get one thread.
  static void run(const Resources& resources, double work, const std::function<void(Team&)>& job);

  /// Calls worker(item) for each item below `count`, with one make_worker() per thread. The first
  /// exception stops the other threads and is rethrown outside the OpenMP region.
  template <class MakeWorker>
  void for_each_with(Index count, const MakeWorker& make_worker) {
    std::atomic<Index> next{0};
    on_threads(count, [&] {
      auto worker = make_worker();
      for (Index item = next++; item < count; item = next++) {
        checkpoint();
        worker(item);
      }
    });
  }

  template <class Worker>
  void for_each(Index count, const Worker& worker) {
    for_each_with(count, [&] { return worker; });
  }

  /// Throws if the call was cancelled. Long loops call it often.
  void checkpoint();

  void count_finished(Index players) { finished_ += players; }
  [[nodiscard]] MemoryBudget& memory() { return memory_; }
  [[nodiscard]] int size() const { return size_; }

  /// The calling thread's place in its team, from 0.
  [[nodiscard]] int place() const;

 private:
  Team(const Resources& resources, int size);
  void on_threads(Index most, const std::function<void()>& body);
  void beat() const;

  const Resources& resources_;
  int size_;
  bool accompanied_;  // Whether the job runs on a companion of the calling thread.
  MemoryBudget memory_;
  std::atomic<bool> cancelled_{false};
  std::atomic<Index> finished_{0};
  std::chrono::steady_clock::time_point next_beat_;
};

/// One object for each of a team's threads, made when it is first needed, that outlives a loop.
template <class T>
class PerThread {
 public:
  PerThread(const Team& team, std::function<std::unique_ptr<T>()> make)
      : team_(team), make_(std::move(make)), items_(team.size()) {}

  T& own() {
    std::unique_ptr<T>& item = items_[team_.place()];
    if (!item) item = make_();
    return *item;
  }

 private:
  const Team& team_;
  std::function<std::unique_ptr<T>()> make_;
  std::vector<std::unique_ptr<T>> items_;
};

}  // namespace nashgraph
