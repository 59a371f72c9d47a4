// What the bounds say of a sort or a merge: which records have the same place on every sound device.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

class Ranking {
 public:
  explicit Ranking(Context& ctx) : ctx_(ctx) {}

  /// Takes the next record in the order of the result, before anything is written. Each span has one element.
  void add(const Span& value, const Span& index);
  /// Whether the first `count` records are the same on every device.
  [[nodiscard]] bool decides_first(Int count) const;
  /// Call once the records are written, which may be fewer than were added. The nth value lies between the
  /// nth of the low ends and the nth of the high ones, whichever record brings it.
  void settle(const Span& records) const;

 private:
  struct Entry {
    lanes::Interval value;
    lanes::Mark mark;
    lanes::Shadow of_index;
    Bits index;
  };

  /// For each record, whether it may change places with another.
  [[nodiscard]] std::vector<bool> open_places() const;

  Context& ctx_;
  Elem elem_ = Elem::f32;
  std::vector<Entry> entries_;
};

}  // namespace tilesim::isa
