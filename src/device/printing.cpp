#include "device/printing.hpp"

#include "numeric/number_text.hpp"

namespace tilesim::device {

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

void Printout::verify(const Model& model, Elem elem) {
  require(model.has(Trait::printing), Id::illegal_operand, "{} has no tprint", model.profile->name);
  require(elem != Elem::bf16 && !is_coded(elem), Id::illegal_operand, "tprint takes no {}", elem);
}

Printout::Printout(const Tile& tile, const ChipMemory& ub)
    : shape{tile.type.rows, tile.type.cols}, elem_(tile.elem()) {
  require(tile.space() == Space::ub, Id::unsupported,
          "tprint of a tile in the {} is not modelled; --watch prints any tile", name_of(tile.space()));
  require(tile.address != dynamic &&
              tile.address + tile.type.offset_bytes(shape.rows - 1, shape.cols - 1) < ub.size(),
          Id::illegal_operand, "{} has no place in the UB", tile);
  element_ = [tile, &ub](Int row, Int col) {
    return load_bits(ub.image().data() + tile.address + tile.type.offset_bytes(row, col), tile.elem_bytes());
  };
}

Printout::Printout(const View& view, GlobalBuffer& buffer)
    : shape{view.is_empty() ? 0 : view.grid().rows, view.shape[4]}, elem_(view.elem) {
  element_ = [view, &buffer](Int row, Int col) {
    Int offset = col * view.strides[4];
    for (std::size_t axis = view_rank - 1; axis-- > 0; row /= view.shape[axis])
      offset += row % view.shape[axis] * view.strides[axis];
    const Int at = view.offset_bytes.value_or(0) + offset * size_of(view.elem);
    buffer.backing.provide({at, at + size_of(view.elem)});
    return load_bits(buffer.image().data() + at, size_of(view.elem));
  };
}

void Printout::print(const Log& out, std::string_view title, Int format) const {
  out(fmt::format("{}: {}x{} {}", title, shape.rows, shape.cols, elem_));
  const auto cell = [&](Int row, Int col) {
    return is_float(elem_) ? fmt::format("{:.{}f}", to_double(format_of(elem_), element_(row, col)),
                                         std::array{4, 2, 6}[format])
                           : value_text(elem_, element_(row, col));
  };
  print_grid(out, shape, cell, shape.rows * shape.cols);
}

static bool is_in(const std::vector<Range>& ranges, Int byte) {
  const auto after = std::ranges::upper_bound(ranges, byte, {}, &Range::end);
  return after != ranges.end() && after->begin <= byte;
}

bool print_tile(const Log& out, std::string_view title, Core& core, const Tile& tile) {
  constexpr Int most_lines = 64;
  const Output output = core.peek(tile).output;
  const Shape shape = output.shape.value_or(Shape{});
  out(fmt::format("{}: {}x{} {}", title, shape.rows, shape.cols, tile.elem()));
  const auto cell = [&](Int row, Int col) {
    const Int at = (row * shape.cols + col) * tile.elem_bytes();
    return is_in(output.undefined, at)
               ? "_"
               : value_text(tile.elem(), load_bits(&output.bytes[at], tile.elem_bytes()));
  };
  return print_grid(out, shape, cell, most_lines);
}

bool wrote_nan(Core& core, const Tile& tile) {
  if (!is_float(tile.elem())) return false;
  const Range written = core.footprint().written(tile);
  const Output output = core.peek(tile).output;
  const Int cols = output.shape.value_or(Shape{}).cols;
  const Matrix matrix = core.matrix_of(tile, {});
  for (Int i = 0, size = tile.elem_bytes(); i * size < length(output.bytes); ++i) {
    if (!is_nan(tile.elem(), load_bits(&output.bytes[i * size], size))) continue;
    const Int address = matrix.at(i / cols, i % cols);
    if (written.contains({address, address + 1}) && !is_in(output.undefined, i * size)) return true;
  }
  return false;
}

void note_use(MapEntry& entry, const Tile& tile, const Footprint& footprint) {
  for (const Access& access : footprint.accesses) {
    if (access.tile != &tile) continue;
    entry.touched = hull(entry.touched, access.bytes.hull());
    if (!access.label.empty()) entry.regions[std::string(access.label)] = access.bytes.hull();
  }
}

}  // namespace tilesim::device
