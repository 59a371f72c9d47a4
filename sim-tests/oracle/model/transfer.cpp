// TLOAD, TSTORE and TPREFETCH. The manual has no rules of its own for them.
#include "oracle/model/models.hpp"

namespace oracle::model::transfer {

using Rank5 = std::array<int, 5>;

Rank5 padded(const std::vector<int>& entries, int filler) {
  Rank5 result;
  result.fill(filler);
  std::copy_backward(entries.begin(), entries.end(), result.end());
  return result;
}

struct Plan {
  std::vector<int> burst_axes;  ///< Slowest first.
  int burst_bytes = 0;
  int ub_step = 0;
  bool shape_fits = false;
};

Plan plan_of(const Tile& tile, const Rank5& n) {
  const int rows = tile.valid_rows;
  const int cols = tile.valid_cols;
  const int s = tile.elem_bytes();
  if (tile.nd())
    return {{0, 1, 2, 3}, cols * s, tile.cols * s, cols == n[4] && rows == n[0] * n[1] * n[2] * n[3]};
  if (tile.dn())
    return {{0, 1, 2, 4}, rows * s, tile.rows * s, rows == n[3] && cols == n[0] * n[1] * n[2] * n[4]};
  const bool fits =
      (n[3] == 16 || n[3] == 1) && n[4] == 32 / s && rows == n[3] * n[2] && cols == n[0] * n[1] * n[4];
  return {{0, 1}, rows * 32, tile.rows * 32, fits};
}

/// On a5 an ND load's view may exceed the valid region, if it fits the physical shape.
void check_shape(Rules& rules, const Machine& machine, const Tile& tile, const Rank5& n, const Plan& plan,
                 bool load) {
  const int view_rows = n[0] * n[1] * n[2] * n[3];
  const bool exceeds = machine.is_a5() && load && tile.nd() && view_rows >= tile.valid_rows &&
                       view_rows <= tile.rows && n[4] >= tile.valid_cols && n[4] <= tile.cols;
  rules.require(plan.shape_fits || exceeds);
  // With a static width the header does not compile, and PTOAS's own lowering copies longer rows.
  rules.unspecified_if(exceeds && n[4] > tile.valid_cols && !tile.dynamic_cols);
  rules.unspecified_if(tile.boxed() && n[3] == 1 && !(machine.is_a5() && load));
}

void check(const Machine& machine, const Instruction& instruction, const Tile& tile, const Plan& plan,
           bool load) {
  const GlobalView& view = instruction.view.value();
  Rules rules(machine, instruction);
  const bool gap = machine.profile.gap_transfers;
  const bool one_line = tile.rows == 1 || tile.cols == 1;
  rules.require(tile.layout == view.layout || (!load && one_line));
  rules.require(tile.elem_bytes() == size_of(view.type));
  check_shape(rules, machine, tile, padded(view.sizes, 1), plan, load);
  rules.unspecified_if(!machine.profile.has_bf16 && (tile.type == Type::bf16 || view.type == Type::bf16));

  const int inner = plan.burst_axes.back();
  const int step_bytes = padded(view.strides, 0)[inner] * tile.elem_bytes();
  const bool bursts_overlap = padded(view.sizes, 1)[inner] > 1 && step_bytes < plan.burst_bytes;
  rules.require(!(gap && bursts_overlap));
  rules.unspecified_if(!gap && !load && bursts_overlap);

  if (instruction.is("atomicType", "atomic_add")) {
    rules.require(!machine.is_kirin() && has(kBase | kI8 | kBf16, view.type));
    rules.refuse_if(view.type == Type::i64);
  }

  if (gap && load) rules.require(tile.nd() ? tile.rows <= 4095 : tile.dn() || tile.fractal == 512);
  if (tile.type == Type::i64) {
    const bool extreme_pad = tile.pad == Pad::max || tile.pad == Pad::min;
    rules.require(!(gap && tile.boxed()));
    rules.require(gap || !extreme_pad);
    rules.unspecified_if(load ? tile.pad == Pad::null && plan.burst_bytes % 32 != 0 : !gap && extreme_pad);
  }
  rules.enforce();
}

struct Burst {
  int gm = 0;
  int ub = 0;
  int bytes = 0;
};

std::vector<Burst> bursts_of(const Machine& machine, const Instruction& instruction, const Tile& tile,
                             bool load) {
  const GlobalView& view = instruction.view.value();
  const Rank5 sizes = padded(view.sizes, 1);
  const Rank5 strides = padded(view.strides, 0);
  const Plan plan = plan_of(tile, sizes);
  const bool empty_view = std::find(sizes.begin(), sizes.end(), 0) != sizes.end();
  if (tile.empty() != empty_view && plan.burst_bytes != 0) throw Unspecified{};
  if (tile.empty() && !machine.profile.has_bf16 && (tile.type == Type::bf16 || view.type == Type::bf16))
    throw Unspecified{};
  if (tile.empty() && instruction.is("atomicType", "atomic_add")) throw Unspecified{};
  if (tile.empty()) return {};
  check(machine, instruction, tile, plan, load);

  std::vector<int> starts = {0};
  for (int axis = 0; axis < std::ssize(view.offsets); ++axis)
    starts[0] += view.offsets[axis] * view.strides[axis];
  for (const int axis : plan.burst_axes) {
    std::vector<int> finer;
    for (const int start : starts) {
      for (int i = 0; i < sizes[axis]; ++i) finer.push_back(start + i * strides[axis]);
    }
    starts = finer;
  }
  std::vector<Burst> bursts;
  bursts.reserve(starts.size());
  for (int k = 0; k < std::ssize(starts); ++k) {
    bursts.push_back({starts[k] * tile.elem_bytes(), tile.address + k * plan.ub_step, plan.burst_bytes});
  }
  return bursts;
}

}  // namespace oracle::model::transfer

namespace oracle::model {

void tload(Machine& machine, const Instruction& instruction) {
  const Tile& tile = instruction.outs[0];
  const int s = tile.elem_bytes();
  for (const transfer::Burst& burst : transfer::bursts_of(machine, instruction, tile, true)) {
    for (int i = 0; i < burst.bytes; ++i) machine.write(burst.ub + i, 1, machine.gm.at(burst.gm + i));
    const Bits pad = tile.pad == Pad::null ? machine.read(burst.ub, s) : tile.pad_bits();
    for (int i = burst.bytes; i < up32(burst.bytes); i += s) machine.write(burst.ub + i, s, pad);
  }
}

void tstore(Machine& machine, const Instruction& instruction) {
  const Tile& tile = instruction.ins[0];
  const int s = tile.elem_bytes();
  const Type type = instruction.view.value().type;
  const bool atomic = instruction.is("atomicType", "atomic_add");
  for (const transfer::Burst& burst : transfer::bursts_of(machine, instruction, tile, false)) {
    for (int i = 0; i < burst.bytes; i += s) {
      const Bits bits = machine.read(burst.ub + i, s);
      machine.write_gm(burst.gm + i, s,
                       atomic ? atomic_sum(machine, type, machine.read_gm(burst.gm + i, s), bits) : bits);
    }
  }
}

void tprefetch(Machine& machine, const Instruction& instruction) {
  const Tile& tile = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.require_type(tile.type);
  rules.enforce();
  machine.clobber(tile.address, tile.bytes());
}

}  // namespace oracle::model
