// TROWEXPAND, TCOLEXPAND and their arithmetic forms.
#include "oracle/model/models.hpp"

namespace oracle::model::broadcast {

constexpr int kScratchAddress = 184 * 1024;
constexpr int kBatchRows = 240;

/// The two sources by their roles.
struct Sources {
  const Tile& full;
  const Tile& other;
  bool full_first;

  Bits apply(const Alu& alu, Lane lane, Bits from_full, Bits from_other) const {
    return full_first ? lane(alu, from_full, from_other) : lane(alu, from_other, from_full);
  }
};

Sources sources_of(const Instruction& instruction, bool full_first) {
  return {instruction.ins[full_first ? 0 : 1], instruction.ins[full_first ? 1 : 0], full_first};
}

Rules rules_of(const Machine& machine, const Instruction& instruction, const Sources& sources) {
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.share_type(instruction.data());
  rules.reject_if(!dst.nd() || !sources.full.nd());
  rules.unspecified_if(!sources.full.same_region(dst));
  const bool precise = alu_of(machine, instruction, dst.type).precise;
  rules.refuse_if(precise && dst.type == Type::f16 && (machine.saturate || machine.is_dev()));
  return rules;
}

bool a_is_full(const Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& b = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  if (!a.same_region(dst)) return false;
  if (!machine.a2a3_device() || !b.same_region(dst) || instruction.tmp() != nullptr) return true;
  const auto pitch = [](const Tile& tile) { return tile.dn() ? tile.elem_bytes() : tile.pitch(); };
  return pitch(b) <= pitch(a);
}

bool check_rows(const Machine& machine, const Instruction& instruction, const Sources& sources) {
  const Tile& dst = instruction.outs[0];
  const Tile& other = sources.other;
  Rules rules = rules_of(machine, instruction, sources);
  const bool known_form = other.valid_cols == (other.dn() ? 1 : block_elems(other.type));
  rules.reject_if(other.boxed() || !known_form);
  rules.unspecified_if(!known_form && (other.dynamic_cols || dst.empty()));
  rules.refuse_if((other.dn() && other.cols > 1) || (dst.valid_cols == 0 && dst.valid_rows > 0));
  rules.agree_rows(other, dst);
  if (other.nd() && instruction.tmp() != nullptr) {
    rules.require(false);
    rules.unspecified_if(!machine.a2a3_device());
  }
  if (machine.a2a3_device() && other.nd() && dst.valid_rows > 255) {
    // It is not stated whose pitch counts.
    const auto [least, most] = std::minmax({other.pitch(), sources.full.pitch(), dst.pitch()});
    rules.refuse_quirk_if(least > 32);
    rules.unspecified_if(least <= 32 && most > 32);
  }
  return rules.enforce(dst.valid_rows == 0);
}

/// Spreads the column into blocks, batch by batch, and gives the number of rows that are then computed.
int spread_column(Machine& machine, const Instruction& instruction, const Tile& column) {
  const int rows = instruction.outs[0].valid_rows;
  const int blocks = round_up(rows, 8);
  const int batch = rows >= 256 ? kBatchRows : blocks;
  const Span scratch{instruction.tmp() != nullptr ? instruction.tmp()->address : kScratchAddress, 32 * batch};
  for (const Tile& tile : instruction.data()) {
    if (scratch.overlaps({tile.address, tile.bytes() + 8 * tile.pitch()}) && instruction.tmp() == nullptr)
      throw Unspecified{};
  }
  for (int i = 0; i < blocks; ++i) {
    machine.write_lanes(scratch.address + 32 * (i % batch), column.elem_bytes(),
                        Lanes(block_elems(column.type), machine.get(column, i, 0)));
  }
  return rows >= 256 && blocks % kBatchRows == 0 ? blocks : rows;
}

/// The form of TROWEXPAND that turns each element of one row into a block.
bool spreads_a_row(const Tile& src, const Tile& dst) {
  return src.nd() && src.elem_bytes() > 1 && src.rows == 1 && dst.rows == src.cols && dst.pitch() == 32 &&
         src.static_full_shape() && dst.static_full_shape();
}

}  // namespace oracle::model::broadcast

namespace oracle::model {

void trowexpand(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.share_type({src, dst});
  rules.reject_if(!dst.nd() || !(src.nd() || (src.dn() && src.cols == 1)));
  const bool from_row = machine.profile.a2a3 && broadcast::spreads_a_row(src, dst);
  if (!from_row) rules.agree_rows(src, dst);
  rules.refuse_if(dst.valid_cols == 0 && dst.valid_rows > 0);
  rules.unspecified_if(src.empty() != dst.empty() && dst.valid_cols != 0);
  rules.unspecified_if(machine.manual && (src.dn() || from_row));
  if (!rules.enforce(dst.valid_rows == 0)) return;
  if (is_int64(dst.type)) {
    int64::Stores stores(machine, instruction);
    return stores.fill_dst([&](int r, int) { return stores.get(src, r, 0); });
  }
  const int cols = with_even_bytes(machine, dst).valid_cols;
  for (int r = 0; r < dst.valid_rows; ++r) {
    machine.write_lanes(dst.at(r, 0), dst.elem_bytes(),
                        Lanes(cols, from_row ? machine.get(src, 0, r) : machine.get(src, r, 0)));
  }
}

void tcolexpand(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules(machine, instruction);
  rules.share_type({src, dst});
  rules.reject_if(!src.nd() || !dst.nd());
  rules.agree_cols(src, dst);
  rules.unspecified_if((src.empty() && !machine.a2a3_device()) || dst.valid_cols > src.cols);
  if (!rules.enforce(dst.empty() || src.empty())) return;
  if (is_int64(dst.type)) {
    // Whether the source is read again for each row is not stated.
    return int64::Stores(machine, instruction).fill_dst([&](int, int c) { return machine.get(src, 0, c); });
  }
  const int bytes = dst.valid_cols * dst.elem_bytes();
  for (int r = 0; r < dst.valid_rows; ++r) {
    machine.copy(dst.at(r, 0), src.address, machine.a2a3_device() ? up32(bytes) : bytes);
  }
}

void row_broadcast(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  const auto sources = broadcast::sources_of(instruction, broadcast::a_is_full(machine, instruction));
  if (!broadcast::check_rows(machine, instruction, sources)) return;

  Tile full = sources.full;
  if (machine.register_device() && dst.static_full_width() && dst.cols < machine.lanes(dst.type))
    full.cols = dst.cols;
  Tile other = sources.other;
  if (other.nd() && !machine.manual) other.cols = block_elems(other.type);
  const int rows = machine.a2a3_device() && other.dn() ? broadcast::spread_column(machine, instruction, other)
                                                       : dst.valid_rows;

  const Alu alu = alu_of(machine, instruction, dst.type);
  for (int r = 0; r < rows; ++r) {
    Lane lane = row_of(instruction).lane;
    if (r >= dst.valid_rows && lane == lane::expdif) lane = lane::sub;
    Lanes results;
    for (int c = 0; c < dst.valid_cols; ++c) {
      const Bits spread = machine.get(other, r, other.dn() ? 0 : c % block_elems(other.type));
      results.push_back(sources.apply(alu, lane, machine.get(full, r, c), spread));
    }
    for (int c = 0; c < dst.valid_cols; ++c) machine.set(dst, r, c, results[c]);
  }
}

void column_broadcast(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  const auto sources = broadcast::sources_of(instruction, instruction.ins[0].same_region(dst));
  const bool counts_in_a_byte = machine.a2a3_device() && dst.static_full_width();
  const bool long_stride =
      machine.a2a3_device() && dst.valid_rows > 1 && std::max(dst.pitch(), sources.full.pitch()) >= 8192;
  Rules rules = broadcast::rules_of(machine, instruction, sources);
  rules.reject_if(!sources.other.nd());
  rules.agree_cols(sources.other, dst);
  rules.refuse_quirk_if(long_stride);
  rules.unspecified_if((long_stride && !counts_in_a_byte) || sources.other.valid_rows != 1);
  if (!rules.enforce(dst.empty())) return;

  const Alu alu = alu_of(machine, instruction, dst.type);
  const Lane lane = row_of(instruction).lane;
  for (int r = 0; r < (counts_in_a_byte ? dst.valid_rows % 256 : dst.valid_rows); ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      machine.set(
          dst, r, c,
          sources.apply(alu, lane, machine.get(sources.full, r, c), machine.get(sources.other, 0, c)));
    }
  }
}

}  // namespace oracle::model
