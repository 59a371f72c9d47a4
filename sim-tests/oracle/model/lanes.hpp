// What instructions compute in one lane.
#pragma once

#include "oracle/model.hpp"

namespace oracle {

/// The arithmetic of one element type on one target.
struct Alu {
  const Machine& machine;
  Type type;
  bool precise = false;  ///< High precision is asked for, and the target has it.

  double value(Bits bits) const { return value_of(type, bits); }

  /// Rounds to the element type, and saturates an f16 in saturating mode.
  Bits result(double exact) const { return result_of(type, exact, machine.saturate); }

  /// Whether sums and products clamp or saturate. Integers do so on a2a3 only.
  bool saturates() const { return machine.saturate && (is_float(type) || machine.profile.a2a3); }

  /// For data that the simulator must refuse. Whether the manual does is not stated.
  void refuse_if(bool broken) const;
};

/// `product + c`, where the product is still exact. Only a2a3 rounds it before the sum.
Bits plus_product(const Alu& alu, double product, Bits c);

Alu alu_of(const Machine& machine, const Instruction& instruction, Type type);

namespace lane {

Bits add(const Alu& alu, Bits a, Bits b);
Bits max(const Alu& alu, Bits a, Bits b);
Bits min(const Alu& alu, Bits a, Bits b);
Bits sub(const Alu& alu, Bits a, Bits b);
Bits mul(const Alu& alu, Bits a, Bits b);
Bits div(const Alu& alu, Bits a, Bits b);
Bits div_like_tdivs(const Alu& alu, Bits a, Bits b);
Bits div_reversed(const Alu& alu, Bits a, Bits b);
Bits sqrt(const Alu& alu, Bits a, Bits b);
Bits log(const Alu& alu, Bits a, Bits b);
Bits exp(const Alu& alu, Bits a, Bits b);
Bits rsqrt(const Alu& alu, Bits a, Bits b);
Bits rsqrt_estimate(const Alu& alu, Bits a, Bits b);
Bits pow(const Alu& alu, Bits a, Bits b);
Bits expdif(const Alu& alu, Bits a, Bits b);
Bits neg(const Alu& alu, Bits a, Bits b);
Bits abs(const Alu& alu, Bits a, Bits b);
Bits relu(const Alu& alu, Bits a, Bits b);
Bits add_relu(const Alu& alu, Bits a, Bits b);
Bits sub_relu(const Alu& alu, Bits a, Bits b);
Bits leaky(const Alu& alu, Bits a, Bits b);
Bits sub_scalar(const Alu& alu, Bits a, Bits b);
Bits bit_and(const Alu& alu, Bits a, Bits b);
Bits bit_or(const Alu& alu, Bits a, Bits b);
Bits bit_xor(const Alu& alu, Bits a, Bits b);
Bits bit_not(const Alu& alu, Bits a, Bits b);
Bits shl(const Alu& alu, Bits a, Bits b);
Bits shr(const Alu& alu, Bits a, Bits b);
Bits shl_scalar(const Alu& alu, Bits a, Bits b);
Bits shr_scalar(const Alu& alu, Bits a, Bits b);

}  // namespace lane

}  // namespace oracle
