// Draws the instructions that fill and store Mat tiles.
#include <algorithm>

#include "oracle/cube/draw/drawing.hpp"

namespace oracle::cube::mat_traffic_detail {

/// The tile that has the same bytes, and holds the transpose.
Tile transposed(Tile tile) {
  std::swap(tile.rows, tile.cols);
  std::swap(tile.valid_rows, tile.valid_cols);
  tile.form = std::array{Form::dn, Form::nd, Form::zn, Form::nz}[static_cast<int>(tile.form)];
  return tile;
}

Tile with_whole_boxes(Tile tile) {
  tile.valid_rows = up(tile.valid_rows, 16);
  tile.valid_cols = up(tile.valid_cols, block_elems(tile.type));
  return tile;
}

View nz_view(Drawing& drawing, const Tile& tile) {
  return drawing.view(tile.type, Form::nz, nz_sizes(drawing, tile, block_elems(tile.type)));
}

void load_boxed(Drawing& drawing, const Tile& tile) {
  Random& random = drawing.random;
  if (tile.form == Form::nz && random.percent(15)) {
    const Tile whole = with_whole_boxes(tile);
    drawing.script.tload(whole, nz_view(drawing, whole));
    return;
  }
  const bool is_dn = tile.form == Form::zn || (drawing.is_a5() && random.percent(25));
  int rows = tile.valid_rows;
  int cols = tile.valid_cols;
  if (random.percent(10)) rows = random.between(drawing.is_sloppy ? 1 : rows, std::min(tile.rows, rows + 20));
  if (random.percent(10)) cols = random.between(drawing.is_sloppy ? 1 : cols, std::min(tile.cols, cols + 20));
  // a5 takes one extent from the tile, so the tensor must reach that far.
  const std::vector<int> margins = {std::max(0, tile.valid_rows - rows), std::max(0, tile.valid_cols - cols)};
  drawing.script.tload(tile, drawing.view(tile.type, is_dn ? Form::dn : Form::nd, {rows, cols}, margins));
}

void expand_tile(Drawing& drawing, const Tile& tile) {
  if (tile.type != Type::i64 && !is_unsigned(tile.type))
    drawing.script.texpands(tile, drawing.element(tile.type));
}

void pad_tile(Drawing& drawing, Tile tile) {
  if (tile.form == Form::zn) tile = transposed(tile);
  tile.pad = drawing.random.percent(80) ? Pad::zero : Pad::null;
  tile.compact = drawing.random.pick({0, 0, 1, 3});
  Tile ignored = tile;
  if (drawing.random.percent(30)) drawing.place(ignored);
  drawing.script.tfillpad(tile, ignored);
}

void draw_boxed_traffic(Drawing& drawing) {
  Random& random = drawing.random;
  const Type type = random.pick(kComputeTypes);
  const int w = block_elems(type);
  Tile tile = {Place::mat, Form::nz, type, 16 * random.between(1, 3), w * random.between(1, 3)};
  tile.valid_rows = drawing.extent(tile.rows);
  tile.valid_cols = drawing.extent(tile.cols);
  tile.is_dynamic = random.percent(30);
  tile.pad = static_cast<Pad>(random.between(0, 3));
  drawing.place(tile, (tile.rows + 16) * tile.cols * size_of(type));
  fill_boxed(drawing, tile);
  if (drawing.is_a5()) return;
  if (drawing.slips(60)) tile.rows += 16;
  tile = with_whole_boxes(tile);
  drawing.script.tstore(nz_view(drawing, tile), tile);
}

/// The view for the bursts of an ND tile, or of its transpose. Each is `length` elements long.
View burst_view(Drawing& drawing, const Tile& tile, bool is_dn, int length, int step) {
  const int margin = std::max(0, tile.valid_cols - length);
  const int count = tile.valid_rows;
  if (is_dn) return drawing.view(tile.type, Form::dn, {length, count}, {margin, 0}, step);
  if (count % 2 == 0 && drawing.random.percent(50)) {
    return drawing.view(tile.type, Form::nd, {2, count / 2, length}, {0, 0, margin}, step);
  }
  return drawing.view(tile.type, Form::nd, {count, length}, {0, margin}, step);
}

void draw_plain_traffic(Drawing& drawing) {
  Random& random = drawing.random;
  const Type type = random.percent(10) ? Type::i64 : random.pick(kComputeTypes);
  const int w = block_elems(type);
  const bool is_dn = random.percent(45);
  Tile tile = {Place::mat, Form::nd, type, random.percent(30) ? 1 : random.between(2, 12),
               w * random.between(1, 3)};
  // a2a3 moves only whole blocks of 32 bytes, except in a tile of one row.
  const int step = drawing.is_a5() || tile.rows == 1 ? 1 : w;
  tile.valid_rows = drawing.extent(tile.rows);
  tile.valid_cols = up(drawing.extent(tile.cols), step);
  tile.is_dynamic = random.percent(30);
  tile.pad = static_cast<Pad>(random.between(0, type == Type::i64 ? 1 : 3));
  drawing.place(tile);
  const auto oriented = [&] { return is_dn ? transposed(tile) : tile; };

  if (random.percent(30)) expand_tile(drawing, oriented());
  const int length = step == 1 && random.percent(25) ? random.between(1, tile.cols) : tile.valid_cols;
  drawing.script.tload(oriented(), burst_view(drawing, tile, is_dn, length, step));
  if (drawing.is_a5()) return;
  tile.valid_cols = drawing.slips(50) ? tile.cols : up(tile.valid_cols, w);
  drawing.script.tstore(burst_view(drawing, tile, is_dn, tile.valid_cols, w), oriented());
}

}  // namespace oracle::cube::mat_traffic_detail

namespace oracle::cube {

void fill_boxed(Drawing& drawing, const Tile& tile) {
  Random& random = drawing.random;
  Tile written = random.percent(20) ? mat_traffic_detail::transposed(tile) : tile;
  // A writer that takes the tile to be shorter than the reader does uses another pitch.
  int& pitch = written.form == Form::nz ? written.rows : written.cols;
  if (pitch > 16 && drawing.slips(20)) pitch -= 16;
  written.valid_rows = std::min(written.valid_rows, written.rows);
  written.valid_cols = std::min(written.valid_cols, written.cols);

  const bool is_expanded = written.bytes() <= 4096 && random.percent(15);
  if (is_expanded) mat_traffic_detail::expand_tile(drawing, written);
  if (!drawing.slips(is_expanded ? 40 : 4)) mat_traffic_detail::load_boxed(drawing, written);
  if (written.bytes() <= 4096 && random.percent(15)) mat_traffic_detail::pad_tile(drawing, written);
}

void draw_mat_traffic(Drawing& drawing) {
  for (int left = drawing.random.between(2, 5); left > 0; --left) {
    if (drawing.random.percent(40)) {
      mat_traffic_detail::draw_boxed_traffic(drawing);
    } else {
      mat_traffic_detail::draw_plain_traffic(drawing);
    }
  }
}

}  // namespace oracle::cube
