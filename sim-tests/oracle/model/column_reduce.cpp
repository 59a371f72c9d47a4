// The column reductions that give values.
#include "oracle/model/models.hpp"

namespace oracle::model::columns {

bool check(const Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.share_type({src, dst});
  rules.require(src.nd() && dst.nd());
  rules.agree_cols(src, dst);
  rules.require_shape(dst.valid_cols <= src.valid_cols);
  rules.unspecified_if(machine.manual && (dst.valid_rows == 0 || rules.mismatched()));
  return rules.enforce(src.empty());
}

void accumulate(Machine& machine, const Instruction& instruction, bool in_pairs) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const Alu alu{machine, src.type};
  const Lane lane = row_of(instruction).lane;
  if (machine.a2a3_device()) machine.copy(dst.address, src.address, up32(src.valid_cols * src.elem_bytes()));
  for (int c = 0; c < src.valid_cols; ++c) {
    Bits total = machine.get(src, 0, c);
    int r = 1;
    for (; in_pairs && r + 1 < src.valid_rows; r += 2) {
      total = lane(alu, total, lane(alu, machine.get(src, r, c), machine.get(src, r + 1, c)));
    }
    for (; r < src.valid_rows; ++r) total = lane(alu, total, machine.get(src, r, c));
    machine.set(dst, 0, c, total);
  }
}

/// The binary TCOLSUM's passes over `count` columns from `first`. Gives the rows that they leave in tmp.
std::vector<Lanes> passes(const Machine& machine, const Tile& src, int first, int count) {
  const Alu alu{machine, src.type};
  const auto added = [&](Lanes a, const Lanes& b) {
    for (int c = 0; c < count; ++c) a[c] = lane::add(alu, a[c], b[c]);
    return a;
  };
  std::vector<Lanes> rows(src.valid_rows);
  for (int r = 0; r < src.valid_rows; ++r)
    rows[r] = machine.read_lanes(src.at(r, first), src.elem_bytes(), count);
  if (src.valid_rows == 1) return {added(rows[0], Lanes(count, 0))};
  for (int n = src.valid_rows; n > 1; n /= 2) {
    for (int i = 0; i < n / 2; ++i) rows[i] = added(rows[i + i], rows[i + i + 1]);
    Lanes& taker = rows[machine.a2a3_device() ? 0 : n / 2 - 1];
    if (n % 2 == 1) taker = added(taker, rows[n - 1]);
  }
  rows.resize(src.valid_rows / 2);
  return rows;
}

void binary_sum(Machine& machine, const Tile& src, const Tile& tmp, const Tile& dst) {
  const int s = src.elem_bytes();
  if (tmp.pitch() < src.valid_cols * s || dst.cols < src.valid_cols) throw Unspecified{};
  const int step = machine.a2a3_device() ? src.valid_cols : machine.lanes(src.type);
  for (int first = 0; first < src.valid_cols; first += step) {
    const std::vector<Lanes> rows = passes(machine, src, first, std::min(step, src.valid_cols - first));
    for (int i = 0; !machine.manual && i < std::ssize(rows); ++i)
      machine.write_lanes(tmp.at(i, 0), s, rows[i]);
    machine.write_lanes(dst.at(0, first), s, rows[0]);
  }
  if (machine.a2a3_device()) machine.copy(dst.address, tmp.address, up32(src.valid_cols * s));
}

}  // namespace oracle::model::columns

namespace oracle::model {

void column_reduce(Machine& machine, const Instruction& instruction) {
  if (!columns::check(machine, instruction)) return;
  if (is_int64(instruction.ins[0].type)) return int64::reduce_columns(machine, instruction);
  columns::accumulate(machine, instruction, !machine.a2a3_device());
}

void column_total(Machine& machine, const Instruction& instruction) {
  if (!columns::check(machine, instruction)) return;
  const Tile& src = instruction.ins[0];
  if (is_int64(src.type)) return int64::reduce_columns(machine, instruction);
  const bool binary = instruction.is("isBinary", "true") && !(machine.a2a3_device() && src.valid_rows == 1);
  if (binary) return columns::binary_sum(machine, src, instruction.ins.back(), instruction.outs[0]);
  columns::accumulate(machine, instruction, machine.register_device());
}

}  // namespace oracle::model
