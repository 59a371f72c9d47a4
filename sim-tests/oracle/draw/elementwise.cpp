// Cases of the instructions that work element by element.
#include <algorithm>
#include <utility>

#include "oracle/draw/draws.hpp"
#include "oracle/model/models.hpp"

namespace oracle::draw::lanewise {

/// Makes one extent dynamic and different, while every tile still holds dst's region.
void mismatch(Draft& draft, Instruction& instruction) {
  Random& random = draft.random;
  Tile& victim =
      random.percent(60) ? instruction.ins[random.bits() % instruction.ins.size()] : instruction.outs[0];
  const bool in_rows = random.percent(50);
  (in_rows ? victim.dynamic_rows : victim.dynamic_cols) = true;
  int& extent = in_rows ? victim.valid_rows : victim.valid_cols;
  // A source that is larger than dst is legal in every instruction, and a smaller one often is not.
  const int room = in_rows ? victim.rows : victim.cols;
  const bool grows = victim.name != "dst" && extent < room && random.percent(50);
  extent = grows ? random.between(extent + 1, room) : random.between(0, extent);
}

/// A run-time width beyond the tiles, which is illegal unless there are no rows.
void oversize(Draft& draft, Instruction& instruction) {
  const bool no_rows = draft.random.percent(40);
  int cols = 0;
  for (const Tile* tile : instruction.tiles()) cols = std::max(cols, tile->cols + 1);
  for (Tile* tile : instruction.tiles()) {
    tile->dynamic_rows = tile->dynamic_cols = true;
    tile->valid_cols = cols;
    if (no_rows) tile->valid_rows = 0;
  }
}

/// A DN tile whose valid elements lie side by side.
Tile dense_dn(Draft& draft, const std::string& name, Type type) {
  const int cols = draft.random.pick({1, 1, 2, 5});
  Tile tile{name, type, round_up(draft.width(type), block_elems(type)), cols};
  tile.layout = Layout::dn;
  if (cols == 1) tile.valid_rows = draft.random.between(1, tile.rows);
  return tile;
}

/// A source and a dst of very different shapes, on either side of each limit by which a2a3 picks its loop.
Instruction lopsided(Draft& draft, Type type) {
  Random& random = draft.random;
  const int lanes = chunk_elems(type);
  const int block = block_elems(type);
  const int rows = random.between(1, 3);
  const int cols =
      random.percent(25) ? random.pick({lanes - 1, lanes, 128}) : random.between(lanes + 1, 2 * lanes + 8);
  Tile a = draft.tile("a", type, rows, cols);
  Tile dst = draft.like("dst", a);
  const int long_cols = 8192 / size_of(type) - (random.percent(15) ? block : 0);
  if (random.percent(15)) {
    dst.cols = long_cols;
    a.rows = random.between(32, 33);
    return draft.instruction({a}, {dst});
  }
  if (random.percent(35)) {
    a.rows = random.pick({255, 256, 256, 257});
  } else {
    a.cols = long_cols;
  }
  const int chunks = dst.pitch() / 256;
  // TNOT has the lanes of a 16-bit type.
  const int most = random.percent(25) ? 128 : lanes;
  dst.rows = std::max(rows, random.pick({chunks, chunks + 1, chunks + 1, chunks + 4, most, most + 1}));
  return draft.instruction({a}, {dst});
}

/// Sometimes puts dst whole rows before or behind a source, and says whether it did.
bool maybe_shifted_by_rows(Draft& draft, int sources) {
  Random& random = draft.random;
  if (!model::may_shift_rows(draft.row.lane) || draft.machine.manual ||
      !random.percent(draft.a2a3() ? 25 : 4))
    return false;
  const Type type = draft.type();
  const int rows = random.between(2, 6);
  Tile dst = draft.tile("dst", type, rows, draft.width(type));
  if (random.percent(85))
    dst.cols = std::max(dst.cols, chunk_elems(type) - (random.percent(15) ? block_elems(type) : 0));
  Instruction instruction = draft.instruction({draft.like("a", dst)}, {dst});
  if (sources == 2) instruction.ins.push_back(draft.like("b", dst));
  Tile& src = instruction.ins[random.between(0, sources - 1)];
  src.cols = dst.cols;
  draft.slack = dst.pitch() * random.between(1, rows - 1);
  draft.place(instruction, 0, {{"dst", src.name}});
  (random.percent(80) ? src : instruction.outs[0]).address += draft.slack;
  draft.run(instruction);
  return true;
}

}  // namespace oracle::draw::lanewise

namespace oracle::draw {

Instruction elementwise(Draft& draft, Type type, int sources, int mismatches) {
  Random& random = draft.random;
  if (sources == 1 && draft.a2a3() && random.percent(25)) return lanewise::lopsided(draft, type);
  Tile a = draft.any_region("a", type);
  const bool long_pitch = a.rows <= 6 && random.percent(8);
  if (long_pitch && random.percent(40)) a.valid_cols = 128;
  Instruction instruction = draft.instruction({}, {draft.like("dst", a)});
  if (long_pitch) a.cols = 8192 / size_of(type) - random.pick({0, block_elems(type)});
  instruction.ins.push_back(a);
  if (sources == 2) instruction.ins.push_back(draft.like("b", a));
  if (random.percent(draft.a2a3() ? mismatches : 8)) {
    lanewise::mismatch(draft, instruction);
  } else if (random.percent(2)) {
    lanewise::oversize(draft, instruction);
  }
  return instruction;
}

void place_maybe_in_place(Draft& draft, Instruction& instruction, int tmp_bytes) {
  if (draft.maybe_spoil(instruction) || !draft.random.percent(30)) return draft.place(instruction, tmp_bytes);
  Tile& dst = instruction.outs[0];
  Tile& src = instruction.ins[draft.random.bits() % instruction.sources().size()];
  if (src.elem_bytes() != dst.elem_bytes()) return draft.place(instruction, tmp_bytes);
  if (draft.random.percent(35)) {
    dst = src;
    return draft.place(instruction, tmp_bytes);
  }
  // TFILLPAD wants equal shapes in place, and so does every TMOV on a2a3.
  const bool free_shapes = instruction.op != Op::tfillpad && !(instruction.op == Op::tmov && draft.a2a3());
  if (free_shapes && dst.nd() && draft.random.percent(40)) {
    for (Tile* tile : instruction.tiles()) {
      if (!tile->is_tmp()) tile->valid_rows = std::min(tile->valid_rows, 1);
    }
    if (src.cols == dst.cols) src.cols += block_elems(src.type);
    return draft.place(instruction, tmp_bytes, {{dst.name, src.name}});
  }
  src.rows = dst.rows = std::max(src.rows, dst.rows);
  src.cols = dst.cols = std::max(src.cols, dst.cols);
  draft.place(instruction, tmp_bytes, {{dst.name, src.name}});
}

void two_tiles(Draft& draft) {
  if (lanewise::maybe_shifted_by_rows(draft, 2)) return;
  Instruction instruction = elementwise(draft, draft.type(), 2);
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void with_scalar(Draft& draft) {
  if (maybe_on_a_view(draft) || lanewise::maybe_shifted_by_rows(draft, 1)) return;
  const Type type = draft.type();
  Instruction instruction = elementwise(draft, type, 1, 30);
  if (draft.random.percent(10)) {
    instruction.ins[0] = instruction.outs[0] = lanewise::dense_dn(draft, "a", type);
    instruction.outs[0].name = "dst";
  }
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void texpands(Draft& draft) {
  if (maybe_on_a_view(draft)) return;
  const Type type = draft.type();
  const Layout layout = draft.random.percent(30) ? Layout::dn : Layout::nd;
  Instruction instruction = draft.instruction({}, {draft.any_region("dst", type, layout)});
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

void tmov(Draft& draft) {
  Random& random = draft.random;
  if (random.percent(draft.machine.is_a5() ? 25 : 1)) return tmov_to_zn(draft);
  if (random.percent(draft.a2a3() || draft.machine.is_x90() ? 4 : 35)) return tmov_to_nz(draft);
  const Type type = draft.type();
  const Layout layout = random.percent(25) ? Layout::dn : Layout::nd;
  const bool dense = layout == Layout::dn && random.percent(70);
  const Tile src = dense ? lanewise::dense_dn(draft, "src", type) : draft.any_region("src", type, layout);
  Tile dst = src;
  dst.name = "dst";
  if (random.percent(draft.machine.profile.a2a3 ? 5 : 40)) {
    dst = draft.any_region("dst", type, layout);
  } else if (!dense) {
    if (random.percent(40)) dst.valid_rows = random.between(1, dst.rows);
    if (random.percent(60)) dst.valid_cols = random.percent(50) ? dst.cols : random.between(1, dst.cols);
    dst.dynamic_cols = random.percent(35);
  }
  if (random.percent(25)) dst.type = draft.type_of_size(size_of(type));
  Instruction instruction = draft.instruction({src}, {dst});
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void tfillpad(Draft& draft) {
  if (maybe_on_a_view(draft)) return;
  Random& random = draft.random;
  const Type type = draft.type();
  Tile src = draft.any_region("src", type);
  if (random.percent(5)) {
    const int rows = random.between(509, 512);
    src = draft.tile("src", type, rows, random.between(1, block_elems(type)));
  }
  Tile dst = draft.tile("dst", type, src.rows, src.cols);
  if (random.percent(draft.machine.profile.a2a3 ? 25 : 8)) dst.type = draft.type_of_size(size_of(type));
  dst.valid_rows = random.between(random.percent(10) ? 0 : src.valid_rows, dst.rows);
  if (random.percent(40)) dst.valid_cols = random.between(0, dst.cols);
  if (random.percent(96)) dst.pad = random.pick({Pad::zero, Pad::max, Pad::min});
  if (random.percent(35)) src.pad = dst.pad;
  if (random.percent(2)) src.cols = dst.cols + block_elems(type);
  Instruction instruction = draft.instruction({src}, {dst});
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw
