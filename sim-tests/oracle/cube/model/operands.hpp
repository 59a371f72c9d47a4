// The operands of the cube's instructions, and the layouts by which they are read and written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/element.hpp"

namespace oracle::cube {

inline int up(int value, int step) { return (value + step - 1) / step * step; }

enum class Place { mat, left, right, acc, bias, scaling };

inline constexpr std::array kPlaces = {Place::mat, Place::left, Place::right,
                                       Place::acc, Place::bias, Place::scaling};

std::string location_of(Place place);

/// `acc` is NZ with boxes of 16 x 16, which a Mat tile of fractal 1024 has too.
enum class Form { nd, dn, nz, zn, zz, acc };

std::string spelling_of(Form form);

/// A matrix in a memory, as one instruction sees it.
struct Layout {
  Form form = Form::nd;
  int pitch = 0;
  int size = 0;  ///< Of an element.
  int address = 0;

  int offset(int r, int c) const;  ///< In elements.
  int at(int r, int c) const { return address + size * offset(r, c); }
  int box_width() const;
  /// The strip that holds an element. A layout without boxes has only one.
  int strip(int r, int c) const;
  int strip_distance() const;
};

enum class Pad { null, zero, max, min };

struct Tile {
  Place place = Place::mat;
  Form form = Form::nz;
  Type type = Type::f16;
  int rows = 0;
  int cols = 0;
  int valid_rows = rows;
  int valid_cols = cols;
  int address = 0;
  int compact = 0;
  bool is_dynamic = false;  ///< The type leaves both valid extents to run time.
  Pad pad = Pad::null;

  int bytes() const { return rows * cols * size_of(type); }
  bool is_compact() const { return compact == 1; }
  Layout own_layout() const;
  Layout with_pitch(int pitch) const { return {form, pitch, size_of(type), address}; }
};

/// A window into a tensor in global memory. All four lists have one length, of at most 5.
struct View {
  int buffer = 0;
  Type type = Type::f16;
  Form form = Form::nd;
  std::vector<int> shape = {};
  std::vector<int> strides = {};
  std::vector<int> offsets = {};
  std::vector<int> sizes = {};

  /// The extent and the stride of a dimension, after padding on the left to five dimensions.
  int n(int dimension) const;
  int t(int dimension) const;
  /// The address of the element that lies so far behind the window's first.
  int at(int element) const;
};

/// What happens to the elements on their way out of Acc.
struct Drain {
  bool relu = false;
  bool atomic = false;
  std::optional<Bits> word = {};
  std::optional<Tile> scaling = {};

  bool quantises() const { return word || scaling; }
};

/// A TMATMUL or TGEMV. It starts from zero unless it has a bias or an input Acc.
struct Product {
  Tile left;
  Tile right;
  Tile acc;
  bool is_gemv = false;
  std::optional<Tile> bias = {};
  std::optional<Tile> acc_in = {};
};

/// A corner in a tile.
struct Corner {
  int i = 0;
  int j = 0;
};

}  // namespace oracle::cube
