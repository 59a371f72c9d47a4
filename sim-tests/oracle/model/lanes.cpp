#include "oracle/model/lanes.hpp"

#include <algorithm>
#include <cmath>

namespace oracle {

void Alu::refuse_if(bool broken) const {
  if (broken && machine.manual) throw Unspecified{};
  if (broken) throw Refusal{{"unsupported"}};
}

Alu alu_of(const Machine& machine, const Instruction& instruction, Type type) {
  const bool asked = instruction.is("precisionType", "high_precision");
  // Whether the manual keeps the refusal of f16 high precision in saturating mode is not stated.
  if (asked && machine.manual && machine.saturate && type == Type::f16) throw Unspecified{};
  return {machine, type, asked && machine.register_device()};
}

}  // namespace oracle

namespace oracle::lanes_detail {

Bits integer_result(const Alu& alu, double value, Bits wrapped) {
  if (alu.saturates() && value > alu.value(highest(alu.type))) return highest(alu.type);
  if (alu.saturates() && value < alu.value(lowest(alu.type))) return lowest(alu.type);
  return wrapped & all_ones(alu.type);
}

}  // namespace oracle::lanes_detail

namespace oracle::lane {

Bits add(const Alu& alu, Bits a, Bits b) { return oracle::add(alu.type, a, b, alu.saturates()); }

Bits sub(const Alu& alu, Bits a, Bits b) {
  if (is_float(alu.type)) return add(alu, a, b ^ sign_bit(alu.type));
  return lanes_detail::integer_result(alu, alu.value(a) - alu.value(b), a - b);
}

Bits mul(const Alu& alu, Bits a, Bits b) {
  const double product = alu.value(a) * alu.value(b);
  if (!is_float(alu.type)) return lanes_detail::integer_result(alu, product, a * b);
  return alu.result(alu.type == Type::bf16 ? value_of(Type::f32, bits_of(Type::f32, product)) : product);
}

Bits max(const Alu& alu, Bits a, Bits b) {
  return Order{alu.type, false, alu.machine.saturate}.best_of(a, b);
}
Bits min(const Alu& alu, Bits a, Bits b) { return Order{alu.type, true, alu.machine.saturate}.best_of(a, b); }

}  // namespace oracle::lane
