// TPARTARGMAX and TPARTARGMIN.
#include "oracle/instructions.hpp"

namespace oracle::part_arg {

struct Side {
  const Tile& val;
  const Tile& idx;
};

bool fits_in(const Tile& small, const Tile& big) {
  return small.valid_rows <= big.valid_rows && small.valid_cols <= big.valid_cols;
}

void check(const Machine& machine, const Side& a, const Side& b, const Side& dst) {
  Rules rules(machine);
  const Type type = dst.val.type;
  rules.require_type(type, one_of(type, {Type::f16, Type::f32}));
  rules.require(is_index(dst.idx.type, 4) || (type == Type::f16 && is_index(dst.idx.type, 2)));
  bool regions_agree = (a.val.same_region(dst.val) && fits_in(b.val, dst.val)) ||
                       (b.val.same_region(dst.val) && fits_in(a.val, dst.val));
  for (const Side& side : {a, b, dst}) {
    rules.require(side.val.type == type && side.idx.type == dst.idx.type);
    rules.refuse_if(!side.val.nd() || !side.idx.nd());
    regions_agree = regions_agree && side.idx.same_region(side.val);
  }
  rules.require(regions_agree);
  rules.unspecified_if(dst.val.empty() && !regions_agree);
  rules.require(!(dst.val.empty() && machine.a2a3_device()));
  rules.enforce();
}

bool b_wins(const Machine& machine, const Order& order, Bits a, Bits b) {
  if (machine.manual) return order.beats_or_ties(b, a);
  return machine.profile.a2a3 ? !order.beats_or_ties(a, b) : order.beats(b, a);
}

void merge(Machine& machine, const Order& order, const Side& a, const Side& b, const Side& dst,
           const Tile& small) {
  const bool drops_lanes = machine.a2a3_device() && dst.val.type == Type::f16 && dst.idx.elem_bytes() == 4;
  for (int r = 0; r < small.valid_rows; ++r) {
    for (int c = 0; c < small.valid_cols; ++c) {
      const Side& winner = b_wins(machine, order, machine.get(a.val, r, c), machine.get(b.val, r, c)) ? b : a;
      const bool dropped = drops_lanes && c % 128 >= 64;
      const bool in_full_chunk = c / 128 < small.valid_cols / 128;
      if (!(dropped && in_full_chunk)) machine.set(dst.val, r, c, machine.get(winner.val, r, c));
      if (!dropped) machine.set(dst.idx, r, c, machine.get(winner.idx, r, c));
    }
  }
}

/// Brings over what only the big source has. On a2a3 this overshoots.
void copy_rest(Machine& machine, const Tile& dst, const Tile& big, const Tile& small) {
  if (machine.a2a3_device()) {
    const int first_row = small.valid_cols == big.valid_cols ? small.valid_rows : 0;
    const int row_bytes = big.pitch() == dst.pitch() ? dst.pitch() : up32(dst.valid_cols * dst.elem_bytes());
    for (int r = first_row; r < dst.valid_rows; ++r) machine.copy(dst.at(r, 0), big.at(r, 0), row_bytes);
    return;
  }
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      if (r >= small.valid_rows || c >= small.valid_cols) machine.set(dst, r, c, machine.get(big, r, c));
    }
  }
}

void run(Machine& machine, const Instruction& instruction) {
  const Side a{instruction.ins[0], instruction.ins[2]};
  const Side b{instruction.ins[1], instruction.ins[3]};
  const Side dst{instruction.outs[0], instruction.outs[1]};
  check(machine, a, b, dst);

  const bool a_is_big = a.val.same_region(dst.val);
  const Side& big = a_is_big ? a : b;
  const Tile& small = a_is_big ? b.val : a.val;
  // With equal widths the device merges first, but then the two steps touch different rows.
  copy_rest(machine, dst.val, big.val, small);
  copy_rest(machine, dst.idx, big.idx, small);
  merge(machine, order_of(machine, instruction), a, b, dst, small);
}

}  // namespace oracle::part_arg

void oracle::tpartargmax(Machine& machine, const Instruction& instruction) {
  part_arg::run(machine, instruction);
}
