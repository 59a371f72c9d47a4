// TMOV and TFILLPAD.
#include "oracle/model/models.hpp"

namespace oracle::model::copying {

void check_tfillpad(const Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  require_equal_sizes(rules, src, dst);
  rules.refuse_if(!src.nd() || !dst.nd());
  rules.require(dst.rows >= src.rows && dst.cols >= src.cols && dst.pad != Pad::null);
  if (machine.profile.a2a3) {
    const int s = src.elem_bytes();
    const bool overflows =
        src.valid_rows > 510 && src.pad != dst.pad && s > 1 && src.valid_cols * s % 32 != 0;
    rules.refuse_quirk_if(overflows);
    rules.unspecified_if(dst.empty() && (overflows || machine.manual));
  } else {
    rules.require(src.type == dst.type && dst.valid_rows >= src.valid_rows);
    rules.unspecified_if(dst.valid_rows < src.valid_rows && machine.manual);
  }
  rules.enforce();
}

}  // namespace oracle::model::copying

namespace oracle::model {

void require_equal_sizes(Rules& rules, const Tile& src, const Tile& dst) {
  rules.require_type(src.type);
  rules.require_type(dst.type);
  rules.require(src.elem_bytes() == dst.elem_bytes());
}

void tmov(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  if (src.nd() && dst.layout == Layout::nz) return tmov_to_nz(machine, instruction);
  if (src.nd() && dst.layout == Layout::zn) return tmov_to_zn(machine, instruction);
  const int rows = std::min(src.valid_rows, dst.valid_rows);
  const int cols = std::min(src.valid_cols, dst.valid_cols);
  Rules rules(machine, instruction);
  require_equal_sizes(rules, src, dst);
  rules.refuse_if(src.boxed() || src.layout != dst.layout);
  if (machine.profile.a2a3) {
    rules.require_shape(src.same_shape(dst));
    rules.refuse_quirk_if(dst.dn() && !(cols == dst.cols && (dst.cols == 1 || rows == dst.rows)));
  }
  if (!rules.enforce(rows == 0 || cols == 0)) return;

  if (!machine.a2a3_device()) {
    for (int r = 0; r < rows; ++r) {
      for (int c = 0; c < cols; ++c) machine.set(dst, r, c, machine.get(src, r, c));
    }
  } else if (dst.dn()) {
    machine.copy(dst.address, src.address, up32(rows * dst.pitch()));
  } else {
    const bool whole_rows = dst.static_full_width();
    const int row_bytes = whole_rows ? dst.pitch() : up32(cols * dst.elem_bytes());
    for (int r = 0; r < rows; ++r) machine.copy(dst.at(r, 0), src.at(r, 0), row_bytes);
  }
}

void tfillpad(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  copying::check_tfillpad(machine, instruction);
  if (machine.a2a3_device() && dst.empty()) return;

  const bool whole_blocks = machine.a2a3_device() && src.pad == dst.pad;
  const int copied_cols = whole_blocks ? round_up(src.valid_cols, block_elems(src.type)) : src.valid_cols;
  const int rows = machine.manual ? dst.rows : std::max(src.valid_rows, dst.valid_rows);
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < dst.cols; ++c) {
      machine.set(dst, r, c, r < src.valid_rows && c < copied_cols ? machine.get(src, r, c) : dst.pad_bits());
    }
  }
}

}  // namespace oracle::model
