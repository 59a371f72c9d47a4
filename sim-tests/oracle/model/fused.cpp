// The instructions that do several steps of arithmetic at once.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::fused {

bool dst_meets_a_source(const Instruction& instruction) {
  return std::ranges::any_of(
      instruction.ins, [&](const Tile& src) { return src.span().overlaps(instruction.outs[0].span()); });
}

/// The rules of an instruction that narrows its two sources to `to`.
Rules narrowing_rules(Machine& machine, const Instruction& instruction, Type to) {
  Rules rules = elementwise_shapes(machine, instruction, Like::none);
  rules.share_type(instruction.sources());
  rules.reject_if(instruction.outs[0].type != to);
  rules.refuse_if(dst_meets_a_source(instruction));
  return rules;
}

Bits converted_relu(const Alu& alu, Lane lane, Bits a, Bits b) {
  double value = alu.value(lane(alu, a, b));
  if (alu.type == Type::i16 && !alu.machine.register_device())
    value = lane == lane::add ? alu.value(a) + alu.value(b) : alu.value(a) - alu.value(b);
  if (value <= 0) return 0;
  if (std::isnan(value) && (alu.type != Type::f32 || alu.machine.a2a3_device())) return 0;
  if (alu.type == Type::f32) return result_of(Type::f16, value, alu.machine.saturate);
  return bits_of(Type::i8, std::min(whole(value, Ties::to_even), 127.0));
}

/// TADDDEQRELU's f32 value before the relu.
Bits dequantised(const Machine& machine, Bits a, Bits b, Bits scale) {
  const Alu ints{machine, Type::i32};
  const Alu alu{machine, Type::f32};
  const double sum = ints.value(lane::add(ints, a, b));
  if (machine.manual && sum != ints.value(a) + ints.value(b)) return kOpen;
  Bits x = alu.result(sum);
  for (const Bits factor : {alu.result(0x1p-17), scale, alu.result(0x1p17)}) x = lane::mul(alu, x, factor);
  return x;
}

}  // namespace oracle::model::fused

namespace oracle::model {

void multiply_add(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  if (!elementwise_rules(machine, instruction, Like::none).enforce(dst.empty())) return;
  const bool adds_dst = instruction.op == "tmuladddst";
  const bool rectifies = instruction.op == "tfusedmuladdrelu";
  const Tile& factor = adds_dst ? instruction.ins[1] : dst;
  const Tile& addend = adds_dst ? dst : instruction.ins[1];
  const Alu alu{machine, dst.type};
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      const double product =
          alu.value(machine.get(instruction.ins[0], r, c)) * alu.value(machine.get(factor, r, c));
      const Bits sum = plus_product(alu, product, machine.get(addend, r, c));
      machine.set(dst, r, c, rectifies ? lane::relu(alu, sum, 0) : sum);
    }
  }
}

void rectified(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  if (!elementwise_rules(machine, instruction, Like::none).enforce(dst.empty())) return;
  map_lanes(machine, {machine, dst.type}, row_of(instruction).lane, dst, instruction.ins[0],
            instruction.ins[1]);
}

void relu_conversion(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& b = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  const Type to = a.type == Type::f32 ? Type::f16 : Type::i8;
  if (!fused::narrowing_rules(machine, instruction, to).enforce(dst.empty())) return;
  const Lane lane = row_of(instruction).lane;
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      machine.set(dst, r, c,
                  fused::converted_relu({machine, a.type}, lane, machine.get(a, r, c), machine.get(b, r, c)));
    }
  }
}

void tadddeqrelu(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& b = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  Rules rules = fused::narrowing_rules(machine, instruction, Type::f16);
  rules.unspecified_if(machine.a2a3_device() && rules.mismatched());
  if (!rules.enforce(dst.empty())) return;
  const Alu alu{machine, Type::f32};
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      const Bits x =
          fused::dequantised(machine, machine.get(a, r, c), machine.get(b, r, c), instruction.scalar);
      const Bits positive = x == kOpen ? 0 : lane::relu(alu, x, 0);
      // Whether a2a3 turns a NaN into +0 here, as in the two conversions, is not stated.
      const bool open = x == kOpen || (machine.a2a3_device() && std::isnan(alu.value(positive)));
      machine.set(dst, r, c, open ? kOpen : result_of(Type::f16, alu.value(positive), machine.saturate));
      if (!machine.a2a3_device()) continue;
      machine.set(a, r, c, x);
      machine.set(b, r, c, positive);
      machine.set(instruction.ins[2], r, c, 0);
    }
  }
}

void tpairreducesum(Machine& machine, const Instruction& instruction) {
  Tile src = instruction.ins[0];
  Tile dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.share_type({src, dst});
  rules.reject_if(!src.nd() || !dst.nd());
  rules.agree(src, dst);
  rules.unspecified_if(rules.mismatched() &&
                       (src.dynamic_rows || src.dynamic_cols || dst.dynamic_rows || dst.dynamic_cols));
  rules.refuse_if(fused::dst_meets_a_source(instruction));
  rules.refuse_quirk_if(machine.profile.a2a3 && std::max(src.pitch(), dst.pitch()) >= 8192);
  if (!rules.enforce(dst.empty())) return;
  if (machine.register_device() && is_flat(src, dst)) {
    src.cols = dst.cols = dst.valid_cols = dst.valid_rows * dst.valid_cols;
    dst.valid_rows = 1;
  }
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int j = 0; j < dst.valid_cols / 2; ++j) {
      machine.set(dst, r, j,
                  lane::add({machine, dst.type}, machine.get(src, r, 2 * j), machine.get(src, r, 2 * j + 1)));
    }
  }
}

void three_terms(Machine& machine, const Instruction& instruction) {
  const Tile& last = instruction.ins.back();
  const Tile& dst = instruction.outs[0];
  // Each name is that of its first step, and a `c`.
  Instruction first = instruction;
  first.op.name.pop_back();
  first.ins.pop_back();
  const Instruction second{"tadd", {dst, last}, {dst}};
  const bool on_last = dst.address == last.address;
  if (is_int64(dst.type) || (on_last && machine.manual)) throw Unspecified{};
  Refusal both;
  for (const Instruction& step : {first, second}) {
    try {
      execute(machine, step);
    } catch (const Refusal& refusal) {
      both.ids.insert(refusal.ids.begin(), refusal.ids.end());
    }
  }
  if (!both.ids.empty()) throw Refusal{both.ids};
  if (on_last && !dst.empty()) machine.expect("operand-overlap", true);
}

}  // namespace oracle::model
