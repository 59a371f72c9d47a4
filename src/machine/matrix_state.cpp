#include "machine/matrix_state.hpp"

namespace tilesim::inline machine {
namespace {

/// Joins it to one of the latest, if the two make a rectangle. Padding then stays one patch.
void add_patch(Patches& patches, const MarkedPatch& next) {
  if (next.empty()) return;
  constexpr Int most_tried = 4;
  for (Int i = length(patches) - 1; i >= std::max<Int>(0, length(patches) - most_tried); --i) {
    MarkedPatch& old = patches[i];
    if (old.mark != next.mark) continue;
    const bool is_beside = old.row == next.row && old.rows == next.rows && old.col + old.cols == next.col;
    const bool is_below = old.col == next.col && old.cols == next.cols && old.row + old.rows == next.row;
    if (!is_beside && !is_below) continue;
    is_beside ? old.cols += next.cols : old.rows += next.rows;
    return;
  }
  patches.push_back(next);
}

/// `find(run, found)` calls `found(bytes, mark)` for the bytes that it seeks.
template <typename Find>
Patches find_patches(const Matrix& matrix, const Find& find) {
  const Matrix upright = matrix.is_turned() ? matrix.transposed() : matrix;
  const Int size = size_of(matrix.elem);
  Patches patches;
  upright.for_each_cell([&](Patch cell, const Strided& lines) {
    const Int rows_per_run = lines.pitch == lines.bytes ? cell.rows : 1;
    for (Int row = 0; row < cell.rows; row += rows_per_run) {
      const Int start = lines.run(row).begin;
      find(Range{start, start + rows_per_run * lines.bytes}, [&](Range bytes, lanes::Mark mark) {
        const Int end = ceil_div(bytes.end - start, size);
        for (Int first = (bytes.begin - start) / size; first < end;) {
          const Int col = first % cell.cols;
          const Int cols = std::min(cell.cols - col, end - first);
          const Int rows = cols == cell.cols ? (end - first) / cols : 1;
          add_patch(patches, {{cell.row + row + first / cell.cols, cell.col + col, rows, cols}, mark});
          first += rows * cols;
        }
      });
    }
  });
  if (matrix.is_turned()) {
    for (MarkedPatch& patch : patches) patch = {patch.transposed(), patch.mark};
  }
  return patches;
}

}  // namespace

Patches unwritten_in(const Memory& memory, const Matrix& matrix) {
  std::vector<Range> gaps;
  matrix.for_each_part([&](const Strided& part) { memory.find_unwritten(part, gaps); });
  if (gaps.empty()) return {};
  return find_patches(matrix, [&](Range run, const auto& found) {
    gaps.clear();
    memory.find_unwritten(as_strided(run), gaps);
    for (const Range gap : gaps) found(gap, 0);
  });
}

Patches marks_in(const Memory& memory, const Matrix& matrix) {
  if (!memory.may_have_marks(matrix.hull())) return {};
  return find_patches(matrix, [&](Range run, const auto& found) {
    memory.visit_marks(run, [&](Range bytes, lanes::Mark mark) {
      if (mark != 0) found(bytes, mark);
    });
  });
}

void set_written(Memory& memory, const Matrix& matrix, bool written) {
  matrix.for_each_part([&](const Strided& part) { memory.set_written(part, written); });
}

void set_mark(Memory& memory, const Matrix& matrix, lanes::Mark mark) {
  if (mark == 0 && !memory.may_have_marks(matrix.hull())) return;
  matrix.for_each_part(
      [&](const Strided& part) { for_each_run(part, [&](Range run) { memory.set_mark(run, mark); }); });
}

}  // namespace tilesim::inline machine
