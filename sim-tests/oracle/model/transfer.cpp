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

/// The view gives the number of bursts, and the tile their length. Lengths count elements.
struct Plan {
  std::vector<int> burst_axes;  ///< Slowest first.
  int bursts = 0;
  int length = 0;
  int view_length = 0;
  int pitch = 0;
  int valid_lines = 0;  ///< The bursts that the valid region asks for.
  int lines = 0;        ///< Those that the tile has room for.

  bool shape_fits() const { return bursts == valid_lines && length == view_length; }
  bool view_exceeds() const {
    return bursts >= valid_lines && bursts <= lines && view_length >= length && view_length <= pitch;
  }
};

Plan plan_of(const Tile& tile, const Rank5& n) {
  const int outer = n[0] * n[1] * n[2];
  if (tile.nd())
    return {{0, 1, 2, 3}, outer * n[3], tile.valid_cols, n[4], tile.cols, tile.valid_rows, tile.rows};
  if (tile.dn())
    return {{0, 1, 2, 4}, outer * n[4], tile.valid_rows, n[3], tile.rows, tile.valid_cols, tile.cols};
  const int w = block_elems(tile.type);
  return {{0, 1},        n[0] * n[1],         tile.valid_rows * w, n[2] * n[3] * w,
          tile.rows * w, tile.valid_cols / w, tile.cols / w};
}

bool widths_are_static(const Tile& tile, const GlobalView& view) {
  return !tile.dynamic_cols && !view.dynamic_cols && view.sizes.back() != 0;
}

void check_shape(Rules& rules, const Machine& machine, const Tile& tile, const GlobalView& view,
                 const Plan& plan, bool load) {
  const Rank5 n = padded(view.sizes, 1);
  if (tile.boxed()) {
    rules.require(plan.shape_fits() && (n[3] == 16 || n[3] == 1) && n[4] == block_elems(tile.type) &&
                  tile.valid_cols % n[4] == 0);
    rules.unspecified_if(tile.valid_cols == 0 || (n[3] == 1 && !(machine.is_a5() && load)));
    return;
  }
  const bool overruns = plan.bursts > plan.lines || plan.length > plan.pitch;
  rules.require(!overruns);
  rules.fault_if(overruns, "out-of-range");
  if (!load || !tile.nd() || machine.profile.gap_transfers) return;

  const bool heights_clash = !tile.dynamic_rows && !view.dynamic_rows && plan.bursts != plan.valid_lines;
  const bool widths_clash = widths_are_static(tile, view) && plan.view_length != plan.length;
  if (!(heights_clash || widths_clash) || (machine.is_a5() && plan.view_exceeds())) return;
  rules.require(false);
  // A view that is larger in its static extent and smaller in the other may or may not count as exceeding.
  rules.unspecified_if(machine.is_a5() && !(heights_clash && plan.bursts < plan.valid_lines) &&
                       !(widths_clash && plan.view_length < plan.length));
}

void check(const Machine& machine, const Instruction& instruction, const Tile& tile, const Plan& plan,
           bool load) {
  const GlobalView& view = instruction.view.value();
  Rules rules(machine, instruction);
  const bool gap = machine.profile.gap_transfers;
  const bool one_line = tile.rows == 1 || tile.cols == 1;
  rules.require(tile.layout == view.layout || (!load && one_line));
  rules.require(tile.elem_bytes() == size_of(view.type));
  check_shape(rules, machine, tile, view, plan, load);
  rules.unspecified_if(!machine.profile.has_bf16 && (tile.type == Type::bf16 || view.type == Type::bf16));

  const int inner = plan.burst_axes.back();
  const bool negative_gap =
      padded(view.sizes, 1)[inner] > 1 && padded(view.strides, 0)[inner] < plan.view_length;
  rules.require(!(gap && negative_gap));

  if (instruction.is("atomicType", "atomic_add")) {
    rules.require(!machine.is_kirin() && has(kBase | kI8 | kBf16, view.type));
    rules.refuse_if(view.type == Type::i64);
  }

  if (gap && load) rules.require(tile.nd() ? tile.rows <= 4095 : tile.dn() || tile.fractal == 512);
  if (tile.type == Type::i64) {
    const bool extreme_pad = tile.pad == Pad::max || tile.pad == Pad::min;
    rules.require(!(gap && tile.boxed()));
    rules.require(gap || !extreme_pad);
    rules.unspecified_if(load ? tile.pad == Pad::null && !(plan.length % 4 == 0 && plan.view_length % 4 == 0)
                              : !gap && extreme_pad);
  }
  rules.enforce();
}

struct Burst {
  int gm = 0;
  int ub = 0;
  int bytes = 0;
};

/// The gap family steps by a burst and a gap, and takes the gap from the view's length.
std::vector<Burst> lay_out(const Machine& machine, const Tile& tile, const GlobalView& view,
                           const Plan& plan) {
  const int s = tile.elem_bytes();
  const Rank5 sizes = padded(view.sizes, 1);
  const int inner = plan.burst_axes.back();
  Rank5 strides = padded(view.strides, 0);
  int ub_step = plan.pitch * s;
  if (machine.profile.gap_transfers) strides[inner] += plan.length - plan.view_length;
  if (machine.profile.gap_transfers && tile.dn() && plan.bursts > 1) {
    ub_step = up32(plan.length * s) + (plan.pitch - plan.view_length) * s / 32 * 32;
    // Neither a negative gap nor the step of the outer axes is stated.
    if (plan.view_length > plan.pitch || (ub_step != plan.pitch * s && plan.bursts > sizes[inner]))
      throw Unspecified{};
  }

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
  for (int k = 0; k < std::ssize(starts); ++k)
    bursts.push_back({starts[k] * s, tile.address + k * ub_step, plan.length * s});
  return bursts;
}

void check_reach(const Machine& machine, const Tile& tile, std::vector<Burst> bursts, bool load) {
  if (bursts.back().ub + bursts.back().bytes > tile.address + tile.bytes()) throw Unspecified{};
  std::ranges::sort(bursts, {}, &Burst::gm);
  const auto overlap = [](const Burst& a, const Burst& b) { return a.gm + a.bytes > b.gm; };
  if (!load && std::ranges::adjacent_find(bursts, overlap) != bursts.end()) throw Unspecified{};
  if (bursts.back().gm + bursts.back().bytes > std::ssize(machine.gm)) throw Refusal{{"out-of-range"}};
}

std::vector<Burst> bursts_of(Machine& machine, const Instruction& instruction, const Tile& tile, bool load) {
  const GlobalView& view = instruction.view.value();
  Plan plan = plan_of(tile, padded(view.sizes, 1));
  const bool whole_rows =
      machine.is_a5() && load && tile.nd() && plan.view_exceeds() && widths_are_static(tile, view);
  if (plan.bursts == 0 || plan.length == 0) {
    // No rule applies to an empty transfer, but that can hardly hold for those that stop the compiler.
    const bool lacks_type = !machine.profile.has_bf16 && (tile.type == Type::bf16 || view.type == Type::bf16);
    const bool lacks_pad = !machine.profile.gap_transfers && tile.type == Type::i64 && tile.pad >= Pad::max;
    if (lacks_type || lacks_pad || instruction.is("atomicType", "atomic_add") ||
        (whole_rows && plan.bursts > 0))
      throw Unspecified{};
    return {};
  }
  check(machine, instruction, tile, plan, load);
  if (whole_rows && !plan.shape_fits()) {
    machine.expect("shape-mismatch", true);
    plan.length = plan.view_length;
    if (view.offsets.back() + plan.length > view.shape.back()) throw Unspecified{};
  } else if (!plan.shape_fits()) {
    // One short line is the usual last chunk. One that leaves its view may get a warning or not.
    const bool one_line = plan.bursts == 1 && plan.valid_lines == 1;
    if (!one_line || plan.length < plan.view_length) machine.expect("shape-mismatch", !one_line);
  }
  std::vector<Burst> bursts = lay_out(machine, tile, view, plan);
  check_reach(machine, tile, bursts, load);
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
