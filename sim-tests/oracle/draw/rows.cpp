// Cases of the row reductions.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::rows {

Tile source(Draft& draft, Type type) {
  Random& random = draft.random;
  const int lanes = chunk_elems(type);
  int rows = random.percent(3) ? 0 : draft.height();
  int cols = random.percent(1) ? 0 : draft.width(type);
  if (random.percent(8)) {
    rows = random.percent(30) ? random.between(271, 274) : random.between(60, 300);
    cols = random.between(1, lanes / 2);
  } else if (random.percent(15)) {
    rows = random.between(1, 4);
    cols = random.between(4 * lanes, 20 * lanes);
  } else if (size_of(type) > 1 && random.percent(5)) {
    rows = random.between(1, 2);
    cols = lanes * lanes + (random.percent(30) ? random.between(0, 1) : random.between(2, 5000));
  }
  if (size_of(type) == 1 && random.percent(85)) cols = round_up(cols, 2);
  return draft.tile("src", type, rows, cols);
}

Tile destination(Draft& draft, const std::string& name, Type type, int rows) {
  if (draft.random.percent(50)) return draft.tile(name, type, rows, draft.random.pick({1, 1, 1, 1, 3}));
  return draft.column(name, type, rows);
}

/// Adds a tmp whose pitch lies on either side of what the a2a3 kernels need, then places and runs it all.
void complete(Draft& draft, Instruction instruction) {
  Random& random = draft.random;
  const bool a2a3 = draft.machine.profile.a2a3;
  if (a2a3 || random.percent(70)) {
    const Tile& src = instruction.ins[0];
    const Type type = a2a3 && random.percent(98) ? src.type : random.pick(kComputeTypes);
    const int blocks =
        random.percent(60) ? random.between(8, src.valid_rows < 5 ? 90 : 24) : random.between(1, 8);
    const int rows = random.pick({1, std::max(1, src.valid_rows)});
    instruction.ins.push_back({"tmp", type, rows, blocks * block_elems(type)});
  }
  draft.maybe_spoil(instruction);
  // The kernels use one pitch for each source row whatever tmp's height, and at most 4 KiB or half a row from
  // there.
  const int tmp_bytes = instruction.ins[0].valid_rows * instruction.ins.back().pitch() +
                        std::max(4096, instruction.ins[0].pitch() / 2);
  draft.place(instruction, tmp_bytes);
  maybe_near_one(draft);
  draft.run(instruction);
}

}  // namespace oracle::draw::rows

namespace oracle::draw {

void maybe_near_one(Draft& draft) {
  if (!std::string(draft.row.mnemonic).ends_with("prod") || !draft.random.percent(60)) return;
  draft.fillers["src"] = [&draft](Type type, int) {
    return is_float(type) ? bits_of(type, draft.random.between(800, 1220) / 1000.0) : draft.random.bits() | 1;
  };
}

void row_reduce(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  Tile src = rows::source(draft, type);
  Tile dst = rows::destination(draft, "dst", type, src.valid_rows);
  if (type == Type::f32 && random.percent(draft.a2a3() ? 35 : 5)) {
    // The shapes for which a2a3 has a kernel of its own, and their dynamic twins, for which it has not.
    const int rows = random.pick({8, 16, 32, 64});
    src = {"src", type, rows, 8192 / rows};
    src.dynamic_rows = random.percent(10);
    src.dynamic_cols = random.percent(10);
    dst = {"dst", type, rows, 1};
    dst.layout = Layout::dn;
    dst.dynamic_cols = random.percent(10);
  }
  rows::complete(draft, draft.instruction({src}, {dst}));
}

void row_arg(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const Tile src = rows::source(draft, type);
  const bool with_values = random.percent(50);
  const Type index_type = draft.index_type(with_values && random.percent(50) ? size_of(type) : 4);
  Instruction instruction = draft.instruction({src}, {});
  if (with_values) instruction.outs.push_back(rows::destination(draft, "val", type, src.valid_rows));
  instruction.outs.push_back(rows::destination(draft, "idx", index_type, src.valid_rows));
  rows::complete(draft, instruction);
}

}  // namespace oracle::draw
