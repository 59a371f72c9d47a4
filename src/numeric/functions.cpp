#include "numeric/functions.hpp"

namespace tilesim::inline numeric {
namespace {

/// A magnitude with 120 bits behind the point. The series below lose fewer than 10 of them, and no result of
/// an f32 argument comes within 2^-64 of a tie.
__extension__ using Fixed = unsigned __int128;

constexpr int point = 120;
constexpr Fixed fixed_one = Fixed{1} << point;
constexpr Fixed fixed_ln2 = Fixed{0x00B17217F7D1CF79} << 64U | 0xABC9E3B39803F2F6;

/// Both factors are below 8.
Fixed fixed_product(Fixed a, Fixed b) {
  const Fixed a_low = static_cast<Bits>(a);
  const Fixed b_low = static_cast<Bits>(b);
  const Fixed middle = (a >> 64U) * b_low + (b >> 64U) * a_low + (a_low * b_low >> 64U);
  return ((a >> 64U) * (b >> 64U) << (128 - point)) + (middle >> (point - 64));
}

/// `a / b`, for `a < b < 2^32`.
Fixed fixed_quotient(Bits a, Bits b) {
  constexpr int half = point / 2;
  const Fixed scaled = Fixed{a} << half;
  return (scaled / b << half) + (scaled % b << half) / b;
}

/// Rounds `size * 2^scale`, which is irrational and at least 2^-30 before scaling.
Bits rounded_irrational(FloatFormat format, bool negative, Fixed size, int scale) {
  const int dropped = 64 - std::countl_zero(static_cast<Bits>(size >> 64U));
  return round_to(format, negative, static_cast<Bits>(size >> dropped) | 1U, scale + dropped - point,
                  Rounding::ties_to_even)
      .bits;
}

}  // namespace

Bits exponential(FloatFormat format, Bits x) {
  if (format.is_nan(x)) return format.quiet_nan();
  const bool negative = format.is_negative(x);
  const auto [significand, exponent] = unpack(format, x);
  const int top = 63 - std::countl_zero(significand) + exponent;
  if (significand == 0 || top < -40) return float_from_integer(format, 1).bits;
  if (top >= 7) return negative ? 0 : format.infinity();

  // x = twos * ln 2 + rest, with the rest from 0 to ln 2.
  const Fixed size = Fixed{significand} << (point + exponent);
  const auto whole = static_cast<int>(size / fixed_ln2);
  const Fixed rest = negative ? fixed_ln2 - size % fixed_ln2 : size % fixed_ln2;
  Fixed sum = 0;
  Fixed term = fixed_one;
  for (unsigned n = 1; term != 0; ++n) {
    sum += term;
    term = fixed_product(term, rest) / n;
  }
  return rounded_irrational(format, false, sum, negative ? -whole - 1 : whole);
}

Bits logarithm(FloatFormat format, Bits x) {
  if (format.is_zero(x)) return format.sign() | format.infinity();
  if (format.is_nan(x) || format.is_negative(x)) return format.quiet_nan();
  if (!format.is_finite(x)) return x;

  // x = m * 2^twos with m from 1 to 2, and ln m = 2 atanh((m - 1) / (m + 1)).
  const auto [significand, exponent] = unpack(format, x);
  const Bits leading_one = std::bit_floor(significand);
  const int twos = std::countr_zero(leading_one) + exponent;
  if (twos == 0 && significand == leading_one) return 0;
  Fixed power = fixed_quotient(significand - leading_one, significand + leading_one);
  const Fixed square = fixed_product(power, power);
  Fixed sum = 0;
  for (unsigned n = 1; power != 0; n += 2) {
    sum += 2 * power / n;
    power = fixed_product(power, square);
  }
  const Fixed whole = fixed_ln2 * static_cast<unsigned>(std::abs(twos));
  return rounded_irrational(format, twos < 0, twos < 0 ? whole - sum : whole + sum, 0);
}

Bits reciprocal_root_estimate(FloatFormat format, Bits x) {
  if (format.is_zero(x)) return x | format.infinity();
  if (format.is_nan(x) || format.is_negative(x)) return format.quiet_nan();
  if (!format.is_finite(x)) return 0;
  const auto [significand, exponent] = unpack(format, x);
  const int width = 63 - std::countl_zero(significand);
  const int twos = width + exponent;
  const Bits middle_in_256ths = ((significand << 8U >> width) | 1U) << (twos & 1);
  // The first n for which n + 1/2 lies beyond 512 / sqrt(middle).
  Bits n = 256;
  while ((2 * n + 1) * (2 * n + 1) * middle_in_256ths < Bits{1024} * 1024 * 256) ++n;
  return round_to(format, false, n, -9 - (twos >> 1), Rounding::ties_to_even).bits;
}

}  // namespace tilesim::inline numeric
