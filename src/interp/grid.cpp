#include "interp/grid.hpp"

namespace tilesim::run {

bool print_grid(const Log& out, Shape shape, const std::function<std::string(Int row, Int col)>& cell,
                Int most_lines) {
  constexpr Int per_line = 16;
  // A single column is laid out as a row is.
  const Int run = shape.cols == 1 ? shape.rows : shape.cols;
  const Int total = shape.rows * shape.cols;
  const auto for_each_line = [&](const auto& visit) {
    Int first = 0;
    for (Int line = 0; first < total && line < most_lines; ++line) {
      const Int end = std::min(first + per_line, (first / run + 1) * run);
      visit(first, end);
      first = end;
    }
    return first == total;
  };
  const auto text = [&](Int i) { return cell(i / shape.cols, i % shape.cols); };
  const auto label = [&](Int i) { return fmt::format("[{}, {}]", i / shape.cols, i % shape.cols); };
  std::size_t width = 0;
  std::size_t label_width = 0;
  for_each_line([&](Int first, Int end) {
    label_width = std::max(label_width, label(first).size());
    for (Int i = first; i < end; ++i) width = std::max(width, text(i).size());
  });
  return for_each_line([&](Int first, Int end) {
    std::string line = fmt::format("  {:<{}}", label(first), label_width);
    for (Int i = first; i < end; ++i) line += fmt::format(" {:>{}}", text(i), width);
    out(line);
  });
}

}  // namespace tilesim::run
