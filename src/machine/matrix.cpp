#include "machine/matrix.hpp"

namespace tilesim::inline machine {

Matrix Matrix::transposed() const {
  using enum Layout;
  Matrix result = *this;
  result.layout = std::array{dn, nd, zn, nz, nn, zz}[static_cast<std::size_t>(layout)];
  result.window = window.transposed();
  return result;
}

Matrix Matrix::whole_boxes() const {
  if (!is_boxed()) return *this;
  return is_turned() ? part({0, 0, round_up(rows(), line), up16(cols())})
                     : part({0, 0, up16(rows()), round_up(cols(), line)});
}

Int Matrix::at(Int row, Int col) const {
  const Int r = is_turned() ? window.col + col : window.row + row;
  const Int c = is_turned() ? window.row + row : window.col + col;
  if (!is_boxed()) return address + (r * pitch + c) * size_of(elem);
  // A line's length is a power of two.
  const Int within = c & (line - 1);
  if (layout == Layout::nz || layout == Layout::zn)
    return address + ((c - within) * pitch + r * line + within) * size_of(elem);
  const Int in_box = r % box_lines;
  return address + ((r - in_box) * pitch + (c - within) * box_lines + in_box * line + within) * size_of(elem);
}

Int Matrix::strip_bytes() const {
  return pitch * (layout == Layout::zz || layout == Layout::nn ? box_lines : line) * size_of(elem);
}

Range Matrix::strips() const {
  if (is_turned()) return transposed().strips();
  if (!is_boxed() || empty()) return {};
  return layout == Layout::zz ? Range{window.row / box_lines, ceil_div(window.row + rows(), box_lines)}
                              : Range{window.col / line, ceil_div(window.col + cols(), line)};
}

Shape Matrix::even_from(Int row, Int col) const {
  const auto cut = [](Int first, Int left, Int period) {
    return std::min(left, period - (first & (period - 1)));
  };
  Shape rest = {rows() - row, cols() - col};
  const bool has_bands = layout == Layout::zz || layout == Layout::nn;
  if (is_turned() ? is_boxed() : has_bands)
    rest.rows = cut(window.row + row, rest.rows, is_turned() ? line : box_lines);
  if (is_turned() ? has_bands : is_boxed())
    rest.cols = cut(window.col + col, rest.cols, is_turned() ? box_lines : line);
  return rest;
}

void Matrix::for_each_part(const std::function<void(const Strided&)>& visit) const {
  if (is_turned()) return transposed().for_each_part(visit);
  Strided runs = {0, 0, 0};
  for_each_cell([&](Patch /*patch*/, const Strided& lines) {
    const Strided next = lines.merged();
    if (next.count > 1) return visit(next);
    if (runs.count == 1) runs.pitch = next.start - runs.start;
    if (next.bytes == runs.bytes && runs.pitch > 0 && next.start == runs.run(runs.count).begin) {
      ++runs.count;
      return;
    }
    if (!runs.empty()) visit(runs.merged());
    runs = next;
  });
  if (!runs.empty()) visit(runs.merged());
}

std::string layout_text(const Matrix& matrix) {
  return fmt::format("{}({})", name_of(matrix.layout), matrix.pitch);
}

}  // namespace tilesim::inline machine
