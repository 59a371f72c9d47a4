// The operands of an instruction: tiles in the UB, and windows of global memory.
#pragma once

#include <string>
#include <vector>

#include "oracle/element.hpp"

namespace oracle {

inline int ceil_div(int x, int step) { return (x + step - 1) / step; }
inline int round_up(int x, int step) { return ceil_div(x, step) * step; }
inline int up32(int bytes) { return round_up(bytes, 32); }

/// Consecutive bytes of the UB.
struct Span {
  int address = 0;
  int bytes = 0;

  bool overlaps(const Span& other) const {
    return address < other.address + other.bytes && other.address < address + bytes;
  }
};

enum class Layout { nd, dn, nz, zn, zz, nn };

/// In the order of the IR's `pad=` numbers.
enum class Pad { null, zero, max, min };

struct Tile {
  std::string name;  ///< Two operands with one name are one tile.
  Type type = Type::f32;
  int rows = 0;
  int cols = 0;
  int valid_rows = rows;
  int valid_cols = cols;
  int address = 0;
  Layout layout = Layout::nd;
  Pad pad = Pad::null;
  int fractal = 512;
  bool dynamic_rows = false;
  bool dynamic_cols = false;
  int compact = 0;

  int elem_bytes() const { return size_of(type); }
  int pitch() const { return cols * elem_bytes(); }
  int bytes() const { return rows * pitch(); }
  Span span() const { return {address, bytes()}; }
  bool nd() const { return layout == Layout::nd; }
  bool dn() const { return layout == Layout::dn; }
  bool boxed() const { return !nd() && !dn(); }
  bool empty() const { return valid_rows == 0 || valid_cols == 0; }
  bool oversized() const { return valid_rows > rows || valid_cols > cols; }
  bool static_full_width() const { return !dynamic_cols && valid_cols == cols; }
  bool static_full_shape() const { return static_full_width() && !dynamic_rows && valid_rows == rows; }
  bool is_tmp() const { return name.starts_with("tmp"); }
  bool same_shape(const Tile& other) const { return rows == other.rows && cols == other.cols; }
  bool same_region(const Tile& other) const {
    return valid_rows == other.valid_rows && valid_cols == other.valid_cols;
  }

  /// The UB address of an element of an unboxed tile.
  int at(int row, int col) const {
    return address + (dn() ? col * rows + row : row * cols + col) * elem_bytes();
  }

  Bits pad_bits() const {
    if (is_int64(type)) return 0;
    return pad == Pad::max ? highest(type) : pad == Pad::min ? lowest(type) : 0;
  }
};

/// A partition of a tensor view. All four lists have the view's rank, and count elements.
struct GlobalView {
  Type type = Type::f32;
  Layout layout = Layout::nd;
  std::vector<int> shape;
  std::vector<int> strides;
  std::vector<int> offsets;
  std::vector<int> sizes;
  bool dynamic_rows = false;        ///< The partition's type has `?` for the last extent but one.
  bool dynamic_cols = false;        ///< The same for the last.
  std::string pointer_suffix = {};  ///< Tells apart the pointer arguments of one trace.
};

/// A window of an unboxed tile.
struct Window {
  int row = 0;
  int col = 0;
  int rows = 0;
  int cols = 0;
};

}  // namespace oracle
