// The instructions that compute with 64-bit integers.
#include <stdexcept>

#include "oracle/model/int64.hpp"
#include "oracle/model/lanes.hpp"

namespace oracle::model::int64 {

bool is_negative(const Alu& alu, Bits a) { return !is_unsigned(alu.type) && a >= sign_bit(alu.type); }
Bits magnitude(const Alu& alu, Bits a) { return is_negative(alu, a) ? 0 - a : a; }

Bits sum(const Alu& /*unused*/, Bits a, Bits b) { return a + b; }
Bits difference(const Alu& /*unused*/, Bits a, Bits b) { return a - b; }
Bits product(const Alu& /*unused*/, Bits a, Bits b) { return a * b; }
Bits larger(const Alu& alu, Bits a, Bits b) { return rank(alu.type, a) > rank(alu.type, b) ? a : b; }
Bits smaller(const Alu& alu, Bits a, Bits b) { return rank(alu.type, a) < rank(alu.type, b) ? a : b; }

Bits quotient(const Alu& alu, Bits a, Bits b) {
  if (b == 0) return 0;
  alu.refuse_if(!is_unsigned(alu.type) && a == lowest(alu.type) && b == all_ones(alu.type));
  const Bits times = magnitude(alu, a) / magnitude(alu, b);
  return is_negative(alu, a) != is_negative(alu, b) ? 0 - times : times;
}

Bits leftover(const Alu& alu, Bits a, Bits b) {
  if (b == 0) return 0;
  const Bits rest = magnitude(alu, a) % magnitude(alu, b);
  return is_negative(alu, a) ? 0 - rest : rest;
}

Bits shifted_right(const Alu& alu, Bits a, Bits b) {
  return is_negative(alu, a) ? ~(~a >> b % 64) : a >> b % 64;
}

Bits shifted_left(const Alu& alu, Bits a, Bits b) {
  const Bits count = b % 64;
  const bool faulty = !alu.machine.manual && count < 32 && (a >> 31 & 1) != 0;
  return a << count | (faulty ? all_ones(alu.type) << (32 + count) : 0);
}

Lane lane_of(const Instruction& instruction) {
  static const std::map<std::string, Lane> lanes = {
      {"add", sum},          {"sum", sum},          {"sub", difference}, {"mul", product},
      {"max", larger},       {"min", smaller},      {"div", quotient},   {"rem", leftover},
      {"shl", shifted_left}, {"shr", shifted_right}};
  for (const auto& [stem, lane] : lanes) {
    if (instruction.mnemonic().find(stem) != std::string::npos) return lane;
  }
  throw std::invalid_argument(instruction.mnemonic() + " has no 64-bit arithmetic");
}

void elementwise(Machine& machine, const Instruction& instruction) {
  const Alu alu{machine, instruction.outs[0].type};
  const Lane lane = lane_of(instruction);
  const bool has_scalar = instruction.scalar_type().has_value();
  const bool reversed = instruction.form().starts_with('s');
  const bool in_chunks = !has_scalar && lane != quotient && lane != leftover;
  Stores stores(machine, instruction);
  const auto element = [&](int r, int c) {
    const Bits a = stores.get(instruction.ins[0], r, c);
    const Bits b = has_scalar ? instruction.scalar : stores.get(instruction.ins[1], r, c);
    return reversed ? lane(alu, b, a) : lane(alu, a, b);
  };
  stores.fill_dst(element, in_chunks);
}

void part(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& b = instruction.ins[1];
  const Lane lane = lane_of(instruction);
  Stores stores(machine, instruction);
  stores.fill_dst([&](int r, int c) {
    if (r >= a.valid_rows || c >= a.valid_cols) return stores.get(b, r, c);
    if (r >= b.valid_rows || c >= b.valid_cols) return stores.get(a, r, c);
    return lane({machine, a.type}, stores.get(a, r, c), stores.get(b, r, c));
  });
}

void reduce_columns(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  if (src.valid_cols > dst.cols) throw Unspecified{};
  const Lane lane = lane_of(instruction);
  Stores stores(machine, instruction);
  stores.add(dst.address, computed_cols(machine, src.valid_cols), [&](int c) {
    Bits total = stores.get(src, 0, c);
    for (int r = 1; r < src.valid_rows; ++r) total = lane({machine, src.type}, total, stores.get(src, r, c));
    return total;
  });
  stores.finish();
}

void reduce_rows(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  if (src.valid_rows > dst.rows) throw Unspecified{};
  const Lane lane = lane_of(instruction);
  const int cols = computed_cols(machine, src.valid_cols);
  Stores stores(machine, instruction);
  for (int r = 0; r < src.valid_rows; ++r) {
    stores.add(dst.at(r, 0), 1, [&](int) {
      Bits total = stores.get(src, r, 0);
      for (int c = 1; c < cols; ++c) total = lane({machine, src.type}, total, stores.get(src, r, c));
      return total;
    });
  }
  stores.finish();
}

}  // namespace oracle::model::int64
