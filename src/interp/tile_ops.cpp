// The ops that declare, place and view tiles. None moves data.
#include "base/text.hpp"
#include "interp/interpreter.hpp"
#include "isa/ptoas.hpp"

namespace tilesim::interp {
namespace {

/// Placement keeps clear of every address that can be known without data. This catches the others.
void require_free(const Execution& exec, Space space, Range bytes) {
  exec.placed.visit(on_chip(space, bytes), [&](Range shared, std::size_t site) {
    const Int base = on_chip(space, {}).begin;
    const ir::Value& tile = *exec.program.slots[exec.sites.all[site].slot];
    fail(Id::unsupported,
         "an address that depends on data or on the block, and meets a tile that tilesim placed, is not "
         "modelled",
         {fmt::format("{} bytes {} hold the tile of line {}; give that one an address too", name_of(space),
                      to_string(Range{shared.begin - base, shared.end - base}), tile.where.line)});
  });
}

std::optional<Int> checked_address(Interpreter& in, Slot slot, std::size_t site, Int bytes) {
  const std::optional<Int> address = in.integer(slot);
  in.exec.survey.has_computed_address |= !address;
  if (!address) return address;
  const Profile& profile = *in.model().profile;
  require_aligned(*address);
  const Space space = in.type(in.exec.sites.all[site].slot).tile.space;
  require(*address >= 0 && *address <= profile.room(space).bytes - bytes, Id::out_of_range,
          "a tile of {} bytes at address {} does not lie within the {}-byte {} of {}", bytes, *address,
          profile.room(space).bytes, name_of(space), profile.name);
  if (in.exec.checks_compiler_rules && profile.room(space).alignment >= 512 && *address % 512 != 0)
    isa::report_rejection({&in.exec.launch.findings, in.current}, "address",
                          "wants a multiple of 512 for a left, right or acc tile");
  const bool is_new = in.exec.survey.addresses.emplace(site, *address).second;
  if (is_new && in.is_real() && !in.exec.sites.all[site].is_only_tmp)
    require_free(in.exec, space, {*address, *address + bytes});
  return address;
}

void allocate(Interpreter& in, const Node& node) {
  const auto given = program::allocation_operands(*node.op);
  const auto [has_address, has_rows, has_cols] = given;
  Interpreter::expect(node, std::ranges::count(given, true), 1);
  const ir::Type& type =
      in.result_type(node, node.op->name == "pto.alloc_multi_tile" ? ir::Kind::multi_tile : ir::Kind::tile);
  const TileType& tile = type.tile;
  in.model().profile->require_memory(tile.space);
  verify(tile);
  if (node.op->name == "pto.alloc_tile") {
    require(has_rows == (tile.valid_rows == dynamic), Id::illegal_operand,
            "valid_row must be given exactly when the type has '?' valid rows");
    require(has_cols == (tile.valid_cols == dynamic), Id::illegal_operand,
            "valid_col must be given exactly when the type has '?' valid columns");
  }
  const Slot slot = node.results[0];
  const std::size_t site = in.exec.sites.made_by[slot];
  const Int bytes =
      type.count == 1 ? tile.reach_bytes() : checked_mul_add(program::slot_bytes(tile), type.count);
  const std::optional<Int> address =
      has_address ? checked_address(in, node.operands[0], site, bytes) : std::nullopt;
  // A declared tile starts wholly valid.
  const Shape whole = node.op->name == "pto.declare_tile" && in.exec.mode != Mode::survey
                          ? Shape{tile.rows, tile.cols}
                          : Shape{dynamic, dynamic};
  const Shape valid = {has_rows ? valid_extent(in, node.operands[has_address ? 1 : 0], "rows") : whole.rows,
                       has_cols ? valid_extent(in, node.operands.back(), "columns") : whole.cols};
  std::vector<Int> busy;
  for (const Slot carrier : in.exec.sites.all[site].carriers) {
    if (const auto* held = std::get_if<TileHandle>(&in.values[carrier])) busy.push_back((*held)->address);
  }
  in.count_steps(2 + length(busy) + (in.exec.job.inputs.contains(slot) ? bytes / 16 : 0));
  in.values[slot] = in.tiles.define(slot, address, valid, busy);
}

void assign(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 2, std::min<std::size_t>(node.results.size(), 1));
  const TileHandle& tile = in.tile(node.operands[0]);
  const std::optional<Int> address =
      checked_address(in, node.operands[1], tile->site, tile->declared_bytes());
  in.will_change(tile);
  tile->address = dynamic;
  if (address) in.tiles.move(*tile, *address);
  if (node.results.empty()) return;
  require(agree(in.type(node.results[0]), in.type(node.operands[0])), Id::syntax,
          "the result of pto.tassign must have the tile's type");
  in.values[node.results[0]] = tile;
}

void set_valid_shape(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 3, 0);
  const TileHandle& tile = in.tile(node.operands[0]);
  const TileType& type = in.type(node.operands[0]).tile;
  require(type.valid_rows == dynamic || type.valid_cols == dynamic, Id::illegal_operand,
          "pto.set_validshape needs a type with '?' in its valid shape");
  in.will_change(tile);
  const auto set = [&](Int& extent, Slot slot, Int fixed, std::string_view what) {
    const Int value = valid_extent(in, slot, what);
    require(fixed == dynamic || value == dynamic || value == fixed, Id::illegal_operand,
            "the type fixes {} valid {}, which cannot become {}", fixed, what, value);
    if (fixed == dynamic) extent = value;
  };
  set(tile->valid_rows, node.operands[1], type.valid_rows, "rows");
  set(tile->valid_cols, node.operands[2], type.valid_cols, "columns");
}

/// Gives `count` of the two valid extents, from `first` on.
template <std::size_t first, std::size_t count>
void get_valid_shape(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, count);
  const Tile& tile = *in.tile(node.operands[0]);
  require(tile.has_shape() || !in.is_real(), Id::illegal_operand,
          "{} has no valid shape yet; give it one with pto.set_validshape", tile);
  const std::array<Int, 2> extents = {tile.valid_rows, tile.valid_cols};
  for (std::size_t i = 0; i < count; ++i) {
    require(in.type(node.results[i]).kind == ir::Kind::index, Id::syntax,
            "the results of {} are of the type index", node.op->name);
    in.values[node.results[i]] =
        extents[first + i] == dynamic || in.exec.mode == Mode::survey ? Scalar() : Scalar(extents[first + i]);
  }
}

/// A new handle on the same storage, with the result's name and type.
Tile& derive(Interpreter& in, const Node& node, const Tile& parent) {
  const TileType& type = in.result_type(node, ir::Kind::tile).tile;
  // MX scales in the order of the cube unit are stored through a plain view of their bytes.
  const bool views_scales = node.op->name == "pto.treshape" && parent.type.layout == Layout::zz &&
                            parent.elem_bytes() == 1 && parent.space() == Space::ub;
  require((!type.is_boxed() && !parent.type.is_boxed()) || type.space != Space::ub || views_scales ||
              node.op->name == "pto.multi_tile_get" ||
              (node.op->name == "pto.subview" && type.layout == Layout::nz),
          Id::unsupported, "{} of a fractal Vec tile is not modelled", node.op->name);
  require(type.space == parent.space() && (type.is_boxed() == parent.type.is_boxed() || views_scales),
          Id::illegal_operand, "{} must keep the tile's location, and whether it is boxed", node.op->name);
  auto tile = std::make_shared<Tile>(parent);
  tile->type = type;
  tile->valid_rows = type.valid_rows;
  tile->valid_cols = type.valid_cols;
  tile->name = in.exec.program.slots[node.results[0]]->name;
  tile->where = node.op->where;
  in.values[node.results[0]] = tile;
  return *tile;
}

/// A window of whole boxes keeps its parent's pitch, as its rows or its columns.
void place_boxes(const Interpreter& in, Tile& tile, Tile parent, Shape size, std::optional<Int> row,
                 std::optional<Int> col) {
  const Shape box = parent.type.box();
  require((row.value_or(0) | size.rows) % box.rows == 0 && (col.value_or(0) | size.cols) % box.cols == 0,
          Id::illegal_operand, "a subview of {} must have offsets and sizes of whole {}x{} boxes", parent,
          box.rows, box.cols);
  parent.type.compact = Compact::no;
  const Matrix window =
      own_matrix(parent, in.model()).part({row.value_or(0), col.value_or(0), size.rows, size.cols});
  tile.type.rows = window.layout == Layout::nz ? parent.type.rows : size.rows;
  tile.type.cols = window.layout == Layout::nz ? size.cols : parent.type.cols;
  tile.address = row && col && parent.address != dynamic ? window.at(0, 0) : dynamic;
  window.for_each_part([&](const Strided& part) { tile.window = part; });
  tile.window.start = tile.address;
}

void follow_longer_pitch(const Interpreter& in, const Node& node, Tile& tile, const Tile& parent,
                         std::optional<Int> row, std::optional<Int> col) {
  if (!row || !col || tile.address == dynamic || !in.model().is_device()) return;
  const Int shift =
      reserved_by_ptoas(parent.type).offset_bytes(*row, *col) - parent.type.offset_bytes(*row, *col);
  if (shift == 0) return;
  tile.window.start = tile.address += shift;
  tile.storage.end = std::max(tile.storage.end, parent.address + program::slot_bytes(parent.type));
  // A move to NZ leaves that longer pitch too.
  if (parent.type.is_boxed() || in.reporter(node).repeats(Id::device_quirk, "longer pitch")) return;
  in.reporter(node)(
      Id::device_quirk,
      fmt::format("this subview starts {} bytes behind element [{}, {}] of {}", shift, *row, *col, parent),
      {"with compact=2, PTOAS counts a pitch that is one element longer, but no instruction does",
       "remove compact=2 from the tile's type"},
      "longer pitch");
}

void subview(Interpreter& in, const Node& node) {
  Interpreter::expect(node, node.operands.size() > 3 ? 5 : 3, 1);
  const Tile parent = *in.tile(node.operands[0]);
  const TileType& whole = in.type(node.operands[0]).tile;
  Tile& tile = derive(in, node, parent);
  const std::string* written = node.attribute("sizes");
  const std::vector<std::string> sizes = split(written == nullptr ? std::string_view() : *written, ',');
  const Shape size = {parse_integer(sizes.front()).value_or(0), parse_integer(sizes.back()).value_or(0)};
  require(sizes.size() == 2 && size.rows > 0 && size.cols > 0, Id::syntax,
          "a subview needs two positive sizes");
  require(
      tile.elem() == parent.elem() && (tile.type.layout == parent.type.layout || tile.space() == Space::l0a),
      Id::illegal_operand, "a subview must have its parent's element type and layout");

  const std::optional<Int> row = in.integer(node.operands[1]);
  const std::optional<Int> col = in.integer(node.operands[2]);
  require(row.value_or(0) >= 0 && col.value_or(0) >= 0 && row.value_or(0) <= whole.rows - size.rows &&
              col.value_or(0) <= whole.cols - size.cols,
          Id::out_of_range, "a {}x{} window at [{}, {}] does not lie within the {}x{} tile {}", size.rows,
          size.cols, row.value_or(0), col.value_or(0), whole.rows, whole.cols, parent);
  const auto set_valid = [&](Int& extent, std::size_t operand, Int window, std::string_view what) {
    const Int given = node.operands.size() > 3 ? valid_extent(in, node.operands[operand], what) : window;
    require(extent <= window &&
                (extent == dynamic || given == dynamic || extent == given || node.operands.size() == 3),
            Id::illegal_operand, "the result type has {} valid {}, but the subview has {}", extent, what,
            given == dynamic ? window : given);
    if (extent == dynamic && in.exec.mode != Mode::survey) extent = given;
  };
  set_valid(tile.valid_rows, 3, size.rows, "rows");
  set_valid(tile.valid_cols, 4, size.cols, "columns");

  if (parent.type.is_boxed()) {
    place_boxes(in, tile, parent, size, row, col);
    return follow_longer_pitch(in, node, tile, parent, row, col);
  }

  // A window that is narrower than its parent keeps the parent's physical shape, and so its pitch.
  const bool is_narrow = parent.is_dn() ? size.rows < parent.type.rows : size.cols < parent.type.cols;
  tile.type.rows = is_narrow ? parent.type.rows : size.rows;
  tile.type.cols = is_narrow ? parent.type.cols : size.cols;
  tile.address = row && col && parent.address != dynamic
                     ? parent.address + parent.type.offset_bytes(*row, *col)
                     : dynamic;
  const Shape lines = parent.is_dn() ? Shape{size.cols, size.rows} : size;
  tile.window =
      Strided{tile.address, lines.cols * tile.elem_bytes(), lines.rows, parent.as_nd().pitch_bytes()}
          .merged();
  follow_longer_pitch(in, node, tile, parent, row, col);
}

void reshape(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const Tile parent = *in.tile(node.operands[0]);
  const TileType& from = in.type(node.operands[0]).tile;
  Tile& tile = derive(in, node, parent);
  verify(tile.type);
  require(tile.type.bytes() == from.bytes(), Id::illegal_operand,
          "pto.treshape needs types of equal size, not of {} and {} bytes", from.bytes(), tile.type.bytes());
  tile.window = {tile.address, from.bytes()};
}

void bitcast(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const Tile parent = *in.tile(node.operands[0]);
  const TileType& from = in.type(node.operands[0]).tile;
  Tile& tile = derive(in, node, parent);
  require(tile.type.rows == from.rows && tile.type.cols == from.cols && tile.type.layout == from.layout,
          Id::illegal_operand, "pto.bitcast must keep the shape and the layout");
  require(!tile.type.is_boxed() || tile.elem_bytes() == parent.elem_bytes(), Id::unsupported,
          "pto.bitcast of a fractal tile to elements of another size is not modelled");
  require(tile.elem_bytes() <= parent.elem_bytes(), Id::illegal_operand, "pto.bitcast cannot widen {} to {}",
          parent.elem(), tile.elem());
  tile.type.rows = parent.type.rows;
  tile.type.cols = parent.type.cols;
  verify(tile.type);
}

/// The pointer stands for its tile.
void tile_pointer(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 1);
  const TileHandle& tile = in.tile(node.operands[0]);
  const ir::Type& pointer = in.result_type(node, ir::Kind::tile_pointer);
  require(pointer.elem == tile->elem() && pointer.tile.space == tile->space(), Id::illegal_operand,
          "the pointer must have the element type and the memory of {}", *tile);
  in.values[node.results[0]] = std::make_shared<Tile>(*tile);
}

void rotating_buffer(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 2, 1);
  const Tile all = *in.tile(node.operands[0], ir::Kind::multi_tile);
  const Int count = in.type(node.operands[0]).count;
  Tile& tile = derive(in, node, all);
  require(tile.type == all.type, Id::illegal_operand,
          "the result must have the type of the multi-tile's buffers");
  const std::optional<Int> index = in.integer(node.operands[1]);
  require(index.value_or(0) >= 0 && index.value_or(0) < count, Id::out_of_range,
          "there is no buffer {} among the {} of {}", index.value_or(0), count, all);
  tile.valid_rows = all.valid_rows;
  tile.valid_cols = all.valid_cols;
  set_address(tile, index && all.address != dynamic ? all.address + *index * program::slot_bytes(tile.type)
                                                    : dynamic);
}

}  // namespace

Int valid_extent(const Interpreter& in, Slot slot, std::string_view what) {
  const std::optional<Int> value = in.integer(slot);
  require(value.value_or(0) >= 0, Id::illegal_operand,
          "the number of valid {} must not be negative, but %{} is {}", what,
          in.exec.program.slots[slot]->name, value.value_or(0));
  require(value.value_or(0) <= limits::valid_extent, Id::limit, "{} valid {} pass the limit of {}",
          value.value_or(0), what, limits::valid_extent);
  // In a survey, it may change on a path that was not taken.
  return in.exec.mode == Mode::survey ? dynamic : value.value_or(dynamic);
}

Handlers tile_ops() {
  return {{"pto.alloc_tile", allocate},
          {"pto.alloc_multi_tile", allocate},
          {"pto.declare_tile", allocate},
          {"pto.tassign", assign},
          {"pto.set_validshape", set_valid_shape},
          {"pto.get_validshape", get_valid_shape<0, 2>},
          {"pto.tile_valid_rows", get_valid_shape<0, 1>},
          {"pto.tile_valid_cols", get_valid_shape<1, 1>},
          {"pto.subview", subview},
          {"pto.treshape", reshape},
          {"pto.bitcast", bitcast},
          {"pto.tile_buf_addr", tile_pointer},
          {"pto.multi_tile_get", rotating_buffer}};
}

}  // namespace tilesim::interp
