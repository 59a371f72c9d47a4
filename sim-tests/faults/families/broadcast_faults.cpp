// Faults in the broadcasts and in the merges of a smaller source into a larger one.
#include "faults/families/defects.hpp"

namespace faults::families::broadcasts {

using namespace defects;

/// The source that is spread over dst.
const Tile& spread_of(const Instruction& instruction) {
  const bool second =
      instruction.sources().size() == 2 && instruction.ins[0].same_region(instruction.outs[0]);
  return instruction.ins[second ? 1 : 0];
}

bool spreads_blocks(const Case& c) { return spread_of(c.instruction).nd(); }

void repeats_eight_rows(Board& board) {
  const Tile& column = spread_of(board.instruction);
  for (int r = 8; r < column.valid_rows; ++r)
    board.machine.set(column, r, 0, board.machine.get(column, r % 8, 0));
}

void repeats_the_first_chunk(Board& board) {
  const Tile& row = spread_of(board.instruction);
  const int lanes = board.machine.lanes(row.type);
  for (int c = lanes; c < row.valid_cols; ++c)
    board.machine.set(row, 0, c, board.machine.get(row, 0, c % lanes));
}

void spreads_first_elements(Board& board) {
  const Tile& blocks = spread_of(board.instruction);
  const int s = blocks.elem_bytes();
  for (int at = blocks.address; at < blocks.address + 32 * blocks.valid_rows; at += 32) {
    board.machine.write_lanes(at, s, Lanes(32 / s, board.machine.read(at, s)));
  }
}

void swaps_sources(Board& board) { std::swap(board.instruction.ins[0], board.instruction.ins[1]); }

Faults spreading() {
  return {
      Fault("full-operand-always-comes-first",
            "trowexpandsub trowexpanddiv trowexpandexpdif tcolexpandsub tcolexpanddiv tcolexpandexpdif",
            after(swaps_sources))
          .when([](const Case& c) { return !src_of(c).same_region(dst_of(c)); }),
      Fault("column-repeats-after-eight-rows", kRowForms + "trowexpand", after(repeats_eight_rows))
          .when([](const Case& c) {
            return dst_of(c).valid_rows > 8 && (c.instruction.op == "trowexpand" || !spreads_blocks(c));
          }),
      Fault("row-repeats-after-one-chunk", kColumnForms + "tcolexpand",
            inside(after(repeats_the_first_chunk))),
      Fault("only-a-blocks-first-element-is-spread", kRowForms, after(spreads_first_elements))
          .when(spreads_blocks),
      Fault("blocks-step-by-their-pitch", kRowForms, as_manual())
          .when([](const Case& c) { return spreads_blocks(c) && spread_of(c.instruction).pitch() > 32; })
          .shared(),
      Fault("full-operand-steps-by-its-own-pitch", kRowForms,
            after([](Board& b) { b.dst().dynamic_cols = true; }))
          .on(kOnRegisters)
          .when([](const Case& c) {
            return dst_of(c).static_full_width() && dst_of(c).pitch() < c.profile.register_bytes;
          })
          .shared(),
      Fault("rows-from-256-up-are-computed", kColumnForms, as_manual())
          .on(kOnA2a3)
          .when([](const Case& c) { return dst_of(c).valid_rows > 255; })
          .shared(),
      Fault("column-expand-stops-at-the-width", "tcolexpand", outside(as_manual())).on(kOnA2a3),
  };
}

/// Adds +0 to each element that only one source covers, as if the other were padded.
void adds_zero_to_the_rest(Board& board) {
  board.run();
  const Tile& a = board.src();
  const Tile& b = board.instruction.ins[1];
  const Tile& dst = board.dst();
  for (int r = 0; r < dst.valid_rows; ++r) {
    const bool shared_row = r < std::min(a.valid_rows, b.valid_rows);
    for (int c = shared_row ? std::min(a.valid_cols, b.valid_cols) : 0; c < dst.valid_cols; ++c) {
      board.machine.set(dst, r, c, lane::add({board.machine, dst.type}, board.machine.get(dst, r, c), 0));
    }
  }
}

/// Takes each source to have dst's extent along one axis, as far as it physically can.
void stretch(Board& board, int Tile::*valid, int Tile::*physical) {
  for (Tile& src : board.instruction.ins) src.*valid = std::min(board.dst().*valid, src.*physical);
}

bool has_equal_regions(const Case& c) { return src_of(c).same_region(c.instruction.ins[1]); }
bool drops_lanes(const Case& c) { return c.type == Type::f16 && c.instruction.outs[1].elem_bytes() == 4; }

Faults merging() {
  const Names all = kParts + kPartArgs;
  const auto is_plain = [](const Case& c) { return has_equal_regions(c) && !drops_lanes(c); };
  return {
      Fault("rest-is-added-to-zero", "tpartadd", adds_zero_to_the_rest).of(kAnyFloat),
      Fault("small-source-read-past-its-width", all,
            inside(after([](Board& b) { stretch(b, &Tile::valid_cols, &Tile::cols); }))),
      Fault("small-source-read-past-its-height", all,
            inside(after([](Board& b) { stretch(b, &Tile::valid_rows, &Tile::rows); }))),
      Fault("copy-stops-at-the-width", all, outside(as_a5())).on(kOnA2a3),
      Fault("ties-go-to-the-second-source", kPartArgs, as_manual()).on(kOnRegisters),
      Fault("ties-and-nan-follow-the-manual", kPartArgs, as_manual()).on(kOnA2a3).when(is_plain),
      Fault("nan-keeps-the-first-source", kPartArgs, as_a5()).on(kOnA2a3).when(is_plain),
      Fault("nan-takes-the-second-source", kPartArgs, as_a2a3()).on(kOnRegisters).when(is_plain),
  };
}

}  // namespace faults::families::broadcasts

namespace faults::families {

Faults broadcast_faults() { return broadcasts::spreading(); }
Faults merge_faults() { return broadcasts::merging(); }

}  // namespace faults::families
