// Faults in TSORT32 and TMRGSORT. A record is held as its 8 bytes: the value below, and the index above.
#include "faults/families/defects.hpp"

namespace faults::families::sorts {

using namespace defects;
using model::sort_rank;

/// Whether a record goes before one that comes from an earlier position or list.
using Overtakes = bool (*)(Type type, Bits later, Bits earlier);

double number_in(Type type, Bits record) { return value_of(type, record & all_ones(type)); }

/// Keeps taking the best head, and writes at most `count` records.
void merge(Board& board, Overtakes overtakes, const std::vector<Lanes>& lists, int address, int count) {
  const bool exhausted = board.instruction.is("exhausted", "true");
  std::vector<std::size_t> taken(lists.size());
  for (int n = 0; n < count; ++n) {
    int best = -1;
    for (int i = 0; i < std::ssize(lists); ++i) {
      if (taken[i] == lists[i].size()) continue;
      if (best < 0 || overtakes(board.dst().type, lists[i][taken[i]], lists[best][taken[best]])) best = i;
    }
    if (best < 0) return;
    board.machine.write(address + 8 * n, 8, lists[best][taken[best]++]);
    if (exhausted && taken[best] == lists[best].size()) return;
  }
}

void sort_full_blocks(Board& board, Overtakes overtakes) {
  const Tile& src = board.src();
  const Tile& idx = board.instruction.ins[1];
  std::vector<Lanes> lists(32);
  for (int r = 0; r < board.dst().valid_rows; ++r) {
    for (int first = 0; first + 32 <= src.valid_cols; first += 32) {
      for (int i = 0; i < 32; ++i) {
        const Bits index = board.initial.get(idx, idx.valid_rows == 1 ? 0 : r, first + i);
        lists[i] = {board.initial.get(src, r, first + i) | index << 32};
      }
      merge(board, overtakes, lists, board.dst().at(r, 0) + 8 * first, 32);
    }
  }
}

void merge_runs(Board& board, Overtakes overtakes) {
  const Tile& src = board.src();
  const int run = static_cast<int>(board.instruction.scalar) * src.elem_bytes();
  std::vector<Lanes> lists(4);
  for (int start = 0; start + 4 * run <= src.valid_cols * src.elem_bytes(); start += 4 * run) {
    for (int i = 0; i < 4; ++i)
      lists[i] = board.initial.read_lanes(src.address + start + i * run, 8, run / 8);
    merge(board, overtakes, lists, board.dst().address + start, run / 2);
  }
}

Defect ordered_by(Overtakes overtakes) {
  return [=](Board& board) {
    board.run();
    if (board.instruction.op == "tsort32") return sort_full_blocks(board, overtakes);
    if (board.instruction.ins.size() == 1) return merge_runs(board, overtakes);
    std::vector<Lanes> lists;
    for (const Tile& src : board.instruction.sources()) {
      lists.push_back(board.initial.read_lanes(src.address, 8, src.valid_cols * src.elem_bytes() / 8));
    }
    merge(board, overtakes, lists, board.dst().address,
          board.dst().valid_cols * board.dst().elem_bytes() / 8);
  };
}

/// Replaces each record in dst's valid region.
Defect in_records(Bits (*faulty)(Type, Bits)) {
  return [=](Board& board) {
    board.run();
    const Tile& dst = board.dst();
    for (int r = 0; r < dst.valid_rows; ++r) {
      for (int at = dst.at(r, 0); at + 8 <= dst.at(r, dst.valid_cols); at += 8) {
        const Bits record = board.machine.read(at, 8);
        if (record != board.initial.read(at, 8)) board.machine.write(at, 8, faulty(dst.type, record));
      }
    }
  };
}

void pads_with_minus_infinity(Board& board) {
  board.run();
  const Tile& dst = board.dst();
  const int cols = board.src().valid_cols;
  for (int r = 0; r < dst.valid_rows; ++r) {
    for (int c = cols; c % 32 != 0; ++c)
      board.machine.write(dst.at(r, 0) + 8 * c, dst.elem_bytes(), lowest(dst.type));
  }
}

void copies_the_remainder(Board& board) {
  board.run();
  const Tile& src = board.src();
  for (int c = src.valid_cols - src.valid_cols % (4 * static_cast<int>(board.instruction.scalar));
       c < src.valid_cols; ++c) {
    board.machine.set(board.dst(), 0, c, board.initial.get(src, 0, c));
  }
}

Faults all() {
  const Names both = "tsort32 tmrgsort";
  const auto has_one_source = [](const Case& c) { return c.instruction.ins.size() == 1; };
  return {
      Fault("ties-are-reversed", both,
            ordered_by([](Type t, Bits a, Bits b) { return sort_rank(t, a) >= sort_rank(t, b); })),
      Fault("ties-go-to-the-smaller-index", both, ordered_by([](Type t, Bits a, Bits b) {
              return sort_rank(t, a) == sort_rank(t, b) ? a >> 32 < b >> 32
                                                        : sort_rank(t, a) > sort_rank(t, b);
            })),
      Fault("rank-ignores-the-lowest-bit", both,
            ordered_by([](Type t, Bits a, Bits b) { return sort_rank(t, a | 1) > sort_rank(t, b | 1); })),
      Fault("nan-sorts-last", "tsort32", ordered_by([](Type t, Bits a, Bits b) {
              const bool a_is_nan = std::isnan(number_in(t, a));
              const bool b_is_nan = std::isnan(number_in(t, b));
              return a_is_nan == b_is_nan ? sort_rank(t, a) > sort_rank(t, b) : b_is_nan;
            })),
      Fault("records-keep-16-index-bits", both,
            in_records([](Type, Bits record) { return record & 0xFFFF'FFFF'FFFF; })),
      Fault("partial-block-ignored-despite-a-tmp", "tsort32",
            after([](Board& b) { b.instruction.ins.pop_back(); }))
          .when(has_tmp),
      Fault("sort-pads-with-minus-infinity", "tsort32", pads_with_minus_infinity).when(has_tmp),
      Fault("merge-never-stops-early", "tmrgsort", decodes("exhausted", "true", "false")),
      Fault("fourth-list-ignored", "tmrgsort",
            after([](Board& b) { b.instruction.ins.erase(b.instruction.ins.begin() + 3); }))
          .when([](const Case& c) { return c.instruction.sources().size() == 4; }),
      Fault("runs-are-always-64-long", "tmrgsort", after([](Board& b) { b.instruction.scalar = 64; }))
          .when(has_one_source),
      Fault("remainder-is-copied", "tmrgsort", copies_the_remainder).on(kOnRegisters).when(has_one_source),
  };
}

}  // namespace faults::families::sorts

faults::families::Faults faults::families::sort_faults() { return sorts::all(); }
