#include "ir/type.hpp"
#include <algorithm>
#include <span>

namespace tilesim::ir {

namespace {

/// The fields share the first `depth` steps of their paths.
std::string struct_text(std::span<const Field> fields, std::size_t depth) {
  if (fields[0].path.size() == depth) return std::string(ir_name_of(fields[0].elem));
  std::string members;
  for (auto first = fields.begin(); first != fields.end();) {
    const auto end = std::find_if(first, fields.end(),
                                  [&](const Field& next) { return next.path[depth] != first->path[depth]; });
    members += (members.empty() ? "" : ", ") + struct_text({first, end}, depth + 1);
    first = end;
  }
  return fmt::format("!pto.struct<{}>", members);
}

}  // namespace

Type scalar_type(Kind kind, Elem elem) {
  Type type;
  type.kind = kind;
  type.elem = kind == Kind::boolean ? Elem::u8 : elem;
  return type;
}

Type tile_type(const TileType& tile) {
  Type type = scalar_type(Kind::tile, tile.elem);
  type.tile = tile;
  return type;
}

Type unmodelled_type(std::string gap) {
  Type type = scalar_type(Kind::unmodelled);
  type.gap = std::move(gap);
  return type;
}

bool agree(const Type& a, const Type& b) {
  if (a.kind == Kind::unmodelled || b.kind == Kind::unmodelled) return true;
  return a.kind == b.kind && a.elem == b.elem && a.tile == b.tile && a.count == b.count &&
         a.shape == b.shape && a.holds_indices == b.holds_indices && a.fields == b.fields;
}

std::string to_string(const Type& type) {
  std::string shaped;
  for (const Int extent : type.shape) shaped += extent == dynamic ? "?x" : fmt::format("{}x", extent);
  shaped += ir_name_of(type.elem);
  switch (type.kind) {
    case Kind::boolean: return "i1";
    case Kind::index: return "index";
    case Kind::number: return shaped;
    case Kind::pointer: return fmt::format("!pto.ptr<{}>", shaped);
    case Kind::view: return fmt::format("!pto.tensor_view<{}>", shaped);
    case Kind::partition: return fmt::format("!pto.partition_tensor_view<{}>", shaped);
    case Kind::tile: return ir_type_of(type.tile);
    case Kind::tile_pointer: return fmt::format("!pto.ptr<{}, {}>", shaped, location_of(type.tile.space));
    case Kind::multi_tile:
      return fmt::format("!pto.multi_tile_buf<{}, {}, count={}>", location_of(type.tile.space),
                         to_string(type.tile), type.count);
    case Kind::local_array:
      return type.holds_indices ? fmt::format("!pto.eventid_array<{}>", type.shape[0])
                                : fmt::format("!pto.local_array<{}>", shaped);
    case Kind::structure: return struct_text(type.fields, 0);
    case Kind::fifo: return "!pto.pipe";
    case Kind::counts: return "vector<4xi16>";
    case Kind::unmodelled: return type.gap;
    default: return "no type";
  }
}

}  // namespace tilesim::ir
