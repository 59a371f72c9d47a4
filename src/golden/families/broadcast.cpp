// The cases of the broadcasts and fills.
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

/// The lane meets element `met` of the broadcast operand. In special data, it takes edge value `which`.
Bits broadcast_value(const Chooser& draw, Int row, Int col, Shape met, Int which) {
  if (!draw.is_special_at(row, col)) return draw.computed(row, col, met);
  return draw.role == 1 ? draw.edge(draw.position(row, col)) : draw.special(row, col, which);
}

Shape many_lines(Int /*lanes*/) { return {24, 64}; }

void add_broadcast_corners(Corners& of) {
  using enum Elem;
  for (const char* op : {"trowexpandsub", "trowexpanddiv", "trowexpandexpdif"}) {
    of.add("column-first", op, f32, {5, 70})
        .tile("a", isa::column_tile(f32, 5))
        .tile("b", nd_tile(f32, {5, 70}));
  }
  for (const char* op : {"tcolexpandsub", "tcolexpanddiv", "tcolexpandexpdif"})
    of.add("row-first", op, f32, {5, 70}).tile("a", nd_tile(f32, {1, 70})).tile("b", nd_tile(f32, {5, 70}));
  of.add("block-pitch", "trowexpandadd block", i32, {4, 16}).tile("b", nd_tile(i32, {4, 8}, {4, 16}));
  of.add("full-pitch", "trowexpandadd", i32, {4, 8}, {4, 16}).tile("dst", nd_tile(i32, {4, 8}));
  of.add("two-batches", "trowexpandadd", f32, {475, 8}, {480, 8});
  for (const char* op : {"tcolexpandadd", "tcolexpandmul"}) of.add("many-rows", op, f32, {257, 8});
  of.add("row-major-source", "trowexpand", f32, {5, 70}).tile("src", nd_tile(f32, {5, 1}));
}

}  // namespace

Family broadcast_family() {
  return {{
              {.names = "texpands",
               .operands = [](const Operands& of) { of.shape_result(); },
               .has_special_data = false},
              {.names = "trowexpand",
               .operands =
                   [](const Operands& of) {
                     of.set_column(0);
                     of.shape_result();
                   },
               .only_moves = true},
              {.names = "tcolexpand",
               .operands =
                   [](const Operands& of) {
                     of.set(0, {1, of.valid.cols}, {1, of.c.shape.cols});
                     of.shape_result();
                   },
               .only_moves = true},
              {.names = "trowexpand*",
               .mode = "column",
               .operands = [](const Operands& of) { of.set_column(1); },
               .data =
                   [](const Chooser& draw, Int row, Int col) {
                     return broadcast_value(draw, row, col, {row, 0}, draw.position(row, col));
                   },
               .special_shape = many_lines},
              {.names = "trowexpand*",
               .mode = "block",
               .operands =
                   [](const Operands& of) {
                     of.set(1, {of.valid.rows, of.block}, {});
                   },
               .data =
                   [](const Chooser& draw, Int row, Int col) {
                     return broadcast_value(
                         draw, row, col, {row, col % (datablock_bytes / size_of(draw.elem))}, col / 8 + col);
                   },
               .special_shape = many_lines},
              {.names = "tcolexpand*",
               .operands =
                   [](const Operands& of) {
                     of.set(1, {1, of.valid.cols}, {1, of.c.shape.cols});
                   },
               .data =
                   [](const Chooser& draw, Int row, Int col) {
                     return broadcast_value(draw, row, col, {0, col}, row);
                   },
               .keeps_pitches = true,
               .special_shape = many_lines},
          },
          add_broadcast_corners};
}

}  // namespace tilesim::golden
