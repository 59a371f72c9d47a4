// TREM, TFMOD and their scalar forms.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::remainders {

struct Division {
  Alu alu;
  bool floors;

  /// `a - q*b` in f32, narrowed toward zero. `plus_zero` makes a zero quotient +0.
  Bits leftover(Bits a, Bits b, bool plus_zero = false) const {
    const Alu wide{alu.machine, Type::f32};
    const Bits x = bits_of(Type::f32, alu.value(a));
    const Bits y = bits_of(Type::f32, alu.value(b));
    double q = whole(wide.value(lane::div(wide, x, y)), floors ? Ties::floor : Ties::trunc);
    if (plus_zero && q == 0) q = 0;
    const Bits m = lane::sub(wide, x, lane::mul(wide, bits_of(Type::f32, q), y));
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
    const Bits m = is_exact ? exact(a, b) : leftover(a, b);
    return floors && (machine.is_dev() ? alu.type == Type::f16 : !has_scalar || is_exact) ? fixed(m, b) : m;
  }
};

void row_on_a2a3(Machine& machine, const Instruction& instruction, const Division& division, const Lanes& a,
                 const Lanes& b, int r) {
  const bool has_scalar = instruction.scalar_type().has_value();
  Lanes m;
  for (int c = 0; c < std::ssize(a); ++c) m.push_back(division.leftover(a[c], b[c]));
  for (int c = 0; c < std::ssize(a); ++c) {
    const Bits raised = lane::add(division.alu, m[c], b[c]);
    const bool fix = division.floors && division.needs_fix(m[has_scalar ? c % 64 : c], b[c]);
    // The sign of a zero quotient shows when a is -0, and a2a3's rounding may lose it.
    const bool certain = a[c] != sign_bit(Type::f32) || m[c] == division.leftover(a[c], b[c], true);
    machine.set(instruction.outs[0], r, c, fix ? raised : certain ? m[c] : kOpen);
    if (division.floors) machine.write(instruction.ins.back().address + 4 * c, 4, raised);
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

  const remainders::Division division{alu_of(machine, instruction, dst.type),
                                      instruction.mnemonic().starts_with("trem")};
  for (int r = 0; r < dst.valid_rows; ++r) {
    Lanes a;
    Lanes b;
    for (int c = 0; c < dst.valid_cols; ++c) {
      a.push_back(machine.get(instruction.ins[0], r, c));
      b.push_back(has_scalar ? instruction.scalar : machine.get(instruction.ins[1], r, c));
    }
    if (machine.a2a3_device()) {
      remainders::row_on_a2a3(machine, instruction, division, a, b, r);
      continue;
    }
    for (int c = 0; c < dst.valid_cols; ++c) {
      machine.set(dst, r, c,
                  machine.manual ? division.by_the_manual(a[c], b[c], has_scalar)
                                 : division.in_registers(a[c], b[c], has_scalar));
    }
  }
  if (machine.a2a3_device() && division.floors) {
    const int tmp = instruction.ins.back().address;
    if (!has_scalar) machine.clobber(tmp + dst.pitch(), 256);
    if (has_scalar && dst.valid_cols == 1) machine.clobber(tmp + 4, 4);
  }
}

}  // namespace oracle::model
