#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <exception>
#include <thread>
#include <tuple>

#include "nashgraph/resources.hpp"

// Calls to the core, which run without the interpreter's lock.

namespace nashgraph::bindings {

/// Threads, bytes, and a progress callback.
using Limits = std::tuple<int, Index, pybind11::object>;

/// Once Python is exiting, it ends a daemon thread that wants the lock by unwinding its stack,
/// which aborts the process in the first destructor. So such a thread waits here for the end
/// instead.
template <class Step>
void unless_exiting(const Step& step) {
  struct Wait {
    bool unwinding = true;
    ~Wait() {
      while (unwinding) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } wait;
  step();
  wait.unwinding = false;
}

/// Returns call(resources). The heartbeat passes on Ctrl-C and reports progress.
template <class Call>
auto without_gil(const Limits& limits, const Call& call) {
  const pybind11::handle progress = std::get<2>(limits);
  struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() {
      unless_exiting([this] { PyEval_RestoreThread(state); });
    }
  } released;
  const auto heartbeat = [&](Index finished) {
    std::exception_ptr failure;
    unless_exiting([&] {
      PyEval_RestoreThread(released.state);
      try {
        if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
        if (!progress.is_none()) progress(finished);
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
      PyEval_SaveThread();
    });
    if (failure) std::rethrow_exception(failure);
  };
  return call(Resources{std::get<0>(limits), std::get<1>(limits), heartbeat});
}

}  // namespace nashgraph::bindings
