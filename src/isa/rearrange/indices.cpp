#include "isa/rearrange/indices.hpp"

namespace tilesim::isa {

Choice::Choice(VectorUnit& unit, const Span& indices, Addressing addressing, Int piece_bytes)
    : offsets(indices.rows * indices.cols), cols_(indices.cols), piece_bytes_(piece_bytes) {
  const std::uint8_t* const all = unit.bytes_of(indices);
  const auto read = [&]<typename Index>(Index bits) {
    for (Int row = 0; row < indices.rows; ++row) {
      std::int32_t* const to = &offsets[row * cols_];
      const std::uint8_t* const from = all + row * indices.pitch;
      for (Int col = 0, cols = cols_; col < cols; ++col) {
        const auto index = load_as<Index>(from + col * Int{sizeof(Index)});
        bits |= index;
        to[col] = addressing.offset(index, col);
      }
    }
    index_bits = bits;
  };
  size_of(indices.elem) == 2 ? read(std::uint16_t()) : read(std::uint32_t());
  std::int32_t lowest = lowest_;
  std::int32_t highest = highest_;
  for (const std::int32_t offset : offsets)
    lowest = std::min(lowest, offset), highest = std::max(highest, offset);
  std::tie(lowest_, highest_) = std::pair(lowest, highest);
  unit.effort.by_definition += length(offsets) / 4;
}

std::vector<Range> Choice::runs(Int table) const {
  constexpr Int widest_hull = Int{1} << 20;
  std::int32_t apart = 0;
  for (const std::int32_t offset : offsets) apart |= offset ^ lowest_;
  std::vector<Range> found;
  if (hull().size() > widest_hull || apart % piece_bytes_ != 0) {
    for (const Int offset : offsets) found.push_back({table + offset, table + offset + piece_bytes_});
    return joined(std::move(found));
  }
  const int shift = std::countr_zero(static_cast<Bits>(piece_bytes_));
  Bytes is_chosen(round_up((hull().size() >> shift) + 1, 64));
  std::uint8_t* const flags = is_chosen.data();
  for (const std::int32_t lowest = lowest_; const std::int32_t offset : offsets)
    flags[(offset - lowest) >> shift] = 1;
  Bits before = 0;
  Int begin = 0;
  for (Int first = 0; first < length(is_chosen); first += 64) {
    Bits word = 0;
    // The product gathers the low bit of each byte in its top one.
    for (Int i = 0; i < 64; i += 8)
      word |= (load_as<Bits>(flags + first + i) * 0x0102040810204080 >> 56U) << i;
    for (Bits edges = word ^ (word << 1U | before); edges != 0; edges &= edges - 1) {
      const int bit = std::countr_zero(edges);
      const Int at = table + lowest_ + ((first + bit) << shift);
      (word >> bit & 1U) != 0 ? void(begin = at) : found.push_back({begin, at});
    }
    before = word >> 63U;
  }
  return found;
}

void Choice::move(std::uint8_t* table, std::uint8_t* rows, Int pitch, bool gathers) const {
  const auto move_as = [=, cols = cols_, this]<typename Piece>(Piece /*type*/) {
    for (Int row = 0; row < length(offsets) / cols; ++row) {
      const std::int32_t* const own = &offsets[row * cols];
      std::uint8_t* const line = rows + row * pitch;
      for (Int col = 0; col < cols; ++col) {
        std::uint8_t* const place = line + col * Int{sizeof(Piece)};
        gathers ? std::memcpy(place, table + own[col], sizeof(Piece))
                : std::memcpy(table + own[col], place, sizeof(Piece));
      }
    }
  };
  piece_bytes_ == datablock_bytes ? move_as(std::array<std::uint8_t, datablock_bytes>())
                                  : with_type_of_size(piece_bytes_, move_as);
}

}  // namespace tilesim::isa
