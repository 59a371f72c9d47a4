#pragma once

#include <mutex>

namespace tilesim::runtime {

/// Guards all that the threads of a program share. There is only one, so that `fork` can hold it.
inline std::recursive_mutex& shared_state() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace tilesim::runtime
