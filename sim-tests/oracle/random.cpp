#include "oracle/random.hpp"

#include <cmath>

namespace oracle::random_detail {

Bits plain(Random& random, Type type) {
  if (is_int64(type)) {
    const int dropped = random.between(1, 62);
    const Bits magnitude = random.bits() >> dropped;
    return is_unsigned(type) || random.percent(50) ? magnitude : 0 - magnitude;
  }
  if (is_unsigned(type)) return bits_of(type, random.between(0, 30000));
  if (!is_float(type)) return bits_of(type, random.between(-30000, 30000));
  const double significand = random.between(1 << 23, (1 << 24) - 1);
  const double magnitude = std::ldexp(significand, random.between(-27, -16));
  return bits_of(type, random.percent(50) ? magnitude : -magnitude);
}

Bits special(Random& random, Type type) {
  if (is_int64(type)) {
    // The device computes with two 32-bit halves, so the corners are theirs.
    const auto half = [&] { return random.pick<Bits>({0, 0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF}); };
    const Bits high = half();
    return high << 32 | half();
  }
  // Integers get the patterns of floats too, since a2a3 compares unsigned sources as floats.
  const Type as_float = is_float(type) || size_of(type) == 1 ? type
                        : size_of(type) == 2                 ? Type::f16
                                                             : Type::f32;
  const Bits infinity = highest(as_float);
  const Bits sign = sign_bit(type);
  const Bits magnitude =
      random.pick<Bits>({0, 1, 2, infinity - 1, infinity, infinity, infinity + 1, sign - 1});
  return (random.percent(50) ? magnitude | sign : magnitude) & all_ones(type);
}

}  // namespace oracle::random_detail

namespace oracle {

std::vector<std::uint8_t> Random::bytes(int count) {
  std::vector<std::uint8_t> result(count + 8);
  std::uint8_t* const out = result.data();
  for (int first = 0; first < count; first += 8) {
    const std::uint64_t word = bits();
    for (int i = 0; i < 8; ++i) out[first + i] = static_cast<std::uint8_t>(word >> (8 * i));
  }
  result.resize(count);
  return result;
}

Bits draw_element(Random& random, Type type, Data data) {
  const auto special_or_plain = [&](bool special) {
    return special ? random_detail::special(random, type) : random_detail::plain(random, type);
  };
  switch (data) {
    case Data::plain: return random_detail::plain(random, type);
    case Data::plain_ties:
      return bits_of(type, is_unsigned(type) ? random.between(1, 4) : random.pick({-2, -1, 1, 2}));
    case Data::one_special: return special_or_plain(random.between(0, 199) == 0);
    case Data::special: return special_or_plain(random.percent(40));
    case Data::zeros:
      return random.percent(99) ? random.pick<Bits>({0, sign_bit(type)}) : special_or_plain(true);
    case Data::raw: break;
  }
  return random.bits() & all_ones(type);
}

}  // namespace oracle
