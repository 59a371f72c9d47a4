// The models that the table names, and the steps that several of them share.
#pragma once

#include <algorithm>

#include "oracle/model/lanes.hpp"
#include "oracle/model/rules.hpp"

namespace oracle::model {

inline Order order_of(const Machine& machine, const Instruction& instruction) {
  return {instruction.ins[0].type, instruction.mnemonic().ends_with("min"), machine.saturate};
}

/// Chunk `k` of `count` consecutive elements. The last chunk may be short.
inline Lanes read_chunk(const Machine& machine, int address, Type type, int count, int k) {
  const int lanes = machine.lanes(type);
  return machine.read_lanes(address + k * lanes * size_of(type), size_of(type),
                            std::min(lanes, count - k * lanes));
}

/// Whose layout rules and refused a2a3 corners an elementwise instruction shares.
enum class Like { tmax, tadds, texp, tdivs, tcvt, none };

/// The region, layout and corner rules of an elementwise instruction, without its types.
Rules elementwise_shapes(const Machine& machine, const Instruction& instruction, Like like);
Rules elementwise_rules(const Machine& machine, const Instruction& instruction, Like like);

/// dst = lane(a, b) over dst's valid region.
void map_lanes(Machine& machine, const Alu& alu, Lane lane, const Tile& dst, const Tile& a, const Tile& b);
void map_lanes(Machine& machine, const Alu& alu, Lane lane, const Tile& dst, const Tile& a, Bits b);

/// Enforces the rules, then applies `lane` to the first source and `scalar`.
void run_with_scalar(Machine& machine, const Instruction& instruction, const Rules& rules, Lane lane,
                     Bits scalar, bool idle = false);

/// TEXPANDS without its rules.
void expand(Machine& machine, const Tile& dst, Bits scalar);

/// The shape, layout and tmp rules that all row reductions share.
Rules row_rules(const Machine& machine, const Instruction& instruction);

void tload(Machine& machine, const Instruction& instruction);
void tstore(Machine& machine, const Instruction& instruction);
void tmov(Machine& machine, const Instruction& instruction);
void tfillpad(Machine& machine, const Instruction& instruction);
void texpands(Machine& machine, const Instruction& instruction);

void column_arg(Machine& machine, const Instruction& instruction);
void row_arg(Machine& machine, const Instruction& instruction);
void part_arg(Machine& machine, const Instruction& instruction);
void column_reduce(Machine& machine, const Instruction& instruction);
void row_max(Machine& machine, const Instruction& instruction);

void two_tiles(Machine& machine, const Instruction& instruction);
void one_tile(Machine& machine, const Instruction& instruction);
void with_scalar(Machine& machine, const Instruction& instruction);

/// The types that TCVT lists as destinations for this source.
TypeSet conversions_from(const Profile& profile, Type from);

void tcvt(Machine& machine, const Instruction& instruction);
void tdivs(Machine& machine, const Instruction& instruction);
void trecip(Machine& machine, const Instruction& instruction);
void trsqrt(Machine& machine, const Instruction& instruction);
void tpow(Machine& machine, const Instruction& instruction);
void tquant(Machine& machine, const Instruction& instruction);
void tdequant(Machine& machine, const Instruction& instruction);

}  // namespace oracle::model
