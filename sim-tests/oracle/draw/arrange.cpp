// Cases of the instructions that generate, rearrange or sort elements.
#include <algorithm>

#include "oracle/draw/draws.hpp"
#include "oracle/model/models.hpp"

namespace oracle::draw::arrange {

Tile one_row(Draft& draft, const std::string& name, Type type, int valid_cols) {
  Tile tile = draft.tile(name, type, 1, valid_cols);
  tile.rows = 1;
  return tile;
}

/// Fills the tile with records, mostly sorted within each run of `run` of them.
void fill_with_records(Draft& draft, const Tile& tile, int run) {
  if (!has(kFloats, tile.type)) return;
  Lanes records(tile.pitch() / 8);
  for (Bits& record : records) {
    record = draw_element(draft.random, tile.type, draft.data);
    record |= draft.random.bits() << 32;
  }
  const bool sorted = draft.random.percent(80);
  for (int first = 0; sorted && run > 0 && first + run <= std::ssize(records); first += run) {
    std::stable_sort(records.begin() + first, records.begin() + first + run, [&](Bits a, Bits b) {
      return model::sort_rank(tile.type, a) > model::sort_rank(tile.type, b);
    });
  }
  draft.fillers[tile.name] = [records](Type type, int i) {
    const int byte = i * size_of(type);
    return records[byte / 8 % records.size()] >> (byte % 8 * 8);
  };
}

void merge_runs(Draft& draft, Type type) {
  Random& random = draft.random;
  const int length = random.percent(6) ? 32 : 64 * random.between(1, 3);
  const int remainder = random.percent(draft.a2a3() ? 8 : 40) ? 32 * random.between(1, 7) : 0;
  const int cols = 4 * length * random.between(random.percent(5) ? 0 : 1, 3) + remainder;
  Instruction instruction =
      draft.instruction({one_row(draft, "src", type, cols)}, {one_row(draft, "dst", type, cols)});
  instruction.scalar = length;
  draft.maybe_spoil(instruction);
  fill_with_records(draft, instruction.ins[0], length * size_of(type) / 8);
  draft.place(instruction);
  draft.run(instruction);
}

void merge_lists(Draft& draft, Type type) {
  Random& random = draft.random;
  Instruction instruction = draft.instruction({}, {});
  instruction.other_form = "{";
  instruction.attributes["exhausted"] = random.percent(40) ? "true" : "false";
  int total = 0;
  for (int i = random.between(2, 4); i > 0; --i) {
    const int records = random.between(1, random.pick({4, 40}));
    const int cols = records * 8 / size_of(type) + (random.percent(10) ? 1 : 0);
    instruction.ins.push_back(one_row(draft, "list" + std::to_string(i), type, cols));
    total += instruction.ins.back().cols;
  }
  instruction.outs = {one_row(draft, "dst", type, random.between(1, total))};
  const bool in_place = !draft.maybe_spoil(instruction) && !draft.machine.manual && random.percent(25);
  for (const Tile& list : instruction.ins)
    fill_with_records(draft, list, list.valid_cols * list.elem_bytes() / 8);
  instruction.ins.push_back({"tmp", type, 1, total + 2 * block_elems(type)});
  if (in_place) {
    draft.place(instruction, 0, {{"dst", instruction.ins[0].name}});
  } else {
    draft.place(instruction);
  }
  draft.run(instruction);
}

}  // namespace oracle::draw::arrange

namespace oracle::draw {

void tci(Draft& draft) {
  Random& random = draft.random;
  // Long 16-bit rows that descend through a tmp meet a2a3's own mask.
  const bool long_descent = draft.a2a3() && random.percent(25);
  const Type type = long_descent ? Type::i16 : draft.type();
  Tile dst =
      arrange::one_row(draft, "dst", type, long_descent ? random.between(120, 520) : draft.width(type));
  if (long_descent && random.percent(75))
    dst.cols = random.percent(20) ? random.pick({32640, 32768}) : round_up(dst.cols, 128);
  Instruction instruction = draft.instruction({}, {dst});
  if (long_descent || random.percent(55))
    instruction.ins.push_back({"tmp", Type::f32, 1, size_of(type) == 4 ? 192 : 448});
  if (long_descent || random.percent(80))
    instruction.attributes["descending"] = long_descent || random.percent(60) ? "true" : "false";
  draft.maybe_spoil(instruction);
  draft.place(instruction, 2560);
  draft.run(instruction);
}

void ttri(Draft& draft) {
  Random& random = draft.random;
  Instruction instruction = draft.instruction({}, {draft.any_region("dst", draft.type())});
  const Tile dst = instruction.outs[0];
  instruction.scalar = bits_of(
      Type::i32, random.between(-dst.valid_rows - 1, random.pick({2, dst.valid_cols, 2 * dst.cols + 64})));
  if (random.percent(75)) instruction.attributes["upperOrLower"] = random.percent(65) ? "1" : "0";
  draft.maybe_spoil(instruction);
  draft.slack = 256;
  draft.place(instruction);
  draft.run(instruction);
}

void window(Draft& draft) {
  Random& random = draft.random;
  if (random.percent(draft.machine.is_a5() ? 45 : 2)) return nz_window(draft);
  const Type type = draft.type();
  Tile small =
      random.percent(12) ? Tile{"small", type, 1, block_elems(type), 1, 1} : draft.any_region("small", type);
  if (size_of(type) == 1 && small.valid_cols > 1 && random.percent(80))
    small.valid_cols -= small.valid_cols % 2;
  if ((size_of(type) == 1 || draft.machine.is_x90()) && random.percent(70)) small.dynamic_cols = false;
  const int row = random.between(0, 4);
  int col = random.between(0, 3 * block_elems(type));
  if (small.valid_cols > 1 && random.percent(draft.a2a3() ? 90 : 40)) col -= col % block_elems(type);
  Tile large = draft.tile("large", type, std::max(small.rows, row + small.valid_rows),
                          std::max(small.cols, col + small.valid_cols));
  if (random.percent(30)) large.valid_rows = random.between(1, large.rows);

  const bool inserts = std::string(draft.row.mnemonic) == "tinsert";
  Instruction instruction = draft.instruction({inserts ? small : large}, {inserts ? large : small});
  instruction.corner = {row + (random.percent(4) ? random.pick({1, 65536}) : 0),
                        col + (random.percent(3) ? 65536 : 0)};
  const bool spoiled = draft.maybe_spoil(instruction);
  draft.slack = small.pitch();
  draft.place(instruction);
  if (!spoiled && small.rows == 1 && instruction.corner.row == row && col % block_elems(type) == 0 &&
      random.percent(40)) {
    (inserts ? instruction.ins : instruction.outs)[0].address =
        (inserts ? instruction.outs : instruction.ins)[0].at(row, col);
  }
  draft.run(instruction);
}

void tconcat(Draft& draft) {
  const Tile a = draft.any_region("a", draft.type());
  const Tile b = draft.tile("b", a.type, a.valid_rows, draft.width(a.type));
  Tile dst = draft.tile("dst", a.type, a.valid_rows, a.valid_cols + b.valid_cols);
  if (draft.random.percent(35)) dst.valid_cols = draft.random.between(1, dst.cols);
  Instruction instruction = draft.instruction({a, b}, {dst});
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

void ttrans(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const int rows =
      random.percent(20) ? 16 * random.between(1, 3) : random.between(random.percent(10) ? 0 : 1, 40);
  const Tile src = draft.tile("src", type, rows, random.between(1, 70));
  Tile dst =
      draft.tile("dst", random.percent(15) ? draft.type_of_size(size_of(type)) : type, src.valid_cols, rows);
  if (random.percent(20)) dst.valid_rows = random.between(1, dst.rows);
  Instruction instruction = draft.instruction({src}, {dst});
  const bool overlaps = !draft.maybe_spoil(instruction) && draft.machine.a2a3_device() && random.percent(45);
  draft.add_tmp(instruction, {"tmp", type, src.rows, src.cols});
  const int tmp_bytes = round_up(rows + 1, 32) * instruction.ins[0].pitch();
  if (overlaps) {
    // Only 32-bit rows can be too short for the path through tmp, so that the scalar unit moves them.
    if (size_of(type) == 4 && dst.cols % 16 == 0 && random.percent(60)) instruction.outs[0].cols += 8;
    draft.slack = random.percent(35) ? 0 : 32 * random.between(1, std::min(src.bytes(), dst.bytes()) / 32);
    draft.place(instruction, tmp_bytes, {{"dst", "src"}});
    (random.percent(50) ? instruction.ins : instruction.outs)[0].address += draft.slack;
  } else {
    draft.place(instruction, tmp_bytes);
  }
  draft.run(instruction);
}

void tmov_to_nz(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type_among(
      random.percent(8) ? kAll : kI8 | kI32 | kFloats | (draft.machine.is_a5() ? kU8 | kBf16 : 0));
  const int cols = block_elems(type) * random.between(1, 5) - (random.percent(6) ? 1 : 0);
  const Tile src = draft.tile("src", type, random.between(1, 40), cols);
  Tile dst = draft.tile("dst", type, src.valid_rows, cols, Layout::nz);
  if (dst.dynamic_rows && random.percent(50)) dst.valid_rows = random.between(1, src.rows);
  dst.compact = random.percent(25) ? 2 : 0;
  dst.rows = round_up(src.rows, 16) + dst.compact / 2 + (random.percent(25) ? 16 : 0);
  Instruction instruction = draft.instruction({src}, {dst});
  draft.place(instruction);
  draft.run(instruction);
}

void tsort32(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  // Long rows keep only their last block in tmp, and 255 blocks are refused.
  const bool long_row = random.percent(5);
  const int rows = long_row ? 1 : random.between(random.percent(10) ? 0 : 1, 4);
  const int cols = long_row             ? random.pick({2041, 4081, 8150, 8165})
                   : random.percent(40) ? 32 * random.between(1, 4)
                                        : random.between(1, 130);
  Tile src = draft.tile("src", type, rows, cols);
  Tile idx = draft.tile("idx", Type::u32, random.percent(35) ? 1 : rows, cols);
  Tile dst = draft.tile("dst", type, rows, cols * 8 / size_of(type));
  if (long_row) src.rows = idx.rows = dst.rows = 1;
  idx.cols = round_up(idx.cols, 32);
  dst.cols = round_up(dst.cols, 256 / size_of(type));
  Instruction instruction = draft.instruction({src, idx}, {dst});
  draft.maybe_spoil(instruction);
  if (random.percent(65))
    instruction.ins.push_back({"tmp", type, 1, long_row && !draft.a2a3() ? 32 : round_up(cols + 1, 32)});
  draft.place(instruction, 8192);
  draft.run(instruction);
}

void tmrgsort(Draft& draft) {
  const Type type = draft.type();
  if (draft.random.percent(40)) return arrange::merge_runs(draft, type);
  arrange::merge_lists(draft, type);
}

}  // namespace oracle::draw
