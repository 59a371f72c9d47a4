#pragma once

#include "machine/footprint.hpp"

namespace tilesim::checks {

/// Warns, once, of a kernel that runs threads and has any tile where they may keep their cache.
class ThreadCache {
 public:
  void check(const Footprint& footprint, const Reporter& report);

 private:
  std::string_view op_;  ///< The first that ran as threads, and its place.
  Where where_;
  Int highest_end_ = thread_cache_address;
  std::string highest_tile_;
  bool has_warned_ = false;
};

}  // namespace tilesim::checks
