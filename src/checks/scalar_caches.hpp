#pragma once

#include "checks/pipes.hpp"

namespace tilesim::checks {

/// Scalar accesses to global memory go through a cache of their core, which no flag and no barrier keeps up
/// to date. So a store must be flushed before another core can read it, and a line before it shows what
/// another core has written.
class ScalarCaches {
 public:
  void check(const Footprint& footprint, CoreId core, const Pipes& pipes, const GlobalMemory& memory,
             const Spelling& spelling, const Reporter& report);
  /// Of the line that holds the view's first byte; with no view, of all lines. `tick` is that of the scalar
  /// pipe.
  void flush(CoreId core, const View* view, Int tick);
  void retire(int block);

 private:
  /// One core's copy of one line. The masks have a bit for each byte.
  struct Copy {
    Bits stored = 0;
    int store_line = 0;
    Int flushed_at = 0;  ///< 0 until those stores are flushed.
    bool is_cached = false;
    Bits stale = 0;
    std::pair<CoreId, int> writer = {};  ///< Of the stale bytes, with its line.
  };
  using Line = std::pair<std::size_t, Int>;

  std::map<Line, std::map<CoreId, Copy>> lines_;
  std::map<CoreId, std::set<Line>> cached_;
};

}  // namespace tilesim::checks
