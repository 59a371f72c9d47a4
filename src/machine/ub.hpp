#pragma once

#include <stdexcept>

#include "base/blob.hpp"
#include "base/ranges.hpp"
#include "machine/lanes/loops.hpp"

namespace tilesim::inline machine {

/// The bytes that a body really touched.
struct Touches {
  RangeSet reads;
  RangeSet writes;
};

/// The Unified Buffer: flat and byte-addressed. Tiles are only names for parts of it.
class Ub {
 public:
  Ub(Int size, std::uint8_t fill) : bytes_(with_slack(size, fill)) {}

  [[nodiscard]] Int size() const { return bytes_.size(); }
  [[nodiscard]] const Blob& image() const { return bytes_; }

  [[nodiscard]] std::uint8_t* read(const Strided& bytes) const { return touch(bytes, &Touches::reads); }
  [[nodiscard]] std::uint8_t* write(const Strided& bytes) const { return touch(bytes, &Touches::writes); }

  /// One mark for each byte. They take no memory until a kernel first computes something approximate.
  [[nodiscard]] lanes::Mark* marks() {
    if (marks_.size() == 0) marks_ = with_slack(size(), 0);
    return marks_.data();
  }

  Touches* recorder = nullptr;

 private:
  static Blob with_slack(Int size, std::uint8_t fill) {
    // Vector loads that straddle cache lines would halve the speed of the loops.
    constexpr Int cache_line = 64;
    const Blob space = Blob::filled(size + cache_line + lanes::slack_bytes, fill);
    return space.part(static_cast<Int>(-reinterpret_cast<std::uintptr_t>(space.data()) % cache_line), size);
  }

  [[nodiscard]] std::uint8_t* touch(const Strided& bytes, RangeSet Touches::*kind) const {
    // Footprints are checked against the UB first, so only a wrong footprint gets here.
    if (!Range{0, size()}.contains(bytes.hull())) throw std::logic_error("an instruction left its footprint");
    if (recorder != nullptr) for_each_run(bytes, [&](Range run) { (recorder->*kind).assign(run); });
    return bytes_.data() + (bytes.empty() ? 0 : bytes.start);
  }

  Blob bytes_;
  Blob marks_;
};

}  // namespace tilesim::inline machine
