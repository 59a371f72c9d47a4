#pragma once

#include "machine/footprint.hpp"

namespace tilesim::checks {

/// Finds `pitch-mismatch`. A write of several strips of boxes marks its bytes with the distance between them,
/// and a read that goes beyond its first strip must take the same distance.
class Pitches {
 public:
  void check(const Footprint& footprint, const Reporter& report) {
    if (!marks_.empty() || !footprint.matrices.empty()) follow(footprint, report);
  }
  /// The bytes get other data, in no layout.
  void forget(Space space, Range bytes) { marks_.erase(on_chip(space, bytes)); }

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

  RangeMap<std::shared_ptr<const Side>> marks_;
};

}  // namespace tilesim::checks
