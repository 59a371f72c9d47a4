#include "oracle/cube/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace oracle::cube::script_detail {

/// The module and the function each open on a line of their own.
constexpr int kHeaderLines = 2;

std::string element_type(Type type) {
  return is_unsigned(type) ? "ui" + name_of(type).substr(1) : name_of(type);
}

std::string tile_type(const Tile& tile) {
  constexpr std::array kOrders = {"",
                                  ", blayout=col_major",
                                  ", blayout=col_major, slayout=row_major",
                                  ", blayout=row_major, slayout=col_major",
                                  ", blayout=row_major, slayout=row_major",
                                  ", blayout=col_major, slayout=row_major, fractal=1024"};
  std::string text = fmt::format("!pto.tile_buf<{}, {}x{}x{}, valid=", location_of(tile.place), tile.rows,
                                 tile.cols, element_type(tile.type));
  text += tile.is_dynamic ? "?x?" : fmt::format("{}x{}", tile.valid_rows, tile.valid_cols);
  text += kOrders[static_cast<int>(tile.form)];
  if (tile.pad != Pad::null) text += fmt::format(", pad={}", static_cast<int>(tile.pad));
  if (tile.compact != 0) text += fmt::format(", compact={}", tile.compact);
  return text + ">";
}

std::string attributes(const Drain& drain) {
  std::vector<std::string> list;
  if (drain.atomic) list.emplace_back("atomicType = #pto<atomic_type atomic_add>");
  if (drain.relu) list.emplace_back("reluPreMode = #pto<relu_pre_mode normal_relu>");
  return list.empty() ? "" : fmt::format(" {{{}}}", fmt::join(list, ", "));
}

}  // namespace oracle::cube::script_detail

namespace oracle::cube {

std::string Script::text() const {
  return fmt::format(
      "module {{\n  func.func @cube({}) attributes {{pto.kernel_kind = #pto.kernel_kind<cube>}} {{\n"
      "    {}\n    return\n  }}\n}}\n",
      fmt::join(arguments_, ", "), fmt::join(lines_, "\n    "));
}

int Script::add_buffer(Type type, const Lanes& elements) {
  const int buffer = static_cast<int>(buffers_.size());
  const int size = size_of(type);
  std::vector<std::uint8_t>& bytes = buffers_.emplace_back(elements.size() * size);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::uint8_t>(elements[i / size] >> (8 * (i % size)));
  }
  core_.global.emplace_back(bytes);
  arguments_.push_back(
      fmt::format("%{}: !pto.ptr<{}>", buffer_name(buffer), script_detail::element_type(type)));
  return buffer;
}

std::string Script::define(const std::string& expression) {
  std::string name = fmt::format("%v{}", lines_.size());
  lines_.push_back(name + " = " + expression);
  return name;
}

std::string Script::constant(const std::string& literal, const std::string& type) {
  return define("arith.constant " + literal + " : " + type);
}

std::string Script::index(int value) {
  const auto [entry, is_new] = indices_.try_emplace(value, fmt::format("%c{}", value));
  if (is_new) lines_.push_back(fmt::format("{} = arith.constant {} : index", entry->second, value));
  return entry->second;
}

std::string Script::indices(const std::vector<int>& values) {
  std::string text;
  for (const int value : values) text += (text.empty() ? "" : ", ") + index(value);
  return text;
}

std::string Script::word(Bits bits) { return constant(std::to_string(bits), "i64"); }

Script::Operand Script::operand(const Tile& tile) {
  std::string text = "pto.alloc_tile addr = " + word(tile.address);
  if (tile.is_dynamic) {
    text += " valid_row = " + index(tile.valid_rows);
    text += " valid_col = " + index(tile.valid_cols);
  }
  const std::string type = script_detail::tile_type(tile);
  return {define(text + " : " + type), type};
}

Script::Operand Script::operand(const View& view) {
  const std::string element = script_detail::element_type(view.type);
  const std::string whole_type = fmt::format("!pto.tensor_view<{}x{}>", fmt::join(view.shape, "x"), element);
  const std::string type =
      fmt::format("!pto.partition_tensor_view<{}x{}>", fmt::join(view.sizes, "x"), element);
  const std::string shape = indices(view.shape);
  const std::string strides = indices(view.strides);
  const std::string offsets = indices(view.offsets);
  const std::string sizes = indices(view.sizes);
  const std::string tensor = define(
      fmt::format("pto.make_tensor_view %{}, shape = [{}], strides = [{}] {{layout = #pto.layout<{}>}} : {}",
                  buffer_name(view.buffer), shape, strides, spelling_of(view.form), whole_type));
  return {define(fmt::format("pto.partition_view {}, offsets = [{}], sizes = [{}] : {} -> {}", tensor,
                             offsets, sizes, whole_type, type)),
          type};
}

std::string Script::scaling_clause(const Drain& drain) {
  return drain.scaling ? " fp " + operand(*drain.scaling).typed() : "";
}

void Script::instruction(const std::string& mnemonic, const std::string& ins, const Operand& out,
                         const Drain& drain) {
  lines_.push_back(
      fmt::format("pto.{} ins({}) outs({}){}", mnemonic, ins, out.typed(), script_detail::attributes(drain)));
  core_.line = script_detail::kHeaderLines + static_cast<int>(lines_.size());
}

void Script::tload(const Tile& dst, const View& src) {
  const std::string ins = operand(src).typed();
  instruction("tload", ins, operand(dst));
  load(core_, dst, src);
}

void Script::tstore(const View& dst, const Tile& src, const Drain& drain) {
  std::string ins = operand(src).typed();
  ins += scaling_clause(drain);
  if (drain.word) ins += ", " + word(*drain.word) + " : i64";
  instruction("tstore", ins, operand(dst), drain);
  if (src.place == Place::acc) {
    store_acc(core_, dst, src, drain);
  } else {
    store_mat(core_, dst, src);
  }
}

void Script::texpands(const Tile& dst, Bits scalar) {
  const std::string literal = is_float(dst.type) ? fmt::format("0x{:0{}X}", scalar, 2 * size_of(dst.type))
                                                 : fmt::format("{:.0f}", value_of(dst.type, scalar));
  const Operand in = {constant(literal, name_of(dst.type)), name_of(dst.type)};
  instruction("texpands", in.typed(), operand(dst));
  expand(core_, dst, scalar);
}

void Script::tfillpad(const Tile& dst, const Tile& src) {
  const std::string ins = operand(src).typed();
  instruction("tfillpad", ins, operand(dst));
  fill_pad(core_, dst, src);
}

void Script::tmov(const Tile& dst, const Tile& src, const Drain& drain) {
  std::string ins = operand(src).typed();
  if (drain.scaling) ins += ", " + operand(*drain.scaling).typed();
  if (drain.word) ins += ", " + word(*drain.word) + " : i64";
  instruction("tmov", ins, operand(dst), drain);
  if (src.place == Place::acc) {
    insert_acc(core_, dst, src, {}, drain);
  } else if (dst.place == Place::left || dst.place == Place::right) {
    feed(core_, dst, src, {});
  } else {
    move_row(core_, dst, src);
  }
}

void Script::textract(const Tile& dst, const Tile& src, Corner corner, const Drain& drain) {
  const Operand in = operand(src);
  std::string ins = in.name + ", " + indices({corner.i, corner.j});
  if (drain.word) ins += ", " + word(*drain.word);
  ins += " : " + in.type + (drain.word ? ", index, index, i64" : ", index, index") + scaling_clause(drain);
  instruction("textract", ins, operand(dst), drain);
  if (src.place == Place::acc) {
    extract_acc(core_, dst, src, corner, drain);
  } else {
    feed(core_, dst, src, corner);
  }
}

void Script::tinsert(const Tile& dst, const Tile& src, Corner corner, const Drain& drain) {
  const Operand in = operand(src);
  std::string ins = in.name + ", " + indices({corner.i, corner.j}) + " : " + in.type + ", index, index";
  ins += scaling_clause(drain);
  if (drain.word) ins += " pre_quant " + word(*drain.word) + " : i64";
  instruction("tinsert", ins, operand(dst), drain);
  insert_acc(core_, dst, src, corner, drain);
}

void Script::tmatmul(const Product& product) {
  std::vector<Tile> tiles = {product.left, product.right};
  if (product.acc_in) tiles.insert(tiles.begin(), *product.acc_in);
  if (product.bias) tiles.push_back(*product.bias);
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const Tile& tile : tiles) {
    const Operand in = operand(tile);
    names.push_back(in.name);
    types.push_back(in.type);
  }
  const std::string start = product.bias ? ".bias" : product.acc_in ? ".acc" : "";
  instruction((product.is_gemv ? "tgemv" : "tmatmul") + start,
              fmt::format("{} : {}", fmt::join(names, ", "), fmt::join(types, ", ")), operand(product.acc));
  multiply(core_, product);
}

}  // namespace oracle::cube
