#pragma once

#include "base/seat.hpp"
#include "checks/sparse_set.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::checks {

inline constexpr Int line_bytes = 64;

inline Range lines_of(Range bytes) { return {bytes.begin / line_bytes, ceil_div(bytes.end, line_bytes)}; }
/// One bit for each of these bytes that lies in the line.
inline Bits mask_in(Int line, Range bytes) {
  const Range part = common(bytes, {line * line_bytes, (line + 1) * line_bytes});
  return part.empty() ? 0 : low_bits(~Bits{0}, part.size()) << (part.begin % line_bytes);
}

/// A scalar store goes to its core's cache, which writes the whole 64-byte line back at a time of its own. So
/// it loses what another core's scalar store, or any tile store, puts in that line. Nothing orders that.
class CacheLines {
 public:
  void check(const Footprint& footprint, CoreId core, const GlobalMemory& memory, const Reporter& report);

 private:
  struct Store {
    Strided bytes;
    CoreId core;
    int line;
    Bits mask = 0;  ///< Of a scalar store: the bytes of the line that its core has stored.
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
