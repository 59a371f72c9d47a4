// The cube unit's copies, and what its other micro-ops share.
#include "machine/cube_unit.hpp"

#include "numeric/number_text.hpp"

namespace tilesim::inline machine {
namespace {

void fill_elements(std::uint8_t* memory, const Matrix& matrix, Bits value) {
  const Int size = size_of(matrix.elem);
  const bool is_uniform = value == low_bits((value & 0xFFU) * (~Bits{0} / 0xFFU), 8 * size);
  matrix.for_each_part([&](const Strided& part) {
    for_each_run(part, [&](Range run) {
      if (is_uniform) std::fill_n(memory + run.begin, run.size(), static_cast<std::uint8_t>(value));
      for (Int at = run.begin; at < run.end && !is_uniform; at += size) store_bits(memory + at, size, value);
    });
  });
}

}  // namespace

void CubeUnit::Scratch::shape(const Matrix& as) {
  matrix = as;
  bytes.resize(std::max(length(bytes), as.hull().end + lanes::slack_bytes));
}

void CubeUnit::Scratch::blank(const Patches& patches, Reach reach) {
  for (const Patch patch : patches) fill_elements(data(), matrix.part(reached(patch, reach, matrix)), 0);
}

void CubeUnit::copy_elements(std::uint8_t* to_memory, Matrix to, const std::uint8_t* from_memory,
                             Matrix from) const {
  if (from.is_turned()) std::tie(to, from) = std::pair(to.transposed(), from.transposed());
  const lanes::Loops* const loops = setup().loops;
  const Int size = size_of(from.elem);
  const Int to_step = to.line_step();
  const Int from_step = from.line_step();
  // Long rows are taken a few at a time, while they are in the cache.
  const Int most_rows = from.is_boxed() || !to.is_boxed() ? from.rows() : box_lines;
  Int rows = 0;
  for (Int row = 0; row < from.rows() && from.cols() > 0; row += rows) {
    rows = std::min({to.even_from(row, 0).rows, from.even_from(row, 0).rows, most_rows});
    for (Int col = 0, cols = 0; col < from.cols(); col += cols) {
      cols = std::min(to.even_from(row, col).cols, from.even_from(row, col).cols);
      std::uint8_t* const target = to_memory + to.at(row, col);
      const std::uint8_t* const source = from_memory + from.at(row, col);
      if (loops != nullptr && !to.is_turned()) {
        loops->copy_runs(target, to_step, source, from_step, rows, cols * size);
      } else if (loops != nullptr && size <= 4 && (rows | cols) * size % 16 == 0) {
        loops->transpose(target, to_step, source, from_step, rows, cols, size);
      } else {
        const Shape step = to.is_turned() ? Shape{size, to_step} : Shape{to_step, size};
        for (Int r = 0; r < rows; ++r) {
          for (Int c = 0; c < cols; ++c)
            store_bits(target + r * step.rows + c * step.cols, size,
                       load_bits(source + r * from_step + c * size, size));
        }
      }
    }
  }
}

std::uint8_t* CubeUnit::bytes_of(const Region& region) {
  const Range bytes = region.matrix.hull();
  return memories_.of(region).read(as_strided(bytes)) - bytes.begin;
}

void CubeUnit::gather(Scratch& into, const Region& from) {
  into.shape(dense_matrix(from.matrix.elem, from.matrix.rows(), from.matrix.cols()));
  copy_elements(into.data(), into.matrix, bytes_of(from), from.matrix);
}

void CubeUnit::pass_marks(const Region& to, const Region& from, Reach reach) {
  for (const MarkedPatch& patch : marks_in(memories_.of(from), from.matrix))
    set_mark(memories_.of(to), to.matrix.part(reached(patch, reach, to.matrix)),
             setup().unbounded(patch.mark));
}

void CubeUnit::unmark(const Region& region, const Patches& patches) {
  for (const Patch patch : patches) set_mark(memories_.of(region), region.matrix.part(patch), 0);
}

lanes::Kinds CubeUnit::kinds(Scratch& scratch) const {
  const Elem elem = scratch.matrix.elem;
  if (setup().loops != nullptr) return setup().loops->kinds({1, scratch.count(), {}, scratch.rows()}, elem);
  lanes::Kinds found = 0;
  for (Int i = 0; i < scratch.count(); ++i)
    found |= lanes::kind_of(elem, load_bits(scratch.data() + i * size_of(elem), size_of(elem)));
  return found;
}

void CubeUnit::refold(const Region& to, const Region& from) {
  const auto upright = [&](const Region& region) {
    return from.matrix.is_turned() ? region.with(region.matrix.transposed()) : region;
  };
  // Two rows of bytes, one above the other, become two columns.
  gather(first_, upright(from));
  const Int cols = first_.matrix.cols();
  second_.shape(dense_matrix(to.matrix.elem, first_.matrix.rows() / 2, 2 * cols));
  for (Int row = 0; row < second_.matrix.rows(); ++row) {
    const std::uint8_t* const even = first_.data() + 2 * row * cols;
    std::uint8_t* const pairs = second_.data() + 2 * row * cols;
    for (Int col = 0; col < cols; ++col) {
      pairs[2 * col] = static_cast<std::uint8_t>(even[col] % 16 + even[cols + col] % 16 * 16);
      pairs[2 * col + 1] = static_cast<std::uint8_t>(even[col] / 16 + even[cols + col] / 16 * 16);
    }
  }
  copy_elements(bytes_of(to), upright(to).matrix, second_.data(), second_.matrix);
  if (setup().follows_marks) set_mark(memories_.of(to), to.matrix, 0), pass_marks(to, from, Reach::refolded);
  record("copy", to, {&from});
}

void CubeUnit::copy(const Region& to, const Region& from) {
  if (to.matrix.empty()) return;
  if (reach_of_copy(from.matrix, to.matrix) == Reach::refolded) return refold(to, from);
  const Elem wide = to.matrix.elem;
  const Elem narrow = from.matrix.elem;
  if (setup().follows_bounds()) copy_bounds(to, from);
  if (size_of(wide) == size_of(narrow)) {
    copy_elements(bytes_of(to), to.matrix, bytes_of(from), from.matrix);
  } else {
    for (Int i = 0; i < to.matrix.rows() * to.matrix.cols(); ++i) {
      const Int row = i / to.matrix.cols();
      const Int col = i % to.matrix.cols();
      const Bits x = load_bits(bytes_of(from) + from.matrix.at(row, col), size_of(narrow));
      store_bits(bytes_of(to) + to.matrix.at(row, col), size_of(wide),
                 tilesim::convert(format_of(narrow), format_of(wide), x).bits);
    }
  }
  if (setup().follows_marks) {
    // The two may be the same.
    const Patches marked = marks_in(memories_.of(from), from.matrix);
    set_mark(memories_.of(to), to.matrix, 0);
    const Int piece = lanes::piece_of(size_of(narrow) | to.matrix.address | from.matrix.address);
    for (const MarkedPatch& patch : marked)
      set_mark(memories_.of(to), to.matrix.part(patch),
               setup().has_bounds ? lanes::after_move(patch.mark, piece) : patch.mark);
    if (setup().has_bounds && size_of(wide) != size_of(narrow)) put_bounds(to);
  }
  record("copy", to, {&from});
}

void CubeUnit::fill(const Region& to, Bits value, const lanes::Shadow& shadow) {
  if (to.matrix.empty()) return;
  fill_elements(bytes_of(to), to.matrix, value);
  if (setup().follows_marks) set_mark(memories_.of(to), to.matrix, shadow.mark);
  if (setup().follows_bounds() && shadow.mark != 0) {
    fill_elements(memories_.of(to).end(Plane::low), to.matrix, shadow.low);
    fill_elements(memories_.of(to).end(Plane::high), to.matrix, shadow.high);
  }
  record("fill", to, {});
}

void CubeUnit::record(std::string_view op, const Region& to, std::initializer_list<const Region*> sources) {
  if (setup().log == nullptr) return;
  const auto place = [&](const Region& region) {
    const Matrix& matrix = region.matrix;
    return fmt::format("{}@{} {}x{} {} {}",
                       region.tile != nullptr ? std::string(name_of(region.space()))
                                              : "%" + memories_.global.buffers[region.buffer].name,
                       matrix.at(0, 0), matrix.rows(), matrix.cols(), matrix.elem, layout_text(matrix));
  };
  std::string line = fmt::format("  {} {}", op, place(to));
  for (const Region* const source : sources)
    line += (source == *sources.begin() ? " <- " : ", ") + place(*source);
  constexpr Int most_shown = 8;
  line += " =";
  for (Int col = 0; col < std::min(to.matrix.cols(), most_shown); ++col)
    line += " " + value_text(to.matrix.elem,
                             load_bits(bytes_of(to) + to.matrix.at(0, col), size_of(to.matrix.elem)));
  (*setup().log)(to.matrix.cols() > most_shown || to.matrix.rows() > 1 ? line + " ..." : line);
}

}  // namespace tilesim::inline machine
