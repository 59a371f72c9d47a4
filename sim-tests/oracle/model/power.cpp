// TPOW and TPOWS. Floats are widened to f32, so the helpers take values that f32 holds.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::powers {

bool is_whole(double y) { return std::isfinite(y) && y == std::floor(y); }
bool is_odd(double y) { return is_whole(y) && std::fmod(y, 2) != 0; }

/// `exp(y * ln x)` in three f32 steps.
double by_steps(const Machine& machine, double x, double y) {
  const Alu alu{machine, Type::f32};
  return alu.value(lane::exp(alu, lane::mul(alu, alu.result(y), lane::log(alu, alu.result(x), 0)), 0));
}

Bits magnitude_on_a2a3(const Alu& alu, Bits a, Bits b) {
  return alu.result(by_steps(alu.machine, std::fabs(alu.value(a)), alu.value(b)));
}

Bits on_a2a3(const Alu& alu, Bits a, Bits b) {
  const double x = alu.value(a);
  const double y = alu.value(b);
  alu.refuse_if(x < 0 && is_whole(y) && std::fabs(y) >= 0x1p31);
  if (y == 0 || (x == -1 && std::isinf(y))) return alu.result(1);
  if (x == 0) return y > 0 ? 0 : highest(alu.type);
  const double power = by_steps(alu.machine, is_whole(y) ? std::fabs(x) : x, y);
  return alu.result(x < 0 && is_odd(y) ? -power : power);
}

/// `alu.precise` holds under the manual too.
Bits in_registers(const Alu& alu, Bits a, Bits b) {
  const double x = alu.value(a);
  const double y = alu.value(b);
  const bool is_special = y == 0 || x == 1 || x == 0 || std::isinf(x) || (x == -1 && std::isinf(y));
  double power = 0;
  if (y != 0 && x != 1 && (std::isnan(x) || std::isnan(y))) {
    if (alu.type == Type::f32) return quiet_nan(alu.type);
    power = x + y;
  } else if (is_special || (x < 0 && y != std::floor(y))) {
    power = std::pow(x, y);
  } else {
    power = alu.precise
                ? sticky(std::pow(std::fabs(static_cast<long double>(x)), static_cast<long double>(y)))
                : by_steps(alu.machine, std::fabs(x), y);
    if (x < 0 && is_odd(y)) power = -power;
  }
  // It is not stated whether a precise power passes through f32, nor whether bf16 saturates.
  const Bits result = alu.result(power);
  const bool may_saturate =
      alu.type == Type::bf16 && alu.machine.saturate && !std::isfinite(alu.value(result));
  return may_saturate || result != alu.result(value_of(Type::f32, bits_of(Type::f32, power))) ? kOpen
                                                                                              : result;
}

void map_operands(Machine& machine, const Instruction& instruction, const Alu& alu, Lane lane,
                  const Tile& to) {
  if (instruction.scalar_type())
    return map_lanes(machine, alu, lane, to, instruction.ins[0], instruction.scalar);
  map_lanes(machine, alu, lane, to, instruction.ins[0], instruction.ins[1]);
}

void of_floats(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  const bool precise = instruction.is("precisionType", "high_precision");
  Rules rules = elementwise_shapes(machine, instruction, Like::none);
  rules.share_type(instruction.data());
  rules.reject_if(dst.type == Type::bf16 && !precise);
  rules.refuse_if(precise && machine.is_kirin());
  rules.unspecified_if(precise && machine.manual && machine.profile.a2a3);
  if (!rules.enforce(dst.empty())) return;
  forbid_in_place(machine, instruction);
  if (!machine.a2a3_device())
    return map_operands(machine, instruction, {machine, dst.type, precise}, in_registers, dst);

  Tile tmp = instruction.ins.back();
  tmp.valid_rows = dst.valid_rows;
  tmp.valid_cols = dst.valid_cols;
  map_operands(machine, instruction, {machine, dst.type}, magnitude_on_a2a3, tmp);
  try {
    map_operands(machine, instruction, {machine, dst.type}, on_a2a3, dst);
  } catch (const Refusal&) {
    // In place, the refused operand may be gone before it is judged.
    if (machine.hazard) throw Unspecified{};
    throw;
  }
  if (machine.hazard) machine.clobber(dst.address, dst.bytes());
}

}  // namespace oracle::model::powers

namespace oracle::model {

void tpow(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  if (is_float(dst.type)) return powers::of_floats(machine, instruction);
  const Rules rules = elementwise_rules(machine, instruction, Like::none);
  if (instruction.scalar_type())
    return run_with_scalar(machine, instruction, rules, lane::pow, instruction.scalar);
  if (rules.enforce(dst.empty()))
    powers::map_operands(machine, instruction, {machine, dst.type}, lane::pow, dst);
}

}  // namespace oracle::model
