// The moves from Mat to Left, Right, Bias and Scaling.
#include <cmath>

#include "oracle/cube/model/core.hpp"

namespace oracle::cube::feed_detail {

/// Where tiles of different types overlap, the bytes of an element can differ in their marks. The facts do
/// not say whether a move keeps those apart.
void copy(Core& core, const Tile& dst, int to, int from, int count, Mark mark = {}) {
  const int size = size_of(dst.type);
  const Memory& mat = core[Place::mat];
  Memory& memory = core[dst.place];
  for (int first = 0; first < count * size; first += size) {
    const Value element = mat.read(from + first, size);
    for (int i = first; i < first + size; ++i) {
      Value byte = mat.at(from + i).value;
      byte.has_free_marks = byte.is_defined() && (!element.is_defined() || byte.accuracy != element.accuracy);
      memory.write(to + i, 1, byte, mark);
    }
  }
}

struct Window {
  int rows = 0;
  int cols = 0;
  int pitch = 0;  ///< With which it is written.
};

Window window_of(const Chip& chip, const Tile& dst, bool is_crossed, bool is_extract) {
  const bool is_left = dst.place == Place::left;
  const bool crosses_bytes = is_crossed && dst.type == Type::i8;
  const bool is_compact = dst.is_compact() || (crosses_bytes && (chip.is_a5 || !is_left || !is_extract));
  const int w = block_elems(dst.type);
  const int g = dst.type == Type::i8 ? 32 : 16;

  Window window = {dst.rows, dst.cols};
  if (is_compact) {
    window.rows = up(dst.valid_rows, is_crossed ? g : is_left ? 16 : w);
    window.cols = up(dst.valid_cols, is_crossed ? g : is_left ? w : 16);
  }
  window.pitch = dst.form == Form::nz ? window.rows : window.cols;
  if (crosses_bytes && dst.form == Form::nz) window.pitch = up(dst.valid_rows, 16);
  if (crosses_bytes && dst.form == Form::zn) window.pitch = up(dst.valid_cols, 16);
  return window;
}

}  // namespace oracle::cube::feed_detail

namespace oracle::cube {

void feed(Core& core, const Tile& dst, const Tile& src, std::optional<Corner> corner) {
  const Corner from = corner.value_or(Corner{});
  const int size = size_of(dst.type);
  const std::string op = corner ? "textract" : "tmov";
  if (src.form == Form::nd) {
    core.forms.insert(op + " of a row to left");
    feed_detail::copy(core, dst, dst.address, src.address + from.j * size, up(dst.valid_cols, 512 / size));
    return;
  }

  const bool is_crossed = (dst.place == Place::left) == (src.form == Form::zn);
  const auto [rows, cols, pitch] = feed_detail::window_of(core.chip, dst, is_crossed, corner.has_value());
  const std::string move = (is_crossed ? " crossed to " : " straight to ") + location_of(dst.place);
  core.forms.insert({op + move, name_of(dst.type) + move});
  if (dst.is_compact()) core.forms.insert("compact" + move);
  if (pitch < (dst.form == Form::nz ? rows : cols))
    core.forms.insert("short pitch in " + location_of(dst.place));

  const Layout source = src.own_layout();
  const Layout to = dst.with_pitch(pitch);
  const Mark mark = mark_of(to, {}, rows, cols);
  core.check_pitch(Place::mat, source, from, rows, cols);
  // The strips go in order, so that with a short pitch each overwrites the surplus of the one before.
  for (int e = 0; e < rows * cols; ++e) {
    const int r = dst.form == Form::nz ? e % rows : e / cols;
    const int c = dst.form == Form::nz ? e / rows : e % cols;
    feed_detail::copy(core, dst, to.at(r, c), source.at(from.i + r, from.j + c), 1, mark);
  }
}

void move_row(Core& core, const Tile& dst, const Tile& src) {
  core.forms.insert("tmov of " + name_of(src.type) + " to " + location_of(dst.place));
  if (dst.type == src.type) {
    feed_detail::copy(core, dst, dst.address, src.address, src.cols);
    return;
  }
  for (int c = 0; c < src.cols; ++c) {
    const Value narrow = core[Place::mat].read(src.address + 2 * c, 2);
    const double number = value_of(src.type, narrow.bits);
    Value wide = {.bits = bits_of(Type::f32, number), .has_free_bits = std::isnan(number)};
    wide.depend_on(narrow);
    core[dst.place].write(dst.address + 4 * c, 4, wide);
  }
}

}  // namespace oracle::cube
