// Cases of TCVT, the divides, the float functions and the quantisers.
#include <cmath>

#include "oracle/draw/draws.hpp"
#include "oracle/model/models.hpp"

namespace oracle::draw::conversions {

/// Often a tie of some rounding, or next to the end of some type's range.
Bits awkward(Draft& draft, Type type) {
  Random& random = draft.random;
  if (random.percent(45)) return draw_element(random, type, draft.data);
  const int sign = random.percent(50) ? 1 : -1;
  const int nudge = random.between(-3, 3);
  if (!is_float(type)) {
    const Bits power = Bits{1} << random.between(0, 8 * size_of(type) - 1);
    const Bits half_step = power >> random.pick({11, 24, 63});
    return static_cast<Bits>(sign) * (power + half_step * random.between(0, 3) + nudge / 2);
  }
  if (random.percent(40)) return bits_of(type, sign * random.between(0, 1200) / 4.0);
  const double power = std::ldexp(1, random.pick({-25, -24, -14, 0, 7, 8, 11, 15, 16, 31, 32, 40, 63, 64}));
  const Bits half_step = type == Type::f32 ? Bits{1} << random.pick({12, 15}) : 1;
  return bits_of(type, sign * power) + half_step * nudge;
}

std::pair<Type, Type> any_pair(Draft& draft) {
  Random& random = draft.random;
  if (random.percent(20)) {
    const Type from = random.pick({Type::f32, Type::f16, Type::f16});
    return {from, from == Type::f16 && random.percent(50) ? Type::i8 : Type::i16};
  }
  const bool listed = random.percent(93);
  while (true) {
    const auto from = static_cast<Type>(random.between(0, static_cast<int>(Type::i64)));
    const auto to = static_cast<Type>(random.between(0, static_cast<int>(Type::i64)));
    if (!listed || has(model::conversions_from(draft.machine.profile, from), to)) return {from, to};
  }
}

/// Keeps most cases clear of the operands that a divide refuses, so that one lane does not void them all.
Bits divisible(Draft& draft, Type type, bool careful) {
  while (true) {
    Bits bits = draw_element(draft.random, type, draft.data);
    if (!is_float(type) && draft.random.percent(40)) bits = bits_of(type, draft.random.between(-9, 9));
    const Bits magnitude = bits & ~sign_bit(type);
    const bool risky =
        is_float(type) ? type == Type::f32 && magnitude != 0 && magnitude < 0x00800000 : magnitude == 0;
    if (!careful || !risky) return bits;
  }
}

Tile parameter(Draft& draft, const std::string& name, int rows, bool nd) {
  return nd ? draft.tile(name, Type::f32, rows, 1) : draft.column(name, Type::f32, rows);
}

}  // namespace oracle::draw::conversions

namespace oracle::draw {

void maybe_precise(Draft& draft, Instruction& instruction) {
  if (draft.random.percent(50)) {
    instruction.attributes["precisionType"] = draft.random.percent(80) ? "high_precision" : "default";
  }
}

void prepare_to_divide(Draft& draft, Instruction& instruction) {
  maybe_precise(draft, instruction);
  const bool may_refuse = !is_float(instruction.outs[0].type) ||
                          (!draft.a2a3() && instruction.is("precisionType", "high_precision"));
  if (instruction.outs[0].type == Type::f16 && draft.random.percent(70)) {
    // Whether subnormals are flushed depends on the profile.
    for (const char* name : {"a", "b", "scalar"}) {
      draft.fillers[name] = [&draft](Type type, int) {
        return draft.random.percent(30) ? draft.random.bits() & 0x83FF
                                        : draw_element(draft.random, type, draft.data);
      };
    }
    return;
  }
  if (!may_refuse || draft.wants_int64) return;
  const bool careful = draft.random.percent(85);
  for (const char* name : {"a", "b", "scalar"}) {
    draft.fillers[name] = [&draft, careful](Type type, int) {
      return conversions::divisible(draft, type, careful);
    };
  }
}

void tcvt(Draft& draft) {
  Random& random = draft.random;
  const auto [from, to] = conversions::any_pair(draft);
  Instruction instruction = elementwise(draft, size_of(from) > size_of(to) ? from : to, 1);
  Tile& src = instruction.ins[0];
  Tile& dst = instruction.outs[0];
  src.type = from;
  dst.type = to;
  const int block = std::max(block_elems(from), block_elems(to));
  src.cols = round_up(src.cols, block_elems(from));
  dst.cols = round_up(dst.cols, block_elems(to));
  if (random.percent(20)) {
    src.cols = dst.cols = src.valid_cols = dst.valid_cols = round_up(dst.cols, block);
    src.dynamic_cols = random.percent(15);
    dst.dynamic_cols = random.percent(15);
  }
  std::map<std::string, std::string> aliases;
  // Only narrowing several rows with a full chunk and a tail can spoil anything in place.
  const bool has_tails = draft.a2a3() && size_of(to) < size_of(from) && src.valid_rows > 1 &&
                         src.valid_cols > chunk_elems(from) && src.valid_cols % chunk_elems(from) != 0;
  if (!draft.maybe_spoil(instruction) && size_of(to) <= size_of(from) &&
      random.percent(has_tails ? 85 : 35)) {
    src.cols = dst.cols = round_up(std::max(src.cols, dst.cols), block);
    // Rows that are far apart let the packed rows pass between the tails.
    if (src.rows <= 12 && src.pitch() <= 2048 && random.percent(40))
      src.cols = dst.cols = src.cols * random.between(2, 4);
    aliases["dst"] = "a";
  }
  const int tmp_bytes = src.bytes() + src.pitch() + 512;
  if (random.percent(45)) instruction.ins.push_back({"tmp", random.pick({Type::i32, Type::f16}), 1, 128});
  if (random.percent(92)) {
    instruction.attributes["rmode"] =
        random.pick({"NONE", "RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD", "CAST_RINT"});
  }
  if (random.percent(60)) instruction.attributes["satmode"] = random.pick({"ON", "ON", "OFF"});
  draft.fillers["a"] = [&draft](Type type, int) { return conversions::awkward(draft, type); };
  draft.place(instruction, tmp_bytes, aliases);
  draft.run(instruction);
}

void divide(Draft& draft) {
  const std::string mnemonic = draft.row.mnemonic;
  const bool halves = draft.machine.is_kirin() && !draft.machine.is_dev() && draft.random.percent(40);
  Instruction instruction =
      elementwise(draft, halves ? Type::f16 : draft.type(), mnemonic == "tdiv" ? 2 : 1, 20);
  if (mnemonic == "tdivs" && draft.random.percent(45)) instruction.other_form = "st";
  place_maybe_in_place(draft, instruction);
  prepare_to_divide(draft, instruction);
  draft.run(instruction);
}

void function(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  Instruction instruction = elementwise(draft, type, 1);
  if (instruction.op == "trsqrt" && random.percent(50)) {
    if (random.percent(15)) instruction.ins[0].valid_rows = instruction.outs[0].valid_rows = 0;
    instruction.ins.push_back({"tmp", type, 1, 64});
  }
  place_maybe_in_place(draft, instruction);
  maybe_precise(draft, instruction);
  if (random.percent(60)) {
    // Subnormals, and arguments at which exp is about to overflow or underflow.
    draft.fillers["a"] = [&](Type element, int) {
      if (random.percent(70)) return draw_element(random, element, draft.data);
      const Bits edge = element == Type::f32 ? 0x007FFFFF : 0x03FF;
      if (random.percent(40)) return random.percent(20) ? edge : random.bits() & edge;
      return bits_of(element, random.between(-11000, 9000) / (element == Type::f32 ? 100.0 : 600.0));
    };
  }
  draft.run(instruction);
}

void tquant(Draft& draft) {
  Random& random = draft.random;
  const bool asymmetric = random.percent(50);
  const Tile src = draft.any_region("src", draft.type());
  Tile dst = draft.tile("dst", asymmetric ? Type::u8 : Type::i8, src.valid_rows, src.valid_cols);
  if (random.percent(draft.a2a3() ? 12 : 35)) {
    dst.dynamic_rows = dst.dynamic_cols = true;
    if (random.percent(70)) dst.valid_rows = random.between(0, dst.rows);
    if (random.percent(70)) dst.valid_cols = random.between(0, dst.cols);
  }
  Instruction instruction =
      draft.instruction({src, conversions::parameter(draft, "scale", src.valid_rows, false)}, {dst});
  if (asymmetric) instruction.ins.push_back(conversions::parameter(draft, "offset", src.valid_rows, false));
  instruction.attributes["quant_type"] = asymmetric ? "INT8_ASYM" : "INT8_SYM";
  draft.maybe_spoil(instruction);
  if (draft.a2a3()) {
    instruction.outs.push_back(instruction.ins[0]);
    instruction.outs.back().name = "tmp";
  }
  if (random.percent(70)) {
    draft.fillers["scale"] = [&](Type type, int) { return bits_of(type, random.between(1, 24) / 8.0); };
    draft.fillers["offset"] = [&](Type type, int) { return bits_of(type, random.between(0, 300) / 2.0); };
  }
  draft.place(instruction);
  draft.run(instruction);
}

void tdequant(Draft& draft) {
  Random& random = draft.random;
  Tile dst = draft.any_region("dst", Type::f32);
  const int lanes = draft.machine.lanes(Type::f32);
  if (!draft.a2a3() && dst.valid_cols > lanes && random.percent(85)) dst.valid_cols -= dst.valid_cols % lanes;
  const Tile src = draft.tile("src", draft.type(), dst.valid_rows, dst.valid_cols);
  const bool nd = random.percent(35);
  Instruction instruction =
      draft.instruction({src, conversions::parameter(draft, "scale", dst.valid_rows, nd),
                         conversions::parameter(draft, "offset", dst.valid_rows, nd)},
                        {dst});
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw
