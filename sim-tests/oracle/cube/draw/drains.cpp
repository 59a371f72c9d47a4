// Draws the instructions that read an Acc.
#include <algorithm>

#include "oracle/cube/draw/drawing.hpp"

namespace oracle::cube::drains_detail {

enum class Way { store, move, insert, extract };

Type draw_type(Drawing& drawing, Way way, Type from, bool quantises) {
  const bool is_store = way == Way::store;
  std::vector<Type> types;
  if (!quantises) {
    if (from == Type::f32) types = {Type::f16, Type::bf16};
    if (is_store || drawing.is_a5()) types.push_back(from);
  } else if (drawing.is_a5()) {
    types = {Type::i8, Type::u8, Type::f16, Type::bf16};
    if (is_store && from == Type::f32) types.push_back(from);
  } else {
    types = {Type::i8};
    if (is_store || from == Type::i32) types.push_back(Type::u8);
    if (from == Type::i32) types.push_back(Type::f16);
  }
  return drawing.random.pick(types);
}

/// Its scale is often a power of two, which leaves the product exact and makes ties. The ignored bits are
/// noise.
Bits draw_word(Random& random) {
  const Bits exponent = random.percent(90) ? random.between(115, 128) : random.between(1, 254);
  const Bits fraction = random.between(0, random.percent(60) ? 0x1FFF : 0x7FFFFF);
  const Bits is_negative = random.percent(15);
  const Bits offset = random.percent(50) ? random.between(0, 511) : random.pick({0, 3, 511});
  const Bits is_signed = random.percent(50);
  return is_signed << 46 | offset << 37 | is_negative << 31 | exponent << 23 | fraction;
}

Tile fed_scaling(Drawing& drawing, int cols) {
  const Tile src = drawing.loaded_row(Type::i64, cols, cols, [&] { return draw_word(drawing.random); });
  Tile scaling = {Place::scaling, Form::nd, Type::i64, 1, cols};
  drawing.place(scaling);
  drawing.script.tmov(scaling, src);
  return scaling;
}

void store(Drawing& drawing, Tile acc, Type type, Drain drain) {
  Random& random = drawing.random;
  drain.atomic = type != Type::u8 && random.percent(30);
  if (acc.rows > 1 && random.percent(30)) {
    const int width = type == Type::f32 ? random.pick({8, 16}) : std::max(16, block_elems(type));
    acc.valid_rows = up(acc.valid_rows, 16);
    acc.valid_cols = up(acc.valid_cols, std::max(width, 16));
    drawing.script.tstore(drawing.view(type, Form::nz, nz_sizes(drawing, acc, width)), acc, drain);
    return;
  }
  const int rows = acc.is_dynamic && drawing.slips(20) ? drawing.extent(acc.rows) : acc.valid_rows;
  const View view =
      drawing.view(type, Form::nd, {rows, acc.valid_cols}, {std::max(0, acc.valid_rows - rows), 0});
  drawing.script.tstore(view, acc, drain);
  if (drain.atomic && random.percent(30)) drawing.script.tstore(view, acc, drain);
}

Form draw_form(Drawing& drawing, Way way, Type type) {
  if (way == Way::move && drawing.is_a5() && drawing.random.percent(45)) {
    return drawing.random.pick({Form::nd, Form::dn});
  }
  if (size_of(type) < 4) return Form::nz;
  return type == Type::f32 && way != Way::extract && drawing.random.percent(50) ? Form::nz : Form::acc;
}

Tile to_mat(Drawing& drawing, Way way, const Tile& acc, Type type, const Drain& drain) {
  Random& random = drawing.random;
  Tile dst = {Place::mat,    draw_form(drawing, way, type), type, acc.rows, acc.cols, acc.valid_rows,
              acc.valid_cols};
  dst.is_dynamic = acc.is_dynamic;
  const int v = dst.own_layout().box_width();
  Corner corner;
  if (way == Way::extract) {
    dst.rows = 16 * random.between(1, acc.rows / 16);
    dst.cols = v * random.between(1, acc.cols / v);
    corner = {random.between(0, acc.rows - dst.rows), 16 * random.between(0, (acc.cols - dst.cols) / 16)};
    dst.valid_rows = drawing.extent(dst.rows);
    dst.valid_cols = drawing.extent(dst.cols);
  } else if (way == Way::insert) {
    corner = {random.pick({0, 16, random.between(1, 20)}), v * random.between(0, 2)};
    dst.valid_rows += corner.i;
    dst.valid_cols += corner.j;
    dst.rows = up(corner.i + acc.rows, 16);
    dst.cols += corner.j;
  } else if (drawing.is_a5()) {
    if (random.percent(30)) dst.rows += 16;
    if (dst.form == Form::dn) dst.rows = up(dst.rows, block_elems(type));
  }
  drawing.place(dst);

  if (way == Way::move) drawing.script.tmov(dst, acc, drain);
  if (way == Way::insert) drawing.script.tinsert(dst, acc, corner, drain);
  if (way == Way::extract) drawing.script.textract(dst, acc, corner, drain);
  return dst;
}

}  // namespace oracle::cube::drains_detail

namespace oracle::cube {

std::optional<Tile> draw_drain(Drawing& drawing, Tile acc) {
  using drains_detail::Way;
  Random& random = drawing.random;
  const Way way = acc.rows == 1 || random.percent(50)
                      ? Way::store
                      : random.pick({Way::move, Way::move, Way::insert, Way::extract});
  // a2a3 has no plain way from i32 to Mat.
  const bool quantises =
      random.percent(50) || (way != Way::store && acc.type == Type::i32 && !drawing.is_a5());
  const Type type = drains_detail::draw_type(drawing, way, acc.type, quantises);

  if (random.percent(15)) acc.valid_rows = drawing.extent(acc.rows);
  if (random.percent(15)) acc.valid_cols = drawing.extent(acc.cols);
  if (drawing.slips(15)) acc.compact = 1 - acc.compact;
  if (size_of(type) == 1) acc.cols = up(acc.cols, 32);

  Drain drain = {.relu = random.percent(30)};
  if (quantises && random.percent(50)) {
    drain.scaling = drains_detail::fed_scaling(drawing, acc.cols);
  } else if (quantises) {
    drain.word = drains_detail::draw_word(random);
  }
  if (way != Way::store) return drains_detail::to_mat(drawing, way, acc, type, drain);
  drains_detail::store(drawing, acc, type, drain);
  return {};
}

}  // namespace oracle::cube
