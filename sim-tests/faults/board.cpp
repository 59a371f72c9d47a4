#include "faults/board.hpp"

#include <algorithm>

namespace faults::board {

Bits load(const Case& c, const Defect& defect, int row, int col) {
  const auto offset =
      static_cast<std::size_t>(defect.offset_elems ? defect.offset_elems(c, row, col) : row * c.cols + col);
  return offset < c.input.size() ? c.input[offset] : 0;
}

/// The memory algorithm updates the best value with vmax or vmin, not with the comparison's mask.
Bits vmax_or_vmin(const Step& step) {
  const Format& format = step.c.compared_as();
  if (step.unordered()) return format.sign() - 1;
  if (step.tie() && format.is_zero(step.lane.best) && format.is_zero(step.next)) {
    return step.c.minimum ? step.lane.best | step.next : step.lane.best & step.next;
  }
  return step.selected();
}

Bits new_best(const Step& step) {
  if (!step.c.profile.memory_algorithm) return step.selected();
  const Bits result = vmax_or_vmin(step);
  return step.c.saturate && step.c.type.bytes == 2 ? saturated(result) : result;
}

Lane walk_column(const Case& c, const Defect& defect, int col, Lane lane) {
  const Format& format = c.compared_as();
  const auto rank = [&](Bits x) { return defect.rank ? defect.rank(format, x) : format.rank(x); };
  const int rows = defect.rows ? defect.rows(c) : c.valid_rows;
  for (int row = 1; row < rows; ++row) {
    ++lane.counter;
    const Bits next = load(c, defect, row, col);
    Step step{c, row, col, lane, next, rank(lane.best), rank(next)};
    if (defect.skip && defect.skip(step)) continue;
    // The memory algorithm asks whether to keep the old row, and a NaN answers no.
    step.take = c.beats(step.next_rank, step.best_rank) || (c.profile.memory_algorithm && step.unordered());
    if (defect.take) step.take = defect.take(step);
    if (step.take) lane.index = lane.counter;
    lane.best = defect.best ? defect.best(step, new_best(step)) : new_best(step);
  }
  return lane;
}

Bits reported_index(const Case& c, const Defect& defect, int row) {
  std::int64_t index = c.index_passes_f16() ? round_to_bits(row, 11, Rounding::ties_away) : row;
  if (defect.index) index = defect.index(c, row);
  return static_cast<Bits>(index) & (c.index_bytes() == 2 ? u16 : u32).all_ones();
}

void store(std::vector<Bits>& output, int col, Bits bits) {
  if (col != nowhere && col < std::ssize(output)) output[static_cast<std::size_t>(col)] = bits;
}

}  // namespace faults::board

namespace faults {

Bits saturated(Bits x) {
  if (f16.is_nan(x)) return 0;
  return f16.is_infinite(x) ? x - 1 : x;
}

Dump run_board(const Case& c, const Defect& defect) {
  Dump dump;
  dump.indices.resize(static_cast<std::size_t>(c.dst_cols));
  if (c.with_values) dump.values.resize(dump.indices.size());

  std::vector<Lane> lanes(static_cast<std::size_t>(c.chunk_lanes()));
  const int cols = defect.cols ? defect.cols(c) : c.valid_cols;
  for (int col = 0; col < cols; ++col) {
    Lane& lane = lanes[static_cast<std::size_t>(c.lane_of(col))];
    Lane start{.best = board::load(c, defect, 0, col)};
    if (defect.first_best) start.best = defect.first_best(c, start.best);
    if (defect.restart && c.chunk_of(col) > 0) start = defect.restart(c, col, start, lane);
    lane = board::walk_column(c, defect, col, start);

    board::store(dump.indices, defect.index_col ? defect.index_col(c, col) : col,
                 board::reported_index(c, defect, lane.index));
    board::store(dump.values, defect.value_col ? defect.value_col(c, col) : col,
                 defect.value ? defect.value(c, lane.best) : lane.best);
  }
  return dump;
}

bool matches_golden(const Case& c, const Dump& dump) {
  const auto same_value = [&](Bits a, Bits b) {
    return a == b || (c.profile.memory_algorithm && c.compared_as().is_nan(a) && c.compared_as().is_nan(b));
  };
  return dump.indices == c.golden.indices && std::ranges::equal(dump.values, c.golden.values, same_value);
}

}  // namespace faults
