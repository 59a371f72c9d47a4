// Faults in chunks, tails, lane masks and stores.
#include <algorithm>

#include "faults/catalogue.hpp"

namespace faults::column_walk {

using ColumnTest = bool (*)(const Case&, int col);
using ColumnMap = int (*)(const Case&, int col);

Fault dropped(const char* name, ColumnTest when, const Scope& scope = any_kernel) {
  const auto target = [when](const Case& c, int col) { return when(c, col) ? nowhere : col; };
  return {name, scope, {.index_col = target, .value_col = target}};
}

Fault value_dropped(const char* name, ColumnTest when) {
  return {name, returns_values, {.value_col = [when](const Case& c, int col) {
            return when(c, col) ? nowhere : col;
          }}};
}

Fault read_from(const char* name, ColumnMap source, const Scope& scope = any_kernel) {
  return {name, scope, {.offset_elems = [source](const Case& c, int row, int col) {
            return row * c.cols + source(c, col);
          }}};
}

/// Indices wider than the source leave in pieces of 64.
bool widens(const Kernel& k) { return k.type.bytes < k.index_bytes(); }

bool is_last(const Case& c, int col) { return col == c.valid_cols - 1; }

std::vector<Fault> all() {
  return {
      dropped("first-column-dropped", [](const Case&, int col) { return col == 0; }),
      dropped("last-column-dropped", is_last),
      dropped("only-column-dropped", [](const Case& c, int) { return c.valid_cols == 1; }),
      dropped("last-lane-of-chunk-dropped", [](const Case& c, int col) { return c.lane_of(col + 1) == 0; }),
      dropped("first-lane-of-later-chunks-dropped",
              [](const Case& c, int col) { return col > 0 && c.lane_of(col) == 0; }),
      dropped("partial-block-dropped",
              [](const Case& c, int col) { return round_up(col + 1, c.block_lanes()) > c.valid_cols; }),
      dropped("lone-lane-in-last-block-dropped",
              [](const Case& c, int col) {
                return col > 0 && is_last(c, col) && c.lane_of(col) == c.block_lanes();
              }),
      dropped("tail-after-full-chunk-dropped",
              [](const Case& c, int col) { return c.in_tail(col) && c.chunk_of(col) > 0; }),
      dropped("one-lane-tail-dropped",
              [](const Case& c, int col) { return col > 0 && c.in_tail(col) && c.tail_lanes() == 1; }),
      dropped(
          "longest-tail-loses-last-lane",
          [](const Case& c, int col) { return is_last(c, col) && c.tail_lanes() == c.chunk_lanes() - 1; }),
      dropped("tail-of-whole-blocks-loses-last-block",
              [](const Case& c, int col) {
                return c.in_tail(col) && c.valid_cols % c.block_lanes() == 0 &&
                       col >= c.valid_cols - c.block_lanes();
              }),
      dropped("last-full-chunk-dropped-without-tail",
              [](const Case& c, int col) {
                return c.tail_lanes() == 0 && col >= c.valid_cols - c.chunk_lanes();
              }),
      dropped("chunks-stop-after-2", [](const Case& c, int col) { return c.chunk_of(col) >= 2; }),
      dropped("chunks-stop-after-8", [](const Case& c, int col) { return c.chunk_of(col) >= 8; }),
      dropped("columns-stop-at-4096", [](const Case&, int col) { return col >= 4096; }),
      dropped(
          "tail-widens-only-64-lanes",
          [](const Case& c, int col) { return c.in_tail(col) && c.lane_of(col) >= 64; }, widens),
      dropped(
          "tail-of-65-loses-last-lane",
          [](const Case& c, int col) { return is_last(c, col) && c.tail_lanes() == 65; }, widens),
      dropped(
          "tail-of-64-dropped", [](const Case& c, int col) { return c.in_tail(col) && c.tail_lanes() == 64; },
          widens),
      dropped(
          "unpaired-8-bit-column-dropped",
          [](const Case& c, int col) { return is_last(c, col) && col % 2 == 0; }, of_width(1)),
      dropped(
          "last-quarter-of-8-bit-tail-dropped",
          [](const Case& c, int col) { return c.in_tail(col) && c.lane_of(col) >= 192; }, of_width(1)),
      value_dropped("values-of-tail-dropped", [](const Case& c, int col) { return c.in_tail(col); }),
      value_dropped("values-of-full-chunks-dropped", [](const Case& c, int col) { return !c.in_tail(col); }),

      {"valid-cols-ignored", any_kernel, {.cols = [](const Case& c) { return c.cols; }}},
      {"one-column-too-many",
       any_kernel,
       {.cols = [](const Case& c) { return std::min(c.valid_cols + 1, c.cols); }}},
      {"mask-rounded-up-to-blocks",
       any_kernel,
       {.cols = [](const Case& c) { return round_up(c.valid_cols, c.block_lanes()); }}},

      read_from("every-chunk-reads-the-first", [](const Case& c, int col) { return c.lane_of(col); }),
      read_from("tail-reads-first-chunk",
                [](const Case& c, int col) { return c.in_tail(col) ? c.lane_of(col) : col; }),
      read_from(
          "chunks-step-by-64-elements",
          [](const Case& c, int col) { return 64 * c.chunk_of(col) + c.lane_of(col); },
          [](const Kernel& k) { return k.type.bytes < 4; }),
      read_from(
          "even-and-odd-8-bit-lanes-swapped", [](const Case&, int col) { return col ^ 1; }, of_width(1)),
      read_from(
          "widened-halves-swapped", [](const Case& c, int col) { return c.in_tail(col) ? col : col ^ 64; },
          widens),
      {"widened-indices-step-by-256-bytes",
       widens,
       {.index_col = [](const Case& c, int col) { return 64 * c.chunk_of(col) + c.lane_of(col); }}},
      {"16-bit-indices-step-by-512-bytes",
       both(returns_values, of_width(2)),
       {.index_col = [](const Case& c, int col) { return 256 * c.chunk_of(col) + c.lane_of(col); }}},
      {"16-bit-indices-stored-as-32-bit",
       both(returns_values, of_width(2)),
       {.index_col = [](const Case&, int col) { return 2 * col; }}},
      {"values-all-land-on-first-chunk",
       returns_values,
       {.value_col = [](const Case& c, int col) { return c.lane_of(col); }}},
  };
}

}  // namespace faults::column_walk

std::vector<faults::Fault> faults::column_faults() { return column_walk::all(); }
