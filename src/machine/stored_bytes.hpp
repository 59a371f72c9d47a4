#pragma once

#include <bit>
#include <numeric>
#include <unordered_map>

#include "base/ranges.hpp"

namespace tilesim::inline machine {

/// Which bytes of a buffer have been stored to: a bit for each, in the pages that were touched. It stays
/// small however the stores are scattered.
class StoredBytes {
 public:
  void add(Range bytes) {
    for (; !bytes.empty(); bytes.begin = round_up(bytes.begin + 1, page_bytes)) {
      const Range part = {bytes.begin % page_bytes,
                          std::min(page_bytes, bytes.begin % page_bytes + bytes.size())};
      const auto [entry, is_new] = pages_.try_emplace(bytes.begin / page_bytes);
      std::vector<Bits>& page = entry->second;
      if (is_new && part.size() < page_bytes) page.resize(page_bytes / 64);
      if (part.size() == page_bytes) page = std::vector<Bits>();
      for (Int at = part.begin; !page.empty() && at < part.end; at = round_up(at + 1, 64))
        page[at / 64] |= low_bits(~Bits{0}, part.end - at) << at % 64;
    }
  }

  [[nodiscard]] Int count() const {
    Int total = 0;
    for (const auto& [number, page] : pages_) {
      total += !page.empty() ? std::transform_reduce(
                                   page.begin(), page.end(), 0, std::plus(),
                                   [](Bits word) { return word == ~Bits{0} ? 64 : std::popcount(word); })
                             : page_bytes;
    }
    return total;
  }

 private:
  static constexpr Int page_bytes = 16384;

  std::unordered_map<Int, std::vector<Bits>> pages_;  ///< One that was stored to at once needs no bits.
};

}  // namespace tilesim::inline machine
