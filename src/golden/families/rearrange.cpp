// The cases of the instructions that count, move windows, gather and sort.
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

/// A window starts a third of the way into its tile.
template <bool extracts>
void add_window(const Operands& of) {
  const Shape corner = {of.valid.rows / 3, of.valid.cols / 3 / of.block * of.block};
  const auto inside = [&](Shape whole) { return Shape{whole.rows - corner.rows, whole.cols - corner.cols}; };
  of.op.set_scalar(1, of.elem(1), static_cast<Bits>(corner.rows));
  of.op.set_scalar(2, of.elem(2), static_cast<Bits>(corner.cols));
  of.shape_result();
  if (!extracts) return of.set(0, inside(of.valid), inside(of.c.shape));
  of.op.choices.valid = inside(of.valid);
  of.op.choices.physical = inside(of.c.shape);
}

/// PTOAS wants every column of the indices to be valid.
void add_gather_indices(const Operands& of) {
  of.set(1, {of.valid.rows, of.c.shape.cols}, of.c.shape);
  of.op.choices.physical = of.c.choices.physical;
}

void add_block_offsets(const Operands& of) {
  const Int per_register = of.c.model.profile->register_bytes / datablock_bytes;
  of.set(1, {of.valid.rows, per_register < 8 ? per_register : round_up(ceil_div(of.valid.cols, of.block), 8)},
         {});
}

void add_lists(const Operands& of) {
  const Int size = size_of(of.c.elem);
  for (std::size_t role = 1; role < of.c.instruction().role("tmp"); ++role)
    of.set(role, {1, std::max(of.valid.cols - static_cast<Int>(role) * 24 / size, 8 / size)}, of.c.shape);
}

void add_counts(const Operands& of) {
  for (const std::size_t role : {2U, 3U}) of.set_column(role);
  of.shape_result();
}

/// From one element to a repeat, and to half of the row. Some are no multiples of their own size.
Bits count_in_bytes(const Chooser& draw, Int row, Int col) {
  const Tile& source = draw.op.call[0];
  const Int most = std::clamp<Int>(source.valid_cols / 2, 1, repeat_bytes / source.elem_bytes());
  return size_of(draw.elem) + draw.below(most * size_of(draw.elem), row, col, 0);
}

void add_filter(const Operands& of) {
  const Int rows = of.c.elem == Elem::u16 ? of.valid.rows : std::max<Int>(3 - of.op.attribute("byte"), 1);
  of.op.set_tile(1, column_tile(Elem::u8, rows));
}

/// Each byte is mostly 1 or 2, as the filters are, so that many elements pass those.
Bits counted_value(const Chooser& draw, Int row, Int col) {
  const Bits usual = 0x01010101 + (draw.word(row, col, 1) & draw.word(row, col, 2) & 0x01010101);
  const Bits counted = draw.role == 0 ? Bits{0xFF} << (8 * draw.op.attribute("byte")) : 0;
  return (usual & ~counted) | (draw.word(row, col) & counted);
}

void add_key_and_counter(const Operands& of) {
  const Dice dice(of.c);
  // The lowest word of the counter is about to carry.
  for (std::size_t role = 0; role < 6 && of.c.scalar.empty(); ++role)
    of.op.set_scalar(role, of.elem(role), role == 2 ? ~Bits{20} : dice.word(-1, static_cast<Int>(role)));
  of.shape_result();
}

Bits gather_index(const Chooser& draw, Int row, Int col) {
  const TileType& table = draw.op.call[0].type;
  return draw.word(row, col) % static_cast<Bits>(std::min<Int>(table.rows * table.cols, highest(draw.elem)));
}

Bits block_offset(const Chooser& draw, Int row, Int col) {
  return draw.word(row, col) % static_cast<Bits>(draw.op.call[0].type.bytes() / datablock_bytes) *
         datablock_bytes;
}

Bits scatter_index(const Chooser& draw, Int row, Int col) {
  const TileType& table = draw.op.call[draw.c.instruction().main_output()].type;
  return draw.index_among(std::min<Int>(table.rows * table.cols, highest(draw.elem)), row, col);
}

/// Whole numbers and halves around zero, as the compare form of tgather takes them.
Bits small_value(const Chooser& draw, Int row, Int col) {
  const Int halves = draw.below(25, row, col, 0) - 8;
  return is_float(draw.elem)
             ? round_to(format_of(draw.elem), halves < 0, std::abs(halves), -1, Rounding::ties_to_even).bits
             : number_of(draw.elem, halves / 2);
}

/// Values with many ties.
Bits sorted_value(const Chooser& draw, Int row, Int col) {
  if (draw.is_special) return draw.edge(draw.below(length(draw.edges), row, col, 0));
  return ordinary_value(
      draw.elem, draw.word(row, draw.below(2, row, col, 1) == 0 ? col : -1 - draw.below(3, row, col, 2)));
}

/// Records in descending runs.
Bits merged_value(const Chooser& draw, Int /*row*/, Int col) {
  const Int per_record = 8 / size_of(draw.elem);
  const Int run =
      draw.op.has_tile(1) ? draw.valid.cols : std::max<Int>(draw.op.call.integer(1) / per_record, 1);
  const Int record = col / per_record;
  if (col % per_record != 0) return col % per_record >= per_record / 2 ? draw.word(0, col) : 0;
  const Int fall = record % run * 3 + draw.below(4, 0, record, 1);
  return stepped(draw.elem, number_of(draw.elem, record % run < 12 ? 2 : -2), -fall);
}

void add_movement_corners(Corners& of) {
  using enum Elem;
  of.add("wider-result", "tmov", i32, {3, 3}, {3, 16}).tile("dst", nd_tile(i32, {3, 16}));
  Tile padded = nd_tile(i32, {3, 3}, {5, 16});
  padded.type.pad = Pad::zero;
  of.add("equal-pads", "tfillpad", i32, {3, 3}, {5, 16}).tile("src", padded);
  of.add("short-result", "tfillpad", i32, {2, 3}, {5, 16}).tile("dst", padded);
  of.add("larger-result", "tfillpad", f32, {3, 13}).c.choices.valid = Shape{6, 40};
  of.add("wide-diagonal", "ttri", f32, {4, 3}, {5, 16}).scalar("3");
  of.add("whole-block", "tconcat", i32, {3, 8}).c.second = {3, 3};
  of.add("ragged-rows", "ttrans", f32, {5, 11}, {16, 16});
  const auto at_odd_column = [](Standalone& operation) { operation.set_scalar(2, i64, 3); };
  for (const char* op : {"textract", "tinsert"})
    of.add("odd-column", op, f32, {6, 40}).c.reshape = at_odd_column;
  of.add("one-element", "textract", f32, {1, 1}, {4, 16}).tile("src", nd_tile(f32, {4, 16})).c.relocate =
      at_odd_column;
  of.add("one-element", "tinsert", f32, {1, 1}).tile("dst", nd_tile(f32, {4, 16})).c.relocate = at_odd_column;
  of.add("eight-bits", "tgather", i8, {2, 32});
  of.add("one-row", "tgather compare", f32, {1, 100}).attribute("cmpMode", "gt");
  of.add("remainder", "tmrgsort", f32, {1, 320});
  of.add("one-row-of-indices", "tsort32", f32, {3, 64}).tile("idx", nd_tile(u32, {1, 64}));
}

}  // namespace

Family rearrange_family() {
  return {
      {
          {.names = "tci",
           .operands = [](const Operands& of) { of.shape_result(); },
           .has_special_data = false,
           .one_row = [](Int elements, Elem /*elem*/) { return std::min<Int>(elements, 6144); },
           .tmp_matters = [](const Case& /*kernel*/) { return true; }},
          {.names = "ttri",
           .operands = [](const Operands& of) { of.shape_result(); },
           .has_special_data = false},
          {.names = "textract", .operands = add_window<true>, .only_moves = true},
          {.names = "tinsert", .operands = add_window<false>, .only_moves = true},
          {.names = "tconcat",
           .operands = [](const Operands& of) { of.set(1, of.second); },
           .only_moves = true,
           .second_shape =
               [](Shape valid, std::size_t /*turn*/) {
                 return Shape{valid.rows, ceil_div(valid.cols, 2)};
               }},
          {.names = "tgather",
           .mode = "index",
           .operands = add_gather_indices,
           .helper_data = gather_index,
           .only_moves = true},
          {.names = "tgather",
           .mode = "compare",
           .operands =
               [](const Operands& of) {
                 of.set(1, {1, of.valid.rows}, {});
               },
           .data = small_value,
           .helper_data = [](const Chooser& draw, Int row,
                             Int col) { return number_of(draw.elem, draw.below(5, row, col, 0) - 1); },
           .has_special_data = false},
          {.names = "tgatherb",
           .operands = add_block_offsets,
           .helper_data = block_offset,
           .only_moves = true},
          {.names = "tscatter",
           .mode = "index",
           .operands = [](const Operands& of) { of.shape_result(); },
           .helper_data = scatter_index,
           .only_moves = true},
          {.names = "ttrans tgather tscatter tinterleave tdeinterleave", .only_moves = true},
          {.names = "tconcatidx",
           .operands = add_counts,
           .helper_data = count_in_bytes,
           .only_moves = true,
           .has_special_data = false},
          {.names = "thistogram",
           .operands = add_filter,
           .data = counted_value,
           .helper_data = counted_value,
           .has_special_data = false},
          {.names = "trandom", .operands = add_key_and_counter, .has_special_data = false},
          {.names = "tsort32",
           .data = sorted_value,
           .tmp_matters = [](const Case& /*kernel*/) { return true; }},
          {.names = "tmrgsort",
           .mode = "runs",
           .operands =
               [](const Operands& of) {
                 if (of.c.scalar.empty())
                   of.op.set_scalar(1, of.elem(1), of.valid.cols % 512 == 0 ? 128 : 64);
               },
           .data = merged_value,
           .has_special_data = false,
           .sweeps_attributes = false,
           .keeps_pitches = true,
           .one_row = [](Int elements,
                         Elem /*elem*/) { return round_up(std::min<Int>(elements, 6144), 256); }},
          {.names = "tmrgsort",
           .operands = add_lists,
           .data = merged_value,
           .has_special_data = false,
           .keeps_pitches = true,
           .one_row = [](Int elements,
                         Elem elem) { return round_up(std::min<Int>(elements, 1536), 8 / size_of(elem)); },
           .loads_tmp = true},
      },
      add_movement_corners};
}

}  // namespace tilesim::golden
