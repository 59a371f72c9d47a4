#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace tilesim::device {

/// Unwinds a core whose launch is over.
struct Cancelled {};

/// Runs numbered tasks one at a time. Each runs until it returns or waits, and then the lowest that is ready
/// goes on, so every run takes the same order.
///
/// A waiting task keeps its stack on its thread, which hands a baton to the next. So threads start only when
/// a task waits.
class Scheduler {
 public:
  struct Tasks {
    std::function<bool(int task)> may_start;  ///< Is asked of the lowest that has not started.
    std::function<void(int task)> run;
  };

  /// `poll` is called only on the thread that calls `run`, and may throw.
  explicit Scheduler(std::function<void()> poll) : poll_(std::move(poll)) {}

  /// The first exception of a task cancels the others, and is thrown here.
  void run(const Tasks& tasks);
  /// Lets other tasks run until `is_ready` holds. Returns false if none of them can go on; each waiting task
  /// then returns in turn. One that `is_spinning` gets its turn back instead, with true.
  bool wait(const std::function<bool()>& is_ready, bool is_spinning = false);
  /// No task starts any more, and each wait throws `Cancelled`.
  void cancel() {
    if (is_running()) is_cancelled_ = true;
  }
  [[nodiscard]] bool is_cancelled() const { return is_cancelled_; }
  void poll();
  [[nodiscard]] bool is_running() const { return tasks_ != nullptr; }

 private:
  struct Worker {
    std::condition_variable turn;
    std::thread thread;
  };
  struct Waiter {
    Worker* worker;
    const std::function<bool()>* is_ready;
    bool is_spinning;
  };

  /// The worker of the task that goes on. Null if that is a new task, or if there is none.
  Worker* choose();
  [[nodiscard]] bool may_start() const;
  void work(Worker& self);
  Worker& idle_worker();
  void hand_over(Worker& self, Worker& next);
  void await_baton(Worker& self, std::unique_lock<std::mutex>& lock);
  void poll_for_others();

  // The holder of the baton owns these.
  std::function<void()> poll_;
  const Tasks* tasks_ = nullptr;
  int started_ = 0;
  int running_ = 0;
  int last_spinner_ = 0;
  bool is_stuck_ = false;
  std::map<int, Waiter> waiters_;
  std::deque<Worker> workers_;
  std::vector<Worker*> idle_;
  std::exception_ptr failure_;

  // The caller's thread owns these.
  Worker caller_;
  std::exception_ptr interruption_;
  std::chrono::steady_clock::time_point next_poll_;

  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
  Worker* holder_ = &caller_;  ///< Of the baton. Null once all is over.
};

}  // namespace tilesim::device
