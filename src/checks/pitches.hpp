#pragma once

#include "base/seat.hpp"
#include "machine/footprint.hpp"

namespace tilesim::checks {

/// Finds `pitch-mismatch`. A write of several strips of boxes marks its bytes with the distance between them,
/// and a read that goes beyond its first strip must take the same distance.
class Pitches {
  struct Side;

 public:
  using Marks = RangeMap<std::shared_ptr<const Side>>;

  explicit Pitches(PerSpace<Marks> shared = {})
      : marks_(std::move(shared)), may_have_marks_(marks_.find(Space::l1) != nullptr) {}

  void check(const Footprint& footprint, const Reporter& report) {
    if (may_have_marks_ |= !footprint.matrices.empty(); may_have_marks_) follow(footprint, report);
  }
  /// The bytes get other data, in no layout.
  void forget(Space space, Range bytes) { marks_[space].erase(bytes); }

 private:
  /// One instruction's view of the bytes.
  struct Side {
    Side(std::string_view of_op, Where at, const Region& of_region);

    [[nodiscard]] std::string pitch_text() const;
    [[nodiscard]] bool would_match(Int pitch, const Side& other) const;

    std::string_view op;
    Where where;
    Region region;  ///< Its tile has gone, and is copied here.
    Tile tile;
  };

  void follow(const Footprint& footprint, const Reporter& report);
  static std::string advice(const Side& writer, const Side& reader);

  PerSpace<Marks> marks_;
  bool may_have_marks_;
};

}  // namespace tilesim::checks
