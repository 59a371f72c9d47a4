// Compares and selects, and TPRELU, which a2a3 builds from them.
#include "oracle/model/models.hpp"

namespace oracle::model::masks {

struct Comparison {
  std::string mode;
  Type type;
  const Tile& a;
  const Tile* b;  ///< Null for a scalar.
  Bits scalar;

  bool holds(Bits left, Bits right) const {
    if (is_int64(type)) return holds_between(int64::rank(type, left), int64::rank(type, right));
    return holds_between(value_of(type, left), value_of(type, right));
  }

  template <typename Number>
  bool holds_between(Number x, Number y) const {
    if (mode[0] == 'l') return x < y || (mode[1] == 'e' && x == y);
    if (mode[0] == 'g') return x > y || (mode[1] == 'e' && x == y);
    return (x == y) == (mode[0] == 'e');
  }

  /// Reads past the tiles' ends if the column or the pitches lead there.
  bool at(const Machine& machine, int r, int c) const {
    const int s = a.elem_bytes();
    if (b == nullptr) return holds(machine.read(a.at(r, c), s), scalar);
    const bool swaps = machine.register_device() && s == 4;
    const int shared = c / machine.lanes(type) % 2 == 0 ? a.pitch() : b->pitch();
    const auto element = [&](const Tile& tile) {
      return machine.read(tile.address + r * (swaps ? shared : tile.pitch()) + c * s, s);
    };
    return holds(element(a), element(*b));
  }
};

/// Writes `bits` bits for each row, of which the first `real` are results and the rest are 0.
void write_mask(Machine& machine, const Comparison& comparison, const Tile& mask, int rows, int real,
                int bits) {
  if (bits / 8 > mask.pitch() || rows > mask.rows) throw Unspecified{};
  for (int r = 0; r < rows; ++r) {
    Lanes bytes(bits / 8);
    for (int c = 0; c < real; ++c) bytes[c / 8] |= Bits{comparison.at(machine, r, c)} << (c % 8);
    machine.write_lanes(mask.at(r, 0), 1, bytes);
  }
}

void compare_on_a2a3(Machine& machine, Comparison comparison, const Tile& mask, int rows, int cols) {
  const bool inverts = comparison.mode == "ne";
  if (inverts || comparison.type == Type::i32) comparison.mode = "eq";
  if (size_of(comparison.type) == 2) comparison.type = Type::f16;
  const int bits = round_up(cols, chunk_elems(comparison.type));
  write_mask(machine, comparison, mask, rows, bits, bits);
  for (int i = 0; inverts && i < rows * mask.pitch(); ++i) machine.ub.at(mask.address + i) ^= 0xFF;
}

void compare_int64(Machine& machine, const Comparison& comparison, const Tile& mask, int rows, int cols) {
  write_mask(machine, comparison, mask, rows, int64::computed_cols(machine, cols), 256);
  // The bits of the valid columns that are not computed are not stated.
  for (int r = 0; r < rows && cols > 64; ++r)
    machine.clobber(mask.at(r, 0) + 8, std::min(ceil_div(cols, 8), 32) - 8);
}

bool is_set(const Machine& machine, int row_address, int bit) {
  return (machine.read(row_address + bit / 8, 1) >> (bit % 8) & 1) != 0;
}

void select(Machine& machine, const Tile& mask, const Tile& dst, const Tile& a, const Tile* b, Bits scalar) {
  const bool register_tsel = machine.register_device() && b != nullptr;
  const bool half_steps = register_tsel && dst.elem_bytes() == 1 && !machine.is_dev();
  if (dst.valid_rows > mask.rows || dst.valid_cols > 8 * mask.pitch()) throw Unspecified{};
  for (int r = 0; r < dst.valid_rows; ++r) {
    const int row_address = mask.address + r * (register_tsel ? mask.cols : mask.pitch());
    for (int c = 0; c < dst.valid_cols; ++c) {
      const bool first = is_set(machine, row_address, half_steps ? c / 256 * 128 + c % 256 : c);
      machine.set(dst, r, c, first ? machine.get(a, r, c) : b != nullptr ? machine.get(*b, r, c) : scalar);
    }
  }
}

void select_int64(Machine& machine, const Instruction& instruction, const Tile* b) {
  const Tile& mask = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  if (dst.valid_rows > mask.rows || dst.valid_cols > 8 * mask.pitch()) throw Unspecified{};
  const int step = machine.register_device() && b != nullptr ? mask.cols : mask.pitch();
  int64::Stores stores(machine, instruction);
  stores.fill_dst([&](int r, int c) {
    const Bits first = stores.get(instruction.ins[1], r, c);
    const Bits second = b != nullptr ? stores.get(*b, r, c) : instruction.scalar;
    return is_set(machine, mask.address + r * step, c) ? first : second;
  });
}

void leave_mask_address(Machine& machine, int tmp, const Tile& mask, const Tile& dst) {
  machine.write_lanes(tmp, 4, Lanes(8 / dst.elem_bytes(), mask.at(dst.valid_rows - 1, 0)));
}

bool same_tile_type(const Tile& a, const Tile& b) {
  return a.same_shape(b) && a.pad == b.pad && a.dynamic_rows == b.dynamic_rows &&
         a.dynamic_cols == b.dynamic_cols && (a.dynamic_rows || a.valid_rows == b.valid_rows) &&
         (a.dynamic_cols || a.valid_cols == b.valid_cols);
}

/// `region` is the tile whose valid region is used.
Rules rules_of(const Machine& machine, const Instruction& instruction, const std::vector<Tile>& values,
               const Tile& region, const Tile& mask) {
  Rules rules(machine, instruction);
  rules.share_type(values);
  for (const Tile& tile : values) {
    rules.reject_if(!tile.nd());
    rules.agree(tile, region);
    rules.unspecified_if(tile.oversized() || region.valid_cols > tile.cols || region.valid_rows > tile.rows);
  }
  rules.reject_if(!mask.nd() || is_float(mask.type));
  rules.refuse_if(region.valid_cols == 0 && region.valid_rows > 0);
  // A select reads the rows that it needs, and no sheet says that it checks the mask's height.
  if (instruction.op == "tsel" || instruction.op == "tsels") {
    rules.unspecified_if(mask.valid_rows != region.valid_rows);
  } else {
    rules.agree_rows(mask, region);
  }
  return rules;
}

}  // namespace oracle::model::masks

namespace oracle::model {

void compare(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& mask = instruction.outs[0];
  const Tile* second = instruction.ins.size() == 2 ? &instruction.ins[1] : nullptr;
  const bool takes_first = second != nullptr && instruction.op == "tcmps";
  const masks::Comparison comparison{instruction.attribute("cmpMode", "eq"), a.type, a,
                                     takes_first ? nullptr : second,
                                     takes_first ? machine.get(*second, 0, 0) : instruction.scalar};
  Rules rules =
      masks::rules_of(machine, instruction, takes_first ? std::vector{a} : instruction.ins, a, mask);
  rules.unspecified_if(takes_first && (second->type != a.type || !second->nd() || second->empty()));
  rules.require(!machine.profile.a2a3 || mask.elem_bytes() == 1);
  // The manual has rules of its own for a5, and admits a2a3's fallback for i32.
  const bool ordered = comparison.mode != "eq" && comparison.mode != "ne";
  rules.unspecified_if(machine.manual && (!machine.profile.a2a3 || (a.type == Type::i32 && ordered)));
  if (!rules.enforce(a.valid_rows == 0)) return;

  const int rows = a.valid_rows;
  const int cols = a.valid_cols;
  if (machine.a2a3_device()) return masks::compare_on_a2a3(machine, comparison, mask, rows, cols);
  if (machine.manual) {
    // The manual leaves the packing open, so only whole bytes of results are expected.
    masks::write_mask(machine, comparison, mask, rows, cols / 8 * 8, cols / 8 * 8);
    for (int r = 0; r < rows; ++r) machine.clobber(mask.at(r, cols / 8), mask.pitch() - cols / 8);
    return;
  }
  if (is_int64(a.type)) return masks::compare_int64(machine, comparison, mask, rows, cols);
  const int unit = machine.profile.register_bytes / std::min(2, a.elem_bytes());
  masks::write_mask(machine, comparison, mask, rows, cols, round_up(cols, unit));
}

void select(Machine& machine, const Instruction& instruction) {
  const Tile& mask = instruction.ins[0];
  const Tile& a = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  const Tile* b = instruction.scalar_type() ? nullptr : &instruction.ins[2];
  std::vector<Tile> values = instruction.data();
  values.erase(values.begin());
  Rules rules = masks::rules_of(machine, instruction, values, dst, mask);
  rules.unspecified_if(dst.valid_cols > a.valid_cols && (a.dynamic_cols || dst.dynamic_cols));
  rules.require(b == nullptr || (masks::same_tile_type(a, dst) && masks::same_tile_type(*b, dst)));
  const bool runs = rules.enforce(dst.valid_rows == 0);
  if (is_int64(dst.type)) return masks::select_int64(machine, instruction, b);
  masks::select(machine, mask, dst, a, b, instruction.scalar);
  if (!machine.a2a3_device()) return;
  const int tmp = instruction.ins.back().address;
  if (b == nullptr) machine.write(tmp, dst.elem_bytes(), instruction.scalar);
  if (b != nullptr && runs) masks::leave_mask_address(machine, tmp, mask, dst);
}

void tprelu(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  Rules rules = elementwise_rules(machine, instruction, Like::none);
  rules.refuse_if(dst.valid_cols == 0 && dst.valid_rows > 0);
  // The compare inside covers a's region. What it does if just one of the two regions is empty is not stated.
  rules.unspecified_if(machine.a2a3_device() &&
                       (a.valid_cols == 0 ? !dst.empty() : dst.empty() && !a.empty()));
  if (!rules.enforce(dst.valid_rows == 0)) return;
  forbid_in_place(machine, instruction);
  map_lanes(machine, {machine, dst.type}, machine.a2a3_device() ? lane::mul : lane::leaky, dst, a,
            instruction.ins[1]);
  if (!machine.a2a3_device()) return;
  const Tile& mask = instruction.ins.back();
  masks::compare_on_a2a3(machine, {"gt", a.type, a, nullptr, 0}, mask, a.valid_rows, a.valid_cols);
  masks::select(machine, mask, dst, a, &dst, 0);
  masks::leave_mask_address(machine, mask.at(dst.valid_rows, 0), mask, dst);
}

}  // namespace oracle::model
