// The divides, roots and quantisers, where they are more than a lane function.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::functions {

/// `x / k` if `lane` is `div_like_tdivs`, and `k / x` if it is `div_reversed`.
void divide_with_scalar(Machine& machine, const Instruction& instruction, Lane lane, Bits k) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const bool reversed = lane == lane::div_reversed;
  Rules rules = elementwise_rules(machine, instruction, Like::tdivs);
  rules.refuse_if(machine.is_dev() && dst.type == Type::f16);
  rules.refuse_if(dst.elem_bytes() == 1 && reversed);
  rules.require(dst.elem_bytes() > 1 || (reversed && !machine.profile.a2a3));
  rules.unspecified_if(dst.elem_bytes() == 1 && !reversed && !machine.profile.a2a3);
  const bool in_place = src.address == dst.address;
  rules.unspecified_if(machine.manual && in_place && instruction.mnemonic() == "trecip");
  const bool idle = idles(machine, rules);
  if (machine.a2a3_device() && in_place && is_float(dst.type)) {
    machine.hazard = reversed;
    if (!idle && !dst.empty()) machine.expect("operand-overlap", reversed);
    if (reversed) {
      lane = [](const Alu& alu, Bits /*overwritten*/, Bits b) { return lane::div(alu, b, b); };
    } else {
      lane = lane::mul;
      k = bits_of(dst.type, value_of(Type::f32, bits_of(Type::f32, 1 / value_of(dst.type, k))));
    }
  }
  run_with_scalar(machine, instruction, rules, lane, k, idle);
}

/// The rules that TQUANT and TDEQUANT share: f32 parameters, one for each row of `region`.
Rules parameter_rules(const Machine& machine, const Instruction& instruction, const Tile& region,
                      bool takes_nd) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.reject_if(!src.nd() || !dst.nd());
  rules.agree(src, dst);
  for (int i = 1; i < std::ssize(instruction.ins); ++i) {
    const Tile& parameter = instruction.ins[i];
    rules.reject_if(parameter.type != Type::f32);
    rules.refuse_if(!parameter.dn() && !(takes_nd && parameter.nd()));
    rules.unspecified_if(parameter.valid_rows != region.valid_rows || parameter.valid_cols != 1 ||
                         (parameter.dn() && parameter.cols != 1));
  }
  return rules;
}

Bits quantised(const Machine& machine, Type to, Bits x, Bits scale, Bits offset) {
  const Alu alu{machine, Type::f32};
  double value = 0;
  if (machine.manual) {
    value = whole(alu.value(lane::div(alu, x, scale)), Ties::to_even) + alu.value(offset);
    if (value != std::floor(value)) return kOpen;
  } else {
    value = whole(alu.value(lane::add(alu, lane::mul(alu, x, scale), offset)), Ties::to_even);
    if (std::isnan(value)) return 0;
  }
  return bits_of(to, std::clamp(value, value_of(to, lowest(to)), value_of(to, highest(to))));
}

}  // namespace oracle::model::functions

namespace oracle::model {

void tdivs(Machine& machine, const Instruction& instruction) {
  // PTOAS drops the precision.
  Instruction by_default = instruction;
  by_default.attributes.clear();
  const bool reversed = instruction.form().starts_with('s');
  functions::divide_with_scalar(machine, by_default, reversed ? lane::div_reversed : lane::div_like_tdivs,
                                instruction.scalar);
}

void trecip(Machine& machine, const Instruction& instruction) {
  functions::divide_with_scalar(machine, instruction, lane::div_reversed,
                                bits_of(instruction.outs[0].type, 1));
}

void trsqrt(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  const Tile* tmp = instruction.tmp();
  Rules rules = elementwise_rules(machine, instruction, Like::texp);
  rules.unspecified_if(machine.is_dev() && dst.type == Type::f16 &&
                       alu_of(machine, instruction, dst.type).precise);
  const bool estimates = machine.a2a3_device() && tmp == nullptr;
  if (rules.enforce(dst.empty())) {
    map_lanes(machine, alu_of(machine, instruction, dst.type), estimates ? lane::rsqrt_estimate : lane::rsqrt,
              tmp == nullptr ? without_skipped_chunks(machine, instruction) : dst, instruction.ins[0], 0);
  }
  if (machine.a2a3_device() && tmp != nullptr) {
    machine.write_lanes(tmp->address, dst.elem_bytes(), Lanes(block_elems(dst.type), bits_of(dst.type, 1)));
  }
}

void tquant(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const bool asymmetric = instruction.is("quant_type", "INT8_ASYM");
  Rules rules = functions::parameter_rules(machine, instruction, src, false);
  rules.refuse_if(machine.profile.a2a3 && rules.mismatched());
  rules.unspecified_if(machine.manual && rules.mismatched());
  rules.require_type(src.type);
  rules.reject_if(dst.type != (asymmetric ? Type::u8 : Type::i8));
  if (!rules.enforce(src.empty())) return;
  if (rules.mismatched()) machine.expect("shape-mismatch", true);
  for (int r = 0; r < src.valid_rows; ++r) {
    const Bits scale = machine.get(instruction.ins[1], r, 0);
    const Bits offset = asymmetric ? machine.get(instruction.ins[2], r, 0) : 0;
    for (int c = 0; c < src.valid_cols; ++c) {
      machine.set(dst, r, c, functions::quantised(machine, dst.type, machine.get(src, r, c), scale, offset));
    }
  }
  if (machine.a2a3_device()) {
    machine.clobber(src.address, src.bytes());
    machine.clobber(instruction.tmp()->address, instruction.tmp()->bytes());
  }
}

void tdequant(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int lanes = machine.lanes(Type::f32);
  Rules rules = functions::parameter_rules(machine, instruction, dst, true);
  rules.unspecified_if(rules.mismatched());
  rules.require_type(src.type);
  rules.reject_if(dst.type != Type::f32);
  rules.refuse_quirk_if(!machine.profile.a2a3 && dst.valid_cols > lanes && dst.valid_cols % lanes != 0);
  if (!rules.enforce(dst.empty())) return;
  const Alu alu{machine, Type::f32};
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      const Bits x = bits_of(Type::f32, value_of(src.type, machine.get(src, r, c)));
      const Bits centred = lane::sub(alu, x, machine.get(instruction.ins[2], r, 0));
      machine.set(dst, r, c, lane::mul(alu, centred, machine.get(instruction.ins[1], r, 0)));
    }
  }
}

}  // namespace oracle::model
