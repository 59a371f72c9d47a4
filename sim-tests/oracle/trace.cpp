#include "oracle/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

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
  if (tile.compact != 0) text += fmt::format(", compact={}", tile.compact);
  return text + ">";
}

/// An extent of 0 is legal only at run time.
std::string view_type(const char* kind, const std::vector<int>& shape, Type type, bool dynamic_rows = false,
                      bool dynamic_cols = false) {
  std::string extents;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool dynamic =
        (dynamic_rows && axis + 2 == shape.size()) || (dynamic_cols && axis + 1 == shape.size());
    extents += extent(shape[axis], dynamic || shape[axis] == 0) + "x";
  }
  return fmt::format("!pto.{}<{}{}>", kind, extents, element(type));
}

std::string attribute(const std::string& mnemonic, const std::string& key, const std::string& value) {
  static const std::map<std::string, std::string> kinds = {{"atomicType", "atomic_type"},
                                                           {"cmpMode", "cmp"},
                                                           {"coalesce", "coalesce"},
                                                           {"gatherOob", "gather_oob"},
                                                           {"quant_type", "quant_type"},
                                                           {"rmode", "round_mode"},
                                                           {"satmode", "saturation_mode"},
                                                           {"scatterAtomicOp", "scatter_atomic_op"},
                                                           {"scatterConflict", "scatter_conflict"},
                                                           {"scatterOob", "scatter_oob"}};
  if (kinds.contains(key)) return fmt::format("#pto<{} {}>", kinds.at(key), value);
  if (key == "precisionType") {
    const bool divides = mnemonic.find("div") != std::string::npos;
    const std::string kind = divides ? "div" : mnemonic == "tpows" ? "pow" : mnemonic.substr(1);
    return fmt::format("#pto<{}_precision {}>", kind, value);
  }
  return value == "true" || value == "false" ? value : value + " : i32";
}

std::string attributes(const Instruction& instruction) {
  std::vector<std::string> entries;
  for (const auto& [key, value] : instruction.attributes) {
    entries.push_back(key + " = " + attribute(instruction.mnemonic(), key, value));
  }
  return entries.empty() ? "" : fmt::format(" {{{}}}", fmt::join(entries, ", "));
}

}  // namespace oracle::spelling

namespace oracle {

std::string Trace::constant(int value, const std::string& type) {
  const char* prefix = type == "index" ? "c" : type == "i64" ? "at" : "n";
  const std::string name = fmt::format("{}{}{}", prefix, value < 0 ? "_" : "", std::abs(value));
  if (types_.emplace(name, type).second) line(fmt::format("%{} = arith.constant {} : {}", name, value, type));
  return "%" + name;
}

std::string Trace::argument(const std::string& name, const std::string& type, Bits bits, int bytes) {
  if (!types_.emplace(name, type).second) return name;
  arguments_.push_back(fmt::format("%{}: {}", name, type));
  for (int i = 0; i < bytes; ++i) inputs_[name].push_back(static_cast<std::uint8_t>(bits >> (8 * i)));
  return name;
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
  stated.compact = parent.compact;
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

std::string Trace::scalar(const Instruction& instruction, char letter) {
  if (letter == 'n')
    return constant(static_cast<int>(value_of(Type::i32, instruction.scalar)), "i32").substr(1);
  const Type type = instruction.scalar_type().value_or(Type::i32);
  const bool signless = is_unsigned(type) && letter != 'u';
  return argument(kScalar + instruction.scalar_suffix, spelling::element(type).substr(signless ? 1 : 0),
                  instruction.scalar, size_of(type));
}

std::vector<std::string> Trace::inputs_of(const Instruction& instruction) {
  std::vector<std::string> names;
  auto next = instruction.ins.begin();
  for (const char letter : instruction.form() + std::string(instruction.ins.size(), 't')) {
    if (letter == 't') {
      if (next == instruction.ins.end()) continue;
      alloc(*next);
      names.push_back(next++->name);
    } else if (letter == 'v') {
      names.push_back(partition(instruction.view.value()));
    } else if (letter == 'w') {
      names.push_back(constant(instruction.corner.row).substr(1));
      names.push_back(constant(instruction.corner.col).substr(1));
    } else if (letter == 'k') {
      for (std::size_t i = 0; i < instruction.words.size(); ++i)
        names.push_back(argument(fmt::format("word{}", i), "i32", instruction.words[i], 4));
    } else if (letter != '{') {
      names.push_back(scalar(instruction, letter));
    }
  }
  return names;
}

std::vector<std::string> Trace::outputs_of(const Instruction& instruction) {
  if (instruction.outs.empty()) return {partition(instruction.view.value())};
  std::vector<std::string> names;
  for (const Tile& tile : instruction.outs) {
    alloc(tile);
    names.push_back(tile.name);
  }
  if (instruction.attributes.contains("exhausted")) {
    types_["executed"] = "vector<4xi16>";
    line("%executed = arith.constant dense<0> : vector<4xi16>");
    names.emplace_back("executed");
  }
  return names;
}

std::string Trace::list(const std::vector<std::string>& names, const std::string& before_types) {
  std::vector<std::string> types;
  types.reserve(names.size());
  for (const std::string& name : names) types.push_back(types_.at(name));
  return fmt::format("%{}{} : {}", fmt::join(names, ", %"), before_types, fmt::join(types, ", "));
}

void Trace::add(const Instruction& instruction) {
  const std::vector<std::string> in_names = inputs_of(instruction);
  const std::string outs = list(outputs_of(instruction));
  std::string ins = list(in_names);
  std::string after;
  if (const std::string pattern = instruction.attribute("maskPattern", ""); !pattern.empty()) {
    ins = list(in_names, ", {maskPattern = #pto.mask_pattern<" + pattern + ">}");
    ins += ", \"" + instruction.attribute("axis", "row") + "\"";
  } else if (instruction.form().ends_with('{')) {
    ins = list(in_names, spelling::attributes(instruction));
  } else {
    after = spelling::attributes(instruction);
  }
  line(fmt::format("pto.{} ins({}) outs({}){}", instruction.mnemonic(), ins, outs, after));
}

std::string Trace::partition(const GlobalView& view) {
  const std::string pointer = kPointer + view.pointer_suffix;
  argument(pointer, fmt::format("!pto.ptr<{}>", spelling::element(view.type)), 0, 0);
  const std::string suffix = types_.contains("part") ? std::to_string(types_.size()) : "";
  const std::string whole = spelling::view_type("tensor_view", view.shape, view.type);
  const std::string part = spelling::view_type("partition_tensor_view", view.sizes, view.type,
                                               view.dynamic_rows, view.dynamic_cols);
  const char* layout = view.layout == Layout::nd ? "nd" : view.layout == Layout::dn ? "dn" : "nz";
  const std::string shape = constants(view.shape);
  const std::string strides = constants(view.strides);
  const std::string offsets = constants(view.offsets);
  std::vector<std::string> sizes;
  sizes.reserve(view.sizes.size());
  for (const int size : view.sizes)
    sizes.push_back(size == 0 ? "%" + argument("none", "index", 0, 8) : constant(size));
  line(fmt::format(
      "%whole{} = pto.make_tensor_view %{}, shape = {}, strides = {} {{layout = #pto.layout<{}>}} : {}",
      suffix, pointer, shape, strides, layout, whole));
  line(fmt::format("%part{} = pto.partition_view %whole{}, offsets = {}, sizes = [{}] : {} -> {}", suffix,
                   suffix, offsets, fmt::join(sizes, ", "), whole, part));
  types_["part" + suffix] = part;
  return "part" + suffix;
}

void Trace::tload(const Tile& tile, const GlobalView& view) {
  add({"tload", {}, {tile}, false, 0, {}, view});
}

std::string Trace::text() const {
  return fmt::format("func.func @kernel({}) {{\n{}  return\n}}\n", fmt::join(arguments_, ", "), body_);
}

}  // namespace oracle
