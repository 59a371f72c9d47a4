// The instructions that generate or rearrange elements without an index tile.
#include "oracle/model/models.hpp"

namespace oracle::model::arrange {

void clobber_tci_tmp(Machine& machine, int tmp, const Tile& dst) {
  const std::vector<Span> spans = dst.elem_bytes() == 2
                                      ? std::vector<Span>{{0, 576}, {1024, 128}, {1536, 256}}
                                      : std::vector<Span>{{0, 256}, {512, dst.valid_cols >= 64 ? 2048 : 256}};
  for (const Span& span : spans) machine.clobber(tmp + span.address, span.bytes);
}

bool check_window(const Machine& machine, const Instruction& instruction, const Tile& small,
                  const Tile& large, int row, int col) {
  const bool inserts = instruction.op == "tinsert";
  const bool a2a3 = machine.profile.a2a3;
  Rules rules = movement_rules(machine, instruction, small);
  if (machine.manual && !inserts && has(kInts, small.type)) {
    rules.require(small.type == large.type);
    rules.unspecified_if(small.type != large.type);
  } else {
    rules.share_type({small, large});
  }
  rules.require(!(machine.manual && a2a3 && inserts));
  rules.fault_if(machine.manual && a2a3 && inserts, "unsupported");
  const bool outside = row + small.valid_rows > large.rows || col + small.valid_cols > large.cols;
  rules.require_shape(!outside && small.rows <= large.rows && small.cols <= large.cols);
  rules.fault_if(outside, "out-of-range");
  const bool one_element =
      !small.dynamic_rows && !small.dynamic_cols && small.valid_rows == 1 && small.valid_cols == 1;
  if (!one_element) {
    rules.require_shape(!machine.a2a3_device() || col * small.elem_bytes() % 32 == 0);
    const bool odd_bytes = small.elem_bytes() == 1 && (small.dynamic_cols || small.valid_cols % 2 == 1);
    const bool bad_width =
        ((a2a3 || machine.is_x90()) && odd_bytes) || (machine.is_x90() && inserts && small.dynamic_cols);
    rules.require_shape(!bad_width);
    rules.unspecified_if(bad_width && machine.manual);
  }
  return rules.enforce(small.valid_rows == 0);
}

void transpose_through_tmp(Machine& machine, const Tile& src, const Tile& tmp, const Tile& dst,
                           int padded_rows) {
  const int s = src.elem_bytes();
  const int width = round_up(src.valid_cols, block_elems(src.type));
  const bool reads_address_0 = padded_rows > src.valid_rows;
  if (reads_address_0 && tmp.address < width * s) throw Unspecified{};
  machine.hazard = reads_address_0 && dst.address < width * s;
  for (int c = 0; c < width; ++c) {
    for (int r = 0; r < padded_rows; ++r) {
      const Bits bits = r < src.valid_rows ? machine.get(src, r, c) : machine.read(c * s, s);
      machine.write(tmp.address + (c * padded_rows + r) * s, s, bits);
    }
  }
  for (int c = 0; c < src.valid_cols; ++c) {
    machine.copy(dst.at(c, 0), tmp.address + c * padded_rows * s, up32(src.valid_rows * s));
  }
}

/// Whether an element of the transpose lies on a valid one of src.
bool lands_on_source(const Tile& src, const Tile& dst) {
  for (int c = 0; c < src.valid_cols; ++c) {
    const Span written{dst.at(c, 0), src.valid_rows * src.elem_bytes()};
    for (int r = 0; r < src.valid_rows; ++r) {
      if (written.overlaps({src.at(r, 0), src.valid_cols * src.elem_bytes()})) return true;
    }
  }
  return false;
}

}  // namespace oracle::model::arrange

namespace oracle::model {

Rules movement_rules(const Machine& machine, const Instruction& instruction, const Tile& region) {
  Rules rules(machine, instruction);
  for (const Tile& tile : instruction.data()) rules.refuse_if(!tile.nd());
  rules.refuse_if(region.valid_cols == 0 && region.valid_rows > 0);
  return rules;
}

void tci(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  Rules rules = movement_rules(machine, instruction, dst);
  rules.require_type(dst.type);
  rules.require(dst.rows == 1);
  rules.refuse_if(dst.valid_cols == 0);
  rules.unspecified_if(machine.manual && dst.valid_rows == 0);
  const bool through_tmp = machine.a2a3_device() && instruction.tmp() != nullptr;
  rules.require(!through_tmp || !is_unsigned(dst.type));
  rules.enforce();
  const bool descending = instruction.is("descending", "true");
  // The mask of the partial chunk stays in force while the full ones are negated.
  const int tail = dst.valid_cols % 128;
  const bool masked = dst.elem_bytes() == 2 && tail != 0 && dst.cols % 128 == 0 && dst.cols <= 32640;
  for (int j = 0; j < dst.valid_cols; ++j) {
    Bits number = descending && !through_tmp ? instruction.scalar - j : instruction.scalar + j;
    if (descending && through_tmp && !(masked && j % 128 >= tail)) number = 0 - number;
    machine.set(dst, 0, j, number & all_ones(dst.type));
  }
  if (through_tmp) arrange::clobber_tci_tmp(machine, instruction.ins[0].address, dst);
}

void ttri(Machine& machine, const Instruction& instruction) {
  const Tile& dst = instruction.outs[0];
  Rules rules = movement_rules(machine, instruction, dst);
  rules.require_type(dst.type);
  if (!rules.enforce(dst.valid_rows == 0)) return;
  const bool upper = instruction.is("upperOrLower", "1");
  const int diagonal = static_cast<int>(value_of(Type::i32, instruction.scalar));
  if (is_int64(dst.type)) {
    return int64::Stores(machine, instruction).fill_dst([&](int r, int c) {
      return Bits{upper ? c >= r + diagonal : c <= r + diagonal};
    });
  }
  const int limit = round_up(dst.valid_cols, machine.register_device() ? machine.lanes(dst.type) : 1);
  const auto fill = [&](int r, int count, bool one) {
    machine.write_lanes(dst.at(r, 0), dst.elem_bytes(), Lanes(count, bits_of(dst.type, one ? 1 : 0)));
  };
  for (int r = 0; r < dst.valid_rows; ++r) fill(r, dst.valid_cols, upper);
  for (int r = 0; r < dst.valid_rows; ++r)
    fill(r, std::clamp(r + diagonal + (upper ? 0 : 1), 0, limit), !upper);
}

void window(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  if (src.layout == Layout::nz && dst.layout == Layout::nz) return nz_window(machine, instruction);
  const bool inserts = instruction.op == "tinsert";
  const Tile& small = inserts ? src : dst;
  const int row = instruction.corner.row % 65536;
  const int col = instruction.corner.col % 65536;
  if (machine.manual && (row != instruction.corner.row || col != instruction.corner.col)) throw Unspecified{};
  if (!arrange::check_window(machine, instruction, small, inserts ? dst : src, row, col)) return;
  for (int r = 0; r < small.valid_rows; ++r) {
    for (int c = 0; c < small.valid_cols; ++c) {
      if (inserts) machine.set(dst, row + r, col + c, machine.get(src, r, c));
      if (!inserts) machine.set(dst, r, c, machine.get(src, row + r, col + c));
    }
  }
}

void tconcat(Machine& machine, const Instruction& instruction) {
  const Tile& a = instruction.ins[0];
  const Tile& b = instruction.ins[1];
  const Tile& dst = instruction.outs[0];
  const int cols = a.valid_cols + b.valid_cols;
  Rules rules = movement_rules(machine, instruction, dst);
  rules.share_type({a, b, dst});
  rules.agree_rows(a, dst);
  rules.agree_rows(b, dst);
  rules.require_shape(cols <= dst.cols);
  const bool dynamic = a.dynamic_cols || b.dynamic_cols || dst.dynamic_cols;
  rules.unspecified_if(cols > dst.cols && (dynamic || !machine.profile.a2a3));
  rules.unspecified_if(machine.manual && cols != dst.valid_cols);
  rules.unspecified_if(a.valid_cols == 0 || b.valid_cols == 0 || dst.valid_cols == 0 ||
                       (rules.mismatched() && dst.dynamic_rows));
  rules.refuse_if(!machine.profile.a2a3 && dst.elem_bytes() == 2 && dst.rows * dst.cols > 65536);
  if (!rules.enforce(dst.valid_rows == 0)) return;
  if (dst.valid_rows > std::min(a.rows, b.rows)) throw Unspecified{};
  const int a_bytes = a.valid_cols * dst.elem_bytes();
  const int b_bytes = b.valid_cols * dst.elem_bytes();
  const bool blocks = machine.a2a3_device();
  for (int r = 0; r < dst.valid_rows; ++r) {
    machine.copy(dst.at(r, 0), a.at(r, 0), blocks ? up32(a_bytes) : a_bytes);
    machine.copy(dst.at(r, a.valid_cols), b.at(r, 0), blocks && a_bytes % 32 == 0 ? up32(b_bytes) : b_bytes);
  }
}

void ttrans(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int unit = src.elem_bytes() == 1 ? 32 : 16;
  const bool through_tmp = machine.a2a3_device() && dst.cols % unit == 0;
  const Tile& counted = src.rows < src.cols ? dst : src;
  Rules rules = movement_rules(machine, instruction, src);
  require_equal_sizes(rules, src, dst);
  rules.refuse_if(src.valid_rows == 0);
  rules.require(!machine.register_device() || src.elem_bytes() == 4 || counted.rows * counted.cols <= 65536);
  rules.refuse_quirk_if(through_tmp &&
                        (src.valid_rows > 255 * unit || src.valid_cols * src.elem_bytes() > 8160));
  rules.unspecified_if(src.valid_rows > dst.cols || src.valid_cols > dst.rows);
  rules.unspecified_if(machine.manual &&
                       (dst.valid_rows != src.valid_cols || dst.valid_cols != src.valid_rows));
  rules.enforce();
  if (through_tmp) {
    return arrange::transpose_through_tmp(machine, src, instruction.ins.back(), dst,
                                          round_up(src.valid_rows, unit));
  }
  if (src.span().overlaps(dst.span())) machine.expect("operand-overlap", arrange::lands_on_source(src, dst));
  for (int r = 0; r < src.valid_rows; ++r) {
    for (int c = 0; c < src.valid_cols; ++c) machine.set(dst, c, r, machine.get(src, r, c));
  }
}

void tmov_to_nz(Machine& machine, const Instruction& instruction) {
  const Tile& src = instruction.ins[0];
  const Tile& dst = instruction.outs[0];
  const int w = block_elems(dst.type);
  const int rows = (machine.is_a5() ? src : dst).valid_rows;
  const int height = round_up(machine.is_a5() ? dst.valid_rows : src.rows, 16) + (dst.compact == 2 ? 1 : 0);
  Rules rules(machine, instruction);
  rules.reject_if(!has(kI8 | kI32 | kFloats | kBf16 | (machine.is_a5() ? kU8 : 0), dst.type));
  rules.reject_if(dst.type == Type::bf16 && machine.is_kirin());
  rules.refuse_if(machine.profile.a2a3 || machine.is_x90() || dst.valid_cols % w != 0 || dst.empty());
  rules.reject_if(machine.profile.a2a3 && !src.same_shape(dst));
  rules.unspecified_if(src.type != dst.type || src.valid_cols != dst.valid_cols || src.valid_rows == 0);
  rules.unspecified_if(src.valid_rows != dst.valid_rows &&
                       (machine.manual || !(src.dynamic_rows || dst.dynamic_rows)));
  rules.unspecified_if(machine.manual ? height != dst.rows : height > dst.rows || rows > height);
  rules.enforce();
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < dst.valid_cols; ++c) {
      machine.write(dst.address + ((c / w * height + r) * w + c % w) * dst.elem_bytes(), dst.elem_bytes(),
                    machine.get(src, r, c));
    }
  }
}

}  // namespace oracle::model
