#include "faults/format.hpp"

#include <stdexcept>
#include <string>

namespace faults {

std::int64_t round_to_bits(std::int64_t value, int significant_bits, Rounding rounding) {
  if (value < 0) return -round_to_bits(-value, significant_bits, rounding);
  std::int64_t step = 1;
  while (value >= step << significant_bits) step *= 2;
  const std::int64_t below = value / step * step;
  const std::int64_t twice_rest = 2 * (value - below);
  if (rounding == Rounding::toward_zero || twice_rest < step) return below;
  if (rounding == Rounding::ties_even && twice_rest == step && below / step % 2 == 0) return below;
  return below + step;
}

Format format_named(std::string_view name) {
  for (const Format& format : {i8, u8, i16, u16, i32, u32, f16, bf16, f32}) {
    if (format.name == name) return format;
  }
  throw std::invalid_argument("unknown element type " + std::string(name));
}

}  // namespace faults
