#include "checks/thread_cache.hpp"

#include <utility>

#include "checks/overlaps.hpp"

namespace tilesim::checks {

void ThreadCache::check(const Footprint& footprint, const Reporter& report) {
  constexpr Int always_taken = Int{216} * 1024;
  if (footprint.runs_as_threads && op_.empty()) std::tie(op_, where_) = std::pair(footprint.op, report.where);
  for (const Access& access : footprint.accesses) {
    if (access.space() != Space::ub || access.use == Use::peek || access.bytes.hull().end <= highest_end_)
      continue;
    highest_end_ = access.bytes.hull().end;
    highest_tile_ = declared(*access.tile);
  }
  if (op_.empty() || highest_tile_.empty() || std::exchange(has_warned_, true)) return;
  Reporter{report.findings, where_}(
      Id::device_quirk, fmt::format("the threads of {} may keep their cache on {}", op_, highest_tile_),
      {fmt::format("the kernel uses that tile up to byte {}", highest_end_),
       highest_end_ > always_taken
           ? "above 216 KiB the device silently corrupts data, which tilesim does not imitate"
           : "above 128 KiB a tile is safe only if the launch asks for that much of the UB",
       "keep the kernel's tiles below 128 KiB"},
      "cache");
}

}  // namespace tilesim::checks
