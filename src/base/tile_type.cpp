#include "base/tile_type.hpp"

#include <algorithm>
#include <array>

namespace tilesim::inline base {
namespace {

Int element_offset(const TileType& type, Int r, Int c) {
  if (type.layout == Layout::nd) return r * type.cols + c;
  if (type.layout == Layout::dn) return c * type.rows + r;
  const auto [h, w] = type.box();
  switch (type.layout) {
    case Layout::nz: return (c / w) * type.rows * w + r * w + c % w;
    case Layout::zn: return (r / h) * type.cols * h + c * h + r % h;
    case Layout::zz: return (r / h) * type.cols * h + (c / w) * h * w + (r % h) * w + c % w;
    default: return (c / w) * type.rows * w + (r / h) * h * w + (c % w) * h + r % h;
  }
}

std::string extent_text(Int extent) { return extent == dynamic ? "?" : std::to_string(extent); }

}  // namespace

std::string_view name_of(Layout layout) {
  constexpr std::array<std::string_view, 6> names = {"ND", "DN", "NZ", "ZN", "ZZ", "NN"};
  return names[static_cast<std::size_t>(layout)];
}

Shape TileType::box() const {
  const Int narrow = fractal_bytes == 512 ? datablock_bytes / size_of(elem) : fractal_bytes == 32 ? 2 : 16;
  return layout == Layout::nz || layout == Layout::zz ? Shape{box_lines, narrow} : Shape{narrow, box_lines};
}

Int TileType::offset_bytes(Int row, Int col) const { return element_offset(*this, row, col) * size_of(elem); }

Int TileType::reach_bytes() const {
  // The order of a Left tile's boxes is the chip's, whatever its type says.
  if (space == Space::l0a) return bytes();
  return std::max(bytes(), offset_bytes(rows - 1, cols - 1) + size_of(elem));
}

Bits TileType::pad_bits() const {
  if (size_of(elem) == 8 || (is_coded(elem) && !is_custom(pad))) return 0;
  if (is_custom(pad)) return low_bits(static_cast<Bits>(pad), 8 * size_of(elem));
  return pad == Pad::max ? highest(elem) : pad == Pad::min ? lowest(elem) : 0;
}

bool fits_shape(Int count, std::optional<Shape> given, Shape wanted) {
  const bool is_flat = !given || std::min(given->rows, given->cols) == 1;
  return is_flat ? count == wanted.rows * wanted.cols : given == wanted;
}

void verify(const TileType& type) {
  constexpr Id illegal = Id::illegal_operand;
  require(type.valid_rows <= type.rows, illegal, "{} valid rows do not fit a tile of {} rows",
          type.valid_rows, type.rows);
  require(type.valid_cols <= type.cols, illegal, "{} valid columns do not fit a tile of {} columns",
          type.valid_cols, type.cols);
  require(!type.has_pairs_in_lines() || (type.space != Space::ub && type.elem != Elem::i4x2), Id::unsupported,
          "a tile of {} that is {} in the {} is not modelled", type.elem, name_of(type.layout),
          name_of(type.space));
  if (type.is_boxed()) {
    const auto [height, width] = type.box();
    require(type.cols % width == 0, illegal,
            "the columns of this {} tile must be a multiple of its box width {}, not {}",
            name_of(type.layout), width, type.cols);
    require(type.space == Space::ub || type.rows == 1 || type.rows % height == 0, illegal,
            "the rows of this {} tile must be 1 or a multiple of its box height {}, not {}",
            name_of(type.layout), height, type.rows);
    return;
  }
  const bool nd = type.layout == Layout::nd;
  const Int size = size_of(type.elem);
  const Int line_bytes = (nd ? type.cols : type.rows) * size;
  if (line_bytes % (is_pair(type.elem) && nd ? datablock_bytes / 2 : datablock_bytes) != 0) {
    TileType padded = type;
    (nd ? padded.cols : padded.rows) = up32(line_bytes) / size;
    fail(illegal,
         fmt::format("each {} of this tile must fill a multiple of 32 bytes, not {}", nd ? "row" : "column",
                     line_bytes),
         {"declare it " + to_string(padded)});
  }
  require(type.fractal_bytes == 512 || type.cols % 16 == 0, illegal,
          "with fractal={} the columns must be a multiple of 16, not {}", type.fractal_bytes, type.cols);
}

TileType column_like(const TileType& type) {
  return {type.elem, up32(type.rows * size_of(type.elem)) / size_of(type.elem), 1, type.valid_rows, 1,
          Layout::dn};
}

std::string to_string(const TileType& type) {
  std::string text = fmt::format("{}x{}x{}", type.rows, type.cols, ir_name_of(type.elem));
  if (type.valid_rows != type.rows || type.valid_cols != type.cols) {
    text += fmt::format(", valid={}x{}", extent_text(type.valid_rows), extent_text(type.valid_cols));
  }
  if (!type.is_row_major()) text += ", blayout=col_major";
  if (type.is_boxed()) {
    text += type.layout == Layout::nz || type.layout == Layout::zz ? ", slayout=row_major"
                                                                   : ", slayout=col_major";
  }
  if (type.fractal_bytes != 512) text += fmt::format(", fractal={}", type.fractal_bytes);
  if (type.pad != Pad::null) text += fmt::format(", pad={}", static_cast<Bits>(type.pad));
  if (type.compact != Compact::no) text += fmt::format(", compact={}", static_cast<int>(type.compact));
  if (type.has_pairs_in_lines()) text += ", pairs=lines";
  return text;
}

std::string ir_type_of(const TileType& type) {
  return fmt::format("!pto.tile_buf<{}, {}>", location_of(type.space), to_string(type));
}

}  // namespace tilesim::inline base
