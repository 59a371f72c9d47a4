// f16, bf16 and f32 as bits. No result here depends on the host's floating point or its modes.
#pragma once

#include "base/element.hpp"

// The CMake files turn such flags off. Any other build must do so too.
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__RECIPROCAL_MATH__) || \
    defined(__ASSOCIATIVE_MATH__) || defined(__NO_SIGNED_ZEROS__) ||                  \
    __FLT_EVAL_METHOD__ > 0 && __FLT_EVAL_METHOD__ < 16
#error "tilesim needs IEEE arithmetic: compile it with -fno-fast-math -ffp-contract=off"
#endif

namespace tilesim::inline numeric {

enum class Rounding : std::uint8_t {
  ties_to_even,
  ties_away,
  down,
  up,
  toward_zero,
  odd,  ///< Truncates, and sets the lowest bit if anything was lost.
};

constexpr bool is_to_nearest(Rounding rounding) {
  return rounding == Rounding::ties_to_even || rounding == Rounding::ties_away;
}

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;

  [[nodiscard]] constexpr Bits sign() const { return Bits{1} << (exponent_bits + fraction_bits); }
  [[nodiscard]] constexpr Bits smallest_normal() const { return Bits{1} << fraction_bits; }
  [[nodiscard]] constexpr Bits infinity() const { return sign() - smallest_normal(); }
  /// The NaN that numpy makes.
  [[nodiscard]] constexpr Bits quiet_nan() const { return infinity() | smallest_normal() >> 1U; }
  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }

  [[nodiscard]] constexpr Bits magnitude(Bits x) const { return x & (sign() - 1); }
  [[nodiscard]] constexpr bool is_negative(Bits x) const { return (x & sign()) != 0; }
  [[nodiscard]] constexpr bool is_nan(Bits x) const { return magnitude(x) > infinity(); }
  [[nodiscard]] constexpr bool is_finite(Bits x) const { return magnitude(x) < infinity(); }
  [[nodiscard]] constexpr bool is_zero(Bits x) const { return magnitude(x) == 0; }
  [[nodiscard]] constexpr bool is_subnormal(Bits x) const { return magnitude(x) - 1 < smallest_normal() - 1; }

  /// A subnormal becomes the zero of its sign.
  [[nodiscard]] constexpr Bits flushed(Bits x) const { return is_subnormal(x) ? x & sign() : x; }

  /// Orders numbers as integers; both zeros give 0.
  [[nodiscard]] constexpr Int key(Bits x) const {
    const auto size = static_cast<Int>(magnitude(x));
    return is_negative(x) ? -size : size;
  }
};

inline constexpr FloatFormat f16_format = {5, 10};
inline constexpr FloatFormat bf16_format = {8, 7};
inline constexpr FloatFormat f32_format = {8, 23};
inline constexpr FloatFormat f64_format = {11, 52};

/// The format of a float type; for an integer type, that of the float as wide as it.
constexpr FloatFormat format_of(Elem elem) {
  return {row_of(elem).exponent_bits, (size_of(elem) == 2 ? 15 : 31) - row_of(elem).exponent_bits};
}

constexpr bool is_nan(Elem elem, Bits x) { return is_float(elem) && format_of(elem).is_nan(x); }

/// Orders the numbers of a type of up to 32 bits as integers.
constexpr Int order_key(Elem elem, Bits x) {
  if (is_float(elem)) return format_of(elem).key(x);
  return is_unsigned(elem) ? static_cast<Int>(x) : sign_extend(x, 8 * size_of(elem));
}

struct Rounded {
  Bits bits = 0;
  bool inexact = false;
};

/// A finite magnitude as `significand * 2^exponent`.
struct Unpacked {
  Bits significand;
  int exponent;
};

Unpacked unpack(FloatFormat format, Bits x);

/// Rounds `significand * 2^exponent` as IEEE does, overflow included.
Rounded round_to(FloatFormat format, bool negative, Bits significand, int exponent, Rounding rounding);

Rounded float_from_integer(FloatFormat format, Int value, Rounding rounding = Rounding::ties_to_even);

/// A NaN keeps its sign and the top of its payload.
Rounded convert(FloatFormat from, FloatFormat to, Bits x, Rounding rounding = Rounding::ties_to_even);

/// The whole number that `x` rounds to, in the same format. Infinities and NaN stay.
Bits round_to_whole(FloatFormat format, Bits x, Rounding rounding);

// The IEEE operations on formats of up to 32 bits, ties to even. A NaN result is `quiet_nan()`.
Rounded add(FloatFormat format, Bits a, Bits b);
Rounded multiply(FloatFormat format, Bits a, Bits b);
/// `a * b + c`, rounded once.
Rounded multiply_add(FloatFormat format, Bits a, Bits b, Bits c);
Rounded divide(FloatFormat format, Bits a, Bits b);
Rounded square_root(FloatFormat format, Bits x);
/// C's `fmod`, which is always exact.
Bits truncated_remainder(FloatFormat format, Bits a, Bits b);

/// The device's `vconv`, suffix `a`: nearest, ties away from zero. NaN gives 0, and infinities saturate.
std::uint16_t s16_to_f16(std::int16_t value);
std::int32_t f16_to_s32(std::uint16_t bits);

/// Exact.
inline double to_double(FloatFormat format, Bits x) {
  const Bits size = format.magnitude(x);
  if (size < format.smallest_normal() || size >= format.infinity()) [[unlikely]]
    return std::bit_cast<double>(convert(format, f64_format, x).bits);
  const Bits sign = (x & format.sign()) << (63 - format.exponent_bits - format.fraction_bits);
  const auto rebias = static_cast<Bits>(f64_format.bias() - format.bias()) << f64_format.fraction_bits;
  return std::bit_cast<double>(sign | ((size << (f64_format.fraction_bits - format.fraction_bits)) + rebias));
}

}  // namespace tilesim::inline numeric
