// Cases of the instructions that do several steps of arithmetic at once.
#include <cmath>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::fused {

Instruction narrowing(Draft& draft, Type from, Type to) {
  Instruction instruction = elementwise(draft, from, 2);
  Tile& dst = instruction.outs[0];
  dst.type = to;
  dst.cols = round_up(dst.cols, block_elems(to));
  return instruction;
}

}  // namespace oracle::draw::fused

namespace oracle::draw {

void multiply_add(Draft& draft) {
  Instruction instruction = elementwise(draft, draft.type(), 2);
  place_maybe_in_place(draft, instruction);
  draft.fill(instruction.outs[0]);
  draft.run(instruction);
}

void relu_conversion(Draft& draft) {
  const Type type = draft.type();
  Instruction instruction = fused::narrowing(draft, type, type == Type::f32 ? Type::f16 : Type::i8);
  // Sums around the range of an i8, and in f16 often close to a tie.
  if (draft.random.percent(40)) {
    draft.fillers["a"] = [&draft](Type element, int) {
      return bits_of(element, draft.random.between(-60, 280) / 2.0);
    };
    draft.fillers["b"] = [&draft](Type element, int) {
      return bits_of(element, draft.random.between(-4, 4) / (is_float(element) ? 64.0 : 1.0));
    };
  }
  draft.place_mostly_apart(instruction);
  draft.run(instruction);
}

void tadddeqrelu(Draft& draft) {
  Instruction instruction = fused::narrowing(draft, draft.type(), Type::f16);
  const Tile& dst = instruction.outs[0];
  instruction.ins.push_back(draft.tile("tmp", Type::i32, dst.valid_rows, dst.valid_cols));
  // Tiny scales lose bits between the two steps by 2^17.
  if (draft.random.percent(70)) {
    draft.fillers["scalar"] = [&draft](Type type, int) {
      const int exponent = draft.random.pick({-140, -125, -30, -20, -12, -10, -8});
      return bits_of(type, std::ldexp(draft.random.between(-300, 1000), exponent));
    };
  }
  draft.place_mostly_apart(instruction);
  draft.run(instruction);
}

void tpairreducesum(Draft& draft) {
  Random& random = draft.random;
  Tile src = draft.any_region("src", draft.type());
  Tile dst = draft.like("dst", src);
  if (random.percent(35)) {
    dst.cols = dst.valid_cols = src.valid_cols = src.cols;
    src.dynamic_cols = random.percent(15);
    dst.dynamic_cols = random.percent(15);
  } else if (src.rows <= 4 && random.percent(20)) {
    src.cols = 8192 / src.elem_bytes() - random.pick({0, block_elems(src.type)});
  }
  Instruction instruction = draft.instruction({src}, {dst});
  draft.place_mostly_apart(instruction);
  draft.run(instruction);
}

void three_terms(Draft& draft) {
  const bool has_scalar = !std::string(draft.row.form).empty();
  Instruction instruction = elementwise(draft, draft.type(), 2, 20);
  if (!has_scalar) instruction.ins.push_back(draft.like("c", instruction.ins[1]));
  place_maybe_in_place(draft, instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw
