// MGATHER and MSCATTER.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::tables {

struct Table {
  int start = 0;  ///< In elements, like `step`.
  int entries = 1;
  int step = 1;
  bool by_rows = false;
  std::string out_of_bounds;

  /// The byte offset of an entry, or -1 if there is none.
  int offset_of(Bits index, int elem_bytes) const {
    if (index >= static_cast<Bits>(entries)) {
      if (out_of_bounds != "clamp" && out_of_bounds != "wrap") return -1;
      index = out_of_bounds == "clamp" ? entries - 1 : index % entries;
    }
    return (start + static_cast<int>(index) * step) * elem_bytes;
  }
};

Table table_of(const Machine& machine, const Instruction& instruction, const Tile& data,
               const char* bounds_key) {
  const GlobalView& view = instruction.view.value();
  const int last = static_cast<int>(view.sizes.size()) - 1;
  Table table;
  table.by_rows = !instruction.is("coalesce", "elem");
  table.out_of_bounds = instruction.attribute(bounds_key, "undefined");
  for (int axis = 0; axis <= last; ++axis) {
    table.start += view.offsets[axis] * view.strides[axis];
    if (!table.by_rows || (machine.profile.a2a3 ? axis < last : axis == last - 1))
      table.entries *= view.sizes[axis];
  }
  if (table.by_rows) table.step = machine.profile.a2a3 ? view.strides[last - 1] : data.valid_cols;
  return table;
}

Rules rules_of(const Machine& machine, const Instruction& instruction, const Tile& data, const Tile& idx,
               const Table& table) {
  const GlobalView& view = instruction.view.value();
  Rules rules(machine, instruction);
  rules.require_type(data.type);
  rules.require_type(view.type);
  rules.require(data.type == view.type && is_index(idx.type, 4));
  rules.refuse_if(!data.nd() || (data.valid_cols == 0 && data.valid_rows > 0));
  if (!table.by_rows) {
    rules.refuse_if(!idx.nd());
    rules.agree(idx, data);
    rules.unspecified_if(rules.mismatched() &&
                         (idx.dynamic_rows || idx.dynamic_cols || data.dynamic_rows || data.dynamic_cols));
    return rules;
  }
  const bool across = idx.nd() && idx.valid_rows == 1 && idx.valid_cols == data.valid_rows;
  const bool down = idx.dn() && idx.valid_cols == 1 && idx.valid_rows == data.valid_rows;
  rules.unspecified_if(!across && !(down && !machine.profile.a2a3));
  rules.unspecified_if(view.sizes.back() != data.valid_cols);
  rules.unspecified_if(machine.manual && table.step != view.strides[view.strides.size() - 2]);
  return rules;
}

/// The entry's byte offset for element (r, c), or -1 if its index is out of bounds.
int place_of(const Machine& machine, const Table& table, const Tile& idx, int s, int r, int c) {
  const int entry =
      table.offset_of(table.by_rows ? machine.read(idx.address + 4 * r, 4) : machine.get(idx, r, c), s);
  return entry >= 0 && table.by_rows ? entry + c * s : entry;
}

Bits combined(const Machine& machine, const std::string& atomic, Type type, Bits old, Bits bits) {
  if (atomic == "none") return bits;
  if (atomic == "add") return atomic_sum(machine, type, old, bits);
  Alu{machine, type}.refuse_if(std::isnan(value_of(type, bits)));
  if (std::isnan(value_of(type, old))) throw Unspecified{};
  return Order{type, atomic == "min"}.best_of(old, bits);
}

}  // namespace oracle::model::tables

namespace oracle::model {

void mgather(Machine& machine, const Instruction& instruction) {
  const Tile& idx = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int s = dst.elem_bytes();
  const tables::Table table = tables::table_of(machine, instruction, dst, "gatherOob");
  if (!tables::rules_of(machine, instruction, dst, idx, table).enforce(dst.valid_rows == 0)) return;
  if (dst.address == idx.address)
    machine.expect("operand-overlap", table.by_rows || s != 4 || dst.pitch() != idx.pitch());
  for (int r = 0; r < dst.valid_rows; ++r) {
    int place = -1;
    for (int c = 0; c < dst.valid_cols; ++c) {
      place = tables::place_of(machine, table, idx, s, r, c);
      if (place < 0 && table.out_of_bounds != "zero") throw Unspecified{};
      machine.set(dst, r, c, place < 0 ? 0 : machine.read_gm(place, s));
    }
    if (!machine.a2a3_device() || !table.by_rows || place < 0) continue;
    for (int c = dst.valid_cols; c % block_elems(dst.type) != 0; ++c)
      machine.set(dst, r, c, machine.get(dst, r, 0));
  }
}

void mscatter(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& idx = instruction.ins[1];
  const int s = src.elem_bytes();
  const bool a2a3 = machine.profile.a2a3;
  const std::string atomic = instruction.attribute("scatterAtomicOp", "none");
  const tables::Table table = tables::table_of(machine, instruction, src, "scatterOob");
  Rules rules = tables::rules_of(machine, instruction, src, idx, table);
  if (atomic == "add") rules.require(has(kFloats | kBf16 | kI32 | (a2a3 ? kI8 | kI16 : kU32), src.type));
  if (atomic == "max" || atomic == "min") rules.require(!a2a3 && has(kI32 | kU32 | kF32, src.type));
  if (!rules.enforce(src.valid_rows == 0)) return;

  const bool drops =
      machine.register_device() && atomic == "none" && !instruction.is("scatterConflict", "default");
  for (int r = 0; r < src.valid_rows; ++r) {
    for (int c = 0; c < src.valid_cols; ++c) {
      const int place = tables::place_of(machine, table, idx, s, r, c);
      if (place >= 0) {
        machine.write_gm(
            place, s,
            tables::combined(machine, atomic, src.type, machine.read_gm(place, s), machine.get(src, r, c)));
      } else if (table.out_of_bounds != "skip") {
        if (!drops) throw Unspecified{};
        machine.hazard = true;
      }
    }
  }
}

}  // namespace oracle::model
