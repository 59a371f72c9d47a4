// One row for each instruction: its types, how its operands are drawn, and its model.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "oracle/model.hpp"

namespace oracle {

struct Alu;
struct Draft;

using TypeSet = unsigned;
using ProfileSet = unsigned;

constexpr TypeSet set_of(Type type) { return 1U << static_cast<int>(type); }
constexpr bool has(TypeSet types, Type type) { return (types & set_of(type)) != 0; }

inline constexpr TypeSet kI8 = set_of(Type::i8), kU8 = set_of(Type::u8), kI16 = set_of(Type::i16),
                         kU16 = set_of(Type::u16), kI32 = set_of(Type::i32), kU32 = set_of(Type::u32),
                         kF16 = set_of(Type::f16), kBf16 = set_of(Type::bf16), kF32 = set_of(Type::f32),
                         kI64 = set_of(Type::i64), kU64 = set_of(Type::u64);
inline constexpr TypeSet kBytes = kI8 | kU8, kFloats = kF16 | kF32, kBase = kI16 | kI32 | kFloats,
                         kWideInts = kI16 | kU16 | kI32 | kU32, kInts = kBytes | kWideInts,
                         kAll = kInts | kFloats | kBf16, kInt64 = kI64 | kU64;

/// One bit for each entry of `kProfiles`.
inline constexpr ProfileSet kOnA2a3 = 1, kOnA5 = 2, kOn9030 = 4, kOnX90 = 8, kOnDev = 16, kOnKirin = 28,
                            kOnRegisters = 30, kEverywhere = 31;

/// What each profile makes of each element type. A type that is not mentioned is illegal.
class Types {
 public:
  Types(TypeSet on_a2a3, TypeSet on_registers);

  Types taking(ProfileSet profiles, TypeSet types) const { return with(profiles, types, false, false); }
  Types without(ProfileSet profiles, TypeSet types) const { return with(profiles, types, true, false); }
  Types refusing(ProfileSet profiles, TypeSet types) const { return with(profiles, types, false, true); }

  /// For types that certainly do not run, where it is open whether they are illegal or unsupported.
  Types rejecting(ProfileSet profiles, TypeSet types) const { return with(profiles, types, true, true); }

  /// For an instruction that the other profiles lack.
  Types only_on(ProfileSet profiles) const { return rejecting(kEverywhere & ~profiles, kAll | kInt64); }

  /// For an instruction that a5 has for 64-bit integers too.
  Types with_int64() const { return rejecting(kEverywhere, kInt64).taking(kOnA5, kInt64); }
  bool has_int64() const { return has(taken(kProfiles[1]), Type::u64); }

  TypeSet illegal(const Profile& profile) const { return illegal_[profile.number]; }
  TypeSet refused(const Profile& profile) const { return refused_[profile.number]; }
  TypeSet taken(const Profile& profile) const {
    return (kAll | kInt64) & ~illegal(profile) & ~refused(profile);
  }

 private:
  Types with(ProfileSet profiles, TypeSet types, bool is_illegal, bool is_refused) const;

  std::array<TypeSet, kProfiles.size()> illegal_ = {};
  std::array<TypeSet, kProfiles.size()> refused_ = {};
};

/// What an instruction computes in one lane. A function of one operand ignores `b`.
using Lane = Bits (*)(const Alu& alu, Bits a, Bits b);

struct Row {
  const char* mnemonic;
  Types types;
  void (*draw)(Draft&);
  void (*model)(Machine&, const Instruction&);
  Lane lane = nullptr;

  /// The start of `ins`, one letter for each operand; the remaining tiles follow. `t` is the next tile if
  /// there is one, `v` the view, `w` the window's corner and `k` the six words. The scalar is `s` in dst's
  /// type, `a` in the first source's, `u` in dst's even if that is unsigned, `f` in f32 and `n` as an i32
  /// constant. A `{` puts the attributes inside `ins`.
  const char* form = "";

  int weight = 1;  ///< An instruction with many paths gets this many times the usual draws.
};

const std::vector<Row>& table();
const Row& row_of(const std::string& mnemonic);
inline const Row& row_of(const Instruction& instruction) { return row_of(instruction.mnemonic()); }

}  // namespace oracle
