// The instructions that apply one lane function to a region, and TEXPANDS.
#include "oracle/model/models.hpp"

namespace oracle::model::elementwise {

/// A DN tile whose valid elements lie side by side, which is all that an instruction blind to layouts can
/// use.
bool is_dense_dn(const Tile& tile) {
  return tile.dn() && !tile.dynamic_cols && tile.valid_cols == tile.cols &&
         (tile.cols == 1 || tile.valid_rows == tile.rows);
}

void check_regions(Rules& rules, const std::vector<Tile>& sources, const Tile& dst) {
  bool wider_than_all = true;
  for (const Tile& src : sources) {
    rules.agree(src, dst);
    wider_than_all = wider_than_all && dst.valid_cols > src.valid_cols;
    rules.unspecified_if(src.oversized() && !dst.oversized());
  }
  rules.require_shape(!wider_than_all);
  rules.require(!dst.oversized() || dst.empty());
  // Two static sources that differ might be illegal even where dst lets each of them pass.
  const Tile& a = sources.front();
  const Tile& b = sources.back();
  rules.unspecified_if(dst.dynamic_rows && !a.dynamic_rows && !b.dynamic_rows &&
                       a.valid_rows != b.valid_rows);
  rules.unspecified_if(dst.dynamic_cols && !a.dynamic_cols && !b.dynamic_cols &&
                       a.valid_cols != b.valid_cols);
}

void check_layouts(Rules& rules, const Machine& machine, const Instruction& instruction, Like like) {
  bool all_nd = true;
  bool all_dense = true;
  for (const Tile& tile : instruction.data()) {
    all_nd = all_nd && tile.nd();
    all_dense = all_dense && is_dense_dn(tile);
    rules.refuse_if(tile.boxed());
  }
  if (like == Like::none) return rules.reject_if(!all_nd);
  if (like == Like::tdivs || like == Like::tcvt) return rules.refuse_if(!all_nd);
  if (like != Like::tadds) return rules.require(all_nd);
  rules.refuse_quirk_if(!all_nd && !all_dense);
  rules.unspecified_if(!all_nd && rules.mismatched());
  if (machine.manual) {
    rules.require(all_nd);
    rules.unspecified_if(!all_nd && instruction.mnemonic() != "tadds");
  }
}

void check_a2a3_corners(Rules& rules, const Instruction& instruction, Like like) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int cols = dst.valid_cols;
  const int lanes = chunk_elems(dst.type);
  if (like == Like::tcvt || like == Like::texp) return;
  bool several_rows = false;
  for (const Tile& tile : instruction.data()) several_rows = several_rows || tile.rows > 1;
  if (cols * dst.elem_bytes() >= 65536 && several_rows) {
    rules.refuse_quirk_if(true);
    rules.unspecified_if(dst.valid_rows < 2);
  }
  const bool long_stride = (cols > lanes || cols == 128) && src.pitch() != dst.pitch() &&
                           std::max(src.pitch(), dst.pitch()) >= 8192;
  const bool by_columns =
      std::max(src.rows, dst.rows) > dst.pitch() / 256 && dst.rows <= lanes && !is_flat(src, dst);
  // Integer divides run on the scalar unit, and a widening TAXPY has a loop of its own.
  const bool shares_the_loop =
      (like == Like::tadds && src.type == dst.type) || (like == Like::tdivs && is_float(dst.type));
  const bool refused = shares_the_loop && long_stride && by_columns;
  rules.refuse_quirk_if(refused);
  // Some of these instructions give up on a mismatch before they reach the loop.
  rules.unspecified_if(refused && rules.mismatched());
  rules.unspecified_if(like == Like::none && std::max(src.pitch(), dst.pitch()) >= 8192);
}

/// Judges a dst that lies whole rows into a source, or before it. An unsafe one leaves no stated bits.
void judge_shifted_rows(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  for (const Tile& src : instruction.sources()) {
    const int ahead = src.address - dst.address;
    if (ahead == 0 || !dst.nd() || src.pitch() != dst.pitch() || ahead % dst.pitch() != 0 ||
        std::abs(ahead) >= dst.valid_rows * dst.pitch()) {
      continue;
    }
    const bool safe =
        machine.profile.a2a3 && may_shift_rows(row_of(instruction).lane) && ahead > 0 && dst.pitch() >= 256;
    machine.expect("operand-overlap", !safe);
    for (int r = 0; !safe && r < dst.valid_rows; ++r)
      machine.clobber(dst.at(r, 0), dst.valid_cols * dst.elem_bytes());
  }
}

}  // namespace oracle::model::elementwise

namespace oracle::model {

Rules elementwise_shapes(Machine& machine, const Instruction& instruction, Like like) {
  Rules rules(machine, instruction);
  elementwise::check_regions(rules, instruction.sources(), instruction.outs[0]);
  if (rules.mismatched() && !instruction.outs[0].empty()) machine.expect("shape-mismatch", true);
  elementwise::check_layouts(rules, machine, instruction, like);
  if (machine.profile.a2a3) elementwise::check_a2a3_corners(rules, instruction, like);
  return rules;
}

Rules elementwise_rules(Machine& machine, const Instruction& instruction, Like like) {
  Rules rules = elementwise_shapes(machine, instruction, like);
  rules.share_type(instruction.data());
  const Alu alu = alu_of(machine, instruction, instruction.outs[0].type);
  if (alu.precise && alu.type == Type::f16 && row_of(instruction).model != remainder) {
    rules.refuse_if(machine.saturate || (machine.is_dev() && row_of(instruction).lane == lane::div));
  }
  return rules;
}

bool idles(const Machine& machine, Rules& rules) {
  if (!machine.profile.a2a3 || !rules.mismatched()) return false;
  rules.unspecified_if(machine.manual);
  return true;
}

void forbid_in_place(Machine& machine, const Instruction& instruction) {
  for (const Tile& src : instruction.sources()) {
    if (!machine.profile.a2a3 || src.address != instruction.outs[0].address) continue;
    if (machine.manual) throw Unspecified{};
    machine.expect("operand-overlap", true);
  }
}

bool spoiled_by_overlap(Machine& machine, const Instruction& instruction) {
  if (instruction.outs[0].address != instruction.ins[0].address) return false;
  if (machine.manual) throw Unspecified{};
  machine.expect("operand-overlap", true);
  for (const Tile& dst : instruction.outs) machine.clobber(dst.address, dst.bytes());
  return true;
}

void map_lanes(Machine& machine, const Alu& alu, Lane lane, const Tile& dst, const Tile& a, const Tile& b) {
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      machine.set(dst, r, c, lane(alu, machine.get(a, r, c), machine.get(b, r, c)));
    }
  }
}

void map_lanes(Machine& machine, const Alu& alu, Lane lane, const Tile& dst, const Tile& a, Bits b) {
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) machine.set(dst, r, c, lane(alu, machine.get(a, r, c), b));
  }
}

void run_with_scalar(Machine& machine, const Instruction& instruction, const Rules& rules, Lane lane,
                     Bits scalar, bool idle) {
  const Tile& dst = instruction.outs[0];
  const Alu alu = alu_of(machine, instruction, dst.type);
  const bool runs = rules.enforce(dst.empty()) && !idle;
  if (is_int64(dst.type)) return int64::elementwise(machine, instruction);
  if (runs) {
    map_lanes(machine, alu, lane, dst, instruction.ins[0], scalar);
    return elementwise::judge_shifted_rows(machine, instruction);
  }
  // Whether a bad scalar is refused when no lane uses it is not stated.
  try {
    lane(alu, bits_of(dst.type, 1), scalar);
  } catch (const Refusal&) {
    throw Unspecified{};
  }
}

void two_tiles(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  if (!elementwise_rules(machine, instruction, Like::tmax).enforce(dst.empty())) return;
  if (is_int64(dst.type)) return int64::elementwise(machine, instruction);
  map_lanes(machine, alu_of(machine, instruction, dst.type), row_of(instruction).lane, dst,
            instruction.ins[0], instruction.ins[1]);
  elementwise::judge_shifted_rows(machine, instruction);
}

Tile without_skipped_chunks(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  Tile dst = with_even_bytes(machine, instruction.outs[0]);
  const int chunk = chunk_elems(dst.type);
  const int lanes = instruction.op == "tnot" ? 128 : chunk;
  const bool skips = machine.a2a3_device() && (src.rows > 255 || src.pitch() >= 8192) && dst.rows <= lanes &&
                     dst.rows > dst.pitch() / 256 && !is_flat(src, instruction.outs[0]);
  if (skips && dst.valid_cols >= chunk) {
    machine.expect("device-quirk", true);
    dst.valid_cols %= chunk;
  }
  return dst;
}

void one_tile(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  if (!elementwise_rules(machine, instruction, Like::texp).enforce(dst.empty())) return;
  map_lanes(machine, alu_of(machine, instruction, dst.type), row_of(instruction).lane,
            without_skipped_chunks(machine, instruction), instruction.ins[0], 0);
}

void with_scalar(Machine& machine, const Instruction& instruction) {
  run_with_scalar(machine, instruction, elementwise_rules(machine, instruction, Like::tadds),
                  row_of(instruction).lane, instruction.scalar);
}

void expand(Machine& machine, const Tile& dst, Bits scalar) {
  const auto fill = [&](int address, int count) {
    if (machine.a2a3_device() && dst.elem_bytes() == 1) count = round_up(count, 2);
    machine.write_lanes(address, dst.elem_bytes(), Lanes(count, scalar));
  };
  if (machine.a2a3_device() && !(dst.dn() ? dst.dynamic_rows : dst.dynamic_cols)) {
    fill(dst.address, dst.valid_rows * dst.valid_cols);
  } else if (dst.dn()) {
    for (int c = 0; c < dst.valid_cols; ++c) fill(dst.at(0, c), dst.valid_rows);
  } else {
    for (int r = 0; r < dst.valid_rows; ++r) fill(dst.at(r, 0), dst.valid_cols);
  }
}

void texpands(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.require_type(dst.type);
  rules.refuse_if(dst.boxed());
  if (machine.manual && !machine.profile.a2a3) {
    rules.require(dst.nd());
    rules.unspecified_if(!dst.nd() && !machine.is_a5());
  }
  if (!rules.enforce(dst.empty())) return;
  if (!is_int64(dst.type)) return expand(machine, dst, instruction.scalar);
  int64::Stores(machine, instruction).fill_dst([&](int, int) { return instruction.scalar; });
}

}  // namespace oracle::model
