// TCOLMAX and TCOLMIN.
#include "oracle/instructions.hpp"

namespace oracle {

void tcolmax(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine);
  rules.require_type(src.type, is_arithmetic(machine, src.type));
  rules.require(src.nd() && dst.nd() && dst.type == src.type && dst.valid_cols == src.valid_cols);
  rules.unspecified_if(src.empty() && dst.valid_cols != src.valid_cols);
  rules.unspecified_if(machine.manual && dst.valid_rows == 0);
  rules.enforce();
  if (src.empty()) return;

  const Order order = order_of(machine, instruction);
  const bool in_pairs = !machine.a2a3_device();
  if (machine.a2a3_device()) machine.copy(dst.address, src.address, up32(src.valid_cols * src.elem_bytes()));
  for (int c = 0; c < src.valid_cols; ++c) {
    Bits best = machine.get(src, 0, c);
    int r = 1;
    for (; in_pairs && r + 1 < src.valid_rows; r += 2) {
      best = order.best_of(best, order.best_of(machine.get(src, r, c), machine.get(src, r + 1, c)));
    }
    for (; r < src.valid_rows; ++r) best = order.best_of(best, machine.get(src, r, c));
    machine.set(dst, 0, c, best);
  }
}

}  // namespace oracle
