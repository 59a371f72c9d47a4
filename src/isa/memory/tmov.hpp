#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// What TMOV copies between two unboxed tiles: the region that is valid in both. DN tiles move as their ND
/// transposes.
class Move {
 public:
  Move(const Call& call, const Tile& src, const Tile& dst);

  static void verify(const Call& call, const Tile& src, const Tile& dst);
  void footprint(Footprint& bytes) const;
  void run(VectorUnit& unit) const { unit.copy(span_of(dst_, to_), span_of(src_, from_)); }

 private:
  const Tile& src_;
  const Tile& dst_;
  Strided from_;
  Strided to_;
  Int needed_bytes_;
};

}  // namespace tilesim::isa
