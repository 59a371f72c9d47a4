#include "oracle/model/lanes.hpp"

#include <algorithm>
#include <cmath>

namespace oracle {

void Alu::refuse_if(bool broken) const {
  if (broken && machine.manual) throw Unspecified{};
  if (broken) throw Refusal{{"unsupported"}};
}

Alu alu_of(const Machine& machine, const Instruction& instruction, Type type) {
  return {machine, type, machine.register_device() && instruction.is("precisionType", "high_precision")};
}

}  // namespace oracle

namespace oracle::lane {

Bits add(const Alu& alu, Bits a, Bits b) { return oracle::add(alu.type, a, b, alu.saturates()); }
Bits max(const Alu& alu, Bits a, Bits b) {
  return Order{alu.type, false, alu.machine.saturate}.best_of(a, b);
}
Bits min(const Alu& alu, Bits a, Bits b) { return Order{alu.type, true, alu.machine.saturate}.best_of(a, b); }

}  // namespace oracle::lane
