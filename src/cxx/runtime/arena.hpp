#pragma once

#include <atomic>

#include "base/ranges.hpp"

namespace tilesim::runtime {

inline Int number_of(const void* pointer) {
  return static_cast<Int>(reinterpret_cast<std::uintptr_t>(pointer));
}
inline Int distance(const void* from, const void* to) {
  return static_cast<Int>(static_cast<Bits>(number_of(to)) - static_cast<Bits>(number_of(from)));
}

/// The addresses that the allocators hand out. Its allocations lie far apart, so that an overrun lands in a
/// gap and not in a neighbour. An address is used again as late as can be, so that a stale pointer is known
/// as one.
class Arena {
 public:
  /// It is quick enough for every load and store of a program.
  static bool holds(const void* pointer) {
    return static_cast<Bits>(distance(start_.load(std::memory_order_relaxed), pointer)) <
           size_.load(std::memory_order_relaxed);
  }

  Arena();

  /// Zeros. Fails with `limit`.
  std::uint8_t* take(Int bytes);
  void give_back(const void* start, Int bytes);
  /// Whether it lay in an allocation, or just behind one, that was given back.
  [[nodiscard]] bool was_freed(const void* pointer) const;

 private:
  [[nodiscard]] Int find_room(Int bytes, Int gap) const;

  static inline std::atomic<std::uint8_t*> start_ = nullptr;
  static inline std::atomic<Bits> size_ = 0;

  Range usable_;
  Int next_ = 0;
  Int count_ = 0;
  RangeSet taken_;
  RangeSet freed_;
};

}  // namespace tilesim::runtime
