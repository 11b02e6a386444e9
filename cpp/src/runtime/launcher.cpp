#include "runtime/launcher.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#ifdef _WIN32
#include <process.h>
#else
#include <unistd.h>
#endif

namespace nashgraph {
namespace {

using Task = std::packaged_task<void()>;

/// The tasks that wait for one companion. An empty task tells it to end.
class Inbox {
 public:
  void post(Task task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    arrived_.notify_one();
  }

  Task take() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return !tasks_.empty(); });
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Task> tasks_;
};

class Companion {
 public:
  Companion() = default;
  Companion(const Companion&) = delete;
  Companion& operator=(const Companion&) = delete;
  ~Companion() {
    if (process_ == getpid()) inbox_->post({});
  }

  // After a fork the old thread's share of its inbox is never released, so no lock that it may
  // have held is ever touched.
  Inbox& inbox() {
    if (process_ != getpid()) {
      inbox_ = std::make_shared<Inbox>();
      std::thread([inbox = inbox_] {
        for (Task task = inbox->take(); task.valid(); task = inbox->take()) task();
      }).detach();
      process_ = getpid();
    }
    return *inbox_;
  }

 private:
  std::shared_ptr<Inbox> inbox_;
  decltype(getpid()) process_ = 0;
};

}  // namespace

std::future<void> launch(std::function<void()> job, int companion) {
  thread_local std::map<int, Companion> companions;
  Task task(std::move(job));
  std::future<void> result = task.get_future();
  companions[companion].inbox().post(std::move(task));
  return result;
}

}  // namespace nashgraph
