#pragma once

#include <atomic>
#include <csetjmp>
#include <optional>

#include "base/integers.hpp"
#include "device/float_mode.hpp"
#include "tilesim/compat/pto/tilesim/launch.hpp"

namespace tilesim::runtime {

class Session;
struct CoreState;

/// Where a thread is in the user's code.
struct ThisThread {
  [[nodiscard]] bool is_in_kernel() const { return launched != nullptr || functions > 0; }

  /// Runs `work()` so that `leave_kernel` can end it. Returns whether it came to its end.
  template <typename Work>
  bool with_way_out(const Work& work) {
    sigjmp_buf here;
    const ThisThread outer = *this;
    way_out = &here;
    if (sigsetjmp(here, 0) != 0) return *this = outer, false;
    try {
      work();
    } catch (...) {
      *this = outer;
      throw;
    }
    return way_out = outer.way_out, true;
  }
  /// For the places where the compiler allows no exception: before a load or a store, and in a signal's
  /// handler.
  [[noreturn]] void leave_kernel() const { siglongjmp(*way_out, 1); }

  Session* launched = nullptr;
  CoreState* core = nullptr;  ///< Of that launch. A core that waits keeps its thread.
  Int live_tiles = 0;
  int functions = 0;        ///< How many functions for the device it is in.
  compat::Site entry = {};  ///< Of the outermost.
  const void* entry_frame = nullptr;
  sigjmp_buf* way_out = nullptr;
};

inline constinit thread_local ThisThread this_thread;

/// Held while a `__global__` function runs as a plain call, so that its scalar code rounds as in a launch.
inline thread_local std::optional<device::DefaultFloatMode> mode_of_plain_call;

/// How many launches and scopes have global memory outside the arena. While there is none, the hooks dismiss
/// any other address at once.
inline std::atomic<int> users_of_host_memory = 0;

}  // namespace tilesim::runtime
