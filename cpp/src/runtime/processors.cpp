#include "runtime/processors.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <future>
#include <string>
#include <thread>
#include <vector>

#if defined(__linux__) && defined(_OPENMP)
#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <sched.h>
#endif

namespace nashgraph {

// Each line of /proc/self/cgroup is "number:controllers:path". A group's ancestors bind it too.
std::optional<int> processor_quota(const std::filesystem::path& root) {
  double least = HUGE_VAL;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.rfind("0::", 0) == 0;
    if (!unified && line.find(":cpu:") == std::string::npos &&
        line.find("cpu,") == std::string::npos)
      continue;
    auto group =
        std::filesystem::path(line.substr(line.find(':', line.find(':') + 1) + 1)).relative_path();
    for (bool top = false; !top; group = group.parent_path()) {
      top = group.empty();
      const auto folder = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu") / group;
      double time = 0;
      double period = 0;
      std::ifstream(folder / (unified ? "cpu.max" : "cpu.cfs_quota_us")) >> time >> period;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
      if (time > 0 && period > 0) least = std::min(least, std::ceil(time / period));
    }
  }
  return least < 1e6 ? std::optional(static_cast<int>(least)) : std::nullopt;
}

#if defined(__linux__) && defined(_OPENMP)
namespace {

/// The processors in the places of every OpenMP runtime that is loaded.
cpu_set_t all_places() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  cpu_set_t all;
  CPU_ZERO(&all);
  for (const std::string& path : paths) {
    if (path.find("libgomp") == std::string::npos) continue;
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    auto* places = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places"));
    auto* size = reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs"));
    auto* list = reinterpret_cast<void (*)(int, int*)>(dlsym(library, "omp_get_place_proc_ids"));
    for (int place = 0; places != nullptr && place < places(); ++place) {
      std::vector<int> processors(size(place));
      list(place, processors.data());
      for (const int processor : processors) CPU_SET(processor, &all);
    }
    dlclose(library);
  }
  return all;
}

const cpu_set_t& first_seen() {
  static const cpu_set_t processors = omp_get_num_places() == 1 ? all_places() : cpu_set_t{};
  return processors;
}

}  // namespace

std::optional<int> hidden_processors() {
  const int count = CPU_COUNT(&first_seen());
  return count > 0 && count > omp_get_num_procs() ? std::optional(count) : std::nullopt;
}

void unpin_thread() {
  thread_local const bool unpinned =
      hidden_processors() && sched_setaffinity(0, sizeof(cpu_set_t), &first_seen()) == 0;
  static_cast<void>(unpinned);
}
#else
std::optional<int> hidden_processors() { return std::nullopt; }
void unpin_thread() {}
#endif

// An OpenMP runtime ends the process if it cannot start a thread, so they are tried out first.
int startable_threads(int wanted) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  std::vector<std::thread> threads;
  threads.reserve(wanted);
  int safe = wanted;
  try {
    for (int count = 0; count < wanted; ++count) threads.emplace_back([&] { released.wait(); });
  } catch (const std::exception&) {
    safe = static_cast<int>(threads.size()) / 2;  // The rest of the process needs room too.
  }
  release.set_value();
  for (std::thread& thread : threads) thread.join();
  return safe;
}

}  // namespace nashgraph
