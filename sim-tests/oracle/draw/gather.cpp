// Cases of the gathers and scatters, within the UB and to global memory.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::gathers {

/// Indices below `count`, for the tile called "idx".
void indices_below(Draft& draft, int count) {
  draft.fillers["idx"] = [&draft, count](Type, int) {
    return draft.random.between(0, std::clamp(count, 1, 32000) - 1);
  };
}

Instruction with_pattern(Draft& draft, int& factor) {
  const std::string pattern =
      draft.random.pick({"P0101", "P1010", "P0001", "P0010", "P0100", "P1000", "P1111"});
  factor = 4 / static_cast<int>(std::count(pattern.begin() + 1, pattern.end(), '1'));
  Instruction instruction = draft.instruction({}, {});
  instruction.attributes = {{"maskPattern", pattern}, {"axis", "row"}};
  return instruction;
}

void by_index(Draft& draft, Type type) {
  Random& random = draft.random;
  const Tile src = draft.any_region("src", type);
  const Tile dst = draft.any_region("dst", type);
  const bool narrow = !draft.a2a3() && (size_of(type) == 1 || (size_of(type) == 2 && random.percent(50)));
  const Tile idx = draft.tile("idx", draft.index_type(narrow ? 2 : 4), dst.valid_rows, dst.valid_cols);
  Instruction instruction = draft.instruction({src, idx}, {dst});
  std::map<std::string, std::string> aliases;
  if (!draft.maybe_spoil(instruction) && idx.elem_bytes() == dst.elem_bytes() && random.percent(25)) {
    instruction.ins[1].cols = dst.cols;
    aliases["dst"] = "idx";
  }
  draft.add_tmp(instruction, draft.like("tmp", instruction.ins[1]));
  draft.slack = 64;
  indices_below(draft, src.rows * src.cols + (random.percent(10) ? 8 : 0));
  draft.place(instruction, 4 * instruction.outs[0].rows * instruction.outs[0].cols, aliases);
  draft.run(instruction);
}

void by_pattern(Draft& draft, Type type) {
  Random& random = draft.random;
  int factor = 1;
  Instruction instruction = with_pattern(draft, factor);
  if (random.percent(6)) instruction.attributes["axis"] = "col";
  Tile src = draft.any_region("src", type);
  Tile dst = draft.tile("dst", random.percent(20) ? draft.type_of_size(size_of(type)) : type, src.valid_rows,
                        ceil_div(src.valid_cols, factor));
  if (draft.a2a3() || random.percent(50)) dst.valid_cols = dst.cols;
  if (random.percent(40)) src = draft.tile("src", type, src.valid_rows, factor * dst.valid_cols);
  if (is_int64(type) && !draft.machine.manual && random.percent(85)) {
    src = draft.tile("src", type, src.valid_rows, round_up(std::max(src.valid_cols, 1), block_elems(type)));
    dst.cols = src.valid_cols;
    dst.valid_cols = dst.cols / random.pick({1, factor});
  }
  instruction.ins = {src};
  instruction.outs = {dst};
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

void by_comparing(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type_among(random.percent(6) ? kInts : kFloats | kI32 | (draft.a2a3() ? 0 : kU32));
  const int rows = draft.machine.manual ? 1 : random.between(1, 5);
  const Tile src = draft.tile("src", type, rows, draft.width(Type::f32));
  const Tile k = draft.tile("k", draft.index_type(size_of(type) == 4 ? 4 : 2), 1, rows);
  const Tile tmp{"tmp", Type::u8, src.rows, up32(src.cols / 8 + 1)};
  Instruction instruction =
      draft.instruction({src, k, tmp}, {draft.tile("dst", Type::u32, rows, round_up(src.valid_cols, 64)),
                                        draft.tile("count", Type::u32, 1, rows)});
  instruction.attributes["cmpMode"] =
      random.percent(type == Type::i32 && draft.a2a3() ? 15 : 60) ? "gt" : "eq";
  instruction.attributes["offset"] = std::to_string(random.pick({0, 0, 7, 1000}));
  const int specials = random.pick({0, 0, 0, 3});
  draft.fillers["src"] = [&, specials](Type element, int) {
    return random.percent(specials) ? draw_element(random, element, Data::special)
                                    : bits_of(element, random.between(-8, 8) / 2.0);
  };
  draft.fillers["k"] = [&](Type element, int) {
    return bits_of(element, random.between(is_unsigned(element) ? 0 : -3, 3));
  };
  draft.slack = 128;
  draft.place(instruction, tmp.bytes() + 4 * src.rows * src.cols + 256);
  draft.run(instruction);
}

/// A data tile, its indices and a table in global memory. The indices follow the data in `ins`.
Instruction table_access(Draft& draft, const char* bounds_key, const char* harmless_mode) {
  Random& random = draft.random;
  const Tile data = draft.any_region("data", draft.type());
  const bool by_rows = random.percent(50);
  const Type index_type = draft.index_type(4);
  const Tile idx = !by_rows ? draft.tile("idx", index_type, data.valid_rows, data.valid_cols)
                   : !draft.a2a3() && random.percent(40) ? draft.column("idx", index_type, data.valid_rows)
                                                         : draft.tile("idx", index_type, 1, data.valid_rows);
  const int height = random.between(1, 12);
  const int width = by_rows ? std::max(1, data.valid_cols) : random.between(1, 40);
  const int margin = random.pick({0, 0, 3, 8});
  const int top = random.between(0, 2);
  const int left = random.between(0, margin);
  Instruction instruction = draft.instruction({data, idx}, {});
  instruction.view = {data.type,           Layout::nd,  {top + height, width + margin},
                      {width + margin, 1}, {top, left}, {height, width}};
  const int elements = (top + height) * (width + margin);
  draft.machine.gm.resize(static_cast<std::size_t>(elements) * data.elem_bytes());
  for (int i = 0; i < elements; ++i) {
    draft.machine.write_gm(i * data.elem_bytes(), data.elem_bytes(),
                           draw_element(random, data.type, draft.data));
  }

  const std::string bounds = random.pick({"undefined", "clamp", "wrap", harmless_mode});
  instruction.attributes["coalesce"] = by_rows ? "row" : "elem";
  if (bounds != "undefined" || random.percent(50)) instruction.attributes[bounds_key] = bounds;
  const int entries = by_rows ? height : height * width;
  const int strays = bounds != "undefined" || random.percent(25) ? 25 : 0;
  draft.fillers["idx"] = [&random, entries, strays](Type type, int) {
    return bits_of(type,
                   random.percent(strays) ? random.between(-2, 2 * entries) : random.between(0, entries - 1));
  };
  const bool may_share = std::string(draft.row.mnemonic) == "mgather" && !by_rows && data.elem_bytes() == 4;
  if (!draft.maybe_spoil(instruction) && may_share && random.percent(50)) {
    instruction.ins[1].cols = data.cols;
    draft.place(instruction, 0, {{"data", "idx"}});
  } else {
    draft.place(instruction);
  }
  return instruction;
}

}  // namespace oracle::draw::gathers

namespace oracle::draw {

void tgather(Draft& draft) {
  const int form = draft.random.between(draft.wants_int64 ? 1 : 0, 2);
  if (form == 0) return gathers::by_comparing(draft);
  const Type type = draft.type();
  if (form == 1) return gathers::by_pattern(draft, type);
  gathers::by_index(draft, type);
}

void tscatter(Draft& draft) {
  Random& random = draft.random;
  const Tile src = draft.any_region("src", draft.type());
  Instruction instruction = draft.instruction({src}, {});
  if (random.percent(50)) {
    const Type index_type = draft.index_type(src.elem_bytes() >= 4 ? 4 : 2);
    instruction.ins.push_back(draft.tile("idx", index_type, src.valid_rows, src.valid_cols));
    const Tile dst = draft.tile("dst", src.type, src.valid_rows + random.between(0, 4), src.valid_cols);
    instruction.outs = {dst};
    draft.slack = 64;
    gathers::indices_below(
        draft, draft.machine.manual ? dst.valid_rows : dst.rows * dst.cols + (random.percent(10) ? 8 : 0));
  } else {
    int factor = 1;
    instruction.attributes = gathers::with_pattern(draft, factor).attributes;
    const bool down = random.percent(40);
    if (down) instruction.attributes["axis"] = "col";
    Tile dst = draft.tile("dst", src.type, src.valid_rows * (down ? factor : 1),
                          src.valid_cols * (down ? 1 : factor));
    if (factor == 1) {
      dst.rows = src.rows;
      dst.cols = src.cols;
    }
    instruction.outs = {dst};
  }
  if (random.percent(35)) {
    Tile& unread = instruction.ins.size() == 2 ? instruction.ins[0] : instruction.outs[0];
    unread.valid_rows = random.between(0, unread.rows);
    unread.valid_cols = random.between(0, unread.cols);
  }
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

void tgatherb(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const int rows = random.percent(35) ? 1 : random.between(0, 6);
  int blocks = random.between(1, draft.machine.is_dev() && random.percent(85) ? 2 : 20);
  if (draft.a2a3() && rows > 1 && random.percent(90)) blocks = round_up(blocks, 8);
  const Tile dst = draft.tile("dst", type, rows, blocks * block_elems(type) - (random.percent(4) ? 1 : 0));
  const Tile src = draft.any_region("src", random.percent(25) ? draft.type_among(kInts | kFloats) : type);
  const Tile offsets =
      draft.tile("idx", Type::u32, rows, draft.machine.manual ? dst.valid_cols : round_up(blocks, 8));
  const int unit = draft.machine.manual ? size_of(type) : random.percent(4) ? 16 : 32;
  draft.fillers["idx"] = [&, unit](Type, int) { return unit * random.between(0, (src.bytes() - 32) / unit); };
  Instruction instruction = draft.instruction({src, offsets}, {dst});
  draft.slack = 256;
  draft.place(instruction);
  draft.run(instruction);
}

void mgather(Draft& draft) {
  Instruction instruction = gathers::table_access(draft, "gatherOob", "zero");
  instruction.outs = {instruction.ins[0]};
  instruction.ins.erase(instruction.ins.begin());
  draft.run(instruction);
}

void mscatter(Draft& draft) {
  Random& random = draft.random;
  Instruction instruction = gathers::table_access(draft, "scatterOob", "skip");
  if (random.percent(50)) {
    const bool extreme = random.percent(draft.a2a3() || instruction.ins[0].elem_bytes() < 4 ? 8 : 60);
    instruction.attributes["scatterAtomicOp"] =
        extreme ? random.pick({"max", "min"}) : random.pick({"add", "add", "add", "none"});
  }
  if (!draft.a2a3() && random.percent(40))
    instruction.attributes["scatterConflict"] = random.pick({"last", "default"});
  draft.run(instruction);
}

}  // namespace oracle::draw
