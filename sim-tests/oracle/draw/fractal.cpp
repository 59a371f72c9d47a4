// Cases of the moves into ZN tiles, and between NZ tiles.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw {

void tmov_to_zn(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type_among(kI8 | kI32 | kFloats | (draft.machine.is_a5() ? kBf16 : 0));
  const int w = block_elems(type);
  const int rows = w * random.between(1, 2) - (random.percent(6) ? 1 : 0);
  const int cols = 16 * random.between(1, 3) - (random.percent(6) ? 8 : 0);
  Tile dst = draft.tile("dst", type, rows, cols, Layout::zn);
  dst.rows = round_up(dst.rows, w);
  dst.cols = round_up(dst.cols, 16);
  Instruction instruction = draft.instruction({draft.tile("src", type, rows, cols)}, {dst});
  if (random.percent(6)) {
    draft.place(instruction, 0, {{"dst", "src"}});
  } else {
    draft.place(instruction);
  }
  draft.run(instruction);
}

void nz_window(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const int w = block_elems(type);
  const bool one_element = random.percent(5);
  const int rows = one_element ? 1 : random.between(1, 20);
  const int cols =
      one_element ? 1 : w * random.between(1, 3) - (random.percent(40) ? random.between(1, w - 1) : 0);
  const int row = random.between(0, 18);
  const int col = w * random.between(0, 2) + (random.percent(4) ? 1 : 0);
  Tile small = draft.tile("small", type, rows, cols, Layout::nz);
  Tile large = draft.tile("large", type, std::max(small.rows, row + rows), std::max(small.cols, col + cols),
                          Layout::nz);
  if (random.percent(75)) {
    small.rows = round_up(small.rows, 16);
    large.rows = round_up(large.rows, 16);
  }
  if (random.percent(6)) (random.percent(50) ? small : large).compact = 1;

  const bool inserts = std::string(draft.row.mnemonic) == "tinsert";
  Instruction instruction = draft.instruction({inserts ? small : large}, {inserts ? large : small});
  instruction.corner = {random.percent(4) ? large.rows - rows + 1 : row, col};
  draft.place(instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw
