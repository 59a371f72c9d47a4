// Lets several threads run the blocks of one launch on the same bytes. Each claims what it is about to touch,
// so no two ever meet there, and keeps what it overwrites, so that all can be taken back.
#pragma once

#include <mutex>

#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"

namespace tilesim::device {

class Claims {
 public:
  explicit Claims(std::size_t buffers) : writers_(buffers), readers_(buffers) {}

  /// Returns false if another owner has the bytes and one of the two writes, or if the claims are too
  /// scattered to keep.
  bool take(int owner, std::size_t buffer, Range bytes, bool writes);

 private:
  std::mutex mutex_;
  std::vector<RangeMap<int>> writers_;  ///< For each buffer. So is the next.
  std::vector<RangeMap<int>> readers_;
};

/// What one owner has stored to.
class Journal {
 public:
  /// `before` is the memory as it is before any block has run.
  Journal(Claims& claims, int owner, const GlobalMemory& before)
      : written(before.buffers.size()), claims_(claims), owner_(owner), before_(before) {}

  /// Call before an instruction runs. Returns whether it may.
  bool enter(const Footprint& footprint, const GlobalMemory& memory);
  /// Gives the bytes their old values. They stay claimed.
  void undo() const;

  std::vector<RangeSet> written;  ///< For each buffer.

 private:
  bool enter(std::size_t index, const GlobalBuffer& buffer, Range bytes, bool writes);

  struct Saved {
    std::uint8_t* place;
    Int size;
    bool was_zero;
  };

  Claims& claims_;
  int owner_;
  const GlobalMemory& before_;
  std::vector<Saved> saved_;
  std::deque<std::uint8_t> old_bytes_;  ///< Of those that were not zero, in order.
};

}  // namespace tilesim::device
