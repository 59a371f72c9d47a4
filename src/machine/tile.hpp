#pragma once

#include <string_view>

#include "base/ranges.hpp"
#include "base/tile_type.hpp"
#include "machine/matrix.hpp"
#include "machine/profile.hpp"
#include "machine/span.hpp"

namespace tilesim::inline machine {

/// A tile owns no bytes: it is a type and an address. Without data, any of its numbers may be `dynamic`.
struct Tile {
  TileType type;
  Int address = dynamic;
  Int valid_rows = dynamic;
  Int valid_cols = dynamic;
  Range storage;   ///< The bytes of the declared tile that this is a view of.
  Strided window;  ///< Its own bytes. A narrow subview has its parent's type, but only a part of each row.
  std::size_t site = 0;  ///< Which declaration the storage belongs to.
  std::string_view name;
  std::string_view storage_name;  ///< Of the declared tile, which is what an input can be bound to.
  Where where;
  Int entry = 0;  ///< If a FIFO has loaded it into a local slot: which of the core's pops that was, from 1.

  // While it is an operand.
  std::string_view role;  ///< `src`, `tmp` and so on.
  bool is_scratch = false;
  bool has_declared_size = true;  ///< Not if it is scratch that is left to the compiler altogether.
  bool owns_what_it_uses =
      false;  ///< Scratch that was placed by its real extent, whatever its declared size.

  /// Scales from C++ that the compiler would place by their operand. They lie in spare room, and are read
  /// there.
  bool follows_operand = false;

  /// It then has no name.
  [[nodiscard]] bool is_from_cpp() const { return !where.file.empty(); }
  /// As a tmp is that the compiler adds.
  [[nodiscard]] bool is_unnamed() const { return name.empty() && !is_from_cpp(); }
  [[nodiscard]] Space space() const { return type.space; }
  [[nodiscard]] Elem elem() const { return type.elem; }
  [[nodiscard]] Int elem_bytes() const { return size_of(type.elem); }
  [[nodiscard]] Int pitch_bytes() const { return type.pitch_bytes(); }
  [[nodiscard]] Int valid_row_bytes() const { return valid_cols * elem_bytes(); }
  [[nodiscard]] Int declared_bytes() const { return window.hull().size(); }
  [[nodiscard]] bool is_dn() const { return type.layout == Layout::dn; }
  [[nodiscard]] bool is_empty() const { return valid_rows == 0 || valid_cols == 0; }
  [[nodiscard]] bool has_shape() const { return valid_rows != dynamic && valid_cols != dynamic; }

  [[nodiscard]] bool is_compact() const {
    return type.compact == Compact::yes && (type.is_boxed() || space() != Space::ub);
  }

  /// All of it, with the layout and the pitch of its type.
  [[nodiscard]] Matrix matrix() const {
    const Shape box = type.box();
    const bool is_upright = type.layout == Layout::nz || type.layout == Layout::zz;
    return {type.layout,
            address,
            elem(),
            type.is_row_major() ? type.cols : type.rows,
            {0, 0, type.rows, type.cols},
            is_upright ? box.cols : box.rows};
  }

  /// The first `bytes` of `count` rows from `first_row`, as the vector unit steps through them.
  [[nodiscard]] Strided rows(Int count, Int bytes, Int first_row = 0) const {
    return {address + first_row * pitch_bytes(), bytes, count, pitch_bytes()};
  }
  /// The valid region of an ND tile.
  [[nodiscard]] Strided valid_bytes() const { return rows(valid_rows, valid_row_bytes()); }

  /// Rows from the tile's start, as the vector unit steps through them.
  [[nodiscard]] Span span(Int row_count, Int col_count) const {
    return {role, elem(), address, col_count, row_count, pitch_bytes()};
  }
  [[nodiscard]] Span valid_span() const { return span(valid_rows, valid_cols); }

  /// `[row, column]` of the element at this UB address, in an ND or DN tile.
  [[nodiscard]] std::string position_of(Int ub_address) const {
    const Int pitch = as_nd().pitch_bytes();
    const Int line = (ub_address - address) / pitch;
    const Int within = (ub_address - address) % pitch / elem_bytes();
    return fmt::format("[{}, {}]", is_dn() ? within : line, is_dn() ? line : within);
  }

  /// A DN tile as the ND tile that has the same bytes; any other tile as it is.
  [[nodiscard]] Tile as_nd() const {
    if (!is_dn()) return *this;
    Tile turned = *this;
    turned.type.layout = Layout::nd;
    std::swap(turned.type.rows, turned.type.cols);
    std::swap(turned.type.valid_rows, turned.type.valid_cols);
    std::swap(turned.valid_rows, turned.valid_cols);
    return turned;
  }
};

/// Whether the two have one address and, if `dst` has several valid rows, one pitch.
inline bool lies_in_place(const Tile& src, const Tile& dst) {
  return src.address == dst.address &&
         (src.as_nd().pitch_bytes() == dst.as_nd().pitch_bytes() || dst.as_nd().valid_rows == 1);
}

/// Where a kernel that keeps to the tile's shapes finds its elements. That differs from `Tile::matrix` in a
/// Left tile, whose order the chip decides, and in a compact one.
inline Matrix own_matrix(const Tile& tile, const Model& model) {
  Matrix own = tile.matrix();
  if (tile.space() == Space::l0a) {
    own.layout = tile.type.rows == 1 ? Layout::nd : model.has(Trait::left_in_rows) ? Layout::zz : Layout::nz;
    own.pitch = own.layout == Layout::nz ? tile.type.rows : tile.type.cols;
  }
  // One row of scales has no boxes.
  if (tile.space() != Space::ub && own.layout == Layout::zz && tile.type.rows == 1) own.layout = Layout::nd;
  if (tile.is_compact() && model.is_device() && own.is_boxed() && tile.space() != Space::l1 &&
      tile.has_shape()) {
    own.pitch = own.layout == Layout::zz ? round_up(tile.valid_cols, own.line)
                                         : up16(own.is_turned() ? tile.valid_cols : tile.valid_rows);
  }
  return own;
}

/// Calls `visit(on_chip, offset)` for runs of elements that lie together both in their memory and in a
/// row-major array.
template <typename Visit>
void for_each_piece(const Matrix& matrix, const Visit& visit) {
  const Int size = size_of(matrix.elem);
  for (Int row = 0; row < matrix.rows(); ++row) {
    for (Int col = 0, run = 0; col < matrix.cols(); col += run) {
      run = matrix.is_turned() ? 1 : matrix.even_from(row, col).cols;
      visit(Strided{matrix.at(row, col), run * size}, (row * matrix.cols() + col) * size);
    }
  }
}

/// Fails unless a tile may start there.
inline void require_aligned(Int address) {
  if (address < 0 || address % datablock_bytes == 0) return;
  fail(Id::misaligned, fmt::format("the tile address {} is not a multiple of 32", address),
       {fmt::format("the nearest below it is {}", address / datablock_bytes * datablock_bytes)});
}

}  // namespace tilesim::inline machine

/// `%a`, or as an operand `%a (as src)`. From C++, `src (declared at line 3)`.
template <>
struct fmt::formatter<tilesim::Tile> : fmt::formatter<std::string_view> {
  static auto format(const tilesim::Tile& tile, format_context& out) {
    if (tile.is_from_cpp())
      return fmt::format_to(out.out(), "{} (declared at line {})", tile.role.empty() ? "the tile" : tile.role,
                            tile.where.line);
    if (tile.name.empty())
      return fmt::format_to(out.out(), "the unnamed {}", tile.role.empty() ? "tile" : tile.role);
    if (tile.role.empty() || tile.role == tile.name) return fmt::format_to(out.out(), "%{}", tile.name);
    return fmt::format_to(out.out(), "%{} (as {})", tile.name, tile.role);
  }
};
