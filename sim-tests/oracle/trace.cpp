#include "oracle/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace oracle::spelling {

std::string element(Type type) { return is_unsigned(type) ? "ui" + name_of(type).substr(1) : name_of(type); }

std::string extent(int value, bool dynamic) { return dynamic ? "?" : std::to_string(value); }

std::string tile_type(const Tile& tile) {
  std::string text = fmt::format("!pto.tile_buf<vec, {}x{}x{}", tile.rows, tile.cols, element(tile.type));
  if (tile.dynamic_rows || tile.dynamic_cols || tile.valid_rows != tile.rows ||
      tile.valid_cols != tile.cols) {
    text += fmt::format(", valid={}x{}", extent(tile.valid_rows, tile.dynamic_rows),
                        extent(tile.valid_cols, tile.dynamic_cols));
  }
  switch (tile.layout) {
    case Layout::nd: break;
    case Layout::dn: text += ", blayout=col_major"; break;
    case Layout::nz: text += ", blayout=col_major, slayout=row_major"; break;
    case Layout::zn: text += ", blayout=row_major, slayout=col_major"; break;
    case Layout::zz: text += ", blayout=row_major, slayout=row_major"; break;
    case Layout::nn: text += ", blayout=col_major, slayout=col_major"; break;
  }
  if (tile.fractal != 512) text += fmt::format(", fractal={}", tile.fractal);
  if (tile.pad != Pad::null) text += fmt::format(", pad={}", static_cast<int>(tile.pad));
  return text + ">";
}

std::string view_type(const char* kind, const std::vector<int>& shape, Type type) {
  return fmt::format("!pto.{}<{}x{}>", kind, fmt::join(shape, "x"), element(type));
}

}  // namespace oracle::spelling

namespace oracle {

std::string mnemonic_of(const Instruction& instruction) {
  const std::string direction = instruction.minimum ? "min" : "max";
  switch (instruction.op) {
    case Op::tcolargmax: return "tcolarg" + direction;
    case Op::tmax: return "t" + direction;
    case Op::tadds: return "tadds";
    case Op::texpands: return "texpands";
    case Op::tmov: return "tmov";
    case Op::tfillpad: return "tfillpad";
    case Op::tcolmax: return "tcol" + direction;
    case Op::tpartargmax: return "tpartarg" + direction;
    case Op::trowmax: return "trow" + direction;
    case Op::trowargmax: return "trowarg" + direction;
  }
  return "";
}

std::string Trace::constant(int value, const std::string& type) {
  const std::string name = fmt::format("{}{}", type == "index" ? "c" : "at", value);
  if (types_.emplace(name, type).second) line(fmt::format("%{} = arith.constant {} : {}", name, value, type));
  return "%" + name;
}

std::string Trace::constants(const std::vector<int>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const int value : values) names.push_back(constant(value));
  return fmt::format("[{}]", fmt::join(names, ", "));
}

void Trace::alloc(const Tile& tile) {
  if (!types_.emplace(tile.name, spelling::tile_type(tile)).second) return;
  std::string text = fmt::format("%{} = pto.alloc_tile addr = {}", tile.name, constant(tile.address, "i64"));
  if (tile.dynamic_rows) text += " valid_row = " + constant(tile.valid_rows);
  if (tile.dynamic_cols) text += " valid_col = " + constant(tile.valid_cols);
  line(text + " : " + types_[tile.name]);
}

void Trace::subview(const Tile& parent, const std::string& name, const Window& window) {
  alloc(parent);
  Tile stated{name, parent.type, window.rows, window.cols};
  stated.layout = parent.layout;
  stated.pad = parent.pad;
  types_[name] = spelling::tile_type(stated);
  line(fmt::format("%{} = pto.subview %{}{} sizes [{}, {}] : {} -> {}", name, parent.name,
                   constants({window.row, window.col}), window.rows, window.cols, types_[parent.name],
                   types_[name]));
}

void Trace::treshape(const Tile& from, const Tile& to) {
  alloc(from);
  types_[to.name] = spelling::tile_type(to);
  line(fmt::format("%{} = pto.treshape %{} : {} -> {}", to.name, from.name, types_[from.name],
                   types_[to.name]));
  if (to.dynamic_rows || to.dynamic_cols) {
    const std::string rows = constant(to.valid_rows);
    const std::string cols = constant(to.valid_cols);
    line(fmt::format("pto.set_validshape %{}, {}, {} : {}", to.name, rows, cols, types_[to.name]));
  }
}

std::string Trace::operands(const std::vector<Tile>& tiles, const std::string& scalar_type) {
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const Tile& tile : tiles) {
    alloc(tile);
    names.push_back("%" + tile.name);
    types.push_back(types_[tile.name]);
  }
  if (!scalar_type.empty()) {
    names.push_back(std::string("%") + kScalar);
    types.push_back(scalar_type);
  }
  return fmt::format("{} : {}", fmt::join(names, ", "), fmt::join(types, ", "));
}

void Trace::add(const Instruction& instruction) {
  std::string scalar_type;
  if (instruction.op == Op::tadds || instruction.op == Op::texpands) {
    const Type type = instruction.outs[0].type;
    scalar_type = spelling::element(type);
    arguments_.push_back(fmt::format("%{}: {}", kScalar, scalar_type));
    for (int i = 0; i < size_of(type); ++i) {
      inputs_[kScalar].push_back(static_cast<std::uint8_t>(instruction.scalar >> (8 * i)));
    }
  }
  const std::string ins = operands(instruction.ins, scalar_type);
  const std::string outs = operands(instruction.outs);
  line(fmt::format("pto.{} ins({}) outs({})", mnemonic_of(instruction), ins, outs));
}

std::string Trace::partition(const GlobalView& view) {
  arguments_.push_back(fmt::format("%{}: !pto.ptr<{}>", kPointer, spelling::element(view.type)));
  const std::string whole = spelling::view_type("tensor_view", view.shape, view.type);
  const std::string part = spelling::view_type("partition_tensor_view", view.sizes, view.type);
  const char* layout = view.layout == Layout::nd ? "nd" : view.layout == Layout::dn ? "dn" : "nz";
  const std::string shape = constants(view.shape);
  const std::string strides = constants(view.strides);
  const std::string offsets = constants(view.offsets);
  const std::string sizes = constants(view.sizes);
  line(fmt::format(
      "%whole = pto.make_tensor_view %{}, shape = {}, strides = {} {{layout = #pto.layout<{}>}} : {}",
      kPointer, shape, strides, layout, whole));
  line(fmt::format("%part = pto.partition_view %whole, offsets = {}, sizes = {} : {} -> {}", offsets, sizes,
                   whole, part));
  return "%part : " + part;
}

void Trace::tload(const Tile& tile, const GlobalView& view) {
  const std::string part = partition(view);
  line(fmt::format("pto.tload ins({}) outs({})", part, operands({tile})));
}

void Trace::tstore(const Tile& tile, const GlobalView& view) {
  const std::string part = partition(view);
  line(fmt::format("pto.tstore ins({}) outs({})", operands({tile}), part));
}

std::string Trace::text() const {
  return fmt::format("func.func @kernel({}) {{\n{}  return\n}}\n", fmt::join(arguments_, ", "), body_);
}

}  // namespace oracle
