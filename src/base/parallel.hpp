#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "base/integers.hpp"

namespace tilesim::inline base {

/// Calls `work(index)` for each index below `count`, on up to `jobs` threads. An exception comes out here.
/// While this thread waits for the others, it calls `idle` many times a second.
template <typename Work>
void for_each_index(Int count, Int jobs, const Work& work, const std::function<void()>& idle = {}) {
  std::atomic<Int> next = 0;
  const auto worker = [&] {
    try {
      for (Int index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  // Allowing `deferred` lets the run go on where the system refuses another thread.
  for (Int job = 1; job < std::min(jobs, count); ++job)
    others.push_back(std::async(std::launch::async | std::launch::deferred, worker));
  worker();
  for (std::future<void>& other : others) {
    while (idle && other.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) idle();
    other.get();
  }
}

}  // namespace tilesim::inline base
