#include "oracle/element.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace oracle::element_detail {

struct Format {
  const char* name;
  int size;
  int mantissa_bits;
  int bias;
};

const Format& format_of(Type type) {
  static constexpr Format formats[] = {{"i8", 1, 0, 0},    {"u8", 1, 0, 0},     {"i16", 2, 0, 0},
                                       {"u16", 2, 0, 0},   {"i32", 4, 0, 0},    {"u32", 4, 0, 0},
                                       {"f16", 2, 10, 15}, {"bf16", 2, 7, 127}, {"f32", 4, 23, 127},
                                       {"i64", 8, 0, 0},   {"u64", 8, 0, 0}};
  return formats[static_cast<int>(type)];
}

double float_magnitude(Type type, Bits magnitude) {
  if (magnitude > highest(type)) return std::numeric_limits<double>::quiet_NaN();
  if (magnitude == highest(type)) return std::numeric_limits<double>::infinity();
  const Format& format = format_of(type);
  const Bits hidden_bit = Bits{1} << format.mantissa_bits;
  const int exponent = static_cast<int>(magnitude / hidden_bit);
  const Bits significand = magnitude % hidden_bit + (exponent == 0 ? 0 : hidden_bit);
  return std::ldexp(static_cast<double>(significand),
                    std::max(exponent, 1) - format.bias - format.mantissa_bits);
}

Bits rounded_magnitude(Type type, double magnitude, Ties ties) {
  if (magnitude == 0) return 0;
  if (std::isinf(magnitude)) return highest(type);
  const Format& format = format_of(type);
  const int exponent = std::max(std::ilogb(magnitude), 1 - format.bias);
  const double scaled = std::ldexp(magnitude, format.mantissa_bits - exponent);
  const auto significand = static_cast<Bits>(whole(scaled, ties));
  // The hidden bit, and any carry out of rounding, add to the exponent field.
  const Bits bits = (static_cast<Bits>(exponent + format.bias - 1) << format.mantissa_bits) + significand;
  const bool stays_finite = ties == Ties::floor || ties == Ties::trunc || ties == Ties::odd;
  return std::min(bits, highest(type) - (stays_finite ? 1 : 0));
}

/// The order of max and reduce: NaN outranks everything, and the zeros differ.
bool outranks(double a, double b, bool minimum) {
  if (std::isnan(b)) return false;
  if (std::isnan(a)) return true;
  if (a == b) return std::signbit(a) != std::signbit(b) && std::signbit(a) == minimum;
  return minimum ? a < b : a > b;
}

}  // namespace oracle::element_detail

namespace oracle {

int size_of(Type type) { return element_detail::format_of(type).size; }
bool is_float(Type type) { return element_detail::format_of(type).mantissa_bits != 0; }
bool is_unsigned(Type type) {
  return type == Type::u8 || type == Type::u16 || type == Type::u32 || type == Type::u64;
}
std::string name_of(Type type) { return element_detail::format_of(type).name; }

Bits all_ones(Type type) { return ~Bits{0} >> (64 - 8 * size_of(type)); }
Bits sign_bit(Type type) { return Bits{1} << (8 * size_of(type) - 1); }

Bits highest(Type type) {
  if (is_float(type)) return sign_bit(type) - (Bits{1} << element_detail::format_of(type).mantissa_bits);
  return is_unsigned(type) ? all_ones(type) : sign_bit(type) - 1;
}

Bits lowest(Type type) {
  if (is_float(type)) return sign_bit(type) | highest(type);
  return is_unsigned(type) ? 0 : sign_bit(type);
}

double whole(double value, Ties ties) {
  switch (ties) {
    case Ties::to_even: return std::nearbyint(value);
    case Ties::away: return std::round(value);
    case Ties::floor: return std::floor(value);
    case Ties::ceil: return std::ceil(value);
    case Ties::trunc: return std::trunc(value);
    case Ties::odd: break;
  }
  return std::fmod(std::floor(value), 2) != 0 ? std::floor(value) : std::ceil(value);
}

double sticky(long double value) {
  const auto near = static_cast<double>(value);
  if (!std::isfinite(near) || near == value || std::bit_cast<Bits>(near) % 2 == 1) return near;
  return std::nextafter(near, value > near ? HUGE_VAL : -HUGE_VAL);
}

double value_of(Type type, Bits bits) {
  const Bits sign = sign_bit(type);
  if (is_unsigned(type)) return static_cast<double>(bits);
  if (!is_float(type)) return static_cast<double>(bits & ~sign) - static_cast<double>(bits & sign);
  const double magnitude = element_detail::float_magnitude(type, bits & ~sign);
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

Bits bits_of(Type type, double value, Ties ties) {
  if (!is_float(type)) return static_cast<Bits>(static_cast<std::int64_t>(value)) & all_ones(type);
  if (std::isnan(value)) return sign_bit(type) - 1;
  if (value < 0 && (ties == Ties::floor || ties == Ties::ceil))
    ties = ties == Ties::floor ? Ties::ceil : Ties::floor;
  return (std::signbit(value) ? sign_bit(type) : 0) |
         element_detail::rounded_magnitude(type, std::fabs(value), ties);
}

Bits result_of(Type type, double value, bool saturate) {
  const Bits bits = bits_of(type, value);
  if (!saturate || type != Type::f16) return bits;
  if (std::isnan(value)) return 0;
  return bits_of(type, std::clamp(value_of(type, bits), -65504.0, 65504.0));
}

Bits add(Type type, Bits a, Bits b, bool saturate) {
  // A double has more than twice the precision of f32, so rounding its sum again gives the correct result.
  double sum = value_of(type, a) + value_of(type, b);
  if (type == Type::bf16) sum = value_of(Type::f32, bits_of(Type::f32, sum));
  if (saturate && !is_float(type)) {
    sum = std::clamp(sum, value_of(type, lowest(type)), value_of(type, highest(type)));
  }
  return result_of(type, sum, saturate);
}

bool Order::beats(Bits a, Bits b) const {
  return minimum ? value_of(type, a) < value_of(type, b) : value_of(type, a) > value_of(type, b);
}

bool Order::beats_or_ties(Bits a, Bits b) const {
  return minimum ? value_of(type, a) <= value_of(type, b) : value_of(type, a) >= value_of(type, b);
}

Bits Order::best_of(Bits a, Bits b) const {
  const double x = value_of(type, a);
  const double y = value_of(type, b);
  return result_of(type, element_detail::outranks(y, x, minimum) ? y : x, saturate);
}

Winner Order::reduce(const Lanes& lanes) const {
  int best_lane = 0;
  double best = value_of(type, lanes[0]);
  for (int lane = 1; lane < std::ssize(lanes); ++lane) {
    const double value = value_of(type, lanes[lane]);
    if (element_detail::outranks(value, best, minimum)) {
      best = value;
      best_lane = lane;
    }
  }
  return {result_of(type, best, saturate), best_lane};
}

Winner Order::scan(const Lanes& lanes) const {
  Winner winner{lanes[0], 0};
  for (int lane = 1; lane < std::ssize(lanes); ++lane) {
    if (beats(lanes[lane], winner.value)) winner = {lanes[lane], lane};
  }
  return winner;
}

}  // namespace oracle
