// The models that the table names, and the steps that several of them share.
#pragma once

#include <algorithm>

#include "oracle/model/int64.hpp"
#include "oracle/model/lanes.hpp"
#include "oracle/model/rules.hpp"

namespace oracle::model {

inline Order order_of(const Machine& machine, const Instruction& instruction) {
  return {instruction.ins[0].type, instruction.mnemonic().ends_with("min"), machine.saturate};
}

/// Chunk `k` of `count` consecutive elements. The last chunk may be short.
inline Lanes read_chunk(const Machine& machine, int address, Type type, int count, int k) {
  const int lanes = machine.lanes(type);
  return machine.read_lanes(address + k * lanes * size_of(type), size_of(type),
                            std::min(lanes, count - k * lanes));
}

/// Whether the device can take the elements of both tiles as one run.
inline bool is_flat(const Tile& src, const Tile& dst) {
  return (src.static_full_width() && dst.static_full_width()) || (src.rows == 1 && dst.rows == 1);
}

/// Whose layout rules and refused a2a3 corners an elementwise instruction shares.
enum class Like { tmax, tadds, texp, tdivs, tcvt, none };

/// The region, layout and corner rules of an elementwise instruction, without its types.
Rules elementwise_shapes(Machine& machine, const Instruction& instruction, Like like);
Rules elementwise_rules(Machine& machine, const Instruction& instruction, Like like);

/// Whether a2a3 does nothing, in an instruction that gives up on a run-time mismatch.
bool idles(const Machine& machine, Rules& rules);

/// For an instruction that a2a3 builds from several steps, so that dst may not lie on a source there.
void forbid_in_place(Machine& machine, const Instruction& instruction);

/// For an instruction that allows no overlap. If the first destination starts where the first source does,
/// this expects the finding, leaves every destination unstated and says so.
bool spoiled_by_overlap(Machine& machine, const Instruction& instruction);

/// Whether a2a3 lets the instructions with this lane function write whole rows before a source.
inline bool may_shift_rows(Lane lane) {
  return lane == lane::add || lane == lane::sub || lane == lane::sub_scalar || lane == lane::mul ||
         lane == lane::max || lane == lane::min;
}

/// dst = lane(a, b) over dst's valid region.
void map_lanes(Machine& machine, const Alu& alu, Lane lane, const Tile& dst, const Tile& a, const Tile& b);
void map_lanes(Machine& machine, const Alu& alu, Lane lane, const Tile& dst, const Tile& a, Bits b);

/// Enforces the rules, then applies `lane` to the first source and `scalar`.
void run_with_scalar(Machine& machine, const Instruction& instruction, const Rules& rules, Lane lane,
                     Bits scalar, bool idle = false);

/// The region that an instruction like TEXP computes. a2a3 can skip the full chunks.
Tile without_skipped_chunks(Machine& machine, const Instruction& instruction);

/// The region that a2a3 really computes: an 8-bit row of odd length is one byte longer.
inline Tile with_even_bytes(const Machine& machine, Tile tile) {
  if (machine.a2a3_device() && tile.elem_bytes() == 1) tile.valid_cols = round_up(tile.valid_cols, 2);
  return tile;
}

/// TEXPANDS without its rules.
void expand(Machine& machine, const Tile& dst, Bits scalar);

/// The shape, layout and tmp rules that all row reductions share.
Rules row_rules(const Machine& machine, const Instruction& instruction);

/// The cases of TROWMAX and TROWSUM. All but the first are a2a3's.
enum class RowPath { registers, integers, tree, one_chunk, nothing, through_tmp };
RowPath row_path(const Machine& machine, const Tile& src, const Tile& tmp, const Tile& dst);

/// a2a3's passes over the four static f32 shapes, with the row's lane function.
void reduce_static_shape(Machine& machine, const Instruction& instruction);

void tload(Machine& machine, const Instruction& instruction);
void tstore(Machine& machine, const Instruction& instruction);
void tmov(Machine& machine, const Instruction& instruction);
void tfillpad(Machine& machine, const Instruction& instruction);
void texpands(Machine& machine, const Instruction& instruction);

void column_arg(Machine& machine, const Instruction& instruction);
void row_arg(Machine& machine, const Instruction& instruction);
void part_arg(Machine& machine, const Instruction& instruction);
void column_reduce(Machine& machine, const Instruction& instruction);
void row_max(Machine& machine, const Instruction& instruction);

void two_tiles(Machine& machine, const Instruction& instruction);
void one_tile(Machine& machine, const Instruction& instruction);
void with_scalar(Machine& machine, const Instruction& instruction);

/// The types that TCVT lists as destinations for this source.
TypeSet conversions_from(const Profile& profile, Type from);

void tcvt(Machine& machine, const Instruction& instruction);
void tdivs(Machine& machine, const Instruction& instruction);
void trecip(Machine& machine, const Instruction& instruction);
void trsqrt(Machine& machine, const Instruction& instruction);
void tpow(Machine& machine, const Instruction& instruction);
void tquant(Machine& machine, const Instruction& instruction);
void tdequant(Machine& machine, const Instruction& instruction);

void multiply_add(Machine& machine, const Instruction& instruction);
void rectified(Machine& machine, const Instruction& instruction);
void relu_conversion(Machine& machine, const Instruction& instruction);
void tadddeqrelu(Machine& machine, const Instruction& instruction);
void tpairreducesum(Machine& machine, const Instruction& instruction);
void three_terms(Machine& machine, const Instruction& instruction);

void trowsum(Machine& machine, const Instruction& instruction);
void trowprod(Machine& machine, const Instruction& instruction);
void column_total(Machine& machine, const Instruction& instruction);
void trowexpand(Machine& machine, const Instruction& instruction);
void tcolexpand(Machine& machine, const Instruction& instruction);
void row_broadcast(Machine& machine, const Instruction& instruction);
void column_broadcast(Machine& machine, const Instruction& instruction);
void with_scalar_unless_mismatched(Machine& machine, const Instruction& instruction);
void tlrelu(Machine& machine, const Instruction& instruction);
void taxpy(Machine& machine, const Instruction& instruction);
void tprelu(Machine& machine, const Instruction& instruction);
void bitwise(Machine& machine, const Instruction& instruction);
void part(Machine& machine, const Instruction& instruction);
void remainder(Machine& machine, const Instruction& instruction);
void compare(Machine& machine, const Instruction& instruction);
void select(Machine& machine, const Instruction& instruction);

/// What the instructions that only move data share. `region` is the tile whose valid region is used.
Rules movement_rules(const Machine& machine, const Instruction& instruction, const Tile& region);
void require_equal_sizes(Rules& rules, const Tile& src, const Tile& dst);

/// Orders the values of sort records as sign and magnitude.
std::int64_t sort_rank(Type type, Bits record);

/// Integers wrap in both float modes.
inline Bits atomic_sum(const Machine& machine, Type type, Bits a, Bits b) {
  return add(type, a, b, machine.saturate && is_float(type));
}

void tci(Machine& machine, const Instruction& instruction);
void ttri(Machine& machine, const Instruction& instruction);
void window(Machine& machine, const Instruction& instruction);
void tconcat(Machine& machine, const Instruction& instruction);
void tconcatidx(Machine& machine, const Instruction& instruction);
void interleave(Machine& machine, const Instruction& instruction);
void thistogram(Machine& machine, const Instruction& instruction);
void trandom(Machine& machine, const Instruction& instruction);
void ttrans(Machine& machine, const Instruction& instruction);
void tmov_to_nz(Machine& machine, const Instruction& instruction);
void tmov_to_zn(Machine& machine, const Instruction& instruction);
void nz_window(Machine& machine, const Instruction& instruction);
void tgather(Machine& machine, const Instruction& instruction);
void tscatter(Machine& machine, const Instruction& instruction);
void tgatherb(Machine& machine, const Instruction& instruction);
void tsort32(Machine& machine, const Instruction& instruction);
void tmrgsort(Machine& machine, const Instruction& instruction);
void mgather(Machine& machine, const Instruction& instruction);
void mscatter(Machine& machine, const Instruction& instruction);
void tprefetch(Machine& machine, const Instruction& instruction);

}  // namespace oracle::model
