#pragma once

#include <array>
#include <map>

#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::hazards {

/// Blocks run side by side and nothing orders them, so any two that share a byte of global memory, one
/// writing, race.
class Blocks {
 public:
  void check(const Footprint& footprint, int block, const GlobalMemory& memory, const Reporter& report);

 private:
  struct User {
    int block;
    int line;
    bool operator==(const User&) const = default;
  };

  /// For each buffer, the first block that read each byte, and the first that wrote it.
  std::map<std::size_t, std::array<RangeMap<User>, 2>> users_;
};

}  // namespace tilesim::hazards
