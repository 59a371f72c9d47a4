// Faults in which rows are visited and where they are read from.
#include <algorithm>

#include "faults/catalogue.hpp"

namespace faults::row_walk {

Fault row_count(const char* name, int (*rows)(const Case&), const Scope& scope = any_kernel) {
  return {name, scope, {.rows = rows}};
}

Fault skipped(const char* name, bool (*skip)(const Step&)) { return {name, any_kernel, {.skip = skip}}; }

Fault pitch(const char* name, int (*pitch_elems)(const Case&)) {
  return {name, any_kernel, {.offset_elems = [=](const Case& c, int row, int col) {
            return row * pitch_elems(c) + col;
          }}};
}

Defect offset_wraps_at(int bytes) {
  return {.offset_elems = [=](const Case& c, int row, int col) {
    return (row * c.cols + col) % (bytes / c.type.bytes);
  }};
}

/// Rows 1 and up go in groups of `factor`. Tiles shorter than one group take a loop that works.
int without_remainder(const Case& c, int factor) {
  return c.valid_rows <= factor ? c.valid_rows : c.valid_rows - (c.valid_rows - 1) % factor;
}

bool is_last(const Step& s) { return s.row == s.c.valid_rows - 1; }

std::vector<Fault> all() {
  return {
      {"first-row-skipped", any_kernel, {.first_best = [](const Case& c, Bits) { return c.worst(); }}},
      skipped("second-row-skipped", [](const Step& s) { return s.row == 1; }),
      skipped("last-row-skipped", is_last),
      skipped("last-row-skipped-in-tail", [](const Step& s) { return is_last(s) && s.c.in_tail(s.col); }),
      skipped("last-row-skipped-in-full-chunks",
              [](const Step& s) { return is_last(s) && !s.c.in_tail(s.col); }),
      skipped("last-row-skipped-in-tall-tiles", [](const Step& s) { return is_last(s) && s.row > 2048; }),
      skipped("last-row-skipped-of-two", [](const Step& s) { return s.c.valid_rows == 2; }),
      skipped("last-row-skipped-when-count-is-odd",
              [](const Step& s) { return is_last(s) && s.row % 2 == 0; }),
      skipped("last-element-skipped",
              [](const Step& s) { return is_last(s) && s.col == s.c.valid_cols - 1; }),
      // An instruction repeats at most 255 times, so longer loops have a seam.
      skipped("row-255-skipped", [](const Step& s) { return s.row == 255; }),
      skipped("every-256th-row-skipped", [](const Step& s) { return s.row % 256 == 0; }),

      row_count("unroll-by-2-drops-remainder", [](const Case& c) { return without_remainder(c, 2); }),
      row_count("unroll-by-8-drops-remainder", [](const Case& c) { return without_remainder(c, 8); }),
      row_count("unroll-by-64-drops-remainder", [](const Case& c) { return without_remainder(c, 64); }),
      row_count("row-count-wraps-at-256", [](const Case& c) { return c.valid_rows % 256; }),
      row_count("rows-stop-at-1024", [](const Case& c) { return std::min(c.valid_rows, 1024); }),
      row_count(
          "rows-stop-at-4095", [](const Case& c) { return std::min(c.valid_rows, 4095); }, has_large_ub),

      // These stay inside the tile, so that only a decoy can show them.
      row_count("valid-rows-ignored", [](const Case& c) { return c.rows; }),
      row_count("one-row-too-many", [](const Case& c) { return std::min(c.valid_rows + 1, c.rows); }),
      row_count("rows-rounded-up-to-even",
                [](const Case& c) { return std::min(round_up(c.valid_rows, 2), c.rows); }),
      row_count("rows-rounded-up-to-16",
                [](const Case& c) { return std::min(round_up(c.valid_rows, 16), c.rows); }),
      row_count("loop-runs-once-for-one-row",
                [](const Case& c) { return std::min(std::max(c.valid_rows, 2), c.rows); }),
      {"one-row-gives-no-value",
       returns_values,
       {.value = [](const Case& c, Bits best) { return c.valid_rows == 1 ? 0 : best; }}},

      pitch("pitch-from-valid-cols", [](const Case& c) { return c.valid_cols; }),
      pitch("pitch-from-valid-cols-in-blocks",
            [](const Case& c) { return round_up(c.valid_cols, c.block_lanes()); }),
      pitch("pitch-from-destination", [](const Case& c) { return c.dst_cols; }),
      pitch("pitch-rounded-up-to-chunks", [](const Case& c) { return round_up(c.cols, c.chunk_lanes()); }),
      pitch("pitch-rounded-up-to-64-bytes",
            [](const Case& c) { return round_up(c.cols, 2 * c.block_lanes()); }),
      pitch("pitch-at-most-one-chunk", [](const Case& c) { return std::min(c.cols, c.chunk_lanes()); }),
      pitch("pitch-wraps-at-256-blocks", [](const Case& c) { return c.cols % (256 * c.block_lanes()); }),
      {"source-read-column-major",
       any_kernel,
       {.offset_elems = [](const Case& c, int row, int col) { return col * c.rows + row; }}},
      {"source-offset-wraps-at-64-kib", any_kernel, offset_wraps_at(64 * 1024)},
      {"source-offset-wraps-at-128-kib", has_large_ub, offset_wraps_at(128 * 1024)},
  };
}

}  // namespace faults::row_walk

std::vector<faults::Fault> faults::row_faults() { return row_walk::all(); }
