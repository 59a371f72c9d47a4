// Masks have one bit for each column. TPRELU shares these steps with the compares and selects.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// The bytes that hold the bits of `cols` columns.
inline Span mask_span(const Tile& mask, Int rows, Int cols) {
  return mask.span(rows, ceil_div(cols, 8)).as(Elem::u8);
}

/// a2a3's select leaves the address of the mask's last row at `address`, this many times.
inline Span address_words(Int address, const Tile& dst) {
  return {"tmp", Elem::u32, address, 8 / dst.elem_bytes()};
}

inline void leave_mask_address(VectorUnit& unit, const Span& words, const Span& mask) {
  unit.fill(words, static_cast<Bits>(mask.address_of(mask.rows - 1, 0)));
}

}  // namespace tilesim::isa
