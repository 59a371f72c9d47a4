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
enum class Reach : std::uint8_t { element, row, column };

inline Patch reached(Patch source, Reach reach, const Matrix& result) {
  return reach == Reach::row      ? Patch{source.row, 0, source.rows, result.cols()}
         : reach == Reach::column ? Patch{0, source.col, result.rows(), source.cols}
                                  : source;
}

}  // namespace tilesim::inline machine
