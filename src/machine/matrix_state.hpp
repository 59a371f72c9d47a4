// The state of a matrix's bytes, as rectangles of its elements. So it can follow them into another layout.
#pragma once

#include "machine/matrix.hpp"
#include "machine/memory.hpp"

namespace tilesim::inline machine {

struct MarkedPatch : Patch {
  lanes::Mark mark = 0;
};
using Patches = std::vector<MarkedPatch>;

/// The elements that have an unwritten byte.
Patches unwritten_in(const Memory& memory, const Matrix& matrix);
/// The elements that are approximate.
Patches marks_in(const Memory& memory, const Matrix& matrix);

void set_written(Memory& memory, const Matrix& matrix, bool written);
void set_mark(Memory& memory, const Matrix& matrix, lanes::Mark mark);

/// Which elements of a result depend on one of a source: that at its own place, or all of its row or column.
/// 4-bit elements are `refolded` if they share their bytes along one axis in the source, and the other in the
/// result.
enum class Reach : std::uint8_t { element, row, column, refolded };

inline Reach reach_of_copy(const Matrix& from, const Matrix& to) {
  return is_pair(from.elem) && from.is_turned() != to.is_turned() ? Reach::refolded : Reach::element;
}

inline Patch reached(Patch source, Reach reach, const Matrix& result) {
  const auto refolded = [](Patch p) {
    return Patch{2 * p.row, p.col / 2, 2 * p.rows, ceil_div(p.col + p.cols, 2) - p.col / 2};
  };
  switch (reach) {
    case Reach::row: return {source.row, 0, source.rows, result.cols()};
    case Reach::column: return {0, source.col, result.rows(), source.cols};
    case Reach::refolded:
      return result.is_turned() ? refolded(source.transposed()).transposed() : refolded(source);
    default: return source;
  }
}

}  // namespace tilesim::inline machine
