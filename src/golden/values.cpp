#include "golden/values.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "numeric/codes.hpp"
#include "numeric/floats.hpp"

namespace tilesim::golden {
namespace {

/// Takes small numbers off a random word, one after another. Compilers evaluate the arguments of a call
/// in different orders, so at most one of them may draw.
class Draws {
 public:
  explicit Draws(Bits word) : state_(word) {}

  Bits bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return std::rotl(state_, 29) ^ state_;
  }
  int below(Int bound) { return static_cast<int>((bits() >> 16U) % static_cast<Bits>(bound)); }
  int between(int least, int most) { return least + below(most - least + 1); }

 private:
  Bits state_;
};

Bits float_of(FloatFormat format, bool is_negative, int exponent, Bits fraction) {
  const auto field = static_cast<Bits>(std::clamp(exponent + format.bias(), 0, 2 * format.bias()));
  return (is_negative ? format.sign() : 0) | field << format.fraction_bits |
         low_bits(fraction, format.fraction_bits);
}

/// The low `count` bits become a tie, a neighbour of one, all zeros or all ones; or they stay.
Bits with_tail(Bits value, int count, Draws& draws) {
  if (count <= 0) return value;
  const Bits half = Bits{1} << (count - 1);
  const std::array<Bits, 8> tails = {half, half, half, half + 1, half - 1, 0, 2 * half - 1, value};
  return value - low_bits(value, count) + low_bits(tails[draws.below(length(tails))], count);
}

Bits rounding_float(FloatFormat from, Elem to, Draws& draws) {
  const int width = 8 * static_cast<int>(size_of(to));
  const FloatFormat target = format_of(to);
  // f32 to f32 rounds to a whole number.
  const bool to_whole = !is_float(to) || (to == Elem::f32 && from.fraction_bits == target.fraction_bits);
  const int top = !to_whole ? target.bias() : is_float(to) ? target.fraction_bits : width - 1;
  const int bottom = to_whole ? 0 : 1 - target.bias();
  const std::array exponents = {draws.between(-2, 6), draws.between(0, std::min(top, 24)),
                                draws.between(top - 1, top + 2),
                                draws.between(bottom - (to_whole ? 3 : target.fraction_bits + 2), bottom)};
  const int exponent = std::min(exponents[draws.below(4)], from.bias());
  const int dropped =
      from.fraction_bits - (to_whole ? exponent : target.fraction_bits - std::max(0, bottom - exponent));
  // All ones above the tail carry into the exponent, and so may overflow.
  const Bits fraction = draws.below(6) == 0 ? ~Bits{0} : draws.below(12) == 0 ? 0 : draws.bits();
  const Bits tailed = with_tail(fraction, std::min(dropped, from.fraction_bits), draws);
  return float_of(from, draws.below(2) == 0, exponent, tailed);
}

Bits rounding_integer(Elem from, Elem to, Draws& draws) {
  const int width = 8 * static_cast<int>(size_of(from));
  const int top =
      draws.below(2) == 0
          ? draws.below(width)
          : std::min(width - 1, is_float(to) ? draws.between(format_of(to).fraction_bits,
                                                             width - 1 + format_of(to).fraction_bits) %
                                                   width
                                             : 8 * static_cast<int>(size_of(to)) - draws.below(3));
  Bits size = Bits{1} << top | low_bits(draws.below(4) == 0   ? ~Bits{0}
                                        : draws.below(4) == 0 ? 0
                                                              : draws.bits(),
                                        top);
  if (is_float(to)) size = with_tail(size, top - format_of(to).fraction_bits, draws);
  return draws.below(2) == 0 && !is_unsigned(from) ? 0 - size : size;
}

}  // namespace

Bits number_of(Elem elem, Int value) {
  if (float8_elems.contains(elem)) return code_of(elem, static_cast<double>(value)).code;
  return is_float(elem) ? float_from_integer(format_of(elem), value).bits
                        : low_bits(static_cast<Bits>(value), 8 * size_of(elem));
}

Bits ordinary_value(Elem elem, Bits word, int least, int most) {
  Draws draws(word);
  const Int width = 8 * size_of(elem);
  if (!is_float(elem)) {
    const Int used = draws.below(2) == 0 ? width : 2 + draws.below(width - 2);
    return low_bits(static_cast<Bits>(sign_extend(draws.bits(), used)), width);
  }
  const FloatFormat format = format_of(elem);
  const bool is_negative = draws.below(2) == 0;
  const int exponent = draws.between(least, most);
  // The product of two short fractions is often a tie.
  const int unused = draws.below(6) == 0 ? format.fraction_bits / 2 : 0;
  return float_of(format, is_negative, exponent, (draws.bits() | 1U) << unused);
}

Bits partner_of(Elem elem, Bits first, Bits word) {
  Draws draws(word);
  const Int width = 8 * size_of(elem);
  const Bits opposite = is_float(elem) ? first ^ format_of(elem).sign() : 0 - first;
  const FloatFormat format = format_of(elem);
  const int exponent = static_cast<int>(format.magnitude(first) >> format.fraction_bits) - format.bias();
  const Bits half_place = is_float(elem)
                              ? round_to(format, draws.below(2) == 0, 1, exponent - format.fraction_bits - 1,
                                         Rounding::ties_to_even)
                                    .bits
                              : 1;
  const std::array<Bits, 7> partners = {first,    first,        first + 1, first - 1,
                                        opposite, opposite + 1, half_place};
  return low_bits(partners[draws.below(length(partners))], width);
}

Bits rounding_value(Elem from, Elem to, Bits word) {
  Draws draws(word);
  return low_bits(
      is_float(from) ? rounding_float(format_of(from), to, draws) : rounding_integer(from, to, draws),
      8 * size_of(from));
}

Bits stepped(Elem elem, Bits value, Int steps) {
  const Int key = order_key(elem, value) + steps;
  return is_float(elem) && key < 0 ? format_of(elem).sign() | static_cast<Bits>(-key)
                                   : low_bits(static_cast<Bits>(key), 8 * size_of(elem));
}

}  // namespace tilesim::golden
