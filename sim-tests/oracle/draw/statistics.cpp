// Cases of THISTOGRAM and TRANDOM.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::statistics {

Tile filter_for(Draft& draft, Tile& src, int byte) {
  if (src.elem_bytes() == 2) return draft.column("idx", Type::u8, src.valid_rows);
  if (byte == 3) return draft.tile("idx", Type::u8, 1, 1);
  if (draft.random.percent(95)) src.cols = round_up(src.cols, 32);
  return {"idx", Type::u8, 3 - byte, round_up(src.cols, 32)};
}

}  // namespace oracle::draw::statistics

namespace oracle::draw {

void thistogram(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const int rows = random.between(random.percent(10) ? 0 : 1, 4);
  Tile src = draft.tile("src", type, rows, draft.width(Type::u16));
  const int byte = random.between(0, size_of(type) == 2 && random.percent(92) ? 1 : 3);
  const Tile idx = statistics::filter_for(draft, src, byte);
  Instruction instruction = draft.instruction({src, idx}, {draft.tile("dst", Type::u32, rows, 256)});
  if (byte < 2 && random.percent(20)) {
    instruction.attributes["isMSB"] = byte == 1 ? "true" : "false";
  } else if (byte != 1 || random.percent(60)) {
    instruction.attributes["byte"] = std::to_string(byte);
  }

  // Most bytes have one of two values, so that a filter of three bytes still selects some elements.
  const std::array<Bits, 2> common = {random.bits() % 256, random.pick<Bits>({0, 127, 128, 255})};
  draft.fillers["src"] = [&random, common](Type, int) {
    Bits bits = 0;
    for (int i = 0; i < 4; ++i)
      bits = bits << 8 | (random.percent(75) ? random.pick(common) : random.bits() % 256);
    return bits;
  };
  draft.fillers["idx"] = [&random, common](Type, int) { return random.pick(common); };
  draft.place_mostly_apart(instruction);
  draft.run(instruction);
}

void trandom(Draft& draft) {
  Random& random = draft.random;
  const Type type = draft.type();
  const int rows = random.between(random.percent(10) ? 0 : 1, 4);
  const int cols = random.percent(20) ? 256 * random.between(1, 2) + random.pick({-1, 0, 0, 1, 70})
                                      : draft.width(Type::u32);
  Instruction instruction = draft.instruction({}, {draft.tile("dst", type, rows, cols)});
  if (random.percent(60))
    instruction.attributes["rounds"] = random.percent(5) ? "8" : random.pick({"7", "7", "10"});
  for (std::uint32_t& word : instruction.words) word = static_cast<std::uint32_t>(random.bits());
  // The counter is often about to carry out of some of its words.
  const int full_words = random.pick({0, 0, 1, 2, 3, 4});
  std::fill_n(instruction.words.begin() + 2, full_words, 0xFFFFFFFF);
  instruction.words[2] -= random.between(0, cols / 4);
  draft.maybe_spoil(instruction);
  draft.place(instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw
