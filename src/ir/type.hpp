#pragma once

#include <string>
#include <vector>

#include "base/tile_type.hpp"

namespace tilesim::ir {

enum class Kind : std::uint8_t {
  untyped,  ///< An input of a bare trace, until a use gives it a type.
  boolean,
  index,
  number,
  pointer,
  view,
  partition,
  tile,
  multi_tile,
  tile_pointer,  ///< Into a memory of the cube unit, which `tile.space` names.
  local_array,
  structure,
  fifo,    ///< `!pto.pipe`.
  counts,  ///< `vector<4xi16>`, which a merge sort fills.
  unmodelled,
};

struct Field {
  std::vector<Int> path;
  Elem elem;

  bool operator==(const Field&) const = default;
};

struct Type {
  Kind kind = Kind::untyped;
  Elem elem = Elem::i64;
  bool spelled_signed = false;  ///< `si32` is `i32` to the device, but another type to PTOAS.
  TileType tile;
  Int count = 1;               ///< Of a multi-tile.
  std::vector<Int> shape;      ///< Of a view or a local array.
  bool holds_indices = false;  ///< A local array of event ids.
  std::vector<Field> fields;   ///< Of a struct: its scalars, at any depth, in order.
  std::string gap;             ///< What is not modelled, in words.

  [[nodiscard]] bool is_scalar() const {
    return kind == Kind::boolean || kind == Kind::index || kind == Kind::number || kind == Kind::counts;
  }
  [[nodiscard]] bool is_integer() const {
    return is_scalar() && base::is_integer(elem) && kind != Kind::counts;
  }
  [[nodiscard]] bool is_memory() const {
    return kind == Kind::pointer || kind == Kind::view || kind == Kind::partition;
  }
  [[nodiscard]] bool holds_scalars() const { return kind == Kind::local_array || kind == Kind::structure; }
  [[nodiscard]] bool holds_tiles() const { return kind == Kind::tile || kind == Kind::multi_tile; }
  [[nodiscard]] Int width() const { return kind == Kind::boolean ? 1 : 8 * size_of(elem); }
};

Type scalar_type(Kind kind, Elem elem = Elem::i64);
Type tile_type(const TileType& tile);
Type unmodelled_type(std::string gap);

/// Whether a value of one type may stand where the other is written.
bool agree(const Type& a, const Type& b);

std::string to_string(const Type& type);

}  // namespace tilesim::ir
