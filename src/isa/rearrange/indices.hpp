// Where the indices of a gather or a scatter point.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// An index gives the offset `index * per_index + col * per_col`, which wraps at 32 bits.
struct Addressing {
  Int per_index = 1;
  Int per_col = 0;
  bool has_sign = false;  ///< Of an index of 16 bits.

  [[nodiscard]] std::int32_t offset(Bits index, Int col) const {
    const Bits extended = has_sign ? static_cast<Bits>(sign_extend(index, 16)) : index;
    return static_cast<std::int32_t>(extended * static_cast<Bits>(per_index) +
                                     static_cast<Bits>(col * per_col));
  }
};

/// The pieces of a table that the indices choose.
class Choice {
 public:
  Choice(VectorUnit& unit, const Span& indices, Addressing addressing, Int piece_bytes);

  /// From the table's start.
  [[nodiscard]] Range hull() const { return {lowest_, Int{highest_} + piece_bytes_}; }
  /// In order, and joined where they touch.
  [[nodiscard]] std::vector<Range> runs(Int table) const;
  /// Between a table and the rows of a tile, in one plane of a memory. The two must lie apart.
  void move(std::uint8_t* table, std::uint8_t* rows, Int pitch, bool gathers) const;

  std::vector<std::int32_t> offsets;  ///< Row by row.
  Bits index_bits = 0;                ///< Those that are set in any index.

 private:
  Int cols_;
  Int piece_bytes_;
  std::int32_t lowest_ = std::numeric_limits<std::int32_t>::max();
  std::int32_t highest_ = std::numeric_limits<std::int32_t>::min();
};

}  // namespace tilesim::isa
