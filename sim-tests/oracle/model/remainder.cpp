// TREM, TFMOD and their scalar forms.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::remainders {

struct Division {
  Alu alu;
  bool floors;

  /// The whole quotient of two f32 values.
  Bits quotient(Bits x, Bits y) const {
    const Alu wide{alu.machine, Type::f32};
    return bits_of(Type::f32, whole(wide.value(lane::div(wide, x, y)), floors ? Ties::floor : Ties::trunc));
  }

  /// `a - q*b` in f32, narrowed toward zero.
  Bits leftover(Bits a, Bits b) const {
    const Alu wide{alu.machine, Type::f32};
    const Bits x = bits_of(Type::f32, alu.value(a));
    const Bits y = bits_of(Type::f32, alu.value(b));
    const Bits m = lane::sub(wide, x, lane::mul(wide, quotient(x, y), y));
    return alu.result(alu.value(bits_of(alu.type, wide.value(m), Ties::trunc)));
  }

  Bits exact(Bits a, Bits b) const { return alu.result(std::fmod(alu.value(a), alu.value(b))); }
  bool needs_fix(Bits m, Bits b) const { return alu.value(lane::mul(alu, m, b)) < 0; }
  Bits fixed(Bits m, Bits b) const { return needs_fix(m, b) ? lane::add(alu, m, b) : m; }

  /// The manual says "fmod" and "modulo". For TREM it could also mean the device's steps.
  Bits by_the_manual(Bits a, Bits b, bool has_scalar) const {
    Bits m = exact(a, b);
    if (!floors) return m;
    if (!std::isfinite(alu.value(a)) || !std::isnormal(alu.value(b)) || alu.value(m) == 0) return kOpen;
    if ((alu.value(m) < 0) != (alu.value(b) < 0)) m = lane::add(alu, m, b);
    return has_scalar || m == fixed(leftover(a, b), b) ? m : kOpen;
  }

  Bits in_registers(Bits a, Bits b, bool has_scalar) const {
    const Machine& machine = alu.machine;
    if (machine.is_dev() && floors && std::isinf(alu.value(a))) {
      return machine.saturate && alu.type == Type::f16 ? kOpen : quiet_nan(alu.type);
    }
    const bool is_exact = alu.precise && machine.is_a5() && alu.type == Type::f32;
    if (is_exact && std::isinf(alu.value(b)))
      return std::isinf(alu.value(a)) ? quiet_nan(alu.type) : floors ? fixed(a, b) : a;
    const Bits m = is_exact ? exact(a, b) : leftover(a, b);
    return floors && (machine.is_dev() ? alu.type == Type::f16 : !has_scalar || is_exact) ? fixed(m, b) : m;
  }
};

/// The result of a2a3's steps in one lane, which is then restored. Each step reads its sources afresh,
/// because dst may lie on one.
Bits steps_in_dst(Machine& machine, const Instruction& instruction, const Division& division, int r, int c,
                  bool plus_zero) {
  const Tile& dst = instruction.outs[0];
  const bool has_scalar = instruction.scalar_type().has_value();
  const auto a = [&] { return machine.get(instruction.ins[0], r, c); };
  const auto b = [&] { return has_scalar ? instruction.scalar : machine.get(instruction.ins[1], r, c); };
  const Bits old = machine.get(dst, r, c);
  if (has_scalar && !division.floors) machine.set(dst, r, c, instruction.scalar);
  Bits q = division.quotient(a(), b());
  if (plus_zero && q == sign_bit(Type::f32)) q = 0;
  if (!division.floors) machine.set(dst, r, c, q);
  machine.set(dst, r, c, lane::mul(division.alu, q, b()));
  const Bits m = lane::sub(division.alu, a(), machine.get(dst, r, c));
  machine.set(dst, r, c, old);
  return m;
}

void row_on_a2a3(Machine& machine, const Instruction& instruction, const Division& division, int r) {
  const Tile& dst = instruction.outs[0];
  const bool has_scalar = instruction.scalar_type().has_value();
  Lanes m;
  for (int c = 0; c < dst.valid_cols; ++c) {
    m.push_back(steps_in_dst(machine, instruction, division, r, c, false));
    // The sign of a zero quotient shows when a is -0, and a2a3's rounding may lose it.
    const bool certain = machine.get(instruction.ins[0], r, c) != sign_bit(Type::f32) ||
                         m[c] == steps_in_dst(machine, instruction, division, r, c, true);
    machine.set(dst, r, c, m[c]);
    const Bits b = has_scalar ? instruction.scalar : machine.get(instruction.ins[1], r, c);
    const Bits raised = lane::add(division.alu, m[c], b);
    const bool fix = division.floors && division.needs_fix(m[has_scalar ? c % 64 : c], b);
    machine.set(dst, r, c, fix ? raised : certain ? m[c] : kOpen);
    const bool shows_sign = !certain && division.alu.value(raised) == 0;
    if (division.floors)
      machine.write(instruction.ins.back().address + 4 * c, 4, shows_sign ? kOpen : raised);
  }
}

}  // namespace oracle::model::remainders

namespace oracle::model {

void remainder(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  const bool has_scalar = instruction.scalar_type().has_value();
  Rules rules = elementwise_rules(machine, instruction, Like::none);
  rules.refuse_if(dst.valid_cols == 0 && dst.valid_rows > 0);
  if (!rules.enforce(dst.valid_rows == 0)) return;
  if (is_int64(dst.type)) return int64::elementwise(machine, instruction);

  forbid_in_place(machine, instruction);
  const remainders::Division division{alu_of(machine, instruction, dst.type),
                                      instruction.mnemonic().starts_with("trem")};
  for (int r = 0; r < dst.valid_rows; ++r) {
    if (machine.a2a3_device()) {
      remainders::row_on_a2a3(machine, instruction, division, r);
      continue;
    }
    for (int c = 0; c < dst.valid_cols; ++c) {
      const Bits a = machine.get(instruction.ins[0], r, c);
      const Bits b = has_scalar ? instruction.scalar : machine.get(instruction.ins[1], r, c);
      machine.set(dst, r, c,
                  machine.manual ? division.by_the_manual(a, b, has_scalar)
                                 : division.in_registers(a, b, has_scalar));
    }
  }
  if (machine.a2a3_device() && division.floors) {
    const int tmp = instruction.ins.back().address;
    if (!has_scalar) machine.clobber(tmp + dst.pitch(), 256);
    if (has_scalar && dst.valid_cols == 1) machine.clobber(tmp + 4, 4);
  }
}

}  // namespace oracle::model
