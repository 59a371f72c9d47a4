// Cases of the instructions that merge a smaller source into a larger one.
#include "oracle/draw/draws.hpp"

namespace oracle::draw::merge {

/// Puts both destinations on source `side`: as the same tiles if the regions allow it, or else as twins.
void place_in_place(Draft& draft, Instruction& instruction, int side) {
  const bool same_tiles = instruction.ins[side].same_region(instruction.outs[0]) && draft.random.percent(60);
  std::map<std::string, std::string> aliases;
  for (int i = 0; i < 2; ++i) {
    Tile& src = instruction.ins[side + 2 * i];
    Tile& dst = instruction.outs[i];
    if (same_tiles) {
      dst = src;
    } else {
      if (dst.valid_rows != 1) src.cols = dst.cols;
      aliases[dst.name] = src.name;
    }
  }
  draft.place(instruction, 0, aliases);
}

}  // namespace oracle::draw::merge

namespace oracle::draw {

void part_arg(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const Type index_type = draft.index_type(type == Type::f16 && random.percent(40) ? 2 : 4);
  const int rows = random.percent(2) ? 0 : random.between(1, 8);
  const int cols = random.percent(2) ? 0 : draft.width(type);
  const int small_rows = random.percent(55) ? rows : random.between(0, rows);
  const int small_cols = random.percent(60) ? cols : random.percent(10) ? 0 : random.between(0, cols);
  const int small_side = random.between(0, 1);
  const auto source = [&](const std::string& name, Type element, int side) {
    return side == small_side ? draft.tile(name, element, small_rows, small_cols)
                              : draft.tile(name, element, rows, cols);
  };
  Instruction instruction{draft.row.mnemonic,
                          {source("a", type, 0), source("b", type, 1), source("a_idx", index_type, 0),
                           source("b_idx", index_type, 1)},
                          {draft.tile("val", type, rows, cols), draft.tile("idx", index_type, rows, cols)}};

  const int side = random.percent(65) ? small_side : 1 - small_side;
  if (!draft.maybe_spoil(instruction) && random.percent(35)) {
    merge::place_in_place(draft, instruction, side);
  } else {
    draft.place(instruction);
  }
  draft.run(instruction);
}

void part(Draft& draft) {
  Random& random = draft.random;
  const Tile dst = draft.any_region("dst", draft.type());
  Instruction instruction = draft.instruction({draft.like("a", dst), draft.like("b", dst)}, {dst});
  const auto shrink = [&](Tile& tile) {
    if (random.percent(45)) tile.valid_rows = random.between(0, tile.valid_rows);
    if (random.percent(45)) tile.valid_cols = random.between(0, tile.valid_cols);
  };
  const int small_side = random.between(0, 1);
  shrink(instruction.ins[small_side]);
  if (random.percent(draft.a2a3() ? 8 : 55)) {
    // The regions then seldom nest, but each tile still has room for the others'.
    shrink(instruction.ins[1 - small_side]);
    if (random.percent(50)) shrink(instruction.outs[0]);
  }
  Tile& src = instruction.ins[random.percent(70) ? small_side : 1 - small_side];
  if (!draft.maybe_spoil(instruction) && random.percent(40)) {
    if (dst.valid_rows != 1) src.cols = dst.cols;
    draft.place(instruction, 0, {{"dst", src.name}});
  } else {
    draft.place(instruction);
  }
  draft.run(instruction);
}

}  // namespace oracle::draw
