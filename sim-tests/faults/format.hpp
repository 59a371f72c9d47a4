// Element types as bit patterns, for the board model. Host floating point is never involved.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace faults {

using Bits = std::uint32_t;

/// A value's place in its type's order. A NaN has none.
using Rank = std::optional<std::int64_t>;

enum class Kind { signed_int, unsigned_int, floating };

struct Format {
  std::string_view name;
  Kind kind = Kind::unsigned_int;
  int bytes = 0;
  int fraction_bits = 0;

  bool operator==(const Format&) const = default;

  [[nodiscard]] bool is_float() const { return kind == Kind::floating; }
  [[nodiscard]] Bits sign() const { return Bits{1} << (8 * bytes - 1); }
  [[nodiscard]] Bits all_ones() const { return sign() | (sign() - 1); }
  [[nodiscard]] Bits magnitude(Bits x) const { return x & (sign() - 1); }
  [[nodiscard]] Bits smallest_normal() const { return Bits{1} << fraction_bits; }
  [[nodiscard]] Bits quiet_bit() const { return smallest_normal() / 2; }
  [[nodiscard]] Bits infinity() const { return sign() - smallest_normal(); }
  [[nodiscard]] bool is_nan(Bits x) const { return is_float() && magnitude(x) > infinity(); }
  [[nodiscard]] bool is_infinite(Bits x) const { return is_float() && magnitude(x) == infinity(); }
  [[nodiscard]] bool is_zero(Bits x) const { return (is_float() ? magnitude(x) : x) == 0; }

  [[nodiscard]] std::int64_t sign_magnitude(Bits x) const {
    const std::int64_t size = magnitude(x);
    return (x & sign()) != 0 ? -size : size;
  }
  [[nodiscard]] std::int64_t twos_complement(Bits x) const {
    return std::int64_t{magnitude(x)} - std::int64_t{x & sign()};
  }
  [[nodiscard]] Rank rank(Bits x) const {
    if (is_nan(x)) return std::nullopt;
    if (is_float()) return sign_magnitude(x);
    return kind == Kind::signed_int ? twos_complement(x) : std::int64_t{x};
  }
  [[nodiscard]] Bits lowest() const {
    if (is_float()) return sign() | infinity();
    return kind == Kind::signed_int ? sign() : 0;
  }
  [[nodiscard]] Bits highest() const {
    if (is_float()) return infinity();
    return kind == Kind::signed_int ? sign() - 1 : all_ones();
  }
};

inline constexpr Format i8{"i8", Kind::signed_int, 1, 0};
inline constexpr Format u8{"u8", Kind::unsigned_int, 1, 0};
inline constexpr Format i16{"i16", Kind::signed_int, 2, 0};
inline constexpr Format u16{"u16", Kind::unsigned_int, 2, 0};
inline constexpr Format i32{"i32", Kind::signed_int, 4, 0};
inline constexpr Format u32{"u32", Kind::unsigned_int, 4, 0};
inline constexpr Format f16{"f16", Kind::floating, 2, 10};
inline constexpr Format bf16{"bf16", Kind::floating, 2, 7};
inline constexpr Format f32{"f32", Kind::floating, 4, 23};

enum class Rounding { ties_away, ties_even, toward_zero };

/// The integer that `value` becomes in a float with so many significant bits.
std::int64_t round_to_bits(std::int64_t value, int significant_bits, Rounding rounding);

/// Throws if there is no such type.
Format format_named(std::string_view name);

}  // namespace faults
