#pragma once

#include <array>
#include <map>

#include "base/seat.hpp"
#include "checks/sparse_set.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::checks {

/// Unless blocks wait for each other, nothing orders them, so any two that share a byte of global memory, one
/// writing, race.
class Blocks {
 public:
  /// Against the blocks that have been retired.
  void check(const Footprint& footprint, CoreId core, const GlobalMemory& memory, const Reporter& report);
  /// A block has ended. If it ran alone and waited for no other, it is retired. `Neighbours` keeps the
  /// others.
  void end_block(bool is_retired);

 private:
  enum Kind : std::size_t { reads, writes, adds };

  struct User {
    Strided bytes;
    CoreId core;
    int line;
  };

  struct Usage {
    SparseSet by_earlier_blocks;
    SparseSet by_all;
    std::vector<User> users;  ///< Those that were the first on some byte.
    std::size_t settled = 0;  ///< How many of them `by_earlier_blocks` holds.
  };

  std::map<std::size_t, std::array<Usage, 3>> usage_;
};

}  // namespace tilesim::checks
