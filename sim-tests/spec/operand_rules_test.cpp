// Which operands each profile accepts.
#include <algorithm>

#include "spec/bench.hpp"
#include "support/catch.hpp"

namespace spec::operand_rules_test {

struct Accepted {
  bool a2a3;
  bool with_values;
  std::vector<Type> sources;
  std::vector<Type> indices;
};

bool accepted(const oracle::Profile& profile, bool with_values, Type source, Type index) {
  using enum oracle::Type;
  static const std::vector<Accepted> table = {
      {true, false, {f16, u16, f32, u32}, {i32, u32}},
      {true, true, {f16, u16}, {i16, u16}},
      {true, true, {f32, u32}, {i32, u32}},
      {false, false, {i8, u8, i16, u16, f16, bf16, i32, u32, f32}, {i32, u32}},
      {false, true, {i16, u16, f16, bf16}, {i16, u16}},
      {false, true, {i32, u32, f32}, {i32, u32}},
  };
  const std::string name = profile.name;
  if (source == bf16 && name != "a5" && name != "kirinDev0000") return false;
  return std::any_of(table.begin(), table.end(), [&](const Accepted& row) {
    return row.a2a3 == profile.a2a3 && row.with_values == with_values &&
           std::count(row.sources.begin(), row.sources.end(), source) == 1 &&
           std::count(row.indices.begin(), row.indices.end(), index) == 1;
  });
}

Instruction arg_max(bool with_values, Type source, Type index) {
  Instruction instruction{Op::tcolargmax, {{"src", source, 4, 32}, {"tmp", source, 4, 32, 4, 32, 1024}}, {}};
  if (with_values) instruction.outs.push_back({"val", source, 1, 32, 1, 32, 2048});
  instruction.outs.push_back({"idx", index, 1, 32, 1, 32, 3072});
  return instruction;
}

std::string verdict_on(const oracle::Profile& profile, const Instruction& instruction, bool manual = false) {
  return verdict(simulate({profile, manual, false, Bytes(4096, kBackground)}, instruction));
}

constexpr oracle::Profile kA2a3 = oracle::kProfiles[0];
constexpr oracle::Profile kA5 = oracle::kProfiles[1];

TEST_CASE("a column arg-reduce takes exactly the listed source and index types", "[spec]") {
  for (const oracle::Profile& profile : oracle::kProfiles) {
    for (const bool with_values : {false, true}) {
      for (const Type source : oracle::kComputeTypes) {
        for (const Type index : {Type::u8, Type::i16, Type::u16, Type::i32, Type::u32, Type::f32}) {
          INFO(profile.name << ": " << oracle::name_of(source) << " to " << oracle::name_of(index)
                            << (with_values ? ", with values" : ""));
          CHECK(verdict_on(profile, arg_max(with_values, source, index)) ==
                (accepted(profile, with_values, source, index) ? "runs" : "illegal-operand"));
        }
      }
    }
  }
}

TEST_CASE("the values have the source's type everywhere, and tmp on a2a3 only", "[spec]") {
  Instruction other_values = arg_max(true, Type::f32, Type::i32);
  other_values.outs[0].type = Type::u32;
  Instruction other_tmp = arg_max(true, Type::f32, Type::i32);
  other_tmp.ins[1].type = Type::u32;
  for (const oracle::Profile& profile : oracle::kProfiles) {
    INFO(profile.name);
    CHECK(verdict_on(profile, other_values) == "illegal-operand");
    CHECK(verdict_on(profile, other_tmp) == (profile.a2a3 ? "illegal-operand" : "runs"));
  }
}

TEST_CASE("the manual has no bf16 column arg-reduce", "[spec]") {
  CHECK(verdict_on(kA5, arg_max(false, Type::bf16, Type::i32), true) == "illegal-operand");
}

TEST_CASE("a tile must be aligned and end inside the profile's UB", "[spec]") {
  for (const oracle::Profile& profile : oracle::kProfiles) {
    INFO(profile.name);
    const auto with_index_at = [&](int address) {
      Instruction instruction = arg_max(false, Type::f32, Type::i32);
      instruction.outs[0].address = address;
      return verdict_on(profile, instruction);
    };
    CHECK(with_index_at(profile.ub_bytes - 128) == "runs");
    CHECK(with_index_at(profile.ub_bytes - 96) == "out-of-range");
    CHECK(with_index_at(3072 + 16) == "misaligned");
  }
}

TEST_CASE("a tmp that overruns the end of the UB faults only where it is used", "[spec]") {
  for (const oracle::Profile& profile : oracle::kProfiles) {
    INFO(profile.name);
    Instruction instruction = arg_max(false, Type::f32, Type::i32);
    instruction.ins[1] = {"tmp", Type::f32, 1, 32, 1, 32, profile.ub_bytes - 128};
    CHECK(verdict_on(profile, instruction) == (profile.a2a3 ? "out-of-range" : "runs"));
  }
}

TEST_CASE("a2a3 refuses rows so long that its counters overflow", "[spec]") {
  const Tile wide{"wide", Type::f32, 2, 16384};
  for (const Instruction& instruction :
       {Instruction{Op::tmax, {wide, wide}, {wide}}, Instruction{Op::tadds, {wide}, {wide}}}) {
    CHECK(verdict_on(kA2a3, instruction) == "unsupported");
    CHECK(verdict_on(kA2a3, instruction, true) == "runs");
    CHECK(verdict_on(kA5, instruction) == "runs");
  }
}

}  // namespace spec::operand_rules_test
