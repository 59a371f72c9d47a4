// Cases of the elementwise instructions with needs of their own, and of compares and selects.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::arithmetic {

int tile_sources(const Draft& draft) {
  return std::string(draft.row.form).find_first_of("saf") == std::string::npos ? 2 : 1;
}

/// Often with a region of its own, which the sources are grown to hold.
Tile xor_tmp(Draft& draft, Instruction& instruction) {
  Random& random = draft.random;
  Tile tmp = draft.like("tmp", instruction.outs[0]);
  if (random.percent(55)) return tmp;
  const bool larger = random.percent(45);
  tmp.rows += larger ? 1 : 0;
  if (random.percent(70)) tmp.valid_rows = random.between(larger ? tmp.valid_rows : 0, tmp.rows);
  if (random.percent(70)) tmp.valid_cols = random.between(larger ? tmp.valid_cols : 0, tmp.cols);
  for (Tile& src : instruction.ins) {
    src.rows = std::max(src.rows, tmp.valid_rows);
    src.cols = std::max(src.cols, round_up(tmp.valid_cols, block_elems(src.type)));
  }
  if (tmp.dynamic_rows && random.percent(15)) tmp.valid_rows = tmp.rows + 1;
  return tmp;
}

/// Wide enough for whole chunks on every profile.
Tile mask_for(Draft& draft, const Tile& region, Type type) {
  Tile mask = draft.tile("mask", type, region.valid_rows, ceil_div(region.valid_cols, 8 * size_of(type)));
  mask.cols = std::max(mask.cols, up32(ceil_div(region.valid_cols, 8)) / size_of(type));
  return mask;
}

/// Keeps any run-time mismatch, and sometimes leaves one tile different in one field.
void mostly_share_a_tile_type(Draft& draft, Instruction& instruction) {
  const std::vector<Tile*> tiles = instruction.tiles();
  Tile shared = instruction.outs[0];
  for (const Tile* tile : tiles) {
    shared.rows = std::max(shared.rows, tile->valid_rows);
    shared.cols = std::max(shared.cols, round_up(tile->valid_cols, block_elems(shared.type)));
    shared.dynamic_rows = shared.dynamic_rows || tile->valid_rows != shared.valid_rows;
    shared.dynamic_cols = shared.dynamic_cols || tile->valid_cols != shared.valid_cols;
  }
  for (Tile* tile : tiles) {
    shared.name = tile->name;
    shared.valid_rows = tile->valid_rows;
    shared.valid_cols = tile->valid_cols;
    *tile = shared;
  }
  Tile& odd = *draft.random.pick(tiles);
  switch (draft.random.between(0, 29)) {
    case 0: ++odd.rows; break;
    case 1: odd.cols += block_elems(odd.type); break;
    case 2: odd.dynamic_rows = !odd.dynamic_rows; break;
    case 3: odd.dynamic_cols = !odd.dynamic_cols; break;
    case 4: odd.pad = odd.pad == Pad::null ? Pad::zero : Pad::null; break;
    default: break;
  }
}

}  // namespace oracle::draw::arithmetic

namespace oracle::draw {

void one_tile(Draft& draft) {
  Instruction instruction = elementwise(draft, draft.type(), 1);
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void tsubs(Draft& draft) {
  // Only an i32 above 2^24 shows that a2a3 negates through f32.
  if (draft.random.percent(40)) draft.fillers["scalar"] = [&draft](Type, int) { return draft.random.bits(); };
  with_scalar(draft);
}

void taxpy(Draft& draft) {
  Instruction instruction = elementwise(draft, draft.type(), 1, 30);
  if (instruction.ins[0].type == Type::f16 && draft.random.percent(30)) instruction.outs[0].type = Type::f32;
  place_maybe_in_place(draft, instruction);
  draft.fill(instruction.outs[0]);
  draft.run(instruction);
}

void tprelu(Draft& draft) {
  Instruction instruction = elementwise(draft, draft.type(), 2, 35);
  const Tile& a = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int mask_bytes = up32(std::max(a.valid_cols, dst.cols) / 8 + 1) + 32 * draft.random.between(0, 1);
  draft.add_tmp(instruction, {"tmp", Type::u8, std::max(a.rows, dst.rows) + 2, mask_bytes});
  draft.slack = 256;
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void bitwise(Draft& draft) {
  const std::string mnemonic = draft.row.mnemonic;
  Instruction instruction = elementwise(draft, draft.type(), arithmetic::tile_sources(draft));
  if (mnemonic.starts_with("txor")) draft.add_tmp(instruction, arithmetic::xor_tmp(draft, instruction));
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

void shift(Draft& draft) {
  Random& random = draft.random;
  const bool wild = random.percent(8);
  const bool has_scalar = arithmetic::tile_sources(draft) == 1;
  draft.fillers["b"] = draft.fillers["scalar"] = [&, wild, has_scalar](Type type, int) {
    const int width = 8 * size_of(type);
    const int most = !draft.a2a3() ? width + 8 : has_scalar ? width : 31;
    return bits_of(type, wild ? random.between(is_unsigned(type) ? 0 : -8, 48) : random.between(0, most));
  };
  if (has_scalar) return with_scalar(draft);
  two_tiles(draft);
}

void remainder(Draft& draft) {
  const int sources = arithmetic::tile_sources(draft);
  // a5's exact routine has results of its own for infinite divisors.
  const bool exact = draft.machine.is_a5() && sources == 2 && !draft.wants_int64 && draft.random.percent(30);
  Instruction instruction = elementwise(draft, exact ? Type::f32 : draft.type(), sources);
  const Tile dst = instruction.outs[0];
  if (instruction.mnemonic().starts_with("trem"))
    draft.add_tmp(instruction, {"tmp", dst.type, sources, dst.cols});
  if (sources == 2) maybe_precise(draft, instruction);
  if (exact) {
    instruction.attributes["precisionType"] = "high_precision";
    draft.data = Data::special;
  }
  // Multiples of a tenth leave remainders so near zero that the fix matters.
  if (draft.random.percent(30)) {
    draft.fillers["a"] = [&draft](Type type, int) {
      return bits_of(type, draft.random.between(-300, 300) / 10.0);
    };
    draft.fillers["b"] = draft.fillers["scalar"] = [&draft](Type type, int) {
      return bits_of(type, draft.random.pick({0.1, -0.1, 0.3, -0.7}));
    };
  }
  place_maybe_in_place(draft, instruction, dst.pitch() + 512);
  draft.run(instruction);
}

void compare(Draft& draft) {
  Random& random = draft.random;
  Instruction instruction = elementwise(draft, draft.type(), arithmetic::tile_sources(draft));
  const bool wide_mask = random.percent(draft.a2a3() ? 3 : 30);
  instruction.outs = {
      arithmetic::mask_for(draft, instruction.ins[0], draft.type_among(wide_mask ? kWideInts : kBytes))};
  if (instruction.op == "tcmps" && random.percent(30)) {
    instruction.other_form = "{";
    instruction.ins.push_back(draft.any_region("b", instruction.ins[0].type));
  }
  if (random.percent(92))
    instruction.attributes["cmpMode"] = random.pick({"eq", "ne", "lt", "le", "gt", "ge"});
  draft.maybe_spoil(instruction);
  // A source may be read in whole chunks, or at the other source's pitch.
  for (const Tile& src : instruction.ins) draft.slack = std::max(draft.slack, src.bytes() + 256);
  draft.place(instruction);
  draft.run(instruction);
}

void select(Draft& draft) {
  Random& random = draft.random;
  const bool has_scalar = arithmetic::tile_sources(draft) == 1;
  Instruction instruction = elementwise(draft, draft.type(), has_scalar ? 1 : 2);
  if (!has_scalar) arithmetic::mostly_share_a_tile_type(draft, instruction);
  const Tile a = instruction.ins[0];
  const bool in_place = random.percent(25);
  if (in_place) instruction.outs[0] = instruction.ins[random.bits() % instruction.ins.size()];
  const Type mask_type = draft.type_among(random.percent(30) ? kWideInts : kBytes);
  Tile mask = arithmetic::mask_for(draft, instruction.outs[0], mask_type);
  // Register TSEL steps by the mask's columns as if they were bytes, and that step must stay aligned.
  mask.cols = round_up(mask.cols, 32);
  instruction.ins.insert(instruction.ins.begin(), mask);
  draft.add_tmp(instruction, has_scalar ? Tile{"tmp", a.type, 1, a.cols} : Tile{"tmp", Type::i32, 1, 16});
  if (!in_place) draft.maybe_spoil(instruction);
  draft.fillers["mask"] = [&](Type, int) { return random.bits(); };
  draft.place(instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw
