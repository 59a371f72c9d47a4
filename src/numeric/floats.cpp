#include "numeric/floats.hpp"

#include <algorithm>
#include <limits>

namespace tilesim::inline numeric {
namespace {

/// Whether a directed rounding moves a number of this sign away from zero.
bool leads_away(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

/// Shifts the magnitude of a number.
Rounded shift_right(bool negative, Bits value, int places, Rounding rounding) {
  if (places <= 0) return {value << -places, false};
  const Bits kept = places >= 64 ? 0 : value >> places;
  const Bits rest = low_bits(value, places);
  if (rest == 0) return {kept, false};
  if (rounding == Rounding::odd) return {kept | 1U, true};
  if (!is_to_nearest(rounding)) return {kept + (leads_away(rounding, negative) ? 1 : 0), true};
  if (places > 64) return {0, true};
  const Bits half = Bits{1} << (places - 1);
  const bool up = rest > half || (rest == half && (rounding == Rounding::ties_away || (kept & 1U) != 0));
  return {kept + (up ? 1 : 0), true};
}

/// The same number, with its leading one at bit `top`.
Unpacked normalised(Unpacked x, int top) {
  const int places = std::countl_zero(x.significand) - (63 - top);
  return {x.significand << places, x.exponent - places};
}

struct Term {
  bool negative;
  Unpacked size;  ///< Of at most 48 bits.
};

Rounded sum_of(FloatFormat format, Term a, Term b) {
  constexpr Rounding nearest = Rounding::ties_to_even;
  if (a.size.significand == 0) std::swap(a, b);
  if (b.size.significand == 0) {
    const bool negative = a.negative && (a.size.significand != 0 || b.negative);
    return round_to(format, negative, a.size.significand, a.size.exponent, nearest);
  }
  a.size = normalised(a.size, 61);
  b.size = normalised(b.size, 61);
  if (std::pair(a.size.exponent, a.size.significand) < std::pair(b.size.exponent, b.size.significand))
    std::swap(a, b);
  // What falls off the end only has to stay non-zero to round right.
  const Bits addend =
      shift_right(false, b.size.significand, a.size.exponent - b.size.exponent, Rounding::odd).bits;
  const Bits sum = a.negative == b.negative ? a.size.significand + addend : a.size.significand - addend;
  return round_to(format, a.negative && sum != 0, sum, a.size.exponent, nearest);
}

Term product_of(FloatFormat format, Bits a, Bits b) {
  const Unpacked x = unpack(format, a);
  const Unpacked y = unpack(format, b);
  return {format.is_negative(a ^ b), {x.significand * y.significand, x.exponent + y.exponent}};
}

}  // namespace

Unpacked unpack(FloatFormat format, Bits x) {
  const auto field = static_cast<int>(format.magnitude(x) >> format.fraction_bits);
  const Bits fraction = x & (format.smallest_normal() - 1);
  return {field == 0 ? fraction : fraction | format.smallest_normal(),
          std::max(field, 1) - format.bias() - format.fraction_bits};
}

Rounded round_to(FloatFormat format, bool negative, Bits significand, int exponent, Rounding rounding) {
  const Bits sign = negative ? format.sign() : 0;
  if (significand == 0) return {sign, false};
  const int top = 63 - std::countl_zero(significand) + exponent;
  if (top > format.bias()) {
    const bool reaches_infinity = is_to_nearest(rounding) || leads_away(rounding, negative);
    return {sign | (format.infinity() - (reaches_infinity ? 0 : 1)), true};
  }
  const int field = std::max(top + format.bias(), 1);
  const Rounded fraction =
      shift_right(negative, significand, field - format.bias() - format.fraction_bits - exponent, rounding);
  // The fraction still has its leading one. Adding it lets a carry raise the exponent, up to infinity.
  return {sign | ((static_cast<Bits>(field - 1) << format.fraction_bits) + fraction.bits), fraction.inexact};
}

Rounded float_from_integer(FloatFormat format, Int value, Rounding rounding) {
  const auto bits = static_cast<Bits>(value);
  return round_to(format, value < 0, value < 0 ? 0 - bits : bits, 0, rounding);
}

Rounded convert(FloatFormat from, FloatFormat to, Bits x, Rounding rounding) {
  if (from.is_finite(x)) {
    const auto [significand, exponent] = unpack(from, x);
    return round_to(to, from.is_negative(x), significand, exponent, rounding);
  }
  const Bits payload = from.magnitude(x) - from.infinity();
  const int narrower = from.fraction_bits - to.fraction_bits;
  const Bits kept = narrower > 0 ? payload >> narrower : payload << -narrower;
  return {(from.is_negative(x) ? to.sign() : 0) |
          (payload != 0 && kept == 0 ? to.quiet_nan() : to.infinity() | kept)};
}

Bits round_to_whole(FloatFormat format, Bits x, Rounding rounding) {
  const auto [significand, exponent] = unpack(format, x);
  if (!format.is_finite(x) || exponent >= 0) return x;
  const bool negative = format.is_negative(x);
  return round_to(format, negative, shift_right(negative, significand, -exponent, rounding).bits, 0, rounding)
      .bits;
}

Rounded add(FloatFormat format, Bits a, Bits b) {
  if (format.magnitude(a) < format.magnitude(b)) std::swap(a, b);
  if (!format.is_finite(a)) return {format.is_nan(a) || (a ^ b) == format.sign() ? format.quiet_nan() : a};
  return sum_of(format, {format.is_negative(a), unpack(format, a)},
                {format.is_negative(b), unpack(format, b)});
}

Rounded multiply(FloatFormat format, Bits a, Bits b) {
  if (format.magnitude(a) < format.magnitude(b)) std::swap(a, b);
  if (!format.is_finite(a))
    return {format.is_nan(a) || format.is_zero(b) ? format.quiet_nan() : a ^ (b & format.sign())};
  const auto [negative, size] = product_of(format, a, b);
  return round_to(format, negative, size.significand, size.exponent, Rounding::ties_to_even);
}

Rounded multiply_add(FloatFormat format, Bits a, Bits b, Bits c) {
  if (!format.is_finite(a) || !format.is_finite(b)) return add(format, multiply(format, a, b).bits, c);
  if (!format.is_finite(c)) return add(format, 0, c);
  return sum_of(format, product_of(format, a, b), {format.is_negative(c), unpack(format, c)});
}

Rounded divide(FloatFormat format, Bits a, Bits b) {
  const Bits sign = (a ^ b) & format.sign();
  if (format.is_nan(a) || format.is_nan(b)) return {format.quiet_nan()};
  const bool is_infinite = !format.is_finite(a) || format.is_zero(b);
  const bool is_zero = format.is_zero(a) || !format.is_finite(b);
  if (is_infinite) return {is_zero ? format.quiet_nan() : sign | format.infinity()};
  if (is_zero) return {sign};
  const Unpacked x = normalised(unpack(format, a), 62);
  const Unpacked y = unpack(format, b);
  const Bits quotient = x.significand / y.significand | (x.significand % y.significand != 0 ? 1U : 0U);
  return round_to(format, sign != 0, quotient, x.exponent - y.exponent, Rounding::ties_to_even);
}

Rounded square_root(FloatFormat format, Bits x) {
  if (format.is_zero(x) || x == format.infinity()) return {x};
  if (format.is_nan(x) || format.is_negative(x)) return {format.quiet_nan()};
  Unpacked square = normalised(unpack(format, x), 60);
  if (square.exponent % 2 != 0) square = {square.significand << 1U, square.exponent - 1};
  Bits root = 0;
  for (Bits bit = Bits{1} << 30U; bit != 0; bit >>= 1U) {
    if ((root | bit) * (root | bit) <= square.significand) root |= bit;
  }
  return round_to(format, false, root | (root * root != square.significand ? 1U : 0U), square.exponent / 2,
                  Rounding::ties_to_even);
}

Bits truncated_remainder(FloatFormat format, Bits a, Bits b) {
  if (!format.is_finite(a) || format.is_nan(b) || format.is_zero(b)) return format.quiet_nan();
  if (format.magnitude(a) < format.magnitude(b)) return a;
  const Unpacked x = unpack(format, a);
  const Unpacked y = unpack(format, b);
  Bits rest = x.significand % y.significand;
  for (int exponent = x.exponent; exponent > y.exponent; --exponent) rest = 2 * rest % y.significand;
  return round_to(format, format.is_negative(a), rest, y.exponent, Rounding::ties_to_even).bits;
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
  const auto size =
      static_cast<std::int32_t>(shift_right(negative, significand, -exponent, Rounding::ties_away).bits);
  return negative ? -size : size;
}

}  // namespace tilesim::inline numeric
