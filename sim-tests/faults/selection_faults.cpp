// Faults in choosing between rows: ties, the starting value, and state that outlives a chunk.
#include "faults/catalogue.hpp"

namespace faults::selection {

Fault later_row_wins_ties(const char* name, bool (*when)(const Step&)) {
  return {name, any_kernel, {.take = [when](const Step& s) { return s.take || (s.tie() && when(s)); }}};
}

/// The search starts from `seed` with index 0, and row 0 has to beat it.
Defect seeded_with(Bits (*seed)(const Case&)) {
  return {.first_best = [seed](const Case& c, Bits row0) {
    return c.beats(c.compared_as().rank(seed(c)), c.compared_as().rank(row0)) ? seed(c) : row0;
  }};
}

/// The tail has its own code, so it can forget to reset what full chunks do reset.
template <class T>
Defect left_over(T Lane::*member, bool only_in_tail) {
  return {.restart = [=](const Case& c, int col, Lane fresh, Lane stale) {
    if (!only_in_tail || c.in_tail(col)) fresh.*member = stale.*member;
    return fresh;
  }};
}

std::vector<Fault> all() {
  return {
      later_row_wins_ties("ties-go-to-last-row", [](const Step&) { return true; }),
      later_row_wins_ties("ties-go-last-in-tail", [](const Step& s) { return s.c.in_tail(s.col); }),
      later_row_wins_ties("ties-go-last-in-full-chunks", [](const Step& s) { return !s.c.in_tail(s.col); }),
      later_row_wins_ties("ties-go-last-after-first-chunk",
                          [](const Step& s) { return s.c.chunk_of(s.col) > 0; }),
      later_row_wins_ties("row-1-wins-tie-with-row-0", [](const Step& s) { return s.row == 1; }),
      later_row_wins_ties("last-row-wins-ties", [](const Step& s) { return s.row == s.c.valid_rows - 1; }),
      // A kernel that splits the rows among accumulators can merge them in the wrong order.
      later_row_wins_ties("even-rows-win-ties-with-odd-rows",
                          [](const Step& s) { return s.row % 2 < s.lane.index % 2; }),
      later_row_wins_ties("ties-go-last-across-16-rows",
                          [](const Step& s) { return s.row / 16 > s.lane.index / 16; }),
      later_row_wins_ties("ties-go-last-across-256-rows",
                          [](const Step& s) { return s.row / 256 > s.lane.index / 256; }),
      later_row_wins_ties("ties-go-last-across-2048-rows",
                          [](const Step& s) { return s.row / 2048 > s.lane.index / 2048; }),
      later_row_wins_ties("ties-go-last-with-top-bit-set",
                          [](const Step& s) { return s.next >= s.c.type.sign(); }),
      // The worst value doubles as a marker for "nothing yet".
      later_row_wins_ties("ties-go-last-at-worst-value", [](const Step& s) { return s.next == s.c.worst(); }),

      {"argmin-runs-argmax",
       [](const Kernel& k) { return k.minimum; },
       {.take = [](const Step& s) { return s.unordered() ? s.take : s.next_rank > s.best_rank; }}},
      {"best-never-updated", any_kernel, {.best = [](const Step& s, Bits) { return s.lane.best; }}},
      {"best-is-previous-row", any_kernel, {.best = [](const Step& s, Bits) { return s.next; }}},
      {"best-not-updated-by-last-row",
       returns_values,
       {.best = [](const Step& s,
                   Bits healthy) { return s.row == s.c.valid_rows - 1 ? s.lane.best : healthy; }}},
      {"update-stalls-next-row",
       any_kernel,
       {.skip = [](const Step& s) { return s.row > 1 && s.lane.index == s.row - 1; }}},

      {"best-starts-at-zero", [](const Kernel& k) { return k.worst() != 0; },
       seeded_with([](const Case&) { return Bits{0}; })},
      {"best-starts-at-worst-finite", compares_floats,
       seeded_with([](const Case& c) { return c.worst() - 1; })},
      {"best-starts-at-minus-maximum",
       [](const Kernel& k) { return k.type.kind == Kind::signed_int && !k.minimum; },
       seeded_with([](const Case& c) { return c.worst() + 1; })},

      {"best-left-from-previous-chunk", any_kernel, left_over(&Lane::best, false)},
      {"best-left-in-tail", any_kernel, left_over(&Lane::best, true)},
      {"index-left-from-previous-chunk", any_kernel, left_over(&Lane::index, false)},
      {"index-left-in-tail", any_kernel, left_over(&Lane::index, true)},
      {"counter-left-from-previous-chunk", any_kernel, left_over(&Lane::counter, false)},
      {"counter-left-in-tail", any_kernel, left_over(&Lane::counter, true)},
      {"index-left-from-second-chunk-on",
       any_kernel,
       {.restart =
            [](const Case& c, int col, Lane fresh, Lane stale) {
              if (c.chunk_of(col) > 1) fresh.index = stale.index;
              return fresh;
            }}},
      {"nan-left-from-previous-chunk",
       compares_floats,
       {.restart =
            [](const Case& c, int, Lane fresh, Lane stale) {
              if (c.compared_as().is_nan(stale.best)) fresh.best = stale.best;
              return fresh;
            }}},
  };
}

}  // namespace faults::selection

std::vector<faults::Fault> faults::selection_faults() { return selection::all(); }
