#include "runtime/team.hpp"

#include <algorithm>
#include <exception>

#include "runtime/launcher.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace nashgraph {
namespace {

constexpr std::chrono::milliseconds kBeat{50};
constexpr double kWorkPerThread = 2e7;  // About what starting a thread costs.

struct Cancelled : std::exception {};

}  // namespace

int default_threads() {
#ifdef _OPENMP
  return std::min(omp_get_max_threads(), omp_get_num_procs());
#else
  return 1;
#endif
}

Team::Team(const Resources& resources, int size)
    : resources_(resources),
      size_(size),
      memory_(resources.max_memory, size),
      next_beat_(std::chrono::steady_clock::now() + kBeat) {}

void Team::run(const Resources& resources, double work, const std::function<void(Team&)>& job) {
  if (resources.n_threads < 0 || resources.max_memory <= 0) {
    throw std::invalid_argument("n_threads must not be negative and max_memory must be positive");
  }
  const double allowed = resources.n_threads > 0 ? resources.n_threads : default_threads();
  Team team(resources, static_cast<int>(std::clamp(work / kWorkPerThread, 1.0, allowed)));
  if (team.size_ == 1) {
    job(team);
  } else {
    auto running = launch([&] { job(team); });
    try {
      while (running.wait_for(kBeat) != std::future_status::ready) team.beat();
    } catch (...) {
      team.cancelled_ = true;
      running.wait();
      throw;
    }
    running.get();
  }
  team.beat();
}

int Team::place() const {
#ifdef _OPENMP
  if (size_ > 1) return omp_get_thread_num();
#endif
  return 0;
}

void Team::beat() const {
  if (resources_.heartbeat) resources_.heartbeat(finished_);
}

void Team::checkpoint() {
  if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
  if (size_ == 1 && std::chrono::steady_clock::now() >= next_beat_) {
    beat();
    next_beat_ = std::chrono::steady_clock::now() + kBeat;
  }
}

void Team::on_threads(Index most, const std::function<void()>& body) {
  if (size_ == 1 || most <= 1) {
    body();
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel num_threads(size_)
  {
    try {
      body();
    } catch (...) {
      if (!cancelled_.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  checkpoint();
}

}  // namespace nashgraph
