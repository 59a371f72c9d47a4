#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <array>
#include "base/integers.hpp"

namespace tilesim::inline base {

/// Those from e4m3 on are *coded*: a byte stands for a number, or for two, and nothing computes on it.
enum class Elem : std::uint8_t {
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  e4m3,
  e5m2,
  hif8,
  e8m0,
  e2m1x2,
  e1m2x2,
  i4x2
};

struct ElemRow {
  enum class Kind : std::uint8_t { signed_integer, unsigned_integer, floating, code, pair_of_codes };

  Int bytes;
  Kind kind;
  int exponent_bits;  ///< Of an integer: those of the float that the vector unit takes it for.
  std::string_view name;
  std::string_view ir_name;
  std::string_view cpp_name;
  std::string_view other_names;  ///< Separated by spaces.
};

/// One row for each `Elem`.
// clang-format off
inline constexpr auto elem_rows = std::to_array<ElemRow>({
    {1, ElemRow::Kind::signed_integer,   8, "i8",   "i8",   "int8_t",     "si8 int8 s8"},
    {1, ElemRow::Kind::unsigned_integer, 8, "u8",   "ui8",  "uint8_t",    "uint8"},
    {2, ElemRow::Kind::signed_integer,   5, "i16",  "i16",  "int16_t",    "si16 int16 s16"},
    {2, ElemRow::Kind::unsigned_integer, 5, "u16",  "ui16", "uint16_t",   "uint16"},
    {4, ElemRow::Kind::signed_integer,   8, "i32",  "i32",  "int32_t",    "si32 int32 s32"},
    {4, ElemRow::Kind::unsigned_integer, 8, "u32",  "ui32", "uint32_t",   "uint32"},
    {8, ElemRow::Kind::signed_integer,   8, "i64",  "i64",  "int64_t",    "si64 int64 s64"},
    {8, ElemRow::Kind::unsigned_integer, 8, "u64",  "ui64", "uint64_t",   "uint64"},
    {2, ElemRow::Kind::floating,         5, "f16",  "f16",  "half",       "float16 half fp16"},
    {2, ElemRow::Kind::floating,         8, "bf16", "bf16", "bfloat16_t", "bfloat16"},
    {4, ElemRow::Kind::floating,         8, "f32",  "f32",  "float",      "float32 single fp32"},
    {1, ElemRow::Kind::code,             8, "e4m3", "f8E4M3FN",    "float8_e4m3_t", "float8_e4m3fn"},
    {1, ElemRow::Kind::code,             8, "e5m2", "f8E5M2",      "float8_e5m2_t", "float8_e5m2"},
    {1, ElemRow::Kind::code,             8, "hif8", "!pto.hif8",   "hifloat8_t",    "hifloat8"},
    {1, ElemRow::Kind::code,             8, "e8m0", "!pto.f8E8M0", "float8_e8m0_t", "float8_e8m0fnu"},
    {1, ElemRow::Kind::pair_of_codes,    8, "e2m1x2", "!pto.f4E2M1x2", "float4_e2m1x2_t", "e2m1 float4_e2m1fn"},
    {1, ElemRow::Kind::pair_of_codes,    8, "e1m2x2", "!pto.f4E1M2x2", "float4_e1m2x2_t", "e1m2 float4_e1m2"},
    {1, ElemRow::Kind::pair_of_codes,    8, "i4x2",   "!tilesim.i4x2", "int4b_t",         "i4 int4"},
});
// clang-format on

constexpr const ElemRow& row_of(Elem elem) { return elem_rows[static_cast<std::size_t>(elem)]; }
constexpr bool is_float(Elem elem) { return row_of(elem).kind == ElemRow::Kind::floating; }
/// The even-numbered element lies in the low half of the byte.
constexpr bool is_pair(Elem elem) { return row_of(elem).kind == ElemRow::Kind::pair_of_codes; }
constexpr bool is_coded(Elem elem) { return row_of(elem).kind >= ElemRow::Kind::code; }
constexpr bool is_integer(Elem elem) { return row_of(elem).kind < ElemRow::Kind::floating; }
/// What only moves a code takes it for such an integer.
constexpr bool is_unsigned(Elem elem) {
  return row_of(elem).kind == ElemRow::Kind::unsigned_integer || is_coded(elem);
}
constexpr Int size_of(Elem elem) { return row_of(elem).bytes; }
constexpr Elem signed_of_size(Int bytes) {
  return bytes == 1 ? Elem::i8 : bytes == 2 ? Elem::i16 : bytes == 4 ? Elem::i32 : Elem::i64;
}
constexpr Elem unsigned_of_size(Int bytes) {
  return bytes == 1 ? Elem::u8 : bytes == 2 ? Elem::u16 : bytes == 4 ? Elem::u32 : Elem::u64;
}

constexpr std::string_view name_of(Elem elem) { return row_of(elem).name; }
inline std::string ir_name_of(Elem elem) { return std::string(row_of(elem).ir_name); }
constexpr std::string_view cpp_name_of(Elem elem) { return row_of(elem).cpp_name; }
/// Takes tilesim's, the IR's and numpy's spellings, in any letter case.
std::optional<Elem> find_elem(std::string_view name);
/// The same, but an unknown name fails with `bad-input`.
Elem parse_elem(std::string_view name);

class ElemSet {
 public:
  constexpr ElemSet(std::initializer_list<Elem> members) {
    for (const Elem member : members) bits_ |= bit(member);
  }
  [[nodiscard]] constexpr bool contains(Elem elem) const { return (bits_ & bit(elem)) != 0; }
  [[nodiscard]] constexpr ElemSet without(Elem elem) const {
    ElemSet result = *this;
    result.bits_ &= ~bit(elem);
    return result;
  }
  [[nodiscard]] constexpr ElemSet operator|(ElemSet other) const {
    other.bits_ |= bits_;
    return other;
  }
  [[nodiscard]] constexpr ElemSet operator&(ElemSet other) const {
    other.bits_ &= bits_;
    return other;
  }
  [[nodiscard]] std::vector<Elem> members() const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  static constexpr unsigned bit(Elem elem) { return 1U << static_cast<unsigned>(elem); }
  unsigned bits_ = 0;
};

/// The types that the vector unit computes on.
inline constexpr ElemSet vector_elems = {Elem::i8,  Elem::u8,  Elem::i16,  Elem::u16, Elem::i32,
                                         Elem::u32, Elem::f16, Elem::bf16, Elem::f32};

inline constexpr ElemSet wide_elems = {Elem::i64, Elem::u64};

inline constexpr ElemSet plain_elems = vector_elems | wide_elems;

inline constexpr ElemSet float8_elems = {Elem::e4m3, Elem::e5m2, Elem::hif8};
inline constexpr ElemSet code_elems = float8_elems | ElemSet{Elem::e8m0};
inline constexpr ElemSet float4_elems = {Elem::e2m1x2, Elem::e1m2x2};
inline constexpr ElemSet coded_elems = code_elems | float4_elems | ElemSet{Elem::i4x2};

inline constexpr ElemSet all_elems = plain_elems | coded_elems;

/// The largest and smallest value; for floats, the infinities.
Bits highest(Elem elem);
Bits lowest(Elem elem);

/// Which end of a type's order an instruction seeks. Each MIN instruction mirrors its MAX.
enum class Direction : std::uint8_t { max, min };

inline Bits worst(Direction direction, Elem elem) {
  return direction == Direction::max ? lowest(elem) : highest(elem);
}

}  // namespace tilesim::inline base

template <>
struct fmt::formatter<tilesim::Elem> : fmt::formatter<std::string_view> {
  auto format(tilesim::Elem elem, format_context& out) const {
    return formatter<std::string_view>::format(name_of(elem), out);
  }
};
