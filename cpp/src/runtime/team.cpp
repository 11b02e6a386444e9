#include "runtime/team.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <exception>
#include <thread>

#include "runtime/launcher.hpp"
#include "runtime/processors.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace nashgraph {
namespace {

constexpr std::chrono::milliseconds kBeat{50};
constexpr double kWorkPerThread = 2e7;  // About what starting a thread costs.

struct Cancelled : std::exception {};

thread_local int own_place = 0;

/// Runs `body`, which must not throw, on so many threads at once, each with its place.
template <class Body>
void run_together(int size, const Body& body) {
#ifdef _OPENMP
#pragma omp parallel num_threads(size)
  body(omp_get_thread_num());
#else
  std::vector<std::future<void> > others;
  others.reserve(size);
  for (int place = 1; place < size; ++place)
    others.push_back(launch([&body, place] { body(place); }, place));
  body(0);
  for (const std::future<void>& other : others) other.wait();
#endif
}

}  // namespace

int default_threads() {
  static const std::optional<int> quota = processor_quota();
  const char* asked = std::getenv("OMP_NUM_THREADS");
  const long number = asked == nullptr ? 0 : std::strtol(asked, nullptr, 10);
  const int limit = number > 0 && number < INT_MAX ? static_cast<int>(number) : INT_MAX;
#ifdef _OPENMP
  const std::optional<int> hidden = hidden_processors();
  const int threads =
      hidden ? std::min(limit, *hidden) : std::min(omp_get_max_threads(), omp_get_num_procs());
#else
  const int threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, limit);
#endif
  return std::min(threads, quota.value_or(threads));
}

Team::Team(const Resources& resources, int size)
    : resources_(resources),
      size_(size),
      accompanied_(size > 1),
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
    auto running = launch([&] {
      unpin_thread();
      thread_local int started = 1;
      if (team.size_ > started) team.size_ = started + startable_threads(team.size_ - started);
      started = team.size_;
      job(team);
    });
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

int Team::place() const { return size_ > 1 ? own_place : 0; }

void Team::beat() const {
  if (resources_.heartbeat) resources_.heartbeat(finished_);
}

void Team::checkpoint() {
  if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
  if (!accompanied_ && std::chrono::steady_clock::now() >= next_beat_) {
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
  run_together(size_, [&](int place) {
    own_place = place;
    unpin_thread();
    try {
      body();
    } catch (...) {
      if (!cancelled_.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
  checkpoint();
}

}  // namespace nashgraph
