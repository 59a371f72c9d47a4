#pragma once

#include <array>
#include <map>

#include "checks/sparse_set.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::checks {

/// Blocks run side by side and nothing orders them, so any two that share a byte of global memory, one
/// writing, race. They are checked one after another.
class Blocks {
 public:
  void check(const Footprint& footprint, int block, const GlobalMemory& memory, const Reporter& report);

 private:
  enum Kind : std::size_t { reads, writes, adds };

  struct User {
    Strided bytes;
    int block;
    int line;
  };

  struct Usage {
    SparseSet by_earlier_blocks;
    SparseSet by_all;
    std::vector<User> users;  ///< Those that were the first on some byte.
    std::size_t settled = 0;  ///< How many of them `by_earlier_blocks` holds.
  };

  void settle();

  std::map<std::size_t, std::array<Usage, 3>> usage_;
  int block_ = 0;
};

}  // namespace tilesim::checks
