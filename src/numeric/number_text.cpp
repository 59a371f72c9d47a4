#include "numeric/number_text.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "numeric/codes.hpp"

namespace tilesim::inline numeric {
namespace {

bool is_hex(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

std::string_view without_plus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

/// `invalid_argument` unless all of `text` is a number.
template <typename T, typename... Base>
std::errc scan(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

std::optional<Bits> float_from_text(std::string_view text, Elem elem) {
  const FloatFormat format = format_of(elem);
  // Going through double would round an f32 twice.
  if (float single = 0; elem == Elem::f32 && scan(text, single) == std::errc{})
    return std::bit_cast<std::uint32_t>(single);
  double value = 0;
  if (scan(text, value) != std::errc{}) return std::nullopt;
  const Bits bits = convert(f64_format, format, std::bit_cast<Bits>(value)).bits;
  if (std::isfinite(value) && !format.is_finite(bits)) return std::nullopt;
  return bits;
}

std::optional<Bits> integer_from_text(std::string_view text, Elem elem) {
  if (Int value = 0; scan(text, value) == std::errc{}) return exact_element(value, elem);
  if (Bits value = 0; elem == Elem::u64 && scan(text, value) == std::errc{}) return value;
  // numpy's savetxt writes integers as 3.000000000000000000e+00.
  if (double value = 0; scan(text, value) == std::errc{} && std::abs(value) < 0x1p53)
    return exact_element(value, elem);
  return std::nullopt;
}

std::optional<Bits> code_from_text(std::string_view text, Elem elem) {
  double value = 0;
  return scan(text, value) == std::errc{} ? nearest_code(value, elem) : std::nullopt;
}

std::string range_text(Elem elem) {
  if (is_pair(elem)) return "which holds two elements in each byte; write that byte, as in 0x21";
  if (elem == Elem::e8m0) return "which holds the powers of two from 2^-127 to 2^127";
  if (is_coded(elem)) return fmt::format("whose largest finite value is {}", largest_value(elem));
  if (is_float(elem)) return "whose largest finite value is " + value_text(elem, highest(elem) - 1);
  return fmt::format("which holds whole numbers from {} to {}", value_text(elem, lowest(elem)),
                     value_text(elem, highest(elem)));
}

}  // namespace

bool is_number(std::string_view text) {
  Bits pattern = 0;
  double value = 0;
  return (is_hex(text) ? scan(text.substr(2), pattern, 16) : scan(without_plus(text), value)) !=
         std::errc::invalid_argument;
}

Bits parse_element(std::string_view text, Elem elem, Id id) {
  if (is_hex(text)) {
    Bits bits = 0;
    if (scan(text.substr(2), bits, 16) == std::errc{} && bits == low_bits(bits, 8 * size_of(elem)))
      return bits;
  } else if (const auto bits = (is_float(elem)   ? float_from_text
                                : is_coded(elem) ? code_from_text
                                                 : integer_from_text)(without_plus(text), elem)) {
    return *bits;
  }
  if (!is_number(text)) fail(id, quote(text) + " is not a number");
  fail(id, fmt::format("{} does not fit {}, {}", quote(text), name_of(elem), range_text(elem)));
}

bool parse_boolean(std::string_view text, Id id) {
  const std::string word = lower_case(text);
  require(word == "true" || word == "false" || word == "1" || word == "0" || word == "-1", id,
          "an i1 is true or false, not {}", quote(text));
  return word != "false" && word != "0";
}

std::optional<Bits> nearest_code(double value, Elem elem) {
  const Coded coded = code_of(elem, value, elem == Elem::hif8 ? Rounding::ties_away : Rounding::ties_to_even);
  const bool is_lost = coded.inexact && (coded.is_out_of_range || elem == Elem::e8m0);
  const bool fits = !is_lost && (!coded.is_out_of_range || !std::isfinite(value));
  return fits && !is_pair(elem) ? std::optional(coded.code) : std::nullopt;
}

std::optional<Bits> exact_element(Int value, Elem elem) {
  if (is_coded(elem)) return exact_element(static_cast<double>(value), elem);
  if (is_float(elem)) {
    const Rounded rounded = float_from_integer(format_of(elem), value);
    return rounded.inexact ? std::nullopt : std::optional(rounded.bits);
  }
  const Int width = 8 * size_of(elem);
  const Bits bits = low_bits(static_cast<Bits>(value), width);
  const bool fits =
      is_unsigned(elem) ? value >= 0 && bits == static_cast<Bits>(value) : sign_extend(bits, width) == value;
  return fits ? std::optional(bits) : std::nullopt;
}

std::optional<Bits> exact_element(double value, Elem elem) {
  if (is_coded(elem)) return code_of(elem, value).inexact ? std::nullopt : nearest_code(value, elem);
  if (is_float(elem)) {
    const Rounded rounded = convert(f64_format, format_of(elem), std::bit_cast<Bits>(value));
    return rounded.inexact ? std::nullopt : std::optional(rounded.bits);
  }
  if (std::trunc(value) != value || std::abs(value) >= 0x1p63) return std::nullopt;
  return exact_element(static_cast<Int>(value), elem);
}

std::string value_text(Elem elem, Bits bits) {
  if (is_pair(elem))
    return fmt::format("{}|{}", value_of_code(elem, bits % 16), value_of_code(elem, bits / 16));
  if (is_coded(elem))
    return std::isnan(value_of_code(elem, bits)) ? "nan" : fmt::format("{}", value_of_code(elem, bits));
  if (is_unsigned(elem)) return std::to_string(bits);
  if (!is_float(elem)) return std::to_string(sign_extend(bits, 8 * size_of(elem)));
  const FloatFormat format = format_of(elem);
  if (format.is_nan(bits)) return "nan";
  const double value = to_double(format, bits);
  if (std::trunc(value) == value && std::abs(value) < 1e9) return fmt::format("{:.0f}", value);
  if (elem == Elem::f32) return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  for (int digits = 1;; ++digits) {
    std::string text = fmt::format("{:.{}g}", value, digits);
    if (float_from_text(text, elem) == bits) return text;
  }
}

std::string exact_text(Elem elem, Bits bits) {
  if (is_coded(elem) && nearest_code(value_of_code(elem, is_pair(elem) ? 0 : bits), elem) != bits)
    return hex_text(elem, bits);
  return is_nan(elem, bits) && bits != format_of(elem).quiet_nan() ? hex_text(elem, bits)
                                                                   : value_text(elem, bits);
}

std::string hex_text(Elem elem, Bits bits) { return fmt::format("0x{:0{}X}", bits, 2 * size_of(elem)); }

std::string value_and_hex(Elem elem, Bits bits) {
  return fmt::format("{} ({})", value_text(elem, bits), hex_text(elem, bits));
}

}  // namespace tilesim::inline numeric
