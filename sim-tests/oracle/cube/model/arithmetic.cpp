#include "oracle/cube/model/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace oracle::cube::arithmetic_detail {

/// Zero is a multiple of every power of two, so its lowest bit is higher than any other.
constexpr int kNoBit = 1000;

int lowest_bit(double number) {
  if (number == 0 || !std::isfinite(number)) return kNoBit;
  int exponent = 0;
  const auto significand = static_cast<Bits>(std::ldexp(std::frexp(std::fabs(number), &exponent), 53));
  return exponent - 53 + std::countr_zero(significand);
}

double as_f32(double number) { return value_of(Type::f32, bits_of(Type::f32, number)); }

Bits float_result(const Chip& chip, Type type, double number) {
  const Bits bits = bits_of(type, number);
  if (!chip.saturate) return bits;
  if (std::isnan(number)) return 0;
  return (bits & ~sign_bit(type)) == highest(type) ? bits - 1 : bits;
}

bool fits_24_bits(double magnitude, int q) {
  return q >= -126 && magnitude < std::ldexp(1.0, std::min(q, 103) + 24);
}

/// A simulator may use the best q or the cheap one, so only an element on which both agree is settled.
Accuracy accuracy_of(double start, const Factors& a, const Factors& b) {
  if (!a.are_ordinary || !b.are_ordinary || !std::isfinite(start)) return Accuracy::approximate;
  const int start_bit = lowest_bit(start);
  double magnitude = std::fabs(start);
  int best = start_bit;
  int in_a = kNoBit;
  int in_b = kNoBit;
  const int depth = static_cast<int>(a.numbers.size());
  for (int k = 0; k < depth; ++k) {
    const int of_a = a.lowest_bits[k];
    const int of_b = b.lowest_bits[k];
    magnitude += std::fabs(a.numbers[k] * b.numbers[k]);
    if (of_a + of_b < best) best = of_a + of_b;
    if (of_a < in_a) in_a = of_a;
    if (of_b < in_b) in_b = of_b;
  }
  if (!fits_24_bits(magnitude, best)) return Accuracy::approximate;
  return fits_24_bits(magnitude, std::min(start_bit, in_a + in_b)) ? Accuracy::exact : Accuracy::either;
}

Value integer_sum(double start, const Factors& a, const Factors& b) {
  double sum = start;
  for (std::size_t k = 0; k < a.numbers.size(); ++k) sum += a.numbers[k] * b.numbers[k];
  return {bits_of(Type::i32, std::clamp(sum, -0x1p31, 0x1p31 - 1))};
}

Value float_sum(const Chip& chip, Type type, double start, const Factors& a, const Factors& b) {
  const int group = type != Type::f32 ? 16 : chip.is_a5 ? 1 : 4;
  const int depth = static_cast<int>(a.numbers.size());
  double acc = start;
  for (int first = 0; first < depth; first += group) {
    double sum = 0;
    for (int k = first; k < first + group && k < depth; ++k) sum += a.numbers[k] * b.numbers[k];
    acc = static_cast<float>(sum + acc);
  }
  return {float_result(chip, Type::f32, acc), State::defined, accuracy_of(start, a, b)};
}

Bits quantised_byte(double y, Bits word) {
  const int field = static_cast<int>((word >> 37) & 0x1FF);
  const int offset = field < 256 ? field : field - 512;
  const double sum = offset + (std::isnan(y) ? 0 : std::clamp(whole(y, Ties::to_even), -256.0, 255.0));
  const bool is_signed = ((word >> 46) & 1) != 0;
  return bits_of(Type::u8, is_signed ? std::clamp(sum, -128.0, 127.0) : std::clamp(sum, 0.0, 255.0));
}

Value quantise(const Chip& chip, Type to, double number, Bits word) {
  const double scale = value_of(Type::f32, word & 0xFFFFE000);
  const double y = as_f32(as_f32(number) * scale);
  Value result = {is_float(to) ? float_result(chip, to, y) : quantised_byte(y, word)};
  // The true product has at most 32 + 11 bits, so a double holds it. A result that a NaN fixes was not
  // rounded.
  if (y != number * scale && !std::isnan(y)) {
    result.accuracy = Accuracy::approximate;
  } else if (as_f32(number) != number) {
    result.accuracy = Accuracy::either;
  }
  return result;
}

}  // namespace oracle::cube::arithmetic_detail

namespace oracle::cube {

void Factors::append(Type type, const Value& element) {
  const double number = value_of(type, element.bits);
  const double smallest_normal = type == Type::f16 ? 0x1p-14 : 0x1p-126;
  numbers.push_back(number);
  lowest_bits.push_back(arithmetic_detail::lowest_bit(number));
  marks.depend_on(element);
  if (std::isnan(number)) has_nan = true;
  if (!std::isfinite(number) || (number != 0 && std::fabs(number) < smallest_normal)) are_ordinary = false;
}

Value sum_of_products(const Chip& chip, Type type, const Value& start, const Factors& a, const Factors& b) {
  Value result = type == Type::i8
                     ? arithmetic_detail::integer_sum(value_of(Type::i32, start.bits), a, b)
                     : arithmetic_detail::float_sum(chip, type, value_of(Type::f32, start.bits), a, b);
  result.depend_on(start);
  result.depend_on(a.marks);
  result.depend_on(b.marks);
  return result;
}

Value convert(const Chip& chip, Type from, Type to, const Value& element, bool relu,
              std::optional<Value> word) {
  double number = value_of(from, element.bits);
  if (relu && number <= 0) number = 0;
  Value result;
  if (word) {
    result = arithmetic_detail::quantise(chip, to, number, word->bits);
    result.depend_on(*word);
  } else {
    result.bits = from == to ? bits_of(to, number) : arithmetic_detail::float_result(chip, to, number);
  }
  result.depend_on(element);
  return result;
}

}  // namespace oracle::cube
