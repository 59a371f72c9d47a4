// Cases of the row and column broadcasts.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::broadcast {

/// Sometimes so tall that a2a3's counters and batches matter.
Tile destination(Draft& draft, Type type) {
  Random& random = draft.random;
  Tile dst = draft.any_region("dst", type);
  if (random.percent(draft.a2a3() ? 12 : 3)) {
    const int rows = random.percent(35) ? random.between(471, 482) : random.between(250, 262);
    dst = draft.tile("dst", type, rows, random.between(1, block_elems(type)));
    dst.rows = round_up(dst.rows, 8);
  } else if (random.percent(25)) {
    dst = draft.tile("dst", type, dst.valid_rows, block_elems(type) * random.between(1, 3));
  }
  if (random.percent(30))
    dst.cols = dst.valid_cols = round_up(std::max(1, dst.valid_cols), block_elems(type));
  return dst;
}

/// Puts the sources in either order. `packs` lets dst lie on the earlier rows of a wider full operand.
void complete(Draft& draft, Tile full, Tile other, const Tile& dst, const Tile* tmp, bool packs) {
  Random& random = draft.random;
  full.rows = std::max(full.rows, dst.rows);
  const bool in_place = packs || random.percent(20);
  if (packs || (in_place && dst.valid_rows != 1)) full.cols = dst.cols * (packs ? 2 : 1);
  const bool full_first = random.percent(65);
  full.name = full_first ? "a" : "b";
  other.name = full_first ? "b" : "a";
  Instruction instruction = draft.instruction({full_first ? full : other, full_first ? other : full}, {dst});
  if (tmp != nullptr) instruction.ins.push_back(*tmp);
  // With equal regions the roles are the instruction's to choose, so dst could end up on the wrong source.
  if (in_place && !other.same_region(dst)) {
    draft.place(instruction, 0, {{"dst", full.name}});
  } else {
    draft.maybe_spoil(instruction);
    draft.place(instruction);
  }
  if (instruction.mnemonic().ends_with("div")) prepare_to_divide(draft, instruction);
  draft.run(instruction);
}

/// The shapes in which a2a3 spreads the elements of one row, and sometimes a near miss.
void from_one_row(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const int block = block_elems(type);
  const int count = block * random.between(1, random.pick({4, 40}));
  Instruction instruction = draft.instruction({{"src", type, 1, count}}, {{"dst", type, count, block}});
  Tile& odd = *random.pick(instruction.tiles());
  switch (random.between(0, 14)) {
    case 0: odd.dynamic_cols = true; break;
    case 1: --odd.valid_cols; break;
    case 2: odd.valid_cols = odd.cols += block; break;
    default: break;
  }
  draft.place(instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw::broadcast

namespace oracle::draw {

void trowexpand(Draft& draft) {
  if (draft.random.percent(draft.a2a3() ? 30 : 6)) return broadcast::from_one_row(draft);
  const Tile dst = draft.any_region("dst", draft.type());
  const Tile src = draft.random.percent(50)
                       ? draft.column("src", dst.type, dst.valid_rows)
                       : draft.tile("src", dst.type, dst.valid_rows, draft.random.pick({1, 1, 5}));
  Instruction instruction = draft.instruction({src}, {dst});
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

void tcolexpand(Draft& draft) {
  const Tile dst = draft.any_region("dst", draft.type());
  Tile src = draft.tile("src", dst.type, draft.random.pick({1, 1, 1, 3}), dst.valid_cols);
  if (src.dynamic_cols && draft.random.percent(30)) src.valid_cols = draft.random.between(0, src.valid_cols);
  Instruction instruction = draft.instruction({src}, {dst});
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

void row_broadcast(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const Tile dst = broadcast::destination(draft, type);
  const bool block = random.percent(35);
  Tile other = block ? draft.tile("", type, dst.valid_rows, block_elems(type))
                     : draft.column("", type, dst.valid_rows);
  if (other.dynamic_rows && random.percent(30)) other.valid_rows = other.rows;
  const Tile tmp{"tmp", type, 1, 8192 / size_of(type)};
  const bool has_tmp = random.percent(block ? 4 : 50);
  const bool packs =
      dst.valid_cols * size_of(type) <= draft.machine.profile.register_bytes && random.percent(12);
  broadcast::complete(draft, draft.like("", dst), other, dst, has_tmp ? &tmp : nullptr, packs);
}

void column_broadcast(Draft& draft) {
  const Tile dst = broadcast::destination(draft, draft.type());
  Tile full = draft.like("", dst);
  if (dst.rows <= 6 && draft.random.percent(6)) full.cols = 8192 / dst.elem_bytes();
  broadcast::complete(draft, full, draft.tile("", dst.type, 1, dst.valid_cols), dst, nullptr, false);
}

}  // namespace oracle::draw
