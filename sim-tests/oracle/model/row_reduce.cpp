// TROWMAX and TROWMIN.
#include "oracle/model/models.hpp"

namespace oracle::model::rows {

enum class Path { registers, integers, tree, one_chunk, nothing, through_tmp };

Path path_of(const Machine& machine, const Tile& src, const Tile& tmp, const Tile& dst) {
  if (!machine.a2a3_device()) return Path::registers;
  if (!is_float(src.type)) return Path::integers;
  const bool all_valid =
      !src.dynamic_rows && !src.dynamic_cols && src.valid_rows == src.rows && src.valid_cols == src.cols;
  const bool tree_shape =
      src.rows * src.cols == 8192 && (src.rows == 64 || src.rows == 32 || src.rows == 16 || src.rows == 8);
  const bool static_column = dst.dn() && !dst.dynamic_cols && dst.valid_cols == 1;
  if (src.type == Type::f32 && all_valid && tree_shape && static_column) return Path::tree;
  if (src.valid_cols <= chunk_elems(src.type)) return Path::one_chunk;
  if (src.valid_cols < 2 * chunk_elems(src.type) && tmp.pitch() < 256) return Path::nothing;
  return Path::through_tmp;
}

bool check(const Machine& machine, const Instruction& instruction, Path path) {
  const Tile& src = instruction.ins.front();
  const Tile& tmp = instruction.ins.back();
  const bool bytes = src.elem_bytes() == 1;
  Rules rules = row_rules(machine, instruction);
  rules.share_type({src, instruction.outs[0]});
  // Only saturation shows the size of a chunk, and the manual could use a5's or the profile's own.
  rules.unspecified_if(machine.manual && machine.is_dev() && machine.saturate && src.type == Type::f16);
  rules.refuse_quirk_if(bytes && !machine.profile.a2a3 && src.valid_cols % 2 == 1);
  rules.refuse_quirk_if(path == Path::through_tmp && (tmp.dn() || (tmp.pitch() < 256 && src.valid_rows > 1)));
  rules.unspecified_if(path == Path::nothing && tmp.dn());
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

Lanes group(const Order& order, const Lanes& lanes) {
  Lanes result;
  for (auto first = lanes.begin(); first != lanes.end(); first += 8) {
    result.push_back(order.reduce(Lanes(first, first + 8)).value);
  }
  return result;
}

Lanes fold(const Order& order, const Lanes& lanes) {
  Lanes result;
  for (int i = 0; i < std::ssize(lanes); ++i) {
    if (i % 16 < 8) result.push_back(order.best_of(lanes[i], lanes[i + 8]));
  }
  return result;
}

void tree(Machine& machine, const Order& order, const Tile& src, const Tile& tmp, const Tile& dst) {
  Lanes lanes = machine.read_lanes(src.address, 4, 8192);
  const auto pass = [&](auto step) {
    lanes = step(order, lanes);
    machine.write_lanes(tmp.address, 4, lanes);
  };
  pass(group);
  if (src.rows <= 16) pass(group);
  if (src.rows != 16) pass(fold);
  if (src.rows == 32) pass(fold);
  machine.write_lanes(dst.address, 4, group(order, lanes));
}

void run(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins.front();
  const Tile& tmp = instruction.ins.back();
  const Tile& dst = instruction.outs[0];
  const Path path = path_of(machine, src, tmp, dst);
  if (!check(machine, instruction, path)) return;

  const Order order = order_of(machine, instruction);
  if (path == Path::nothing) return;
  if (path == Path::tree && dst.rows < src.rows) throw Unspecified{};
  if (path == Path::tree) return tree(machine, order, src, tmp, dst);
  for (int r = 0; r < src.valid_rows; ++r) {
    if (path == Path::registers) machine.set(dst, r, 0, in_registers(machine, order, src, r));
    if (path == Path::integers) machine.set(dst, r, 0, in_one_block(machine, order, src, tmp, r));
    if (path == Path::one_chunk) machine.set(dst, r, 0, order.reduce(chunk_of(machine, src, r, 0)).value);
    if (path == Path::through_tmp) machine.set(dst, r, 0, through_tmp(machine, order, src, tmp, r));
  }
}

}  // namespace oracle::model::rows

namespace oracle::model {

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
