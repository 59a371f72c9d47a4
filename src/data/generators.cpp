#include "data/generators.hpp"

#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "numeric/codes.hpp"

namespace tilesim::data {
namespace {

/// One step of SplitMix64.
Bits mix(Bits x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EB;
  return x ^ (x >> 31U);
}

/// A pair holds it twice. A scale has no sign.
Bits code_near(Elem elem, double value) {
  const Bits code = code_of(elem, elem == Elem::e8m0 ? std::max(std::abs(value), 0.125) : value,
                            Rounding::ties_to_even, true)
                        .code;
  return is_pair(elem) ? code * 0x11 : code;
}

Bits small_number(Elem elem, Int value) {
  if (is_coded(elem)) return code_near(elem, static_cast<double>(value));
  return is_float(elem) ? float_from_integer(format_of(elem), value).bits : static_cast<Bits>(value);
}

/// The sum of twelve uniform 16-bit numbers is close to normal, and needs no floating point.
Bits normal_value(Elem elem, Bits seed, Int row, Int col) {
  if (is_coded(elem)) {
    const auto code = [&](Int at) {
      return code_near(elem, to_double(f32_format, normal_value(Elem::f32, seed, row, at)));
    };
    return is_pair(elem) ? (code(2 * col) & 0x0FU) | (code(2 * col + 1) & 0xF0U) : code(col);
  }
  constexpr int fraction_bits = 16;
  Int sum = 0;
  for (Int draw = 0; draw < 3; ++draw) {
    const Bits word = random_word(seed, row, col, draw);
    for (int part = 0; part < 4; ++part)
      sum += static_cast<Int>(low_bits(word >> (part * fraction_bits), fraction_bits));
  }
  const Int centred = sum - (Int{6} << fraction_bits);
  if (is_float(elem))
    return round_to(format_of(elem), centred < 0, static_cast<Bits>(std::abs(centred)), -fraction_bits,
                    Rounding::ties_to_even)
        .bits;
  const Int shift = 8 * size_of(elem) - 5 - fraction_bits;
  const Int value = is_unsigned(elem) ? sum : centred;
  return static_cast<Bits>(shift >= 0 ? value << shift : value >> -shift);
}

}  // namespace

const std::vector<std::string>& generator_kinds() {
  static const std::vector<std::string> kinds = {"random", "normal", "ties", "edge", "diagonal", "zeros"};
  return kinds;
}

Bits random_word(Bits seed, Int row, Int col, Int draw) {
  return mix(mix(mix(mix(seed) + static_cast<Bits>(row)) + static_cast<Bits>(col)) + static_cast<Bits>(draw));
}

std::vector<Bits> edge_values(Elem elem) {
  const Bits sign = Bits{1} << (8 * size_of(elem) - 1);
  std::vector<Bits> values = {0, 1, sign - 2, sign - 1};
  if (is_coded(elem))
    values.insert(values.end(),
                  {code_near(elem, 1), code_near(elem, 0x1p127) % sign, code_of(elem, 0x1p127).code % sign});
  // An integer that is compared as a float meets that float's edges too.
  if (size_of(elem) == 2 || size_of(elem) == 4) {
    const FloatFormat format = format_of(elem);
    for (const Bits edge :
         {format.smallest_normal() - 1, format.smallest_normal(), float_from_integer(format, 1).bits,
          format.infinity() - 1, format.infinity(), format.infinity() + 1, format.quiet_nan()})
      values.push_back(edge);
  }
  for (std::size_t i = 0, positive = values.size(); i < positive; ++i) values.push_back(values[i] | sign);
  return values;
}

Bits parse_seed(std::string_view text) {
  Bits seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  require(error == std::errc{} && end == text.data() + text.size(), Id::bad_input,
          "a seed is a whole number from 0 to 2^64 - 1, not {}", quote(text));
  return seed;
}

Generator make_generator(std::string_view kind, Bits seed, Elem elem) {
  enum Kind { random, normal, ties, edge, diagonal, zeros };
  const std::vector<std::string>& kinds = generator_kinds();
  const auto found = std::ranges::find(kinds, lower_case(kind));
  if (found == kinds.end())
    fail(Id::bad_input, "there is no kind of data " + quote(kind), suggest(kind, kinds));
  return [which = static_cast<Kind>(found - kinds.begin()), seed, elem, edges = edge_values(elem)](
             std::span<std::uint8_t> elements, Int first, Shape grid) {
    if (which == zeros) return std::fill(elements.begin(), elements.end(), 0);
    const auto value = [&](Int row, Int col) -> Bits {
      switch (which) {
        case random: return random_word(seed, row, col);
        case normal: return normal_value(elem, seed, row, col);
        case ties: return small_number(elem, 1 + static_cast<Int>(random_word(seed, row, col) % 4));
        case edge: return edges[random_word(seed, row, col) % edges.size()];
        default: return small_number(elem, row == col % grid.rows ? 9 : 1);
      }
    };
    const Int size = size_of(elem);
    for (Int i = 0; i < length(elements) / size; ++i)
      store_bits(&elements[i * size], size, value((first + i) / grid.cols, (first + i) % grid.cols));
  };
}

Array generate(const Generator& generator, Elem elem, Shape shape, Int counted_rows) {
  Array array = Array::zeros(elem, shape.rows * shape.cols);
  generator({array.bytes.data(), array.bytes.view().size()}, 0, {counted_rows, shape.cols});
  return array;
}

}  // namespace tilesim::data
