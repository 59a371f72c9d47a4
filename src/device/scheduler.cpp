#include "device/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace tilesim::device {

bool Scheduler::may_start() const { return !is_cancelled_ && !is_stuck_ && tasks_->may_start(started_); }

Scheduler::Worker* Scheduler::choose() {
  if (waiters_.empty()) return nullptr;
  auto chosen = std::ranges::find_if(waiters_, [&](const auto& waiter) {
    return is_cancelled_ || is_stuck_ || (*waiter.second.is_ready)();
  });
  if (chosen == waiters_.end() && may_start()) return nullptr;
  if (chosen == waiters_.end()) {
    // Those that spin take turns.
    const auto spins = [](const auto& waiter) { return waiter.second.is_spinning; };
    chosen = std::find_if(waiters_.upper_bound(last_spinner_), waiters_.end(), spins);
    if (chosen == waiters_.end()) chosen = std::ranges::find_if(waiters_, spins);
    is_stuck_ = chosen == waiters_.end();
    if (is_stuck_) chosen = waiters_.begin();
    last_spinner_ = chosen->first;
  }
  running_ = chosen->first;
  return waiters_.extract(chosen).mapped().worker;
}

void Scheduler::poll_for_others() {
  next_poll_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  try {
    if (poll_ && !interruption_) poll_();
  } catch (...) {
    interruption_ = std::current_exception();
    is_cancelled_ = true;
  }
}

void Scheduler::await_baton(Worker& self, std::unique_lock<std::mutex>& lock) {
  const auto has_turn = [&] { return holder_ == &self || holder_ == nullptr; };
  if (&self != &caller_ || !poll_) return self.turn.wait(lock, has_turn);
  while (std::chrono::steady_clock::now() >= next_poll_ ||
         !self.turn.wait_until(lock, next_poll_, has_turn)) {
    lock.unlock();
    poll_for_others();
    lock.lock();
  }
}

void Scheduler::hand_over(Worker& self, Worker& next) {
  std::unique_lock lock(mutex_);
  holder_ = &next;
  lock.unlock();
  next.turn.notify_one();
  lock.lock();
  await_baton(self, lock);
}

Scheduler::Worker& Scheduler::idle_worker() {
  if (!idle_.empty()) {
    Worker& worker = *idle_.back();
    idle_.pop_back();
    return worker;
  }
  Worker& worker = workers_.emplace_back();
  worker.thread = std::thread([this, &worker] {
    std::unique_lock lock(mutex_);
    await_baton(worker, lock);
    lock.unlock();
    work(worker);
  });
  return worker;
}

void Scheduler::work(Worker& self) {
  while (holder_ != nullptr) {
    if (Worker* const next = choose()) {
      idle_.push_back(&self);
      hand_over(self, *next);
    } else if (may_start()) {
      try {
        tasks_->run(running_ = started_++);
      } catch (const Cancelled&) {
      } catch (...) {
        if (!failure_) failure_ = std::current_exception();
        cancel();
      }
    } else {
      const std::scoped_lock lock(mutex_);
      holder_ = nullptr;
      for (Worker* const idle : idle_) idle->turn.notify_one();
    }
  }
}

void Scheduler::run(const Tasks& tasks) {
  tasks_ = &tasks;
  work(caller_);
  for (Worker& worker : workers_) {
    if (worker.thread.joinable()) worker.thread.join();
  }
  tasks_ = nullptr;
  holder_ = &caller_;
  if (interruption_ || failure_) std::rethrow_exception(interruption_ ? interruption_ : failure_);
}

bool Scheduler::wait(const std::function<bool()>& is_ready, bool is_spinning) {
  if (!is_running()) return is_spinning;
  Worker& self = *holder_;
  const int task = running_;
  waiters_.emplace(task, Waiter{&self, &is_ready, is_spinning});
  try {
    Worker* const next = choose();
    if (next != &self) hand_over(self, next != nullptr ? *next : idle_worker());
  } catch (const std::system_error&) {
    waiters_.erase(task);
    throw std::bad_alloc();  // The machine allows no further thread.
  }
  if (is_cancelled_) throw Cancelled();
  return !is_stuck_;
}

void Scheduler::poll() {
  if (is_cancelled_ && is_running()) throw Cancelled();
  if (poll_ && holder_ == &caller_) poll_();
}

}  // namespace tilesim::device
