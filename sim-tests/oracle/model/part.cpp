// The instructions that merge a smaller source into a larger one, with indices or without.
#include "oracle/model/models.hpp"

namespace oracle::model::parts {

struct Side {
  const Tile& val;
  const Tile& idx;
};

bool fits_in(const Tile& small, const Tile& big) {
  return small.valid_rows <= big.valid_rows && small.valid_cols <= big.valid_cols;
}

/// `tile`, cut down to the corner that it shares with `other`.
Tile shared_with(Tile tile, const Tile& other) {
  tile.valid_rows = std::min(tile.valid_rows, other.valid_rows);
  tile.valid_cols = std::min(tile.valid_cols, other.valid_cols);
  return tile;
}

/// One source has dst's region, and the other fits inside it or is empty.
bool nested(const Tile& a, const Tile& b, const Tile& dst) {
  return (a.same_region(dst) && (b.empty() || fits_in(b, dst))) ||
         (b.same_region(dst) && (a.empty() || fits_in(a, dst)));
}

bool has_dynamic_extent(const Instruction& instruction) {
  bool found = false;
  for (const Tile& tile : instruction.data()) found = found || tile.dynamic_rows || tile.dynamic_cols;
  return found;
}

bool check(const Machine& machine, const Instruction& instruction, const Side& a, const Side& b,
           const Side& dst) {
  Rules rules(machine, instruction);
  rules.share_type({a.val, b.val, dst.val});
  rules.require(is_index(dst.idx.type, 4) || (dst.val.type == Type::f16 && is_index(dst.idx.type, 2)));
  for (const Side& side : {a, b, dst}) {
    rules.require(side.idx.type == dst.idx.type);
    rules.refuse_if(!side.val.nd() || !side.idx.nd());
    rules.agree(side.idx, side.val);
    rules.unspecified_if(side.val.empty() && side.idx.empty() && !side.idx.same_region(side.val));
  }
  const bool regions_nest = nested(a.val, b.val, dst.val);
  rules.require_shape(regions_nest);
  rules.unspecified_if(!regions_nest && (has_dynamic_extent(instruction) || a.val.empty() || b.val.empty()));
  rules.unspecified_if(machine.manual && rules.mismatched());
  return rules.enforce(dst.val.empty());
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
    if (small.address == dst.address)
      machine.expect("operand-overlap", small.valid_cols != big.valid_cols && !small.empty());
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
  if (!check(machine, instruction, a, b, dst)) return;

  const bool a_is_big = a.val.same_region(dst.val);
  const Side& big = a_is_big ? a : b;
  const Tile& small = a_is_big ? b.val : a.val;
  // Nothing says which of two destinations gives the region, nor how far a2a3 copies index rows whose extents
  // disagree at run time.
  if (!dst.idx.same_region(dst.val)) throw Unspecified{};
  for (const Side& side : {a, b, dst}) {
    if (machine.profile.a2a3 && !side.idx.same_region(side.val)) throw Unspecified{};
  }
  // With equal widths the device merges first, but then the two steps touch different rows.
  copy_rest(machine, dst.val, big.val, small);
  copy_rest(machine, dst.idx, big.idx, small);
  merge(machine, order_of(machine, instruction), a, b, dst, small);
}

void combine(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& b = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.share_type({a, b, dst});
  rules.reject_if(!a.nd() || !b.nd() || !dst.nd());
  const bool regions_nest = nested(a, b, dst);
  const bool has_big = a.same_region(dst) || b.same_region(dst);
  rules.require_shape(has_big || !machine.profile.a2a3);
  rules.unspecified_if(!regions_nest && (machine.manual || (has_big && machine.profile.a2a3)));
  if (!rules.enforce(dst.empty())) return;
  if (is_int64(dst.type) && !regions_nest) throw Unspecified{};
  if (is_int64(dst.type)) return int64::part(machine, instruction);
  if (!regions_nest) machine.expect("shape-mismatch", true);

  const bool from_b = a.empty() || (!b.empty() && !fits_in(b, a));
  const Tile& rest = from_b ? b : a;
  const Tile corner = shared_with(from_b ? a : b, rest);
  copy_rest(machine, a.empty() || b.empty() ? shared_with(dst, rest) : dst, rest, corner);
  Tile merged = dst;
  merged.valid_rows = corner.valid_rows;
  merged.valid_cols = std::min(corner.valid_cols, dst.valid_cols);
  map_lanes(machine, {machine, dst.type}, row_of(instruction).lane, merged, a, b);
}

}  // namespace oracle::model::parts

void oracle::model::part_arg(Machine& machine, const Instruction& instruction) {
  parts::run(machine, instruction);
}

void oracle::model::part(Machine& machine, const Instruction& instruction) {
  parts::combine(machine, instruction);
}
