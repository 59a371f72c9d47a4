// Cases of TCONCAT with counts, and of interleaving.
#include <algorithm>

#include "oracle/draw/draws.hpp"

namespace oracle::draw::splices {

Tile counts(Draft& draft, const std::string& name, Type type, int rows) {
  if (draft.random.percent(40)) return draft.column(name, type, rows);
  return draft.tile(name, type, rows, draft.random.pick({1, 1, 3}));
}

/// Counts of `least` to `most` elements, in bytes and often with a few to spare.
std::function<Bits(Type, int)> count_filler(Random& random, int least, int most, int block) {
  return [&random, least, most, block](Type type, int) {
    int elems = random.between(least, most);
    if (elems >= block && random.percent(30)) elems -= elems % block;
    const int bytes = elems * size_of(type) + random.between(0, size_of(type) - 1);
    return bits_of(type, std::min<double>(bytes, value_of(type, highest(type))));
  };
}

}  // namespace oracle::draw::splices

namespace oracle::draw {

void tconcatidx(Draft& draft) {
  Random& random = draft.random;
  const Tile dst = draft.any_region("dst", draft.type());
  const Type count_type = draft.type_among(kInts);
  Instruction instruction = draft.instruction({draft.like("a", dst), draft.like("b", dst)}, {dst});
  for (Tile& src : instruction.ins) {
    if (random.percent(40)) src.valid_cols = random.between(1, src.cols);
  }
  for (const char* name : {"ca", "cb"})
    instruction.ins.push_back(splices::counts(draft, name, count_type, dst.valid_rows));
  if (random.percent(40))
    instruction.outs.push_back(splices::counts(draft, "cdst", count_type, dst.valid_rows));

  // One row can have the whole case refused, so most cases keep clear of the counts that a2a3 cannot take.
  const bool careful = draft.a2a3() && random.percent(80);
  const int least = careful ? 1 : random.percent(8) ? -1 : 0;
  const int most = careful ? std::clamp(dst.valid_cols - 1, 1, chunk_elems(dst.type)) : dst.valid_cols + 2;
  draft.fillers["ca"] = draft.fillers["cb"] =
      splices::count_filler(random, least, most, block_elems(dst.type));
  draft.place_mostly_apart(instruction);
  draft.run(instruction);
}

void interleave(Draft& draft) {
  Random& random = draft.random;
  const Tile first = draft.any_region("s0", draft.type());
  const bool splits_one = std::string(draft.row.mnemonic) == "tdeinterleave" && random.percent(45);
  const int cols = splits_one && random.percent(50) ? first.valid_cols / 2 : first.valid_cols;
  Instruction instruction = draft.instruction({first}, {});
  if (!splits_one) instruction.ins.push_back(draft.like("s1", first));
  for (const char* name : {"d0", "d1"})
    instruction.outs.push_back(draft.tile(name, first.type, first.valid_rows, cols));
  draft.place_mostly_apart(instruction);
  draft.run(instruction);
}

}  // namespace oracle::draw
