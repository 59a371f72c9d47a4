// The cases of the elementwise instructions that need more than the default recipe.
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

void add_selected(const Operands& of) {
  of.set(0, {of.valid.rows, ceil_div(of.valid.cols, 8)}, {of.c.shape.rows, 0});
  if (!of.op.has_tile(2)) return;
  // TSEL wants one tile type throughout.
  const Int spare = of.c.varies_pitch ? of.block : 0;
  of.op.set_tile(2, of.like_main(1, of.valid));
  if (spare > 0) of.op.choices.physical.cols = of.c.shape.cols + spare;
}

void add_partial(const Operands& of) {
  for (const std::size_t role : {1U, 3U}) {
    if (of.op.has_tile(role)) of.set(role, of.second);
  }
}

Shape smaller_source(Shape valid, std::size_t turn) {
  return {std::max<Int>(valid.rows - static_cast<Int>(turn % 2), 1),
          turn % 3 == 0 ? valid.cols : ceil_div(valid.cols, 2)};
}

/// Floats whose powers mostly stay in range, with whole exponents among them.
Bits power_operand(const Chooser& draw, Int row, Int col) {
  if (!is_float(draw.elem) || draw.is_special) return draw.lane(row, col);
  if (draw.role == 1 && draw.below(2, row, col, 1) == 0)
    return number_of(draw.elem, draw.below(7, row, col, 2) - 3);
  const Bits value = ordinary_value(draw.elem, draw.word(row, col), -2, 1);
  return draw.role == 0 && draw.below(4, row, col, 1) != 0 ? format_of(draw.elem).magnitude(value) : value;
}

/// Most sums of two then fit a narrower type.
Bits small_addend(const Chooser& draw, Int row, Int col) {
  if (draw.is_special || draw.elem == Elem::f32 || draw.below(4, row, col, 4) == 0)
    return draw.lane(row, col);
  return is_float(draw.elem)
             ? ordinary_value(draw.elem, draw.word(row, col), 2, 6)
             : number_of(draw.elem, sign_extend(draw.word(row, col), draw.elem == Elem::i16 ? 8 : 14));
}

void add_lane_corners(Corners& of) {
  using enum Elem;
  of.add("large-scalar", "tsubs", i32, {2, 8}).scalar("16777217");
  of.add("zeros", "tlrelu", f32, {1, 3}).with("src", "0 -0 -2").scalar("-1");
  of.add("wider-result", "taxpy", f16, {3, 100}, {3, 112}).to(f32);
  for (const Elem elem : {f32, f16}) of.add("in-place", "tdivs", elem, {4, 64}).in_place();
  for (const char* op : {"tadd", "tmul", "texp", "tmaxs"}) of.add("in-place", op, f32, {5, 70}).in_place();
  of.add("in-place", "tcvt", f32, {16, 128}).to(f16).in_place();
  for (const auto& [from, to] : {std::pair{i8, f32}, {i16, i32}, {u8, u16}})
    of.add(fmt::format("to-{}", to), "tcvt", from, {2, 32}).to(to);
  for (const char* op : {"tadd", "tadds", "tabs", "tmov"}) of.add("long-pitch", op, f32, {3, 70}, {3, 2056});
  for (const Elem to : {i16, i8})
    of.add(fmt::format("not-flat-{}", to), "tcvt", f16, {4, 121}, {4, 128}).to(to).data("special");
  of.add("two-pitches", "tcmp", f32, {3, 200})
      .attribute("cmpMode", "lt")
      .tile("b", nd_tile(f32, {3, 200}, {3, 232}));
  of.add("wide-mask", "tsel", f32, {4, 64}).tile("mask", nd_tile(u32, {4, 2}));
  of.add("bytes", "tsel", i8, {2, 512});
  of.add("flat", "tpairreducesum", f32, {2, 8});
  for (const char* op : {"tadds", "trowsum"}) of.add("past-64-columns", op, i64, {2, 70}, {2, 72});
}

}  // namespace

Family elementwise_family() {
  return {
      {
          {.names = "taxpy tprelu", .keeps_pitches = true},
          {.names = "tdivs", .sweeps_attributes = false},
          {.names = "tpow tpows",
           .data = power_operand,
           .sweeps_attributes = false,
           .further_types = {Elem::f16, Elem::bf16, Elem::f32}},
          {.names = "taddreluconv tsubreluconv", .data = small_addend, .has_byte_result = true},
          {.names = "tadddeqrelu", .data = small_addend, .has_byte_result = true},
          {.names = "trsqrt", .tmp_matters = [](const Case& kernel) { return kernel.model.works_in_ub(); }},
          {.names = "tcmp", .keeps_pitches = true, .has_byte_result = true},
          {.names = "tcmps",
           .mode = "tile",
           .data =
               [](const Chooser& draw, Int row, Int col) {
                 return draw.is_special_at(row, col) ? draw.lane(row, col) : draw.computed(row, col, {0, 0});
               }},
          {.names = "tsel tsels",
           .operands = add_selected,
           .data =
               [](const Chooser& draw, Int row, Int col) {
                 return draw.is_special_at(row, col) ? draw.special(row, col, draw.position(row, col))
                                                     : draw.moved(row, col);
               },
           .only_moves = true},
          {.names = "tpartadd tpartmul", .operands = add_partial, .second_shape = smaller_source},
          {.names = "tpart*", .operands = add_partial, .keeps_pitches = true, .second_shape = smaller_source},
      },
      add_lane_corners};
}

}  // namespace tilesim::golden
