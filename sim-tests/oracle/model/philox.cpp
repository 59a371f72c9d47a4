// TRANDOM, whose numbers come from Philox-4x32.
#include "oracle/model/models.hpp"

namespace oracle::model::philox {

using Words = std::array<std::uint32_t, 4>;

std::uint32_t low(Bits bits) { return static_cast<std::uint32_t>(bits); }
std::uint32_t high(Bits bits) { return low(bits >> 32); }

Words counter_after(const Instruction& instruction, Bits steps) {
  Words counter = {};
  for (int i = 0; i < 4; ++i) {
    steps += instruction.words[2 + i];
    counter[i] = low(steps);
    steps = high(steps);
  }
  return counter;
}

Words scrambled(Words c, std::uint32_t k0, std::uint32_t k1, int rounds) {
  for (int i = 0; i < rounds; ++i) {
    const Bits p = Bits{0xD2511F53} * c[0];
    const Bits q = Bits{0xCD9E8D57} * c[2];
    c = {high(q) ^ c[1] ^ k0, low(q), high(p) ^ c[3] ^ k1, low(p)};
    k0 += 0x9E3779B9;
    k1 += 0xBB67AE85;
  }
  return c;
}

}  // namespace oracle::model::philox

namespace oracle::model {

void trandom(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  const int rounds = std::stoi(instruction.attribute("rounds", "10"));
  const int cols = dst.valid_cols;
  const int row_steps = 64 * (ceil_div(cols, 256) - 1) + (cols - 1) % 64 + 1;
  const bool repeats = dst.valid_rows > 1 && row_steps < ceil_div(cols, 4);
  Rules rules(machine, instruction);
  rules.require_type(dst.type);
  rules.reject_if(!dst.nd() || (rounds != 7 && rounds != 10));
  rules.unspecified_if(cols == 0 || (machine.manual && repeats));
  if (!rules.enforce(dst.empty())) return;
  if (dst.valid_rows > 1) machine.expect("device-quirk", repeats);
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int first = 0; first < cols; first += 4) {
      const philox::Words numbers =
          philox::scrambled(philox::counter_after(instruction, r * row_steps + first / 4),
                            instruction.words[0], instruction.words[1], rounds);
      for (int c = first; c < std::min(first + 4, cols); ++c) machine.set(dst, r, c, numbers[c % 4]);
    }
  }
}

}  // namespace oracle::model
