#pragma once

#include <array>
#include <map>

#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::hazards {

/// Blocks run side by side and nothing orders them, so any two that share a byte of global memory, one
/// writing, race. They are checked one after another.
class Blocks {
 public:
  void check(const Footprint& footprint, int block, const GlobalMemory& memory, const Reporter& report);

 private:
  enum Kind : std::size_t { reads, writes, adds };

  /// One bit for each byte of a buffer, in pages that exist only once they are touched.
  class ByteSet {
   public:
    /// Returns whether that added anything.
    bool add(Range range);
    /// The first byte of `range` that is in the set, or its end.
    [[nodiscard]] Int find(Range range) const;

   private:
    static constexpr Int page_words = 512;

    std::vector<std::vector<Bits>> pages_;
  };

  struct User {
    Strided bytes;
    int block;
    int line;
  };

  struct Usage {
    ByteSet by_earlier_blocks;
    ByteSet by_all;
    std::vector<User> users;  ///< Those that were the first on some byte.
    std::size_t settled = 0;  ///< How many of them `by_earlier_blocks` holds.
  };

  void settle();

  std::map<std::size_t, std::array<Usage, 3>> usage_;
  int block_ = 0;
};

}  // namespace tilesim::hazards
