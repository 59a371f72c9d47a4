#include "numeric/floats.hpp"

#include <algorithm>
#include <limits>

namespace tilesim {
namespace {

/// A finite magnitude as `significand * 2^exponent`.
struct Unpacked {
  Bits significand;
  int exponent;
};

Unpacked unpack(FloatFormat format, Bits x) {
  const auto field = static_cast<int>(format.magnitude(x) >> format.fraction_bits);
  const Bits fraction = x & (format.smallest_normal() - 1);
  return {field == 0 ? fraction : fraction | format.smallest_normal(),
          std::max(field, 1) - format.bias() - format.fraction_bits};
}

Rounded shift_right(Bits value, int places, Rounding rounding) {
  if (places <= 0) return {value << -places, false};
  if (places > 64) return {0, value != 0};
  const Bits kept = places == 64 ? 0 : value >> places;
  const Bits rest = low_bits(value, places);
  const Bits half = Bits{1} << (places - 1);
  const bool up = rest > half || (rest == half && (rounding == Rounding::ties_away || (kept & 1U) != 0));
  return {kept + (up ? 1 : 0), rest != 0};
}

}  // namespace

Rounded round_to(FloatFormat format, bool negative, Bits significand, int exponent, Rounding rounding) {
  const Bits sign = negative ? format.sign() : 0;
  if (significand == 0) return {sign, false};
  const int top = 63 - std::countl_zero(significand) + exponent;
  if (top > format.bias()) return {sign | format.infinity(), true};
  const int field = std::max(top + format.bias(), 1);
  const Rounded fraction =
      shift_right(significand, field - format.bias() - format.fraction_bits - exponent, rounding);
  // The fraction still has its leading one. Adding it lets a carry raise the exponent, up to infinity.
  return {sign | ((static_cast<Bits>(field - 1) << format.fraction_bits) + fraction.bits), fraction.inexact};
}

Rounded float_from_integer(FloatFormat format, Int value, Rounding rounding) {
  const auto bits = static_cast<Bits>(value);
  return round_to(format, value < 0, value < 0 ? 0 - bits : bits, 0, rounding);
}

Rounded convert(FloatFormat from, FloatFormat to, Bits x) {
  if (from.is_finite(x)) {
    const auto [significand, exponent] = unpack(from, x);
    return round_to(to, from.is_negative(x), significand, exponent, Rounding::ties_to_even);
  }
  const Bits payload = from.magnitude(x) - from.infinity();
  const int narrower = from.fraction_bits - to.fraction_bits;
  const Bits kept = narrower > 0 ? payload >> narrower : payload << -narrower;
  return {(from.is_negative(x) ? to.sign() : 0) |
          (payload != 0 && kept == 0 ? to.quiet_nan() : to.infinity() | kept)};
}

Rounded add(FloatFormat format, Bits a, Bits b) {
  if (format.magnitude(a) < format.magnitude(b)) std::swap(a, b);
  if (!format.is_finite(a)) return {format.is_nan(a) || (a ^ b) == format.sign() ? format.quiet_nan() : a};

  // With 32 guard bits, an addend that falls below them only has to stay non-zero to round right.
  constexpr int guard = 32;
  const Unpacked large = unpack(format, a);
  const Unpacked small = unpack(format, b);
  const int gap = large.exponent - small.exponent;
  const Bits addend =
      gap <= guard ? small.significand << (guard - gap) : std::min<Bits>(small.significand, 1);
  const bool same_sign = format.is_negative(a) == format.is_negative(b);
  const Bits sum = same_sign ? (large.significand << guard) + addend : (large.significand << guard) - addend;
  return round_to(format, format.is_negative(a) && (sum != 0 || same_sign), sum, large.exponent - guard,
                  Rounding::ties_to_even);
}

std::uint16_t s16_to_f16(std::int16_t value) {
  return static_cast<std::uint16_t>(float_from_integer(f16_format, value, Rounding::ties_away).bits);
}

std::int32_t f16_to_s32(std::uint16_t bits) {
  using Limits = std::numeric_limits<std::int32_t>;
  const bool negative = f16_format.is_negative(bits);
  if (f16_format.is_nan(bits)) return 0;
  if (!f16_format.is_finite(bits)) return negative ? Limits::min() : Limits::max();
  const auto [significand, exponent] = unpack(f16_format, bits);
  const auto size = static_cast<std::int32_t>(shift_right(significand, -exponent, Rounding::ties_away).bits);
  return negative ? -size : size;
}

double to_double(FloatFormat format, Bits x) {
  return std::bit_cast<double>(convert(format, f64_format, x).bits);
}

}  // namespace tilesim
