// Faults in the fills, sequences, copies, windows and transposes.
#include "faults/families/defects.hpp"

namespace faults::families::movement {

using namespace defects;

void restarts_in_each_chunk(Board& board) {
  board.run();
  const Tile& dst = board.dst();
  const int lanes = board.machine.lanes(dst.type);
  for (int c = lanes; c < dst.valid_cols; ++c)
    board.machine.set(dst, 0, c, board.machine.get(dst, 0, c % lanes));
}

void pads_with_finite_numbers(Board& board) {
  board.run();
  const Tile& src = board.src();
  const Tile& dst = board.dst();
  if (dst.pad != Pad::max && dst.pad != Pad::min) return;
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = r < src.valid_rows ? src.valid_cols : 0; c < dst.cols; ++c) {
      if (board.machine.get(dst, r, c) == dst.pad_bits()) board.machine.set(dst, r, c, dst.pad_bits() - 1);
    }
  }
}

Faults fills() {
  return {
      Fault("static-fill-follows-the-pitch", "texpands",
            after([](Board& b) { b.dst().dynamic_rows = b.dst().dynamic_cols = true; }))
          .on(kOnA2a3),
      Fault("static-fill-is-consecutive", "texpands", as_a2a3()).on(kOnRegisters).of(kAll & ~kBytes),
      Fault("pad-fills-every-physical-row", "tfillpad",
            after([](Board& b) { b.dst().valid_rows = b.dst().rows; })),
      Fault("pad-fills-the-last-block-too", "tfillpad", after([](Board& b) { b.src().pad = Pad::null; }))
          .on(kOnA2a3),
      Fault("pad-is-the-largest-finite-number", "tfillpad", pads_with_finite_numbers).of(kAnyFloat),
      Fault("pad-has-the-other-signedness", "tfillpad", with_other_signedness()).of(kUnsigned),
      Fault("sequence-descends-from-its-start", "tci", as_manual()).on(kOnA2a3).when(has_tmp),
      Fault("sequence-restarts-in-each-chunk", "tci", restarts_in_each_chunk),
      Fault("negative-diagonal-is-zero", "ttri",
            in_scalar([](Type type, Bits bits) { return value_of(type, bits) < 0 ? 0 : bits; })),
      Fault("upper-triangle-loses-its-diagonal", "ttri", in_scalar([](Type, Bits bits) { return bits + 1; }))
          .when(has_attribute("upperOrLower", "1")),
      Fault("triangle-stops-at-the-width", "ttri", outside(as_manual())).on(kOnRegisters),
  };
}

void transposes_only_inside_blocks(Board& board) {
  board.run();
  const Tile& src = board.src();
  const int side = std::min(src.valid_rows, src.valid_cols) / 16 * 16;
  for (int r = 0; r < side; ++r) {
    for (int c = 0; c < side; ++c) {
      board.machine.set(board.dst(), r, c,
                        board.initial.get(src, r / 16 * 16 + c % 16, c / 16 * 16 + r % 16));
    }
  }
}

Faults windows() {
  const Names both = "textract tinsert";
  return {
      Fault("window-column-keeps-8-bits", both, after([](Board& b) { b.instruction.corner.col %= 256; }))
          .shared(),
      Fault("window-column-rounded-to-a-block", both, after([](Board& b) {
              b.instruction.corner.col -= b.instruction.corner.col % block_elems(b.dst().type);
            })),
      Fault("insert-writes-whole-blocks", "tinsert", after([](Board& b) {
              b.src().valid_cols = round_up(b.src().valid_cols, block_elems(b.src().type));
            })),
      Fault("moves-pass-through-the-float-unit",
            both + " tmov tfillpad ttrans tconcat tsel trowexpand tcolexpand tgather tscatter",
            in_results(flushed))
          .of(kAnyFloat),
      Fault("copies-stop-at-the-width", "tmov tconcat ttrans", outside(as_manual())).on(kOnA2a3),
      Fault("concat-steps-both-by-one-pitch", "tconcat",
            inside(after([](Board& b) { b.instruction.ins[1].cols = b.src().cols; }))),
      Fault("transpose-leaves-its-blocks-in-place", "ttrans", transposes_only_inside_blocks),
  };
}

}  // namespace faults::families::movement

namespace faults::families {

Faults fill_faults() { return movement::fills(); }
Faults window_faults() { return movement::windows(); }

}  // namespace faults::families
