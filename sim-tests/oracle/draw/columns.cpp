// Cases of the column reductions.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::columns {

/// Tall enough for a 16-bit index to be rounded on its way through f16.
Tile tall_source(Draft& draft, Type type) {
  const int most_rows = std::min(draft.machine.profile.ub_bytes / 32 - 150, 6000);
  Tile src{"src", type, draft.random.between(2040, most_rows), block_elems(type)};
  src.valid_cols = draft.random.between(1, src.cols);
  return src;
}

Tile arg_source(Draft& draft, Type type) {
  if (draft.random.percent(size_of(type) == 2 ? 6 : 1)) return tall_source(draft, type);
  const int rows = draft.random.percent(3) ? draft.random.between(250, 300) : draft.height();
  const int cols = rows > 200 ? draft.random.between(1, 64) : draft.width(type);
  Tile src = draft.tile("src", type, rows, cols, draft.random.percent(10) ? Layout::dn : Layout::nd);
  // Read as ND, most DN tiles are misaligned, which would hide the misreading itself.
  if (src.dn() && draft.random.percent(75)) src.cols = round_up(src.cols, block_elems(type));
  return src;
}

/// Moves some operands onto, or right beside, another.
void overlap(Draft& draft, Instruction& instruction) {
  const std::vector<Tile*> tiles = instruction.tiles();
  for (int moves = draft.random.between(1, 3); moves > 0; --moves) {
    const Tile& target = *draft.random.pick(tiles);
    Tile& moved = *draft.random.pick(tiles);
    const int last_block = draft.random.percent(50) ? 16 : target.bytes() / 32;
    const int blocks = draft.random.percent(25) ? 0 : draft.random.between(-16, last_block);
    moved.address =
        std::clamp(target.address + 32 * blocks, 0, draft.machine.profile.ub_bytes - moved.bytes());
  }
}

}  // namespace oracle::draw::columns

namespace oracle::draw {

void column_arg(Draft& draft) {
  Random& random = draft.random;
  const bool a2a3 = draft.machine.profile.a2a3;
  const Type type = draft.type();
  const bool with_values = random.percent(size_of(type) == 1 ? 5 : 45);
  const Tile src = columns::arg_source(draft, type);

  Instruction instruction = draft.instruction({src}, {});
  if (a2a3 || random.percent(70)) {
    const Type tmp_type = a2a3 && random.percent(98) ? type : random.pick(kComputeTypes);
    const int tmp_rows = random.between(1, 3);
    instruction.ins.push_back(draft.tile("tmp", tmp_type, tmp_rows, draft.width(tmp_type)));
  }
  if (with_values) instruction.outs.push_back(draft.tile("val", type, 1, src.valid_cols));
  const Type index_type = draft.index_type(with_values ? size_of(type) : 4);
  instruction.outs.push_back(draft.tile("idx", index_type, 1, src.valid_cols));
  draft.maybe_spoil(instruction);

  // Without room of its own, a small tmp runs over its neighbour or off the end of the UB.
  const bool crowded = !draft.machine.manual && random.percent(35);
  draft.place(instruction, crowded ? 0 : 768);
  if (crowded && random.percent(80)) columns::overlap(draft, instruction);
  draft.result.may_have_hazard = crowded || (instruction.ins[0].dn() && !draft.machine.manual);
  draft.run(instruction);
}

void column_reduce(Draft& draft) {
  if (maybe_on_a_view(draft)) return;
  Random& random = draft.random;
  const Type type = draft.type();
  const int rows = random.percent(3) ? 0 : draft.height();
  const int cols = random.percent(2) ? 0 : draft.width(type);
  const Tile src = draft.tile("src", type, rows, cols);
  const Tile dst = draft.tile("dst", type, random.pick({1, 1, 1, 2}), cols);
  Instruction instruction = draft.instruction({src}, {dst});
  if (!draft.maybe_spoil(instruction) && random.percent(20)) {
    draft.place(instruction, 0, {{"dst", "src"}});
  } else {
    draft.place(instruction);
  }
  maybe_near_one(draft);
  draft.run(instruction);
}

void tcolsum(Draft& draft) {
  Random& random = draft.random;
  if (random.percent(40)) return column_reduce(draft);
  const Tile src = draft.any_region("src", draft.type());
  const Tile tmp = draft.tile("tmp", src.type, src.rows / 2 + 1, src.valid_cols + 1);
  Instruction instruction = draft.instruction({src, tmp}, {draft.tile("dst", src.type, 1, src.valid_cols)});
  instruction.attributes["isBinary"] = random.percent(88) ? "true" : "false";
  if (!draft.maybe_spoil(instruction) && random.percent(20)) {
    draft.place(instruction, 0, {{"dst", "src"}});
  } else {
    draft.place(instruction);
  }
  draft.run(instruction);
}

}  // namespace oracle::draw
