// Elementwise instructions that are more than one lane function on some profile.
#include "oracle/model/models.hpp"

namespace oracle::model::composed {

/// One bitwise step on a2a3, where an 8-bit row of odd length is one byte longer.
void step(Machine& machine, Lane lane, const Tile& dst, const Tile& a, const Tile& b) {
  map_lanes(machine, {machine, dst.type}, lane, with_even_bytes(machine, dst), a, b);
}

/// `b` is a tile, or null for the scalar, which a2a3 first expands into dst.
void and_or(Machine& machine, Lane lane, const Tile& dst, const Tile& a, const Tile* b, Bits scalar) {
  if (b == nullptr) expand(machine, dst, scalar);
  step(machine, lane, dst, a, b == nullptr ? dst : *b);
}

}  // namespace oracle::model::composed

namespace oracle::model {

void with_scalar_unless_mismatched(Machine& machine, const Instruction& instruction) {
  Rules rules = elementwise_rules(machine, instruction, Like::tadds);
  const bool idle = idles(machine, rules);
  run_with_scalar(machine, instruction, rules, row_of(instruction).lane, instruction.scalar, idle);
}

void tlrelu(Machine& machine, const Instruction& instruction) {
  // The rules reject integers, which a NaN could not be converted to.
  const Type type = instruction.outs[0].type;
  const Bits slope = is_float(type) ? bits_of(type, value_of(Type::f32, instruction.scalar)) : 0;
  run_with_scalar(machine, instruction, elementwise_rules(machine, instruction, Like::tadds), lane::leaky,
                  slope);
}

void taxpy(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules = elementwise_shapes(machine, instruction, Like::tadds);
  rules.reject_if(!a.nd() || !dst.nd());
  rules.require_type(a.type);
  rules.require_type(dst.type);
  rules.require(a.type == dst.type || (a.type == Type::f16 && dst.type == Type::f32));
  const bool idle = idles(machine, rules);
  if (!rules.enforce(dst.empty()) || idle) return;
  const Alu alu{machine, dst.type};
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      const double product = value_of(a.type, machine.get(a, r, c)) * value_of(a.type, instruction.scalar);
      machine.set(dst, r, c, plus_product(alu, product, machine.get(dst, r, c)));
    }
  }
}

void bitwise(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const Lane lane = row_of(instruction).lane;
  const bool has_scalar = instruction.scalar_type().has_value();
  const Tile* b = has_scalar ? nullptr : &instruction.ins[1];
  Rules rules = elementwise_rules(machine, instruction, has_scalar ? Like::none : Like::tmax);
  const Tile* tmp = instruction.tmp();
  if (machine.profile.a2a3 && tmp != nullptr) {
    rules.require(!tmp->oversized() || tmp->empty());
    // With an empty dst, "nothing is done" and "all of tmp's region is written" both apply.
    rules.unspecified_if(!tmp->same_region(dst) && (machine.manual || dst.empty()));
  }
  if (!rules.enforce(dst.empty())) return;

  if (has_scalar || lane == lane::bit_xor) forbid_in_place(machine, instruction);
  if (!machine.a2a3_device()) {
    if (has_scalar) return map_lanes(machine, {machine, dst.type}, lane, dst, a, instruction.scalar);
    return map_lanes(machine, {machine, dst.type}, lane, dst, a, *b);
  }
  if (lane != lane::bit_xor) return composed::and_or(machine, lane, dst, a, b, instruction.scalar);
  const Tile& either = instruction.ins.back();
  if (!rules.mismatched() && !either.same_region(dst))
    machine.expect("shape-mismatch",
                   either.valid_rows < dst.valid_rows || either.valid_cols < dst.valid_cols);
  composed::and_or(machine, lane::bit_or, either, a, b, instruction.scalar);
  composed::and_or(machine, lane::bit_and, dst, a, b, instruction.scalar);
  composed::step(machine, lane::bit_not, dst, dst, dst);
  composed::step(machine, lane::bit_and, dst, dst, either);
}

}  // namespace oracle::model
