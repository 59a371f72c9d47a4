#include "oracle/model/lanes.hpp"

#include <algorithm>
#include <cmath>

namespace oracle {

void Alu::refuse_if(bool broken) const {
  if (broken && machine.manual) throw Unspecified{};
  if (broken) throw Refusal{{"unsupported"}};
}

Bits plus_product(const Alu& alu, double product, Bits c) {
  if (alu.machine.a2a3_device()) return lane::add(alu, alu.result(product), c);
  const double sum = product + alu.value(c);
  if (!std::isfinite(sum)) return alu.result(sum);
  // The sum's error is exact in a double, and its sign settles the rounding.
  const double from_c = sum - product;
  const double error = (product - (sum - from_c)) + (alu.value(c) - from_c);
  return alu.result(error == 0 ? sum : sticky(sum + std::copysign(std::fabs(sum) * 0x1p-60L, error)));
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

/// `most_on_a2a3` is the largest count that a2a3 takes.
int shift_count(const Alu& alu, Bits count, int most_on_a2a3) {
  if (is_unsigned(alu.type) && count >= sign_bit(alu.type)) throw Unspecified{};
  alu.refuse_if(alu.value(count) < 0 || (alu.machine.profile.a2a3 && alu.value(count) > most_on_a2a3));
  return static_cast<int>(std::min<Bits>(count, 32));
}

Bits shifted_left(const Alu& alu, Bits a, int count) { return a << count & all_ones(alu.type); }

Bits shifted_right(const Alu& alu, Bits a, int count) {
  return bits_of(alu.type, std::floor(std::ldexp(alu.value(a), -count)));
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

Bits expdif(const Alu& alu, Bits a, Bits b) { return exp(alu, sub(alu, a, b), 0); }
Bits relu(const Alu& alu, Bits a, Bits /*unused*/) { return max(alu, a, 0); }
Bits abs(const Alu& alu, Bits a, Bits /*unused*/) { return alu.result(std::fabs(alu.value(a))); }

Bits sub_relu(const Alu& alu, Bits a, Bits b) { return relu(alu, sub(alu, a, b), 0); }

Bits add_relu(const Alu& alu, Bits a, Bits b) {
  // Whether an integer sum wraps or clamps here is not stated.
  const Bits sum = add(alu, a, b);
  const bool wraps = !is_float(alu.type) && !alu.saturates() && alu.value(sum) != alu.value(a) + alu.value(b);
  return wraps ? kOpen : relu(alu, sum, 0);
}

Bits neg(const Alu& alu, Bits a, Bits /*unused*/) {
  const Bits product = mul(alu, a, bits_of(alu.type, -1));
  // The manual's `-a` may be a change of sign, which neither saturates nor loses a NaN's bits.
  return alu.machine.manual && is_float(alu.type) && product != (a ^ sign_bit(alu.type)) ? kOpen : product;
}

Bits leaky(const Alu& alu, Bits a, Bits b) {
  if (!alu.machine.manual) return (a & sign_bit(alu.type)) == 0 ? alu.result(alu.value(a)) : mul(alu, a, b);
  if (!(alu.value(a) > 0)) return mul(alu, a, b);
  return alu.result(alu.value(a)) == a ? a : kOpen;
}

Bits sub_scalar(const Alu& alu, Bits a, Bits b) {
  if (is_float(alu.type) || !alu.machine.a2a3_device()) return sub(alu, a, b);
  const double rounded = value_of(Type::f32, bits_of(Type::f32, alu.value(b)));
  alu.refuse_if(rounded == alu.value(lowest(alu.type)));
  return add(alu, a, bits_of(alu.type, -rounded));
}

Bits bit_and(const Alu& /*unused*/, Bits a, Bits b) { return a & b; }
Bits bit_or(const Alu& /*unused*/, Bits a, Bits b) { return a | b; }
Bits bit_xor(const Alu& /*unused*/, Bits a, Bits b) { return a ^ b; }
Bits bit_not(const Alu& alu, Bits a, Bits /*unused*/) { return a ^ all_ones(alu.type); }

Bits shl(const Alu& alu, Bits a, Bits b) {
  return lanes_detail::shifted_left(alu, a, lanes_detail::shift_count(alu, b, 31));
}
Bits shr(const Alu& alu, Bits a, Bits b) {
  return lanes_detail::shifted_right(alu, a, lanes_detail::shift_count(alu, b, 31));
}

Bits shl_scalar(const Alu& alu, Bits a, Bits b) {
  return lanes_detail::shifted_left(alu, a, lanes_detail::shift_count(alu, b, 8 * size_of(alu.type)));
}

Bits shr_scalar(const Alu& alu, Bits a, Bits b) {
  return lanes_detail::shifted_right(alu, a, lanes_detail::shift_count(alu, b, 8 * size_of(alu.type)));
}

}  // namespace oracle::lane
