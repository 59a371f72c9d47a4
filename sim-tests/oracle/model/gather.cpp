// TGATHER, TSCATTER and TGATHERB.
#include <cmath>

#include "oracle/model/models.hpp"

namespace oracle::model::gathers {

/// Selects the positions `factor*k + offset`.
struct Pattern {
  int factor = 1;
  int offset = 0;
};

Pattern pattern_of(const Instruction& instruction) {
  const std::string bits = instruction.attribute("maskPattern", "").substr(1);
  return {4 / static_cast<int>(std::count(bits.begin(), bits.end(), '1')),
          3 - static_cast<int>(bits.rfind('1'))};
}

/// The address of a flat index, which nothing keeps inside the tile.
int element_at(Machine& machine, const Tile& tile, Bits index) {
  if (index > 1 << 20) throw Unspecified{};
  const int offset = static_cast<int>(index) * tile.elem_bytes();
  machine.hazard = machine.hazard || offset >= tile.bytes();
  return tile.address + offset;
}

void by_index(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& idx = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  const int s = dst.elem_bytes();
  Rules rules = movement_rules(machine, instruction, dst);
  rules.share_type({src, dst});
  rules.reject_if(is_float(idx.type));
  const bool pair = idx.elem_bytes() == 4 ? s > 1 : idx.elem_bytes() == 2 && s <= 2 && !machine.profile.a2a3;
  rules.reject_if(!pair);
  rules.agree(idx, dst);
  rules.unspecified_if(rules.mismatched() &&
                       (idx.dynamic_rows || idx.dynamic_cols || dst.dynamic_rows || dst.dynamic_cols));
  if (!rules.enforce(dst.valid_rows == 0) || (machine.is_kirin() && !machine.manual && s == 1)) return;
  if (is_int64(dst.type)) {
    int64::Stores stores(machine, instruction);
    stores.fill_dst(
        [&](int r, int c) { return machine.read(element_at(machine, src, machine.get(idx, r, c)), s); });
    // A clobbered index may lead anywhere.
    if (stores.land_on(idx)) throw Unspecified{};
    return;
  }
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      const Bits index = machine.get(idx, r, c);
      if (machine.a2a3_device() && s == 2)
        machine.write(instruction.ins[2].address + 4 * (r * dst.cols + c), 4, 2 * index);
      machine.set(dst, r, c, machine.read(element_at(machine, src, index), s));
    }
  }
}

void int64_by_pattern(Machine& machine, const Instruction& instruction, const Pattern& pattern) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  if (src.valid_rows > pattern.factor * dst.rows) throw Unspecified{};
  const int count = int64::computed_cols(machine, src.valid_cols) / pattern.factor;
  int64::Stores stores(machine, instruction);
  for (int r = 0; r < src.valid_rows; ++r) {
    stores.add(dst.at(0, r * dst.cols / pattern.factor), count,
               [&](int k) { return stores.get(src, r, pattern.factor * k + pattern.offset); });
  }
  stores.finish();
}

void by_pattern(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const Pattern pattern = pattern_of(instruction);
  Rules rules = movement_rules(machine, instruction, src);
  require_equal_sizes(rules, src, dst);
  rules.refuse_if(instruction.is("axis", "col"));
  rules.require_shape(!machine.profile.a2a3 || dst.valid_cols == dst.cols);
  rules.unspecified_if(machine.profile.a2a3 && dst.valid_cols != dst.cols &&
                       (dst.dynamic_cols || machine.manual));
  rules.unspecified_if(dst.empty() && !src.empty());
  // Under the manual only the valid region is written, which settles the result where packing fills it.
  rules.unspecified_if(machine.manual && (dst.valid_rows != src.valid_rows || dst.valid_cols != dst.cols ||
                                          src.valid_cols != pattern.factor * dst.cols));
  rules.refuse_quirk_if(is_int64(dst.type) &&
                        (dst.cols != src.valid_cols || (src.valid_cols > 64 && src.valid_rows > 0)));
  if (!rules.enforce(src.valid_rows == 0)) return;
  if (is_int64(dst.type) && !machine.manual) return int64_by_pattern(machine, instruction, pattern);
  Lanes packed;
  for (int r = 0; r < src.valid_rows; ++r) {
    for (int c = pattern.offset; c < src.valid_cols; c += pattern.factor)
      packed.push_back(machine.get(src, r, c));
  }
  if (std::ssize(packed) > std::int64_t{dst.rows} * dst.cols) throw Unspecified{};
  machine.write_lanes(dst.address, dst.elem_bytes(), packed);
}

bool matches(const Machine& machine, Type type, bool greater, Bits element, Type k_type, Bits k) {
  const Alu alu{machine, type};
  double x = alu.value(element);
  double threshold = value_of(k_type, k);
  if (is_float(type) && is_unsigned(k_type) && k >= sign_bit(k_type)) throw Unspecified{};
  if (machine.register_device() && size_of(type) == 4) {
    x = whole(x, Ties::to_even);
    alu.refuse_if(type == Type::f32 && !(x >= -0x1p31 && x < 0x1p31));
    x = static_cast<double>(bits_of(Type::u32, x));
    threshold = static_cast<double>(k);
  } else if (is_float(type)) {
    if (type == Type::f16 && std::fabs(threshold) > 2048 && !machine.profile.a2a3) throw Unspecified{};
    alu.refuse_if(type == Type::f16 && std::fabs(threshold) > 2048);
    threshold = alu.value(bits_of(type, threshold));
  } else {
    threshold = alu.value(k);
  }
  return greater ? x > threshold : x == threshold;
}

void by_comparing(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& k = instruction.ins[1];
  const Tile& tmp = instruction.ins[2];
  const Tile& dst = instruction.outs[0];
  const bool greater = instruction.is("cmpMode", "gt");
  const bool a2a3 = machine.profile.a2a3;
  Rules rules = movement_rules(machine, instruction, src);
  rules.reject_if(!has(kFloats | (!a2a3 ? kI32 | kU32 : greater ? 0 : kI32), src.type));
  // The manual's numbering of later rows is not stated.
  rules.unspecified_if(machine.manual && src.valid_rows > 1);
  if (!rules.enforce(src.valid_rows == 0) || (machine.is_kirin() && !machine.manual)) return;

  const int padded = round_up(src.valid_cols, 64);
  const int cols = machine.register_device() && src.type == Type::f16 ? padded : src.valid_cols;
  const int offset = std::stoi(instruction.attribute("offset", "0"));
  for (int r = 0; r < src.valid_rows; ++r) {
    const Bits threshold = machine.read(k.address + r * k.elem_bytes(), k.elem_bytes());
    Lanes numbers;
    for (int c = 0; c < cols; ++c) {
      const Bits element = machine.read(src.at(r, c), src.elem_bytes());
      if (matches(machine, src.type, greater, element, k.type, threshold))
        numbers.push_back(offset + r * (a2a3 ? src.cols : padded) + c);
    }
    machine.write_lanes(dst.at(r, 0), 4, numbers);
    machine.write(instruction.outs[1].address + 4 * r, 4,
                  numbers.size() * (machine.register_device() ? 4 : 1));
  }
  if (machine.a2a3_device()) {
    const int thresholds =
        src.type == Type::i32 ? 4 * src.rows : round_up(src.valid_rows * src.elem_bytes(), 256);
    machine.clobber(tmp.address, tmp.bytes() + 4 * src.rows * src.cols + thresholds);
  }
}

void zero(Machine& machine, const Tile& tile) {
  machine.write_lanes(tile.address, 1, Lanes(tile.bytes(), 0));
}

void scatter_by_index(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& idx = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  Rules rules = movement_rules(machine, instruction, idx);
  rules.share_type({src, dst});
  rules.require(is_index(idx.type, dst.elem_bytes() >= 4 ? 4 : 2));
  // With no rows, "nothing moves" and "dst is zeroed first" both apply.
  rules.unspecified_if(idx.valid_rows == 0);
  rules.unspecified_if(machine.manual && (dst.empty() || !src.same_region(idx)));
  rules.enforce();
  if (!machine.manual) zero(machine, dst);
  const int cols = is_int64(dst.type) ? int64::computed_cols(machine, idx.valid_cols) : idx.valid_cols;
  for (int r = 0; r < idx.valid_rows; ++r) {
    for (int c = 0; c < cols; ++c) {
      const Bits index = machine.get(idx, r, c);
      if (index >= sign_bit(idx.type)) throw Unspecified{};
      if (machine.manual) {
        machine.set(dst, static_cast<int>(index), c, machine.get(src, r, c));
      } else {
        machine.write(element_at(machine, dst, index), dst.elem_bytes(), machine.get(src, r, c));
      }
    }
  }
}

void scatter_by_pattern(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const Pattern pattern = pattern_of(instruction);
  const bool down = instruction.is("axis", "col");
  Rules rules = movement_rules(machine, instruction, src);
  rules.share_type({src, dst});
  rules.refuse_if(down && machine.profile.a2a3 && dst.elem_bytes() == 1);
  rules.refuse_quirk_if(down && is_int64(dst.type) && pattern.factor > 1);
  // P1111 is TMOV, which reads dst's valid region where the other patterns do not.
  rules.unspecified_if(src.valid_rows == 0 || (pattern.factor == 1 && (down || !dst.same_region(src))));
  rules.unspecified_if(pattern.factor == 1 ? is_int64(dst.type) : machine.manual);
  rules.enforce();
  if (pattern.factor == 1) return tmov(machine, {"tmov", {src}, {dst}});
  zero(machine, dst);
  const int cols = is_int64(dst.type) ? int64::computed_cols(machine, src.valid_cols) : src.valid_cols;

  for (int r = 0; r < src.valid_rows; ++r) {
    for (int c = 0; c < cols; ++c) {
      machine.set(dst, down ? pattern.factor * r + pattern.offset : r,
                  down ? c : pattern.factor * c + pattern.offset, machine.get(src, r, c));
    }
  }
}

}  // namespace oracle::model::gathers

namespace oracle::model {

void tgather(Machine& machine, const Instruction& instruction) {
  if (instruction.outs.size() == 2) return gathers::by_comparing(machine, instruction);
  if (instruction.ins.size() == 1) return gathers::by_pattern(machine, instruction);
  gathers::by_index(machine, instruction);
}

void tscatter(Machine& machine, const Instruction& instruction) {
  if (instruction.ins.size() == 1) return gathers::scatter_by_pattern(machine, instruction);
  gathers::scatter_by_index(machine, instruction);
}

void tgatherb(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& offsets = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  const int row_bytes = dst.valid_cols * dst.elem_bytes();
  const int unit = machine.manual ? dst.elem_bytes() : 32;
  const int count = round_up(row_bytes / unit, machine.a2a3_device() ? 8 : 1);
  Rules rules = movement_rules(machine, instruction, dst);
  rules.require_type(dst.type);
  rules.unspecified_if(offsets.type != Type::u32 || src.type == Type::i64 ||
                       (src.type == Type::bf16 && machine.is_kirin()));
  rules.unspecified_if(offsets.valid_rows != dst.valid_rows || offsets.valid_cols < count);
  rules.refuse_quirk_if(row_bytes % 32 != 0 || (count * unit != row_bytes && dst.valid_rows > 1));
  rules.refuse_quirk_if(machine.is_dev() && dst.valid_cols > machine.lanes(dst.type));
  if (!rules.enforce(dst.valid_rows == 0)) return;
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int j = 0; j < count; ++j) {
      const Bits offset = machine.get(offsets, r, j);
      Alu{machine, dst.type}.refuse_if(offset % unit != 0);
      if (offset + unit > static_cast<Bits>(src.bytes())) throw Unspecified{};
      machine.copy(dst.at(r, 0) + j * unit, src.address + static_cast<int>(offset), unit);
    }
  }
}

}  // namespace oracle::model
