// TMAX, TMIN, TADDS and TEXPANDS.
#include "oracle/instructions.hpp"

namespace oracle::elementwise {

void require_like_dst(Rules& rules, const Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  rules.require_type(dst.type, is_arithmetic(machine, dst.type));
  bool several_rows = dst.rows > 1;
  for (const Tile& src : instruction.ins) {
    rules.require_type(src.type);
    rules.require(src.type == dst.type && src.same_region(dst));
    rules.unspecified_if(dst.empty() && !src.same_region(dst));
    several_rows = several_rows || src.rows > 1;
  }
  if (machine.profile.a2a3 && dst.valid_cols * dst.elem_bytes() >= 65536 && several_rows) {
    rules.refuse_quirk_if(true);
    rules.unspecified_if(dst.valid_rows < 2);
  }
}

/// A DN tile whose valid elements lie side by side, which is all that an instruction blind to layouts can
/// use.
bool is_dense_dn(const Tile& tile) {
  return tile.dn() && !tile.dynamic_cols && tile.valid_cols == tile.cols &&
         (tile.cols == 1 || tile.valid_rows == tile.rows);
}

void check_tadds(const Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine);
  require_like_dst(rules, machine, instruction);
  if (machine.manual) rules.require(src.nd() && dst.nd());
  rules.refuse_if(src.boxed() || dst.boxed());
  rules.refuse_quirk_if(!(src.nd() && dst.nd()) && !(is_dense_dn(src) && is_dense_dn(dst)));
  if (machine.profile.a2a3) {
    rules.require(!dst.empty());
    rules.refuse_quirk_if(dst.valid_cols > chunk_elems(dst.type) && src.pitch() != dst.pitch() &&
                          std::max(src.pitch(), dst.pitch()) >= 8192);
  }
  rules.enforce();
}

void expand_on_a2a3(Machine& machine, const Tile& dst, Bits scalar) {
  const auto fill = [&](int address, int count) {
    if (dst.elem_bytes() == 1) count = round_up(count, 2);
    machine.write_lanes(address, dst.elem_bytes(), Lanes(count, scalar));
  };
  if (!(dst.dn() ? dst.dynamic_rows : dst.dynamic_cols)) {
    fill(dst.address, dst.valid_rows * dst.valid_cols);
  } else if (dst.dn()) {
    for (int c = 0; c < dst.valid_cols; ++c) fill(dst.at(0, c), dst.valid_rows);
  } else {
    for (int r = 0; r < dst.valid_rows; ++r) fill(dst.at(r, 0), dst.valid_cols);
  }
}

}  // namespace oracle::elementwise

namespace oracle {

void tmax(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& b = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine);
  elementwise::require_like_dst(rules, machine, instruction);
  rules.require(a.nd() && b.nd() && dst.nd());
  rules.refuse_if(a.boxed() || b.boxed() || dst.boxed());
  rules.enforce();

  const Order order = order_of(machine, instruction);
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      machine.set(dst, r, c, order.best_of(machine.get(a, r, c), machine.get(b, r, c)));
    }
  }
}

void tadds(Machine& machine, const Instruction& instruction) {
  elementwise::check_tadds(machine, instruction);
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const bool saturate = machine.saturate && (is_float(dst.type) || machine.profile.a2a3);
  // The manual could follow either a2a3, which clamps, or the register profiles, which wrap.
  if (saturate && machine.manual && !is_float(dst.type)) throw Unspecified{};
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      machine.set(dst, r, c, add(dst.type, machine.get(src, r, c), instruction.scalar, saturate));
    }
  }
}

void texpands(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  Rules rules(machine);
  rules.require_type(dst.type);
  rules.refuse_if(dst.boxed());
  if (machine.manual && !machine.profile.a2a3) {
    rules.require(dst.nd());
    rules.unspecified_if(!dst.nd() && !machine.is_a5());
  }
  rules.enforce();

  if (machine.a2a3_device()) return elementwise::expand_on_a2a3(machine, dst, instruction.scalar);
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) machine.set(dst, r, c, instruction.scalar);
  }
}

}  // namespace oracle
