#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "numeric/number_text.hpp"
#include "program/program.hpp"

namespace tilesim::program {
namespace {

/// MLIR rounds a decimal through f64, and lets it overflow to infinity or underflow to zero.
std::optional<double> decimal_value(std::string_view literal) {
  double value = 0;
  const auto [end, error] = std::from_chars(literal.data(), literal.data() + literal.size(), value);
  if (end != literal.data() + literal.size() || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc{}) return value;
  const std::size_t exponent = literal.find_first_of("eE");
  const bool is_tiny = exponent != std::string_view::npos
                           ? literal[exponent + 1] == '-'
                           : literal.find('.') < literal.find_first_of("123456789");
  return std::copysign(is_tiny ? 0.0 : std::numeric_limits<double>::infinity(),
                       literal[0] == '-' ? -1.0 : 1.0);
}

}  // namespace

Bits constant_bits(std::string_view literal, const ir::Type& type) {
  require(type.is_scalar(), Id::unsupported, "a constant that is not a scalar is not modelled");
  if (type.kind == ir::Kind::boolean) return parse_boolean(literal, Id::syntax) ? 1 : 0;
  if (type.kind == ir::Kind::counts) {
    const std::vector<std::string> parts =
        split(literal.starts_with('[') ? literal.substr(1, literal.size() - 2) : literal, ',');
    require(parts.size() == 1 || parts.size() == 4, Id::syntax, "a vector<4xi16> has one value or four");
    Bits bits = 0;
    for (std::size_t i = 0; i < 4; ++i)
      bits |= constant_bits(parts[i % parts.size()], ir::scalar_type(ir::Kind::number, Elem::i16))
              << (16 * i);
    return bits;
  }
  if (const std::optional<double> value = is_float(type.elem) ? decimal_value(literal) : std::nullopt)
    return convert(f64_format, format_of(type.elem), std::bit_cast<Bits>(*value)).bits;
  // In a trace an integer type has no sign, so `255 : i8` is as good as `-1 : i8`.
  const bool is_negative_hex = literal.starts_with("-0x");
  std::optional<Int> value =
      type.is_integer() ? parse_integer(literal.substr(is_negative_hex ? 1 : 0)) : std::nullopt;
  if (value && is_negative_hex) value = -*value;
  if (literal == "-0x8000000000000000" && type.is_integer()) value = std::numeric_limits<Int>::min();
  if (value && (*value < 0 ? sign_extend(static_cast<Bits>(*value), type.width()) == *value
                           : low_bits(*value, type.width()) == static_cast<Bits>(*value)))
    return low_bits(static_cast<Bits>(*value), type.width());
  return parse_element(literal, type.elem, Id::syntax);
}

}  // namespace tilesim::program
