// Draws products, together with the moves that bring their operands.
#include <algorithm>

#include "oracle/cube/draw/drawing.hpp"

namespace oracle::cube::products_detail {

struct Plan {
  Type type = Type::f16;
  int m = 0;
  int k = 0;
  int n = 0;
  bool is_gemv = false;
  bool is_dynamic = false;
};

/// What the sides and the corner of a window are multiples of.
struct Steps {
  int rows = 0;
  int cols = 0;
};

Steps box_of(Type type, bool is_zn) {
  return is_zn ? Steps{block_elems(type), 16} : Steps{16, block_elems(type)};
}
Steps square_of(Type type) { return type == Type::i8 ? Steps{32, 32} : Steps{16, 16}; }

/// A Left or Right tile around its valid region. Unless it is compact, only a slip changes its pitch.
Tile operand_tile(Drawing& drawing, Place place, Type type, Steps valid, bool is_crossed) {
  Random& random = drawing.random;
  const bool is_left = place == Place::left;
  Tile tile = {place,     is_left ? drawing.script.chip().left_form() : Form::zn, type, 0, 0, valid.rows,
               valid.cols};
  tile.compact = random.pick({0, 0, 0, 1, 1, 1, 2});
  const bool counts_as_compact = tile.is_compact() || (type == Type::i8 && (drawing.is_a5() || !is_left));
  const bool is_square = is_crossed && (!counts_as_compact || random.percent(50));
  const Steps steps = is_square ? square_of(type) : box_of(type, !is_left);
  tile.rows = up(valid.rows, steps.rows);
  tile.cols = up(valid.cols, steps.cols);
  const bool rows_are_pitch = tile.form == Form::nz;
  if (tile.is_compact() || !rows_are_pitch ? random.percent(25) : drawing.slips(30)) tile.rows += steps.rows;
  if (tile.is_compact() || rows_are_pitch ? random.percent(25) : drawing.slips(30)) tile.cols += steps.cols;
  return tile;
}

/// A crossed move rounds both sides up, and may write behind its tile.
void place_operand(Drawing& drawing, Tile& tile, bool is_crossed) {
  const int g = square_of(tile.type).rows;
  drawing.place(tile, is_crossed ? up(tile.rows, g) * up(tile.cols, g) * size_of(tile.type) : 0);
}

void feed_boxed(Drawing& drawing, const Tile& dst, bool is_crossed) {
  Random& random = drawing.random;
  const bool is_zn = (dst.place == Place::left) == is_crossed;
  const Steps sides = is_crossed ? square_of(dst.type) : box_of(dst.type, is_zn);
  const Steps corners = drawing.is_a5() ? box_of(dst.type, is_zn) : sides;
  const bool is_move = dst.rows % sides.rows == 0 && dst.cols % sides.cols == 0 && random.percent(40);

  Tile src = {Place::mat, is_zn ? Form::zn : Form::nz, dst.type, dst.rows, dst.cols};
  Corner corner;
  if (!is_move) {
    corner = {corners.rows * random.pick({0, 0, 1}), corners.cols * random.pick({0, 0, 1})};
    src.rows = up(corner.i + up(dst.rows, sides.rows), sides.rows) + sides.rows * random.pick({0, 0, 1});
    src.cols = up(corner.j + up(dst.cols, sides.cols), sides.cols) + sides.cols * random.pick({0, 0, 1});
  }
  src.valid_rows = corner.i + (drawing.slips(10) ? drawing.extent(dst.rows) : dst.valid_rows);
  src.valid_cols = corner.j + (drawing.slips(10) ? drawing.extent(dst.cols) : dst.valid_cols);
  src.is_dynamic = dst.is_dynamic;
  drawing.place(src);
  fill_boxed(drawing, src);
  if (is_move) {
    drawing.script.tmov(dst, src);
    return;
  }
  if (random.percent(20)) src.valid_rows = drawing.extent(src.rows);
  drawing.script.textract(dst, src, corner);
}

void feed_row(Drawing& drawing, const Tile& dst) {
  const bool is_move = drawing.random.percent(40);
  const int j = is_move ? 0 : drawing.random.between(0, 1) * 512 / size_of(dst.type);
  const Tile src = drawing.loaded_row(dst.type, j + dst.cols, j + dst.valid_cols,
                                      [&] { return drawing.element(dst.type); });
  if (is_move) {
    drawing.script.tmov(dst, src);
  } else {
    drawing.script.textract(dst, src, {0, j});
  }
}

Tile fed_bias(Drawing& drawing, const Tile& acc) {
  Type type = acc.type;
  if (type == Type::f32)
    type = drawing.random.pick({Type::f32, Type::f16, drawing.is_a5() ? Type::bf16 : Type::f16});
  const int cols = up(acc.cols, drawing.is_a5() ? 16 : 64 / size_of(type));
  const int count = drawing.slips(20) ? drawing.extent(acc.valid_cols) : acc.valid_cols;
  Tile src = drawing.loaded_row(type, cols, count, [&] { return drawing.element(type); });
  src.valid_cols = acc.valid_cols;
  Tile bias = {Place::bias, Form::nd, acc.type, 1, cols, 1, acc.valid_cols};
  bias.is_dynamic = src.is_dynamic = acc.is_dynamic;
  drawing.place(bias);
  drawing.script.tmov(bias, src);
  return bias;
}

Tile acc_tile(Drawing& drawing, const Plan& plan) {
  Tile acc = {Place::acc,     Form::acc,      plan.type == Type::i8 ? Type::i32 : Type::f32,
              up(plan.m, 16), up(plan.n, 16), plan.m,
              plan.n};
  acc.compact = drawing.random.pick({0, 0, 1});
  if (acc.is_compact() ? drawing.random.percent(40) : drawing.slips(30)) acc.rows += 16;
  if (drawing.random.percent(30)) acc.cols = up(acc.cols + 1, 32);
  if (plan.is_gemv && drawing.random.percent(30)) acc.rows = 1;
  return acc;
}

/// With run-time valid shapes the compiler wants the physical ones to fit together, and no more.
void make_dynamic(Drawing& drawing, Product& product) {
  auto& [left, right, acc, is_gemv, bias, acc_in] = product;
  const int step = square_of(left.type).rows;
  left.is_dynamic = right.is_dynamic = acc.is_dynamic = true;
  acc.rows = left.rows;
  left.cols = right.rows = up(std::max(left.cols, right.rows), step);
  acc.cols = right.cols;
  if (drawing.random.percent(30)) {
    int& ignored = is_gemv ? left.valid_cols : right.valid_rows;
    ignored = drawing.slips(50) ? drawing.extent(left.cols) : std::min(left.cols, ignored + 20);
  }
}

/// Brings both operands, and leaves the Acc without an address.
Product fed_product(Drawing& drawing, const Plan& plan, const std::optional<Tile>& source) {
  Random& random = drawing.random;
  const bool is_row = plan.is_gemv && random.percent(85);
  const bool crosses_left = !is_row && !source && random.percent(40);
  const bool crosses_right = random.percent(50);
  Product product = {operand_tile(drawing, Place::left, plan.type, {plan.m, plan.k}, crosses_left),
                     operand_tile(drawing, Place::right, plan.type, {plan.k, plan.n}, crosses_right),
                     acc_tile(drawing, plan), plan.is_gemv};
  Tile& left = product.left;
  if (is_row) {
    left.rows = 1;
    left.cols = up(std::max(plan.k, product.right.rows), 512 / size_of(plan.type));
  } else if (source) {
    left.rows = source->rows;
    left.cols = source->cols;
    left.compact = 1;
  }
  if (plan.is_dynamic) make_dynamic(drawing, product);

  place_operand(drawing, left, crosses_left);
  place_operand(drawing, product.right, crosses_right);
  if (is_row) {
    feed_row(drawing, left);
  } else if (source) {
    drawing.script.textract(left, *source, {});
  } else {
    feed_boxed(drawing, left, crosses_left);
  }
  feed_boxed(drawing, product.right, crosses_right);
  return product;
}

Plan draw_plan(Drawing& drawing, const std::optional<Tile>& source) {
  Random& random = drawing.random;
  if (source) {
    return {source->type, source->valid_rows, source->valid_cols, drawing.extent(20)};
  }
  Plan plan = {random.pick({Type::i8, Type::f16, Type::bf16, Type::f32})};
  plan.is_gemv = random.percent(20);
  plan.is_dynamic = random.percent(plan.is_gemv ? 15 : 30);
  plan.m = plan.is_gemv ? 1 : drawing.extent(random.pick({16, 36}));
  plan.k = drawing.extent(plan.type == Type::i8 ? 68 : 36);
  plan.n = drawing.extent(36);
  if (plan.is_gemv && !plan.is_dynamic && random.percent(15)) {
    plan.k += 512 / size_of(plan.type);
    plan.n = drawing.extent(4);
  }
  return plan;
}

/// The same product with an extent of 0, which must change nothing.
Product emptied(Drawing& drawing, Product product) {
  int& depth = product.is_gemv ? product.right.valid_rows : product.left.valid_cols;
  *drawing.random.pick(
      {&depth, &product.right.valid_cols, product.is_gemv ? &depth : &product.left.valid_rows}) = 0;
  return product;
}

}  // namespace oracle::cube::products_detail

namespace oracle::cube {

Tile draw_products(Drawing& drawing, const std::optional<Tile>& source) {
  Random& random = drawing.random;
  products_detail::Plan plan = products_detail::draw_plan(drawing, source);
  Product product = products_detail::fed_product(drawing, plan, source);
  // The room is enough for any Acc that a later product or a reader puts at this address.
  drawing.place(product.acc, up(plan.m + 64, 16) * up(plan.n + 64, 16) * 4);
  const int address = product.acc.address;
  if (random.percent(30)) {
    product.bias = products_detail::fed_bias(drawing, product.acc);
  } else if (drawing.slips(5)) {
    product.acc_in = product.acc;
  }
  drawing.script.tmatmul(product);
  if (plan.is_dynamic && random.percent(20))
    drawing.script.tmatmul(products_detail::emptied(drawing, product));

  if (random.percent(35)) {
    plan.k = drawing.extent(34);
    if (!plan.is_gemv && drawing.slips(40)) plan.m = drawing.extent(plan.m + 16);
    product = products_detail::fed_product(drawing, plan, {});
    product.acc.address = address;
    product.acc_in = product.acc;
    if (drawing.slips(30)) drawing.place(*product.acc_in);
    drawing.script.tmatmul(product);
  }
  return product.acc;
}

}  // namespace oracle::cube
