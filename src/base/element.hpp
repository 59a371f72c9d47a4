#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.hpp"

namespace tilesim::inline base {

enum class Elem : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32 };

constexpr bool is_float(Elem elem) { return elem >= Elem::f16; }
constexpr bool is_unsigned(Elem elem) { return !is_float(elem) && static_cast<int>(elem) % 2 == 1; }

constexpr Int size_of(Elem elem) {
  if (is_float(elem)) return elem == Elem::f32 ? 4 : 2;
  return Int{1} << (static_cast<int>(elem) / 2);
}

constexpr Elem signed_of_size(Int bytes) {
  return static_cast<Elem>(2 * std::countr_zero(static_cast<Bits>(bytes)));
}

constexpr Elem unsigned_of_size(Int bytes) {
  return static_cast<Elem>(static_cast<int>(signed_of_size(bytes)) + 1);
}

std::string_view name_of(Elem elem);

/// As PTO IR spells it: `ui16` for u16.
std::string ir_name_of(Elem elem);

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

inline constexpr ElemSet all_elems = vector_elems | wide_elems;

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
