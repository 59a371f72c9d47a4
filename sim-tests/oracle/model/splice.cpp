// The instructions that join two rows or part them: TCONCAT with counts, and interleaving.
#include "oracle/model/models.hpp"

namespace oracle::model::splices {

bool check_concatenation(const Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  for (const Tile& tile : {instruction.ins[0], instruction.ins[1], dst}) rules.refuse_if(!tile.nd());
  rules.share_type({instruction.ins[0], instruction.ins[1], dst});
  std::vector<Tile> counts = {instruction.ins[2], instruction.ins[3]};
  if (instruction.outs.size() == 2) counts.push_back(instruction.outs[1]);
  for (const Tile& count : counts) {
    rules.reject_if(is_float(count.type) || count.type != counts[0].type);
    rules.reject_if(!count.nd() && !(count.dn() && count.cols == 1));
  }
  rules.unspecified_if(counts.back().type != counts[1].type);
  for (const Tile& tile : instruction.data())
    rules.unspecified_if(tile.valid_rows != dst.valid_rows || tile.valid_cols == 0);
  rules.refuse_if(!machine.profile.a2a3 && dst.elem_bytes() == 2 && dst.rows * dst.cols > 65536);
  return rules.enforce(dst.valid_rows == 0);
}

/// The elements that row `r` takes from one source, if `room` are left.
int run_length(const Machine& machine, const Tile& counts, int r, int room) {
  const Alu alu{machine, counts.type};
  const double bytes = alu.value(machine.get(counts, r, 0));
  alu.refuse_if(bytes < 0);
  return static_cast<int>(std::min<double>(bytes / counts.elem_bytes(), room));
}

void check_runs_on_a2a3(const Machine& machine, Type type, int from_a, int from_b) {
  const bool aligned = from_a % block_elems(type) == 0;
  const int lanes = chunk_elems(type);
  Alu{machine, type}.refuse_if(from_a == 0 || from_a > lanes || (aligned && (from_b == 0 || from_b > lanes)));
  if (from_b > lanes) throw Unspecified{};
}

void copy_run(Machine& machine, const Tile& dst, int r, int first, const Tile& src, int count) {
  if (machine.a2a3_device() && dst.elem_bytes() == 1 && first % 32 == 0) count = round_up(count, 2);
  for (int c = 0; c < count; ++c) machine.set(dst, r, first + c, machine.get(src, r, c));
}

bool check_interleaving(const Machine& machine, const Instruction& instruction, const Tile& region) {
  const bool splits_one = instruction.ins.size() == 1;
  Rules rules = movement_rules(machine, instruction, region);
  rules.share_type(instruction.data());
  for (const Tile& tile : instruction.data()) {
    const bool is_half = splits_one && tile.valid_cols == region.valid_cols / 2;
    rules.unspecified_if(tile.valid_rows != region.valid_rows ||
                         (tile.valid_cols != region.valid_cols && !is_half));
  }
  rules.refuse_if(region.valid_cols < 2);
  rules.refuse_if(instruction.op == "tinterleave" && region.valid_cols % (2 * chunk_elems(region.type)) == 1);
  return rules.enforce(region.valid_rows == 0);
}

}  // namespace oracle::model::splices

namespace oracle::model {

void tconcatidx(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  if (!splices::check_concatenation(machine, instruction)) return;
  for (int r = 0; r < dst.valid_rows; ++r) {
    const int from_a = splices::run_length(machine, instruction.ins[2], r, dst.valid_cols);
    const int from_b = splices::run_length(machine, instruction.ins[3], r, dst.valid_cols - from_a);
    if (machine.a2a3_device()) splices::check_runs_on_a2a3(machine, dst.type, from_a, from_b);
    // Without a first element from a, the bytes of two tiles at one address need not meet.
    if (r == 0 && from_a == 0 && dst.address == a.address) throw Unspecified{};
    splices::copy_run(machine, dst, r, 0, a, from_a);
    splices::copy_run(machine, dst, r, from_a, instruction.ins[1], from_b);
    if (instruction.outs.size() == 1) continue;
    const Tile& total = instruction.outs[1];
    const Bits bytes = static_cast<Bits>(from_a + from_b) * total.elem_bytes();
    Alu{machine, total.type}.refuse_if(bytes > highest(total.type));
    machine.set(total, r, 0, bytes);
  }
  spoiled_by_overlap(machine, instruction);
}

void interleave(Machine& machine, const Instruction& instruction) {
  const std::vector<Tile>& sources = instruction.ins;
  const Tile& region = sources[0];
  if (!splices::check_interleaving(machine, instruction, region) || spoiled_by_overlap(machine, instruction))
    return;
  const int half = region.valid_cols / 2;
  const bool joins = instruction.op == "tinterleave";
  const int cols = joins ? region.valid_cols : half * static_cast<int>(sources.size());
  for (int side = 0; side < 2; ++side) {
    for (int r = 0; r < region.valid_rows; ++r) {
      for (int c = 0; c < cols; ++c) {
        machine.set(instruction.outs[side], r, c,
                    joins ? machine.get(sources[c % 2], r, side * half + c / 2)
                          : machine.get(sources[c / half], r, c % half * 2 + side));
      }
    }
  }
}

}  // namespace oracle::model
