#pragma once

#include <array>
#include <bit>
#include <unordered_map>

#include "base/ranges.hpp"

namespace tilesim::inline machine {

/// Which bytes of a buffer have been stored to: a bit for each, in the pages that were touched. It stays
/// small however the stores are scattered.
class StoredBytes {
 public:
  void add(Range bytes) {
    while (!bytes.empty()) {
      Page& page = pages_[bytes.begin / page_bytes];
      for (const Int end = std::min(bytes.end, round_up(bytes.begin + 1, page_bytes)); bytes.begin < end;) {
        const Int first = bytes.begin % 64;
        const Int count = std::min(64 - first, end - bytes.begin);
        page[bytes.begin % page_bytes / 64] |= low_bits(~Bits{0}, count) << first;
        bytes.begin += count;
      }
    }
  }

  [[nodiscard]] Int count() const {
    Int total = 0;
    for (const auto& [number, page] : pages_) {
      for (const Bits word : page) total += word == ~Bits{0} ? 64 : std::popcount(word);
    }
    return total;
  }

 private:
  static constexpr Int page_bytes = 16384;
  using Page = std::array<Bits, page_bytes / 64>;

  std::unordered_map<Int, Page> pages_;
};

}  // namespace tilesim::inline machine
