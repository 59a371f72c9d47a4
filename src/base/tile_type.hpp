#pragma once

#include <string>

#include "base/element.hpp"
#include "base/space.hpp"

namespace tilesim::inline base {

/// An extent that the type leaves to run time, or that is not known yet.
inline constexpr Int dynamic = -1;

enum class Layout : std::uint8_t { nd, dn, nz, zn, zz, nn };
/// With the bit `custom`, the low 32 bits are the pad's own. Only C++ has such pads, and its recordings.
enum class Pad : std::uint64_t { null, zero, max, min, custom = std::uint64_t{1} << 32U };

constexpr bool is_custom(Pad pad) { return static_cast<Bits>(pad) >> 32U == 1; }

/// A compact tile (`yes`) makes some instructions take their pitch from its valid shape. With `longer_pitch`,
/// a move to NZ in the UB leaves one more row in each column of boxes.
enum class Compact : std::uint8_t { no, yes, longer_pitch, pads_to_box };

/// The lines of a box. Each holds 32 bytes, or in L0C 16 elements.
inline constexpr Int box_lines = 16;
constexpr Int up16(Int extent) { return round_up(extent, box_lines); }

std::string_view name_of(Layout layout);

/// Whether the elements that lie side by side are those of a column.
constexpr bool is_turned(Layout layout) {
  return layout == Layout::dn || layout == Layout::zn || layout == Layout::nn;
}

/// How many rows and columns of elements one of tilesim's stands for. It counts the bytes of 4-bit elements.
constexpr Shape packing_of(Elem elem, Layout layout) {
  return !is_pair(elem) ? Shape{1, 1} : is_turned(layout) ? Shape{2, 1} : Shape{1, 2};
}

struct TileType {
  Elem elem = Elem::f32;
  Int rows = 1;
  Int cols = 1;
  Int valid_rows = dynamic;
  Int valid_cols = dynamic;
  Layout layout = Layout::nd;
  Int fractal_bytes = 512;
  Pad pad = Pad::null;
  Compact compact = Compact::no;
  Space space = Space::ub;

  bool operator==(const TileType&) const = default;

  [[nodiscard]] bool is_boxed() const { return layout != Layout::nd && layout != Layout::dn; }
  [[nodiscard]] bool is_row_major() const {
    return layout == Layout::nd || layout == Layout::zn || layout == Layout::zz;
  }
  [[nodiscard]] Shape packing() const { return packing_of(elem, layout); }
  /// PTOAS doubles the wrong extent of such a tile, so PTO IR has none.
  [[nodiscard]] bool has_pairs_in_lines() const {
    return is_pair(elem) && (layout != Layout::nd || space != Space::ub);
  }
  [[nodiscard]] Int bytes() const { return rows * cols * size_of(elem); }
  /// The step that the vector unit takes from row to row, whatever the layout.
  [[nodiscard]] Int pitch_bytes() const { return cols * size_of(elem); }
  /// Of a boxed tile.
  [[nodiscard]] Shape box() const;
  /// Where element (row, col) lies, from the tile's address.
  [[nodiscard]] Int offset_bytes(Int row, Int col) const;
  /// One past the last byte of any element. Ragged ZN, ZZ and NN tiles reach beyond `bytes()`.
  [[nodiscard]] Int reach_bytes() const;
  [[nodiscard]] Bits pad_bits() const;
};

/// With `longer_pitch`, PTOAS lays a Vec tile out as this type, although no instruction does.
inline TileType reserved_by_ptoas(TileType type) {
  if (type.space == Space::ub && type.compact == Compact::longer_pitch)
    ++(type.is_row_major() ? type.cols : type.rows);
  return type;
}

inline bool has_modelled_compactness(const TileType& type) {
  return type.space != Space::ub || type.compact == Compact::no || type.layout == Layout::nz ||
         !type.is_boxed();
}

/// The DN tile that holds one element for each row of this one.
TileType column_like(const TileType& type);

/// Whether `count` elements fill `wanted`. `given` is their own shape, if they have two dimensions; a
/// single row or column fits any shape with as many elements.
bool fits_shape(Int count, std::optional<Shape> given, Shape wanted);

/// Fails with `illegal-operand` if no tile can have this type.
void verify(const TileType& type);

/// The compact spelling, without the defaults: `16x64xf32, valid=15x?`.
std::string to_string(const TileType& type);
/// The same, with its location: `!pto.tile_buf<vec, 16x64xf32>`.
std::string ir_type_of(const TileType& type);

}  // namespace tilesim::inline base
