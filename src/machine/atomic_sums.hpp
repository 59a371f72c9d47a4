#pragma once

#include <array>
#include <map>

#include "base/ranges.hpp"
#include "machine/lanes/intervals.hpp"

namespace tilesim::inline machine {

/// Bounds the floats of one buffer that several cores add to, for every order in which the addends may
/// arrive.
class AtomicSums {
 public:
  /// Stands for a core whose own addends have no order.
  static constexpr int any_core = -1;

  /// The bounds of an element, once `core` has added to it.
  lanes::Interval add(Elem elem, Int address, int core, const lanes::Mode& mode, lanes::Interval held,
                      lanes::Interval addend);
  /// A plain store starts new sums.
  void forget(Range bytes);
  [[nodiscard]] bool empty() const { return pages_.empty(); }

 private:
  struct Tally {
    void add(Elem elem, lanes::Interval term);

    double low = 0;
    double high = 0;
    double sizes = 0;
    int terms = 0;       ///< Those that are not zero.
    int lowest_bit = 0;  ///< Each is a multiple of this power of two.
    int core = -2;       ///< The one that has added, or `any_core` once a second has.
  };
  static constexpr Int per_page = 64;

  /// By the size of the elements, and their position.
  std::map<std::pair<Int, Int>, std::array<Tally, per_page>> pages_;
};

}  // namespace tilesim::inline machine
