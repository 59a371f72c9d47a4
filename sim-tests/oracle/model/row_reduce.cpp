// TROWMAX and TROWMIN.
#include "oracle/model/models.hpp"

namespace oracle::model::rows {

bool check(const Machine& machine, const Instruction& instruction, RowPath path) {
  const Tile& src = instruction.ins.front();
  const Tile& tmp = instruction.ins.back();
  const bool bytes = src.elem_bytes() == 1;
  Rules rules = row_rules(machine, instruction);
  rules.share_type({src, instruction.outs[0]});
  // Only saturation shows the size of a chunk, and the manual could use a5's or the profile's own.
  rules.unspecified_if(machine.manual && machine.is_dev() && machine.saturate && src.type == Type::f16);
  rules.refuse_quirk_if(bytes && !machine.profile.a2a3 && src.valid_cols % 2 == 1);
  rules.refuse_quirk_if(path == RowPath::through_tmp &&
                        (tmp.dn() || (tmp.pitch() < 256 && src.valid_rows > 1)));
  rules.unspecified_if(path == RowPath::nothing && tmp.dn());
  return rules.enforce(src.valid_rows == 0);
}

Lanes chunk_of(const Machine& machine, const Tile& src, int r, int k) {
  return read_chunk(machine, src.at(r, 0), src.type, src.valid_cols, k);
}

Bits in_registers(const Machine& machine, const Order& order, const Tile& src, int r) {
  Bits best = order.worst();
  for (int k = 0; k * machine.lanes(src.type) < src.valid_cols; ++k) {
    best = order.best_of(best, order.reduce(chunk_of(machine, src, r, k)).value);
  }
  return best;
}

Bits in_one_block(Machine& machine, const Order& order, const Tile& src, const Tile& tmp, int r) {
  Lanes lanes(block_elems(src.type), order.worst());
  for (int c = 0; c < src.valid_cols; ++c) {
    Bits& lane = lanes[c % block_elems(src.type)];
    lane = order.best_of(lane, machine.get(src, r, c));
  }
  machine.write_lanes(tmp.address, src.elem_bytes(), lanes);
  return order.reduce(lanes).value;
}

Bits through_tmp(Machine& machine, const Order& order, const Tile& src, const Tile& tmp, int r) {
  Lanes lanes = chunk_of(machine, src, r, 0);
  const auto max_in = [&](int k) {
    const Lanes chunk = chunk_of(machine, src, r, k);
    for (int i = 0; i < std::ssize(chunk); ++i) lanes[i] = order.best_of(lanes[i], chunk[i]);
  };
  const int full_chunks = src.valid_cols / chunk_elems(src.type);
  if (full_chunks >= 2) max_in(1);
  if (src.valid_cols % chunk_elems(src.type) != 0) max_in(full_chunks);
  for (int k = 2; k < full_chunks; ++k) max_in(k);
  machine.write_lanes(tmp.address + r * tmp.pitch(), src.elem_bytes(), lanes);
  return order.reduce(lanes).value;
}

/// Turns every 8 elements into one, neighbours first.
Lanes group(const Alu& alu, Lane lane, Lanes lanes) {
  for (int level = 0; level < 3; ++level) {
    for (int i = 0; i < std::ssize(lanes) / 2; ++i) lanes[i] = lane(alu, lanes[i + i], lanes[i + i + 1]);
    lanes.resize(lanes.size() / 2);
  }
  return lanes;
}

Lanes fold(const Alu& alu, Lane lane, const Lanes& lanes) {
  Lanes result;
  for (int i = 0; i < std::ssize(lanes); ++i) {
    if (i % 16 < 8) result.push_back(lane(alu, lanes[i], lanes[i + 8]));
  }
  return result;
}

void run(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins.front();
  const Tile& tmp = instruction.ins.back();
  const Tile& dst = instruction.outs[0];
  const RowPath path = row_path(machine, src, tmp, dst);
  if (!check(machine, instruction, path)) return;
  if (is_int64(src.type)) return int64::reduce_rows(machine, instruction);

  const Order order = order_of(machine, instruction);
  if (path == RowPath::nothing) return;
  if (path == RowPath::tree) return reduce_static_shape(machine, instruction);
  for (int r = 0; r < src.valid_rows; ++r) {
    if (path == RowPath::registers) machine.set(dst, r, 0, in_registers(machine, order, src, r));
    if (path == RowPath::integers) machine.set(dst, r, 0, in_one_block(machine, order, src, tmp, r));
    if (path == RowPath::one_chunk) machine.set(dst, r, 0, order.reduce(chunk_of(machine, src, r, 0)).value);
    if (path == RowPath::through_tmp) machine.set(dst, r, 0, through_tmp(machine, order, src, tmp, r));
  }
}

}  // namespace oracle::model::rows

namespace oracle::model {

RowPath row_path(const Machine& machine, const Tile& src, const Tile& tmp, const Tile& dst) {
  if (!machine.a2a3_device()) return RowPath::registers;
  if (!is_float(src.type)) return RowPath::integers;
  const bool tree_shape =
      src.rows * src.cols == 8192 && (src.rows == 64 || src.rows == 32 || src.rows == 16 || src.rows == 8);
  const bool static_column = dst.dn() && !dst.dynamic_cols && dst.valid_cols == 1;
  if (src.type == Type::f32 && src.static_full_shape() && tree_shape && static_column) return RowPath::tree;
  if (src.valid_cols <= chunk_elems(src.type)) return RowPath::one_chunk;
  if (src.valid_cols < 2 * chunk_elems(src.type) && tmp.pitch() < 256) return RowPath::nothing;
  return RowPath::through_tmp;
}

void reduce_static_shape(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins.front();
  const Alu alu{machine, Type::f32};
  const Lane lane = row_of(instruction).lane;
  Lanes lanes = machine.read_lanes(src.address, 4, 8192);
  const auto pass = [&](auto step) {
    lanes = step(alu, lane, lanes);
    machine.write_lanes(instruction.ins.back().address, 4, lanes);
  };
  pass(rows::group);
  if (src.rows <= 16) pass(rows::group);
  if (src.rows != 16) pass(rows::fold);
  if (src.rows == 32) pass(rows::fold);
  lanes = rows::group(alu, lane, lanes);
  for (int r = 0; r < src.rows; ++r) machine.set(instruction.outs[0], r, 0, lanes[r]);
}

Rules row_rules(const Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins.front();
  Rules rules(machine, instruction);
  rules.require(src.nd());
  rules.refuse_if(src.valid_cols == 0 && src.valid_rows > 0);
  for (const Tile& dst : instruction.outs) {
    rules.require(dst.nd() || (dst.dn() && dst.cols == 1));
    rules.agree_rows(src, dst);
    rules.unspecified_if(machine.manual ? dst.valid_cols != 1 || rules.mismatched() : dst.valid_cols == 0);
  }
  if (const Tile* tmp = instruction.tmp(); tmp != nullptr && machine.profile.a2a3) {
    rules.require(tmp->type == src.type);
    rules.unspecified_if(machine.manual && tmp->type != src.type);
  }
  return rules;
}

void row_max(Machine& machine, const Instruction& instruction) { rows::run(machine, instruction); }

}  // namespace oracle::model
