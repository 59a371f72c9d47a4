#pragma once

#include <stdexcept>

#include "base/blob.hpp"
#include "base/ranges.hpp"

namespace tilesim {

/// The bytes that a body really touched.
struct Touches {
  RangeSet reads;
  RangeSet writes;
};

/// The Unified Buffer: flat and byte-addressed. Tiles are only names for parts of it.
class Ub {
 public:
  Ub(Int size, std::uint8_t fill) {
    // Vector loads that straddle cache lines would halve the fast path's speed.
    constexpr Int cache_line = 64;
    const Blob space = Blob::zeros(size + cache_line);
    bytes_ = space.part(static_cast<Int>(-reinterpret_cast<std::uintptr_t>(space.data()) % cache_line), size);
    std::memset(bytes_.data(), fill, static_cast<std::size_t>(size));
  }

  [[nodiscard]] Int size() const { return bytes_.size(); }
  [[nodiscard]] const Blob& image() const { return bytes_; }

  [[nodiscard]] const std::uint8_t* read(const Strided& bytes) const { return touch(bytes, &Touches::reads); }
  [[nodiscard]] std::uint8_t* write(const Strided& bytes) { return touch(bytes, &Touches::writes); }

  Touches* recorder = nullptr;

 private:
  [[nodiscard]] std::uint8_t* touch(const Strided& bytes, RangeSet Touches::*kind) const {
    // Footprints are checked against the UB first, so only a wrong footprint gets here.
    if (!Range{0, size()}.contains(bytes.hull())) throw std::logic_error("an instruction left its footprint");
    if (recorder != nullptr) for_each_run(bytes, [&](Range run) { (recorder->*kind).assign(run); });
    return bytes_.data() + (bytes.empty() ? 0 : bytes.start);
  }

  Blob bytes_;
};

}  // namespace tilesim
