// Faults in the compares and selects.
#include "faults/families/defects.hpp"

namespace faults::families::compares {

using namespace defects;

/// One column of a compare, after a healthy run.
struct Bit {
  std::string mode;
  double x;
  double y;
  bool result;

  [[nodiscard]] bool holds(double left, double right) const {
    if (left == right) return mode == "eq" || mode == "le" || mode == "ge";
    return mode == "ne" || (mode[0] == 'l' && left < right) || (mode[0] == 'g' && left > right);
  }
};

enum class Where { in_sound_lanes, everywhere };

/// Replaces the mask's bits for the valid columns. A lane is sound if no quirk of the device spoils it.
Defect in_bits(Where where, bool (*faulty)(const Bit&)) {
  return [=](Board& board) {
    board.run();
    const Tile& a = board.src();
    const bool has_scalar = board.instruction.ins.size() == 1;
    const int step =
        board.instruction.op == "tcmps" ? 0 : 1;  // TCMPS takes only the first element of a tile.
    Bit bit{board.instruction.attribute("cmpMode", "eq"), 0, 0, false};
    for (int r = 0; r < a.valid_rows; ++r) {
      for (int c = 0; c < a.valid_cols; ++c) {
        std::uint8_t& byte = board.machine.ub.at(board.dst().at(r, 0) + c / 8);
        bit.x = value_of(a.type, board.initial.get(a, r, c));
        bit.y =
            value_of(a.type, has_scalar ? board.instruction.scalar
                                        : board.initial.get(board.instruction.ins[1], r * step, c * step));
        bit.result = (byte >> c % 8 & 1) != 0;
        if (where == Where::in_sound_lanes && bit.result != bit.holds(bit.x, bit.y)) continue;
        if (faulty(bit) != bit.result) byte ^= 1U << c % 8;
      }
    }
  };
}

/// Sets or clears the bits past the valid columns, up to the end of the last byte that holds a result.
void forces_tail_bits(Board& board, bool set) {
  board.run();
  const Tile& a = board.src();
  const unsigned tail = 0xFFU << a.valid_cols % 8;
  for (int r = 0; r < a.valid_rows; ++r) {
    std::uint8_t& byte = board.machine.ub.at(board.dst().at(r, 0) + a.valid_cols / 8);
    byte = static_cast<std::uint8_t>(set ? byte | tail : byte & ~tail);
  }
}

void inverts_only_results(Board& board) {
  board.run();
  const Tile& mask = board.dst();
  const int written = round_up(board.src().valid_cols, chunk_elems(board.src().type)) / 8;
  for (int r = 0; r < board.src().valid_rows; ++r) {
    for (int c = written; c < mask.cols; ++c) board.machine.set(mask, r, c, board.initial.get(mask, r, c));
  }
}

void repeats_the_first_mask_row(Board& board) {
  const Tile& mask = board.src();
  for (int r = 1; r < mask.valid_rows; ++r) board.machine.copy(mask.at(r, 0), mask.address, mask.pitch());
}

Faults all() {
  const Names both = "tcmp tcmps";
  const Defect as_named = in_bits(Where::everywhere, [](const Bit& b) { return b.holds(b.x, b.y); });
  const auto is_ragged = [](const Case& c) { return src_of(c).valid_cols % 8 != 0; };
  return {
      Fault("le-is-lt", both, decodes("cmpMode", "le", "lt")),
      Fault("gt-is-ge", both, decodes("cmpMode", "gt", "ge")),
      Fault("ge-is-not-lt", both, in_bits(Where::in_sound_lanes, [](const Bit& b) { return !(b.x < b.y); }))
          .of(kAnyFloat)
          .when(has_attribute("cmpMode", "ge")),
      Fault("ne-is-false-for-nan", both,
            in_bits(Where::in_sound_lanes, [](const Bit& b) { return b.x < b.y || b.x > b.y; }))
          .of(kAnyFloat)
          .when(has_attribute("cmpMode", "ne")),
      Fault("zeros-compare-by-sign", both,
            in_bits(Where::in_sound_lanes,
                    [](const Bit& b) {
                      return b.x == 0 && b.y == 0 ? b.holds(std::copysign(1, b.x), std::copysign(1, b.y))
                                                  : b.result;
                    }))
          .of(kAnyFloat),
      Fault("compare-has-the-other-signedness", both, with_other_signedness()).on(kOnRegisters).of(kInts),
      Fault("i32-compares-as-named", both, as_named).on(kOnA2a3).of(kI32),
      Fault("16-bit-integers-compare-as-named", "tcmps", as_named).on(kOnA2a3).of(kI16 | kU16),
      Fault("each-source-steps-by-its-own-pitch", "tcmp", as_named).on(kOnRegisters).of(kF32 | kI32 | kU32),
      Fault("bits-past-the-width-are-clear", both, [](Board& b) { forces_tail_bits(b, false); })
          .on(kOnA2a3)
          .when(is_ragged),
      Fault("bits-past-the-width-are-set", both, [](Board& b) { forces_tail_bits(b, true); })
          .on(kOnRegisters)
          .when(is_ragged),
      Fault("ne-inverts-only-its-results", both, inverts_only_results)
          .on(kOnA2a3)
          .when(has_attribute("cmpMode", "ne")),
      Fault("select-repeats-the-first-mask-row", "tsel tsels", after(repeats_the_first_mask_row)),
      Fault("wide-masks-step-by-their-pitch", "tsel", as_manual()).on(kOnRegisters).when([](const Case& c) {
        return src_of(c).elem_bytes() > 1;
      }),
      Fault("byte-select-reads-the-right-mask-bytes", "tsel", as_manual())
          .on(kOnRegisters & ~kOnDev)
          .of(kBytes)
          .when([](const Case& c) { return src_of(c).elem_bytes() == 1 && dst_of(c).valid_cols > 256; }),
  };
}

}  // namespace faults::families::compares

faults::families::Faults faults::families::compare_faults() { return compares::all(); }
