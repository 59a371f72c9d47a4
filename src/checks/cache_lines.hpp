#pragma once

#include "checks/sparse_set.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::checks {

/// A scalar store goes to its core's cache, which writes the whole 64-byte line back at a time of its own. So
/// it loses what another block's scalar store, or any tile store, puts in that line. Nothing orders that.
class CacheLines {
 public:
  void check(const Footprint& footprint, int block, const GlobalMemory& memory, const Reporter& report);

 private:
  struct Store {
    Strided bytes;
    int block;
    int line;
  };

  struct Stores {
    std::map<Int, Store> of_scalars;  ///< The first in each cache line.
    SparseSet tile_lines;
    std::vector<Store> of_tiles;  ///< Those that were the first in some cache line.
  };

  static void report_sharing(const GlobalBuffer& buffer, Int cache_line, const Store& scalar,
                             const Store& other, bool is_of_tile, const Reporter& report);

  std::map<std::size_t, Stores> buffers_;
};

}  // namespace tilesim::checks
