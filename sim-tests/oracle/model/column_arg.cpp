// TCOLARGMAX and TCOLARGMIN.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::column_search {

struct Operands {
  Operands(const Machine& machine, const Instruction& instruction)
      : src(instruction.ins.front()),
        tmp(instruction.ins.back()),
        val(instruction.outs.front()),
        idx(instruction.outs.back()),
        with_values(instruction.outs.size() == 2),
        minimum(order_of(machine, instruction).minimum),
        chunk_lanes(machine.lanes(src.type)) {}

  const Tile& src;
  const Tile& tmp;  ///< Meaningful on a2a3 only.
  const Tile& val;  ///< Meaningful if `with_values`.
  const Tile& idx;
  bool with_values;
  bool minimum;
  int chunk_lanes;

  int s = src.elem_bytes();
  int gap = std::min(256, up32(src.valid_cols* s));
  bool widen = s == 2 && !with_values;

  int lanes_of(int k) const { return std::min(chunk_lanes, src.valid_cols - k * chunk_lanes); }

  /// The kernels step by whole rows whatever the layout.
  int row(int r, int k) const { return src.address + r * src.pitch() + k * chunk_lanes * s; }
};

void check(const Machine& machine, const Instruction& instruction, const Operands& o) {
  Rules rules(machine, instruction);
  const Type type = o.src.type;
  rules.require_type(type);
  rules.require(type != Type::bf16 || !machine.manual);
  rules.require(!o.src.boxed() && !o.src.empty());
  for (const Tile& dst : instruction.outs) {
    rules.require(dst.nd() && dst.valid_rows == 1 && dst.valid_cols == o.src.valid_cols);
  }
  rules.require(is_index(o.idx.type, o.with_values ? o.s : 4));
  if (o.with_values) rules.require(o.s > 1 && o.val.type == type);
  rules.unspecified_if(instruction.ins.size() == 2 && !o.tmp.nd());
  rules.fault_if(!machine.manual && o.src.pitch() % 32 != 0 && o.src.valid_rows > 1, "misaligned");
  if (machine.profile.a2a3) {
    rules.require(o.tmp.type == type);
    const int last_region = o.widen ? 2 : machine.manual && o.s == 4 ? 0 : 1;
    const int tmp_end = o.tmp.address + last_region * o.gap + o.lanes_of(0) * o.s;
    rules.fault_if(tmp_end > machine.profile.ub_bytes, "out-of-range");
  }
  rules.enforce();
}

/// s16 to f16 in place, then f16 to s32 in repeats of 64 lanes.
void widen_indices(Machine& machine, int from, int to, int n) {
  Lanes halves = machine.read_lanes(from, 2, n);
  for (Bits& lane : halves) lane = bits_of(Type::f16, value_of(Type::i16, lane), Ties::away);
  machine.write_lanes(from, 2, halves);
  for (int first = 0; first < n; first += 64) {
    Lanes lanes = machine.read_lanes(from + 2 * first, 2, std::min(64, n - first));
    for (Bits& lane : lanes) {
      const double value = value_of(Type::f16, lane);
      const double whole = std::isnan(value) ? 0 : std::clamp(std::round(value), -2147483648.0, 2147483647.0);
      lane = bits_of(Type::i32, whole);
    }
    machine.write_lanes(to + 4 * first, 4, lanes);
  }
}

/// Every step reads its operands from the UB afresh, because they may overlap.
void memory_chunk(Machine& machine, const Operands& o, int k) {
  const int n = o.lanes_of(k);
  const int counter = o.tmp.address;
  const int best = o.tmp.address + o.gap;
  const int index = o.widen ? o.tmp.address + 2 * o.gap : o.idx.address + 256 * k;
  const Order as_float{o.s == 2 ? Type::f16 : Type::f32, o.minimum, machine.saturate};
  const auto read = [&](int address) { return machine.read_lanes(address, o.s, n); };
  const auto write = [&](int address, const Lanes& lanes) { machine.write_lanes(address, o.s, lanes); };

  write(counter, Lanes(n, 0));
  write(index, Lanes(n, 0));
  write(best, read(o.row(0, k)));
  for (int r = 1; r < o.src.valid_rows; ++r) {
    Lanes counts = read(counter);
    for (Bits& count : counts) count = add(o.s == 2 ? Type::i16 : Type::i32, count, 1, machine.saturate);
    write(counter, counts);

    Lanes bests = read(best);
    Lanes row = read(o.row(r, k));
    Lanes indices = read(index);
    for (int i = 0; i < n; ++i) {
      if (!as_float.beats_or_ties(bests[i], row[i])) indices[i] = counts[i];
    }
    write(index, indices);

    bests = read(best);
    row = read(o.row(r, k));
    for (int i = 0; i < n; ++i) bests[i] = as_float.best_of(bests[i], row[i]);
    write(best, bests);
  }
  if (o.widen) widen_indices(machine, index, o.idx.address + 512 * k, n);
  if (o.with_values) write(o.val.address + 256 * k, read(best));
}

struct Columns {
  Lanes values;
  Lanes rows;
};

Columns search(const Machine& machine, const Operands& o, int k) {
  Columns found;
  for (int i = 0; i < o.lanes_of(k); ++i) {
    Lanes column;
    for (int r = 0; r < o.src.valid_rows; ++r) {
      column.push_back(machine.manual ? machine.get(o.src, r, k * o.chunk_lanes + i)
                                      : machine.read(o.row(r, k) + i * o.s, o.s));
    }
    const Winner winner = Order{o.src.type, o.minimum}.scan(column);
    found.values.push_back(winner.value);
    found.rows.push_back(winner.lane);
  }
  return found;
}

void store(Machine& machine, const Operands& o, int k, const Columns& found) {
  machine.write_lanes(o.idx.at(0, k * o.chunk_lanes), o.idx.elem_bytes(), found.rows);
  if (o.with_values) machine.write_lanes(o.val.at(0, k * o.chunk_lanes), o.s, found.values);
}

/// What the manual says a2a3 leaves in tmp, and its path through f16.
void use_tmp_as_the_manual_does(Machine& machine, const Operands& o, int k, const Columns& found) {
  const int n = o.lanes_of(k);
  machine.write_lanes(o.tmp.address, o.s, Lanes(n, o.src.valid_rows - 1));
  if (o.s == 2) machine.write_lanes(o.tmp.address + o.gap, 2, found.values);
  if (o.widen) {
    machine.write_lanes(o.tmp.address + 2 * o.gap, 2, found.rows);
    widen_indices(machine, o.tmp.address + 2 * o.gap, o.idx.address + 512 * k, n);
  }
}

void run(Machine& machine, const Instruction& instruction) {
  const Operands o(machine, instruction);
  check(machine, instruction, o);
  for (int k = 0; k * o.chunk_lanes < o.src.valid_cols; ++k) {
    if (machine.a2a3_device()) {
      memory_chunk(machine, o, k);
      continue;
    }
    const Columns found = search(machine, o, k);
    store(machine, o, k, found);
    if (machine.profile.a2a3) use_tmp_as_the_manual_does(machine, o, k, found);
  }
}

}  // namespace oracle::model::column_search

void oracle::model::column_arg(Machine& machine, const Instruction& instruction) {
  column_search::run(machine, instruction);
}
