// The column reductions that give values.
#include "oracle/model/models.hpp"

namespace oracle::model::columns {

bool check(const Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.share_type({src, dst});
  rules.require(src.nd() && dst.nd());
  rules.agree_cols(src, dst);
  rules.require_shape(dst.valid_cols <= src.valid_cols);
  rules.unspecified_if(machine.manual && (dst.valid_rows == 0 || rules.mismatched()));
  return rules.enforce(src.empty());
}

void accumulate(Machine& machine, const Instruction& instruction, bool in_pairs) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const Alu alu{machine, src.type};
  const Lane lane = row_of(instruction).lane;
  if (machine.a2a3_device()) machine.copy(dst.address, src.address, up32(src.valid_cols * src.elem_bytes()));
  for (int c = 0; c < src.valid_cols; ++c) {
    Bits total = machine.get(src, 0, c);
    int r = 1;
    for (; in_pairs && r + 1 < src.valid_rows; r += 2) {
      total = lane(alu, total, lane(alu, machine.get(src, r, c), machine.get(src, r + 1, c)));
    }
    for (; r < src.valid_rows; ++r) total = lane(alu, total, machine.get(src, r, c));
    machine.set(dst, 0, c, total);
  }
}

}  // namespace oracle::model::columns

namespace oracle::model {

void column_reduce(Machine& machine, const Instruction& instruction) {
  if (columns::check(machine, instruction)) columns::accumulate(machine, instruction, !machine.a2a3_device());
}

}  // namespace oracle::model
