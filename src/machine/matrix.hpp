// No instruction remembers a pitch. Each lays a matrix of its own over the bytes that it reads or writes.
#pragma once

#include <functional>

#include "base/ranges.hpp"
#include "base/tile_type.hpp"

namespace tilesim::inline machine {

/// A rectangle of elements.
struct Patch {
  Int row = 0;
  Int col = 0;
  Int rows = 0;
  Int cols = 0;

  [[nodiscard]] bool empty() const { return rows <= 0 || cols <= 0; }
  [[nodiscard]] Patch transposed() const { return {col, row, cols, rows}; }
};

/// A window of elements in one of the layouts. A *line* is a row's elements within one box, or without boxes
/// the whole row. A *strip* is a column of boxes, or in ZZ a row of them. In DN, ZN and NN, rows and columns
/// swap these parts: such a matrix is *turned*.
struct Matrix {
  Layout layout = Layout::nd;
  Int address = 0;  ///< Of the layout's first element, wherever the window starts.
  Elem elem = Elem::u8;
  Int pitch = 0;  ///< The elements from row to row of ND, the rows of a strip of NZ, or the columns of ZZ.
  Patch window = {};
  Int line = datablock_bytes / size_of(elem);  ///< The elements of a line in a box.

  [[nodiscard]] Int rows() const { return window.rows; }
  [[nodiscard]] Int cols() const { return window.cols; }
  [[nodiscard]] bool empty() const { return window.empty(); }
  [[nodiscard]] bool is_boxed() const { return layout != Layout::nd && layout != Layout::dn; }
  [[nodiscard]] bool is_turned() const { return base::is_turned(layout); }
  /// The same bytes, with rows and columns swapped.
  [[nodiscard]] Matrix transposed() const;
  [[nodiscard]] Matrix part(Patch patch) const {
    Matrix result = *this;
    result.window = {window.row + patch.row, window.col + patch.col, patch.rows, patch.cols};
    return result;
  }
  /// The window, widened to whole boxes.
  [[nodiscard]] Matrix whole_boxes() const;

  /// The address of an element of the window.
  [[nodiscard]] Int at(Int row, Int col) const;
  [[nodiscard]] Range hull() const {
    return empty() ? Range{} : Range{at(0, 0), at(rows() - 1, cols() - 1) + size_of(elem)};
  }
  /// The bytes from one line to the next.
  [[nodiscard]] Int line_step() const { return (is_boxed() ? line : pitch) * size_of(elem); }
  [[nodiscard]] Int strip_bytes() const;
  /// The strips that the window meets, by their numbers.
  [[nodiscard]] Range strips() const;
  /// From this element of the window on, so many rows and columns lie at even steps.
  [[nodiscard]] Shape even_from(Int row, Int col) const;

  /// Calls `visit(patch, lines)` for each such rectangle of a matrix that is not turned.
  template <typename Visit>
  void for_each_cell(const Visit& visit) const {
    Shape cell;
    for (Int row = 0; row < rows() && cols() > 0; row += cell.rows) {
      for (Int col = 0; col < cols(); col += cell.cols) {
        cell = even_from(row, col);
        visit(Patch{row, col, cell.rows, cell.cols},
              Strided{at(row, col), cell.cols * size_of(elem), cell.rows, line_step()});
      }
    }
  }
  /// Visits the window's bytes, in as few parts as may be.
  void for_each_part(const std::function<void(const Strided&)>& visit) const;
};

/// Row-major, with no gaps.
inline Matrix dense_matrix(Elem elem, Int rows, Int cols) {
  return {Layout::nd, 0, elem, cols, {0, 0, rows, cols}};
}

/// `NZ(32)`.
std::string layout_text(const Matrix& matrix);

}  // namespace tilesim::inline machine
