// THISTOGRAM.
#include <numeric>

#include "oracle/model/models.hpp"

namespace oracle::model::histogram {

int counted_byte(const Instruction& instruction) {
  return instruction.is("isMSB", "false") ? 0 : std::stoi(instruction.attribute("byte", "1"));
}

bool check(const Machine& machine, const Instruction& instruction, int byte) {
  const Tile& src = instruction.ins[0];
  const Tile& idx = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.require_type(src.type);
  rules.reject_if(!src.nd() || !dst.nd() || dst.type != Type::u32 || byte >= src.elem_bytes());
  if (src.elem_bytes() == 2) {
    rules.reject_if(idx.type != Type::u8 || !idx.dn() || idx.cols != 1);
    rules.unspecified_if(idx.valid_rows != src.valid_rows || idx.valid_cols != 1);
  } else if (byte < 3) {
    rules.reject_if(idx.type != Type::u8 || !idx.nd() || idx.rows != 3 - byte || idx.cols != src.cols);
    rules.unspecified_if(idx.valid_rows != idx.rows || idx.valid_cols == 0);
  } else {
    rules.unspecified_if(idx.type != Type::u8 || idx.boxed());
  }
  rules.unspecified_if(src.valid_cols == 0 || dst.empty() != src.empty() ||
                       1024 * src.valid_rows > dst.bytes());
  rules.unspecified_if(machine.manual &&
                       (dst.cols != 256 || dst.valid_cols != 256 || dst.valid_rows != src.valid_rows));
  return rules.enforce(src.valid_rows == 0);
}

/// What the bytes above the counted one must be in row `r`.
Bits filter_of(const Machine& machine, const Tile& src, const Tile& idx, int r, int byte) {
  Bits filter = 0;
  for (int i = 0; i < src.elem_bytes() - 1 - byte; ++i)
    filter = filter << 8 | machine.get(idx, src.elem_bytes() == 2 ? r : i, 0);
  return filter;
}

}  // namespace oracle::model::histogram

namespace oracle::model {

void thistogram(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const int byte = histogram::counted_byte(instruction);
  if (!histogram::check(machine, instruction, byte) || spoiled_by_overlap(machine, instruction)) return;
  for (int r = 0; r < src.valid_rows; ++r) {
    const Bits filter = histogram::filter_of(machine, src, instruction.ins[1], r, byte);
    Lanes counts(256);
    for (int c = 0; c < src.valid_cols; ++c) {
      const Bits upper = machine.get(src, r, c) >> (8 * byte);
      if (upper >> 8 == filter) ++counts[upper % 256];
    }
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    machine.write_lanes(instruction.outs[0].address + 1024 * r, 4, counts);
  }
}

}  // namespace oracle::model
