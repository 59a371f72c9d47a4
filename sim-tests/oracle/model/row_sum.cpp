// TROWSUM and TROWPROD.
#include "oracle/model/models.hpp"

namespace oracle::model::row_sums {

/// Adds neighbours until one lane is left. Lanes up to `width` that are not given are +0.
Bits tree(const Alu& alu, Lanes lanes, int width) {
  lanes.resize(width);
  for (int n = width / 2; n >= 1; n /= 2) {
    for (int i = 0; i < n; ++i) lanes[i] = lane::add(alu, lanes[i + i], lanes[i + i + 1]);
  }
  return lanes[0];
}

/// Lane j = `start` OP column j OP column j + width, and so on.
Lanes strided(const Alu& alu, Lane lane, const Tile& src, int r, int width, Bits start) {
  Lanes lanes(width, start);
  for (int c = 0; c < src.valid_cols; ++c)
    lanes[c % width] = lane(alu, lanes[c % width], alu.machine.get(src, r, c));
  return lanes;
}

Lanes added(const Alu& alu, Lanes a, const Lanes& b) {
  for (int i = 0; i < std::ssize(b); ++i) a[i] = lane::add(alu, a[i], b[i]);
  return a;
}

Bits sum_through_slots(Machine& machine, const Alu& alu, const Tile& src, const Tile& tmp, int r) {
  const int lanes = chunk_elems(src.type);
  const int full = src.valid_cols / lanes;
  const auto chunk = [&](int k) { return read_chunk(machine, src.at(r, 0), src.type, src.valid_cols, k); };
  std::vector<Lanes> slots;
  if (full == 1) slots.push_back(chunk(0));
  for (int k = 0; k + 1 < full; k += 2) slots.push_back(added(alu, chunk(k), chunk(k + 1)));
  if (full > 1 && full % 2 == 1) slots[0] = added(alu, slots[0], chunk(full - 1));
  slots[0] = added(alu, slots[0], chunk(full));
  for (int n = full / 2; n > 1; n /= 2) {
    for (int i = 0; i < n / 2; ++i) slots[i] = added(alu, slots[i + i], slots[i + i + 1]);
    if (n % 2 == 1) slots[n / 2 - 1] = added(alu, slots[n / 2 - 1], slots[n - 1]);
  }
  for (int i = 0; i < std::ssize(slots); ++i) {
    machine.write_lanes(tmp.address + r * tmp.pitch() + 256 * i, src.elem_bytes(), slots[i]);
  }
  return tree(alu, slots[0], lanes);
}

Bits sum_of_row(Machine& machine, RowPath path, const Tile& src, const Tile& tmp, int r) {
  const Alu alu{machine, src.type};
  const int lanes = machine.lanes(src.type);
  const auto chunk_sum = [&](int k) {
    return tree(alu, read_chunk(machine, src.at(r, 0), src.type, src.valid_cols, k), lanes);
  };
  if (path == RowPath::one_chunk) return chunk_sum(0);
  if (path == RowPath::through_tmp) return sum_through_slots(machine, alu, src, tmp, r);
  Bits sum = 0;
  if (path == RowPath::registers) {
    for (int k = 0; k * lanes < src.valid_cols; ++k) sum = lane::add(alu, sum, chunk_sum(k));
    return sum;
  }
  const Lanes block = strided(alu, lane::add, src, r, block_elems(src.type), 0);
  machine.write_lanes(tmp.address, src.elem_bytes(), block);
  for (const Bits bits : block) sum += bits;
  return sum & all_ones(src.type);
}

Bits product_of_row(Machine& machine, const Tile& src, const Tile& tmp, int r) {
  const Alu alu{machine, src.type};
  const int width = machine.a2a3_device() ? block_elems(src.type) : machine.lanes(src.type);
  Lanes lanes = strided(alu, lane::mul, src, r, width, bits_of(src.type, 1));
  if (!machine.a2a3_device()) {
    for (int half = width / 2; half >= 1; half /= 2) {
      for (int j = 0; j < half; ++j) lanes[j] = lane::mul(alu, lanes[j], lanes[j + half]);
    }
    return lanes[0];
  }
  // The scalar unit multiplies floats in f32, and never saturates.
  machine.write_lanes(tmp.address, src.elem_bytes(), lanes);
  Bits wrapped = 1;
  double product = 1;
  for (const Bits bits : lanes) {
    wrapped *= bits;
    product = value_of(Type::f32, bits_of(Type::f32, product * alu.value(bits)));
  }
  return is_float(src.type) ? bits_of(src.type, product) : wrapped & all_ones(src.type);
}

Rules rules_of(const Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  Rules rules = row_rules(machine, instruction);
  rules.share_type({src, instruction.outs[0]});
  // The manual goes in a5's order, in which no step is known to clamp.
  rules.unspecified_if(machine.manual && !is_float(src.type) && Alu{machine, src.type}.saturates());
  return rules;
}

}  // namespace oracle::model::row_sums

namespace oracle::model {

void trowsum(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins.front();
  const Tile& tmp = instruction.ins.back();
  const Tile& dst = instruction.outs[0];
  const RowPath path = row_path(machine, src, tmp, dst);
  const int slot_bytes = 256 * std::max(1, src.valid_cols / chunk_elems(src.type) / 2);
  Rules rules = row_sums::rules_of(machine, instruction);
  rules.refuse_quirk_if(path == RowPath::through_tmp &&
                        (tmp.dn() || (src.valid_rows > 1 && tmp.pitch() < slot_bytes)));
  if (!rules.enforce(src.valid_rows == 0) || path == RowPath::nothing) return;
  if (is_int64(src.type)) return int64::reduce_rows(machine, instruction);
  if (path == RowPath::tree) return reduce_static_shape(machine, instruction);
  for (int r = 0; r < src.valid_rows; ++r)
    machine.set(dst, r, 0, row_sums::sum_of_row(machine, path, src, tmp, r));
}

void trowprod(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins.front();
  if (!row_sums::rules_of(machine, instruction).enforce(src.valid_rows == 0)) return;
  for (int r = 0; r < src.valid_rows; ++r) {
    machine.set(instruction.outs[0], r, 0, row_sums::product_of_row(machine, src, instruction.ins.back(), r));
  }
}

}  // namespace oracle::model
