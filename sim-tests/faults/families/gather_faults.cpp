// Faults in the gathers and scatters, within the UB and to global memory.
#include "faults/families/defects.hpp"

namespace faults::families::gathers {

using namespace defects;

bool compares(const Case& c) { return c.instruction.outs.size() == 2; }
bool is_indexed(const Case& c) { return c.instruction.sources().size() == 2 && !compares(c); }

/// Reverses the order of the source and of its indices, so that the first duplicate is written last.
void goes_backwards(Board& board) {
  const Tile& src = board.src();
  const Tile& idx = board.instruction.ins[1];
  const bool by_rows = board.instruction.view && !board.instruction.is("coalesce", "elem");
  for (int r = 0; r < src.valid_rows; ++r) {
    const int from = src.valid_rows - 1 - r;
    if (by_rows) board.machine.write(idx.address + 4 * r, 4, board.initial.read(idx.address + 4 * from, 4));
    for (int c = 0; c < src.valid_cols; ++c) {
      const int col = by_rows ? c : src.valid_cols - 1 - c;
      board.machine.set(src, r, c, board.initial.get(src, from, col));
      if (!by_rows) board.machine.set(idx, r, c, board.initial.get(idx, from, col));
    }
  }
}

/// Scatters without zeroing dst first. An index counts elements, or else rows.
Defect scatters_onto_old_bytes(bool by_rows) {
  return [=](Board& board) {
    const Tile& idx = board.instruction.ins[1];
    const Tile& dst = board.dst();
    const int s = dst.elem_bytes();
    for (int r = 0; r < idx.valid_rows; ++r) {
      for (int c = 0; c < idx.valid_cols; ++c) {
        const Bits index = board.initial.get(idx, r, c);
        const Bits flat = by_rows ? index * dst.cols + c : index;
        if (flat >= static_cast<Bits>(dst.bytes() / s)) continue;
        board.machine.write(dst.address + static_cast<int>(flat) * s, s,
                            board.initial.get(board.src(), r, c));
      }
    }
  };
}

/// An element whose offset is missing, or points outside the source, stays right.
void takes_an_offset_per_element(Board& board) {
  board.run();
  const Tile& offsets = board.instruction.ins[1];
  const Tile& dst = board.dst();
  const int s = dst.elem_bytes();
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = 0; c < std::min(dst.valid_cols, offsets.cols); ++c) {
      const Bits offset = board.initial.get(offsets, r, c);
      if (offset + s > static_cast<Bits>(board.src().bytes())) continue;
      board.machine.set(dst, r, c, board.initial.read(board.src().address + static_cast<int>(offset), s));
    }
  }
}

void zeroes_only_the_valid_rows(Board& board) {
  board.run();
  const Tile& dst = board.dst();
  for (int r = dst.valid_rows; r < dst.rows; ++r) {
    for (int c = 0; c < dst.cols; ++c) {
      if (board.machine.get(dst, r, c) == 0) board.machine.set(dst, r, c, board.initial.get(dst, r, c));
    }
  }
}

void packs_each_row_apart(Board& board) {
  const int rows = board.src().valid_rows;
  board.src().valid_rows = 1;
  for (int r = 0; r < std::min(rows, board.dst().rows); ++r) {
    board.run();
    board.src().address += board.src().pitch();
    board.dst().address += board.dst().pitch();
  }
}

void counts_matches(Board& board) {
  board.run();
  for (int r = 0; r < board.src().valid_rows; ++r) {
    const int at = board.instruction.outs[1].address + 4 * r;
    board.machine.write(at, 4, board.machine.read(at, 4) / 4);
  }
}

Bits low_byte(Type /*unused*/, Bits bits) { return bits & 0xFF; }
Bits zero_if_negative(Type type, Bits bits) { return (bits & sign_bit(type)) != 0 ? 0 : bits; }

Faults all() {
  const auto has_pattern = [](const Case& c) { return c.instruction.attributes.contains("maskPattern"); };
  const auto by_rows = [](const Case& c) { return !c.instruction.is("coalesce", "elem"); };
  const Names tables = "mgather mscatter";
  return {
      Fault("flat-index-keeps-8-bits", "tgather tscatter", in_source(1, low_byte)).when(is_indexed),
      Fault("indices-step-by-their-valid-width", "tgather tscatter",
            after([](Board& b) { b.instruction.ins[1].cols = b.instruction.ins[1].valid_cols; }))
          .when(is_indexed),
      Fault("pattern-p0100-is-p0010", "tgather tscatter", decodes("maskPattern", "P0100", "P0010")),
      Fault("pattern-gather-follows-dsts-pitch", "tgather", packs_each_row_apart).when(has_pattern),
      Fault("compare-gather-ignores-its-offset", "tgather", decodes("offset", "", "0"))
          .on(kOnA2a3 | kOnA5)
          .when(compares),
      Fault("compare-gather-counts-matches", "tgather", counts_matches).on(kOnA5).when(compares),
      Fault("compare-gather-compares-values", "tgather", inside(as_manual())).on(kOnA5).when(compares),
      Fault("scatter-does-not-zero", "tscatter", scatters_onto_old_bytes(false)).when(is_indexed),
      Fault("scatter-zeroes-only-the-valid-rows", "tscatter", zeroes_only_the_valid_rows),
      Fault("scatter-index-is-a-row-number", "tscatter", scatters_onto_old_bytes(true)).when(is_indexed),
      Fault("first-duplicate-wins", "tscatter mscatter", after(goes_backwards))
          .but(kOnRegisters, "tscatter")
          .when([](const Case& c) {
            return is_indexed(c) && c.instruction.attribute("scatterAtomicOp", "none") == "none";
          }),
      Fault("block-gather-takes-an-offset-per-element", "tgatherb", takes_an_offset_per_element),
      Fault("empty-kirin-gathers-work", "tgather", as_a5()).on(kOnKirin).when([](const Case& c) {
        return compares(c) || (is_indexed(c) && size_of(c.type) == 1);
      }),
      Fault("gather-wraps-for-clamp", "mgather", decodes("gatherOob", "clamp", "wrap")),
      Fault("gather-clamps-for-zero", "mgather", decodes("gatherOob", "zero", "clamp")),
      Fault("scatter-clamps-for-skip", "mscatter", decodes("scatterOob", "skip", "clamp")),
      Fault("negative-index-clamps-to-zero", "mgather", in_source(0, zero_if_negative))
          .when(has_attribute("gatherOob", "clamp")),
      Fault("atomic-min-is-max", "mscatter", decodes("scatterAtomicOp", "min", "max")).on(kOnA5),
      Fault("table-rows-are-dense", tables,
            after([](Board& b) { b.instruction.view->strides[0] = b.instruction.view->sizes[1]; }))
          .on(kOnA2a3)
          .when(by_rows),
  };
}

}  // namespace faults::families::gathers

faults::families::Faults faults::families::gather_faults() { return gathers::all(); }
