#include "numeric/functions.hpp"
#include <cmath>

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

/// `significand * 2^twos`
struct Scaled {
  Fixed significand;
  int twos;
};

struct Signed {
  bool negative;
  Fixed size;
};

/// `x` is below 128.
Scaled fixed_exp(Signed x) {
  // x = twos * ln 2 + rest, with the rest from 0 to ln 2.
  const auto whole = static_cast<int>(x.size / fixed_ln2);
  const Fixed rest = x.negative ? fixed_ln2 - x.size % fixed_ln2 : x.size % fixed_ln2;
  Fixed sum = 0;
  Fixed term = fixed_one;
  for (unsigned n = 1; term != 0; ++n) {
    sum += term;
    term = fixed_product(term, rest) / n;
  }
  return {sum, x.negative ? -whole - 1 : whole};
}

Signed fixed_ln(Unpacked x) {
  // x = m * 2^twos with m from 1 to 2, and ln m = 2 atanh((m - 1) / (m + 1)).
  const Bits leading_one = std::bit_floor(x.significand);
  const int twos = std::countr_zero(leading_one) + x.exponent;
  Fixed power = fixed_quotient(x.significand - leading_one, x.significand + leading_one);
  const Fixed square = fixed_product(power, power);
  Fixed sum = 0;
  for (unsigned n = 1; power != 0; n += 2) {
    sum += 2 * power / n;
    power = fixed_product(power, square);
  }
  const Fixed whole = fixed_ln2 * static_cast<unsigned>(std::abs(twos));
  return {twos < 0, twos < 0 ? whole - sum : whole + sum};
}

/// The power lies in the range of the format, and is not close to 1, so `|y ln x|` is from 2^-30 to 128.
Bits power_near_tie(FloatFormat format, Bits x, Bits y) {
  const Signed ln = fixed_ln(unpack(format, x));
  const auto [significand, exponent] = unpack(format, y);
  const int room = std::min(24, std::max(0, -exponent));
  const Fixed product = (ln.size >> room) * significand;
  const auto [size, twos] =
      fixed_exp({ln.negative != format.is_negative(y),
                 exponent + room < 0 ? product >> -(exponent + room) : product << (exponent + room)});
  // A power can be an exact tie, so the bits that the series have spoilt are rounded away.
  const Fixed sure = (size + (Fixed{1} << 47U)) >> 48U;
  return round_to(format, false, static_cast<Bits>(sure >> 12U) | (sure % 4096 != 0 ? 1U : 0U),
                  twos + 60 - point, Rounding::ties_to_even)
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
  const auto [size, twos] = fixed_exp({negative, Fixed{significand} << (point + exponent)});
  return rounded_irrational(format, false, size, twos);
}

Bits logarithm(FloatFormat format, Bits x) {
  if (format.is_zero(x)) return format.sign() | format.infinity();
  if (format.is_nan(x) || format.is_negative(x)) return format.quiet_nan();
  if (!format.is_finite(x)) return x;
  const auto [negative, size] = fixed_ln(unpack(format, x));
  return size == 0 ? 0 : rounded_irrational(format, negative, size, 0);
}

Bits power(FloatFormat format, Bits x, Bits y) {
  // The host's answer counts only where an error of thousands of its steps would not show.
  const double estimate = std::exp(to_double(format, y) * std::log(to_double(format, format.magnitude(x))));
  if (std::isnan(estimate)) return format.quiet_nan();
  const auto narrowed = [&](double factor) {
    return convert(f64_format, format, std::bit_cast<Bits>(estimate * factor)).bits;
  };
  const Bits above = narrowed(1 + 0x1p-38);
  return above == narrowed(1 - 0x1p-38) ? above : power_near_tie(format, format.magnitude(x), y);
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
