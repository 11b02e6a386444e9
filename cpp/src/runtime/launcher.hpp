#pragma once

#include <functional>
#include <future>

namespace nashgraph {

/// Runs `job` on one of the calling thread's companions, which live as long as that thread does.
///
/// GNU OpenMP keeps one pool per launching thread, and a pool hangs after fork(). A child process
/// gets a new companion, and with it a sound pool, whatever its parent had done with OpenMP.
std::future<void> launch(std::function<void()> job, int companion = 0);

}  // namespace nashgraph
