// The ways to make a faulty board out of the oracle.
#pragma once

#include <algorithm>
#include <cmath>

#include "faults/families/fault.hpp"
#include "oracle/model/models.hpp"

namespace faults::families::defects {

// These are named one by one, since a using-directive would lose to `faults::Bits` and the like in a unity
// build.
using oracle::add, oracle::all_ones, oracle::alu_of, oracle::bits_of, oracle::block_elems,
    oracle::chunk_elems, oracle::has, oracle::highest, oracle::is_float, oracle::lowest, oracle::round_up,
    oracle::row_of, oracle::sign_bit, oracle::size_of, oracle::value_of;
using oracle::Alu, oracle::Bits, oracle::Instruction, oracle::Lane, oracle::Lanes, oracle::Machine,
    oracle::Order, oracle::Pad, oracle::Ties, oracle::Tile, oracle::Type, oracle::TypeSet,
    oracle::Unspecified;
using oracle::kAll, oracle::kBf16, oracle::kBytes, oracle::kF16, oracle::kF32, oracle::kFloats, oracle::kI8,
    oracle::kI16, oracle::kI32, oracle::kInts, oracle::kU16, oracle::kU32;
using oracle::kEverywhere, oracle::kOnA2a3, oracle::kOnA5, oracle::kOnDev, oracle::kOnKirin,
    oracle::kOnRegisters, oracle::kProfiles;
namespace lane = oracle::lane;
namespace model = oracle::model;

/// One valid element of dst, after a healthy run.
struct Element {
  const Instruction& instruction;
  Alu alu;  ///< That of dst's type.
  Type type;
  Type from;  ///< The first source's type.
  int row;
  int col;
  Bits a;
  Bits b;  ///< The second source's element, or the scalar.
  Bits result;

  [[nodiscard]] double x() const { return value_of(from, a); }
  [[nodiscard]] double y() const { return value_of(from, b); }
  [[nodiscard]] double z() const { return value_of(type, result); }
  [[nodiscard]] int width() const { return 8 * size_of(type); }
  [[nodiscard]] bool named(const char* part) const {
    return instruction.op.name.find(part) != std::string::npos;
  }

  /// What the instruction's lane makes of other operands.
  [[nodiscard]] Bits with(Bits left, Bits right) const { return row_of(instruction).lane(alu, left, right); }
};

/// Replaces each result of an instruction that works lane by lane.
Defect in_lanes(Bits (*faulty)(const Element&));

/// Replaces each valid element of dst, whatever computed it.
Defect in_results(Bits (*faulty)(Type, Bits));

/// Replaces each physical element of one source before the run.
Defect in_source(int source, Bits (*faulty)(Type, Bits));

Defect in_scalar(Bits (*faulty)(Type, Bits));

/// Changes the instruction, the machine or the data, and then runs.
Defect after(void (*change)(Board&));

/// Takes one value of an attribute for another. An empty `given` stands for every value.
Defect decodes(const std::string& key, const std::string& given, const std::string& taken);

Defect as_manual();
Defect as_a5();
Defect as_a2a3();

/// Keeps only what the defect does to dst's valid region, or only what it does to the rest of dst.
Defect inside(const Defect& defect);
Defect outside(const Defect& defect);

/// Gives a subnormal float as a zero of its sign.
Bits flushed(Type type, Bits bits);

/// The integer type of the same size and the other signedness. A float type stays.
Type other_signedness(Type type);

/// Runs with every tile of the first source's type given the other signedness.
Defect with_other_signedness();

inline Bits clamped(Type type, double value) {
  return bits_of(type, std::clamp(value, value_of(type, lowest(type)), value_of(type, highest(type))));
}

inline const Tile& src_of(const Case& c) { return c.instruction.ins.at(0); }
inline const Tile& dst_of(const Case& c) { return c.instruction.outs.at(0); }
inline bool saturating(const Case& c) { return c.saturate; }
inline bool not_saturating(const Case& c) { return !c.saturate; }
inline bool has_tmp(const Case& c) { return c.instruction.tmp() != nullptr; }
inline bool in_place(const Case& c) { return src_of(c).address == dst_of(c).address; }

inline std::function<bool(const Case&)> has_attribute(const char* key, const char* value) {
  return [=](const Case& c) { return c.instruction.is(key, value); };
}

}  // namespace faults::families::defects
