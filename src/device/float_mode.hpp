#pragma once

#include <cfenv>

namespace tilesim::device {

/// The vector loops use the host's arithmetic in its default mode. A front end holds one of these while it
/// issues calls, and the host then gets its own mode back.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    std::fegetenv(&of_host_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { std::fesetenv(&of_host_); }

 private:
  std::fenv_t of_host_{};
};

}  // namespace tilesim::device
