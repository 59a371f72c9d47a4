#include "numeric/codes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tilesim::inline numeric {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Of a format like IEEE's, in which the top exponent is an ordinary one.
double ieee_size(Bits code, int fraction_bits, int bias) {
  const auto field = static_cast<int>(code >> fraction_bits);
  const Bits significand = low_bits(code, fraction_bits) | (field == 0 ? 0 : Bits{1} << fraction_bits);
  return std::ldexp(static_cast<double>(significand), std::max(field, 1) - bias - fraction_bits);
}

/// A prefix says how many of the other bits are the exponent's. The first of those is its sign.
double hif8_size(Bits code) {
  if (code < 8) return code == 0 ? 0 : std::ldexp(1.0, static_cast<int>(code) - 23);
  const int exponent_bits = code >= 0x60 ? 4 : code >= 0x40 ? 3 : code >= 0x20 ? 2 : code >= 0x10 ? 1 : 0;
  const int fraction_bits = std::min(3, 5 - exponent_bits);
  const Bits field = low_bits(code >> fraction_bits, exponent_bits);
  const Bits leading = Bits{1} << exponent_bits >> 1U;
  const auto size = static_cast<int>(field | leading);
  const Bits significand = low_bits(code, fraction_bits) | Bits{1} << fraction_bits;
  return std::ldexp(static_cast<double>(significand),
                    ((field & leading) != 0 ? -size : size) - fraction_bits);
}

struct Format {
  Bits sign;
  Bits beyond;  ///< The code that a finite value would have next after the largest, or `sign` if there is
                ///< none.
  Bits nan;
  bool has_infinity;  ///< That code is one.
  double (*size)(Bits code);
  /// The codes up to and with `beyond`, by their sizes.
  std::vector<std::pair<double, Bits>> rising = {};
};

const Format& format_of_codes(Elem elem) {
  static const auto formats = [] {
    std::array<Format, 7> all = {{
        {0x80, 0x7F, 0x7F, false, [](Bits code) { return ieee_size(code, 3, 7); }},
        {0x80, 0x7C, 0x7F, true, [](Bits code) { return ieee_size(code, 2, 15); }},
        {0x80, 0x6F, 0x80, true, hif8_size},
        {0x100, 0xFF, 0xFF, false, [](Bits code) { return std::ldexp(1.0, static_cast<int>(code) - 127); }},
        {8, 8, 0, false, [](Bits code) { return ieee_size(code, 1, 1); }},
        {8, 8, 0, false, [](Bits code) { return static_cast<double>(code) / 4; }},
        {8, 8, 0, false, [](Bits code) { return static_cast<double>(code); }},
    }};
    for (Format& format : all) {
      for (Bits code = 0; code < format.sign || code == format.beyond; ++code) {
        if (format.size(code) <= format.size(format.beyond))
          format.rising.emplace_back(format.size(code), code);
      }
      std::ranges::sort(format.rising);
    }
    return all;
  }();
  return formats[static_cast<std::size_t>(elem) - static_cast<std::size_t>(Elem::e4m3)];
}

}  // namespace

double value_of_code(Elem elem, Bits code) {
  if (elem == Elem::i4x2) return static_cast<double>(sign_extend(code, 4));
  const Format& format = format_of_codes(elem);
  const Bits rest = code & (format.sign - 1);
  const bool is_finite =
      format.size(rest) < format.rising.back().first && !(elem == Elem::hif8 && code == format.nan);
  const double size = is_finite                                      ? format.size(rest)
                      : format.has_infinity && rest == format.beyond ? infinite
                                                                     : not_a_number;
  return (code & format.sign) != 0 ? -size : size;
}

Coded code_of(Elem elem, double value, Rounding rounding, bool saturates) {
  const Format& format = format_of_codes(elem);
  const auto& rising = format.rising;
  const bool negative = std::signbit(value);
  if (std::isnan(value)) return {saturates ? 0 : format.nan, false, true};
  if (elem == Elem::e8m0 && (negative || value == 0)) return {format.nan, true, true};

  const double size = std::min(std::abs(value), rising.back().first);
  auto chosen = std::ranges::lower_bound(rising, size, {}, &std::pair<double, Bits>::first);
  if (chosen->first != size && chosen != rising.begin()) {
    const double lead = (size - chosen[-1].first) - (chosen->first - size);
    const bool goes_up =
        rounding == Rounding::ties_to_even ? lead > 0 || (lead == 0 && chosen->second % 2 == 0)
        : rounding == Rounding::ties_away  ? lead >= 0
                                           : rounding == (negative ? Rounding::down : Rounding::up);
    if (!goes_up) --chosen;
  }
  const bool is_beyond = chosen->second == format.beyond && !(elem == Elem::i4x2 && negative && value >= -8);
  const bool inexact =
      chosen->first != std::abs(value) && !(is_beyond && format.has_infinity && std::isinf(value));
  if (elem == Elem::i4x2)
    return {low_bits(negative ? 0 - chosen->second : std::min<Bits>(chosen->second, 7), 4), inexact,
            is_beyond};
  if (is_beyond && (saturates || is_pair(elem))) --chosen;
  const bool is_nan = chosen->second == format.beyond && !format.has_infinity;
  const bool has_sign = negative && !is_nan && !(elem == Elem::hif8 && chosen->second == 0);
  return {chosen->second | (has_sign ? format.sign : 0), inexact, is_beyond};
}

double largest_value(Elem elem) { return format_of_codes(elem).rising.rbegin()[1].first; }

std::optional<Int> rank_of_code(Elem elem, Bits code) {
  const double value = value_of_code(elem, code);
  if (!std::isfinite(value)) return std::nullopt;
  const auto& rising = format_of_codes(elem).rising;
  const Int rank =
      std::ranges::lower_bound(rising, std::abs(value), {}, &std::pair<double, Bits>::first) - rising.begin();
  return value < 0 ? -rank : rank;
}

}  // namespace tilesim::inline numeric
