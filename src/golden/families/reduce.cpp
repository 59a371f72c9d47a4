// The cases of the reductions, but for the column arg-reductions.
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

/// Each line has one largest and one smallest value, often tied later on. Beyond the line lie decoys that
/// would win.
Bits ranked(const Chooser& draw, Int line, Int at, Int count) {
  const Int reach = size_of(draw.elem) == 1 ? 20 : 500;
  const Bits drawn = ordinary_value(draw.elem, draw.word(line, -1));
  const Int room = reach + 3;
  const Int key = order_key(draw.elem, drawn);
  const Bits middle = stepped(draw.elem, drawn,
                              std::clamp(key, order_key(draw.elem, lowest(draw.elem)) + room,
                                         order_key(draw.elem, highest(draw.elem)) - room) -
                                  key);
  if (at >= count) return stepped(draw.elem, middle, at % 2 == 0 ? reach + 2 : -reach - 2);
  for (const Int sign : {1, -1}) {
    const std::array places = {count - 1, draw.below(count, line, -2, 1 + sign),
                               draw.below(count, line, -3, 1 + sign), Int{0}};
    const Int winner = places[(line + 1 - sign) % 4];
    if (at == winner || (line % 3 == 1 && at == winner + draw.below(count - winner, line, -4, 1 + sign)))
      return stepped(draw.elem, middle, sign * (reach + 1));
  }
  return stepped(draw.elem, middle, draw.below(2 * reach + 1, line, at, 5) - reach);
}

/// Element `at` of a row or column that is reduced.
Bits in_line(const Chooser& draw, Int line, Int at, Int count) {
  if (draw.is_special && at < count) {
    const bool has_only_edges = line % 3 == 0;
    if (has_only_edges && line % 12 < 6)
      return line % 12 == 0 || draw.below(2, line, at, 3) == 0 ? draw.edges[length(draw.edges) / 2] : 0;
    if (has_only_edges || draw.below(count, line, at, 3) < 2)
      return draw.edges[draw.below(length(draw.edges), line, -1 - draw.below(2, line, at, 4), 3)];
  }
  const lanes::Op own = draw.c.instruction().lane;
  const Bits random = draw.word(line, at);
  if (own != lanes::Op::add && own != lanes::Op::multiply) return ranked(draw, line, at, count);
  if (!is_float(draw.elem)) return own == lanes::Op::multiply ? random | 1U : random;
  if (own == lanes::Op::multiply) {
    const FloatFormat format = format_of(draw.elem);
    const Int spread =
        std::max<Int>(2, static_cast<Int>(format.smallest_normal()) / std::max<Int>(count / 4, 2));
    return stepped(draw.elem, number_of(draw.elem, 1),
                   static_cast<Int>(random >> 8U) % (3 * spread) - 2 * spread) |
           (random % 5 == 0 ? format.sign() : 0);
  }
  // Two large terms cancel, and which small ones they swallow first shows the order of the sum.
  const Int large = draw.elem == Elem::f32 ? 1 << 20 : 512;
  const Int first = draw.below(count, line, -1, 1);
  const bool cancels = line % 2 == 0 && count > 2 &&
                       (at == first || at == (first + 1 + draw.below(count - 1, line, -1, 2)) % count);
  return cancels ? number_of(draw.elem, at == first ? large : -large)
                 : ordinary_value(draw.elem, random, -5, 2);
}

void add_reduction_corners(Corners& of) {
  using enum Elem;
  for (const char* op : {"trowsum", "trowmax", "trowmin"}) {
    for (const Shape shape : {Shape{64, 128}, {32, 256}, {16, 512}, {8, 1024}})
      of.add("static", op, f32, shape);
    of.add("narrow-tmp", op, f32, {1, 100}).tile("tmp", nd_tile(f32, {1, 8}));
  }
  for (const char* op : {"trowsum", "trowprod", "trowmax", "trowmin"})
    of.add("row-major-result", op, f32, {5, 70}).tile("dst", nd_tile(f32, {5, 1}));
  for (const char* op : {"trowargmax", "trowargmin"})
    of.add("row-major-result", op, f32, {5, 70}).tile("idx", nd_tile(i32, {5, 1}));
  for (const char* op : {"tpartadd", "tpartmul", "tpartmax", "tpartmin"})
    of.add("special-rest", op, f32, {4, 64}).data("special").c.second = {1, 64};
  for (const Int chunks : {1, 3, 5, 7, 10})
    of.add("slots", "trowsum", f32, {6, 64 * chunks + (chunks == 1 ? 0 : 9)});
  of.add("negative-zeros", "trowsum", f32, {1, 64}).with("src", "-0");
  of.add("partial-overflow", "trowprod", f16, {1, 3}).with("src", "256 0.00390625 256");
  for (const Int rows : {1, 7, 16})
    of.add("binary", "tcolsum", f32, {rows, 64}).attribute("isBinary", "true");
  for (const char* op : {"trowargmax", "trowargmin"}) {
    of.add("two-levels", op, f32, {2, 4200});
    of.add("one-repeat", op, f16, {40, 100}).data("special");
  }
  for (const char* op : {"tpartargmax", "tpartargmin"}) {
    const Tile narrow = nd_tile(i16, {3, 150});
    of.add("narrow-indices", op, f16, {3, 150}).tile("aIdx", narrow).tile("bIdx", narrow).tile("idx", narrow);
  }
}

}  // namespace

Family reduce_family() {
  return {{
              {.names = "tcolmax tcolmin tcolsum tcolprod",
               .data = [](const Chooser& draw, Int row,
                          Int col) { return in_line(draw, col, row, draw.valid.rows); },
               .rows = 13,
               .special_shape =
                   [](Int /*lanes*/) {
                     return Shape{24, 64};
                   }},
              {.names = "trowmax trowmin trowsum trowprod trowarg*",
               .data = [](const Chooser& draw, Int row,
                          Int col) { return in_line(draw, row, col, draw.valid.cols); },
               .rows = 13,
               .special_shape =
                   [](Int lanes) {
                     return Shape{24, lanes + 32};
                   }},
          },
          add_reduction_corners};
}

}  // namespace tilesim::golden
