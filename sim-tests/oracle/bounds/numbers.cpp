// The data of a chain.
#include <cmath>

#include "oracle/bounds/chain.hpp"

namespace oracle::bounds::numbers {

enum class Kind { ordinary, positive, whole, near_ties, any_magnitude, tiny, thresholds };

Bits draw(Random& random, Type type, Kind kind) {
  const double sign = kind != Kind::positive && random.percent(40) ? -1 : 1;
  const double significand = sign * std::ldexp(random.between(1 << 23, (1 << 24) - 1), -23);
  const int steps = random.between(-2, 2);
  const double largest = value_of(type, highest(type) - 1);
  const double smallest = value_of(type, 1);
  const int top = std::ilogb(largest);
  const double normal = std::ldexp(1.0, 1 - top);
  switch (kind) {
    case Kind::whole: return bits_of(type, sign * random.between(0, 12));
    case Kind::near_ties: return bits_of(type, sign * random.pick({0.5, 1.0, 1.0, 1.5, 3.0})) + steps;
    case Kind::any_magnitude:
      return bits_of(type, std::ldexp(significand, random.between(std::ilogb(smallest), top)));
    case Kind::tiny: return bits_of(type, std::ldexp(significand, random.between(-4, 4) - top));
    case Kind::thresholds:
      // A quotient or an exponential of these is about to overflow, to be flushed or to vanish.
      return steps +
             bits_of(type, random.pick({sign, 2 * sign, sign * normal, sign / normal, sign * largest,
                                        std::log(largest), std::log(normal), std::log(smallest / 2)}));
    default: return bits_of(type, std::ldexp(significand, random.between(-3, 1)));
  }
}

}  // namespace oracle::bounds::numbers

namespace oracle::bounds {

Bytes bytes_of(const Lanes& elements, int elem_bytes) {
  Bytes bytes(elements.size() * elem_bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = elements[i / elem_bytes] >> (i % elem_bytes * 8);
  return bytes;
}

Lanes elements_of(std::span<const std::uint8_t> bytes, int elem_bytes) {
  Lanes elements(bytes.size() / elem_bytes);
  for (std::size_t e = 0, i = 0; e < elements.size(); ++e) {
    for (int byte = 0; byte < elem_bytes; ++byte) elements[e] |= Bits{bytes[i++]} << (8 * byte);
  }
  return elements;
}

Lanes draw_numbers(Random& random, Type type, int count) {
  using enum numbers::Kind;
  const auto rare = random.pick({any_magnitude, tiny, thresholds});
  const auto kind = random.pick({ordinary, ordinary, ordinary, positive, positive, whole, near_ties, rare});
  const int specials = random.pick({0, 0, 0, 0, 1, 8});
  Lanes elements(count);
  for (Bits& bits : elements) {
    if (!is_float(type)) {
      bits = bits_of(type, random.between(-20, 20));
    } else {
      bits = random.percent(specials) ? draw_element(random, type, Data::special) : draw(random, type, kind);
    }
  }
  return elements;
}

Matrix Chain::add_matrix(Random& random, Matrix matrix) {
  matrix.name = "gm" + std::to_string(global.size());
  global[matrix.name] = draw_numbers(random, matrix.type, matrix.rows * matrix.cols);
  return matrix;
}

}  // namespace oracle::bounds
