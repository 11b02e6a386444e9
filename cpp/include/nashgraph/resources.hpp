#pragma once

#include <functional>
#include <stdexcept>

#include "nashgraph/samples.hpp"

namespace nashgraph {

/// What a call may use. Results never depend on `n_threads`.
struct Resources {
  int n_threads = 0;                  ///< 0 means default_threads().
  Index max_memory = Index{1} << 30;  ///< Bytes, beyond 8 MiB of scratch per thread.

  /// Called on the calling thread about 20 times a second with the number of finished players.
  /// Throwing from it cancels the call, which rethrows the exception.
  std::function<void(Index)> heartbeat;
};

/// The job does not fit in Resources::max_memory.
class MemoryLimitError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The calling thread's OpenMP limit, capped by the processors that it may run on and by any
/// quota of processor time.
int default_threads();

}  // namespace nashgraph
