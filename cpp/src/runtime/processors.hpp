#pragma once

#include <filesystem>
#include <optional>

// What the system lets a process run on. Only Linux is asked.

namespace nashgraph {

/// The processors' worth of time that the process's control groups allow, rounded up.
std::optional<int> processor_quota(const std::filesystem::path& root = "/");

/// Under OMP_PROC_BIND, the first OpenMP runtime to load pins the main thread, and any later one
/// takes that one processor for all there is. If that has happened to ours, this is the number of
/// processors that the first one saw.
std::optional<int> hidden_processors();

/// Lets the calling thread run on all of those.
void unpin_thread();

/// How many of so many more threads can safely be started.
int startable_threads(int wanted);

}  // namespace nashgraph
