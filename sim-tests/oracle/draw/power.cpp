// Cases of TPOW and TPOWS.
#include "oracle/draw/draws.hpp"

namespace oracle::draw::powers {

/// Mostly an operand that keeps the power finite, and often a whole one.
Bits operand(Draft& draft, Type type, int unusual_share) {
  Random& random = draft.random;
  if (random.percent(unusual_share)) return draw_element(random, type, draft.data);
  if (!is_float(type)) return bits_of(type, random.between(is_unsigned(type) ? 0 : -3, 12));
  if (random.percent(12))
    return random.pick({highest(type), lowest(type), sign_bit(type), all_ones(type), bits_of(type, -1)});
  return bits_of(type, random.percent(45) ? random.between(-5, 7) : random.between(-3000, 9000) / 1000.0);
}

}  // namespace oracle::draw::powers

namespace oracle::draw {

void power(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.a2a3() && random.percent(30) ? Type::f32 : draft.type();
  Instruction instruction = elementwise(draft, type, std::string(draft.row.form).empty() ? 2 : 1);
  if (is_float(type)) {
    draft.add_tmp(instruction, draft.like("tmp", instruction.outs[0]));
    if (random.percent(type == Type::bf16 ? 85 : draft.machine.is_a5() ? 40 : 10))
      instruction.attributes["precisionType"] = "high_precision";
  }
  place_maybe_in_place(draft, instruction);
  const int unusual_share = random.pick({0, 0, 30});
  const auto filler = [&draft, unusual_share](Type element, int) {
    return powers::operand(draft, element, unusual_share);
  };
  draft.fillers = {{"a", filler}, {"b", filler}, {"scalar", filler}};
  draft.run(instruction);
}

}  // namespace oracle::draw
