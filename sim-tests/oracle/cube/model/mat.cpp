// The instructions that fill a Mat tile, and the store from one.
#include "oracle/cube/model/core.hpp"

namespace oracle::cube::mat_detail {

/// A run of elements that is contiguous on both sides.
struct Burst {
  int global = 0;
  int local = 0;
};

std::vector<Burst> bursts_of(const Tile& tile, const View& view) {
  const int size = size_of(tile.type);
  const int step = tile.form == Form::nz ? tile.rows * 32 : tile.own_layout().pitch * size;
  std::vector<int> dimensions = {0, 1};
  if (tile.form != Form::nz) dimensions = {0, 1, 2, tile.form == Form::nd ? 3 : 4};
  int count = 1;
  for (const int dimension : dimensions) count *= view.n(dimension);

  std::vector<Burst> bursts;
  for (int k = 0; k < count; ++k) {
    int element = 0;
    int below = count;
    for (const int dimension : dimensions) {
      below /= view.n(dimension);
      element += k / below % view.n(dimension) * view.t(dimension);
    }
    bursts.push_back({view.at(element), tile.address + k * step});
  }
  return bursts;
}

int valid_burst_length(const Tile& tile) {
  if (tile.form == Form::nz) return tile.valid_rows * block_elems(tile.type);
  return tile.form == Form::nd ? tile.valid_cols : tile.valid_rows;
}

Bits pad_bits(const Tile& tile) {
  if (tile.type == Type::i64 || tile.pad == Pad::null || tile.pad == Pad::zero) return 0;
  return tile.pad == Pad::max ? highest(tile.type) : lowest(tile.type);
}

void load_bursts(Core& core, const Tile& dst, const View& src) {
  const int size = size_of(dst.type);
  int length = valid_burst_length(dst);
  if (!core.chip.is_a5 && dst.form != Form::nz) length = src.n(dst.form == Form::nd ? 4 : 3);
  const Value pad = {core.chip.is_a5 ? pad_bits(dst) : 0};
  const int padded = up(length, block_elems(dst.type));
  const Mark mark = mark_of(dst.own_layout(), {}, dst.valid_rows, dst.valid_cols);
  if (padded > length) core.forms.insert("padded burst");
  for (const Burst& burst : bursts_of(dst, src)) {
    for (int e = 0; e < padded; ++e) {
      const Value value = e < length ? core.global[src.buffer].read(burst.global + e * size, size) : pad;
      core[Place::mat].write(burst.local + e * size, size, value, mark);
    }
  }
}

void load_into_boxes(Core& core, const Tile& dst, const View& src) {
  const bool is_nz = dst.form == Form::nz;
  const int rows = core.chip.is_a5 && !is_nz ? dst.valid_rows : src.n(3);
  const int cols = core.chip.is_a5 && is_nz ? dst.valid_cols : src.n(4);
  const int w = block_elems(dst.type);
  const Layout to = dst.own_layout();
  const Mark mark = mark_of(to, {}, rows, cols);
  const int first = src.at(0);
  const int row_step = to.size * (src.form == Form::nd ? src.t(3) : 1);
  const int col_step = to.size * (src.form == Form::nd ? 1 : src.t(4));
  if (src.n(3) != dst.valid_rows || src.n(4) != dst.valid_cols) core.forms.insert("view unlike the region");
  for (int r = 0; r < (is_nz ? rows : up(rows, w)); ++r) {
    for (int c = 0; c < (is_nz ? up(cols, w) : cols); ++c) {
      Value value;
      if (r < rows && c < cols)
        value = core.global[src.buffer].read(first + r * row_step + c * col_step, to.size);
      core[Place::mat].write(to.at(r, c), to.size, value, mark);
    }
  }
}

/// A fill gives the same bytes in any layout, so it is open whether it counts as a boxed write.
Mark mark_of_fill(const Tile& tile) {
  return {mark_of(tile.own_layout(), {}, tile.rows, tile.cols).distance, false};
}

}  // namespace oracle::cube::mat_detail

namespace oracle::cube {

void load(Core& core, const Tile& dst, const View& src) {
  core.forms.insert("tload " + spelling_of(src.form) + " to " + spelling_of(dst.form));
  if (src.form == dst.form) {
    mat_detail::load_bursts(core, dst, src);
  } else {
    mat_detail::load_into_boxes(core, dst, src);
  }
}

void store_mat(Core& core, const View& dst, const Tile& src) {
  core.forms.insert("tstore of mat " + spelling_of(src.form));
  core.check_pitch(Place::mat, src.own_layout(), {}, src.valid_rows, src.valid_cols);
  const int bytes = mat_detail::valid_burst_length(src) * size_of(src.type);
  for (const mat_detail::Burst& burst : mat_detail::bursts_of(src, dst)) {
    for (int i = 0; i < bytes; ++i) {
      const Value value = core[Place::mat].read(burst.local + i, 1);
      if (!value.is_defined()) core.report("undefined-output");
      core.global[dst.buffer].write(burst.global + i, 1, value);
    }
  }
}

void expand(Core& core, const Tile& dst, Bits scalar) {
  const int size = size_of(dst.type);
  const bool is_negative_byte = dst.type == Type::i8 && value_of(dst.type, scalar) < 0;
  const Mark mark = mat_detail::mark_of_fill(dst);
  core.forms.insert(is_negative_byte ? "texpands of a negative i8" : "texpands");
  if (is_negative_byte) core.allow("device-quirk");
  for (int e = 0; e < dst.rows * dst.cols; ++e) {
    core[Place::mat].write(dst.address + e * size, size, {is_negative_byte && e % 2 == 1 ? 0xFF : scalar},
                           mark);
  }
}

void fill_pad(Core& core, const Tile& dst, const Tile& src) {
  if (src.address != dst.address) core.allow("device-quirk");
  const Layout to = dst.own_layout();
  const Mark mark = mat_detail::mark_of_fill(dst);
  const bool ends_with_box = dst.compact == 3;
  core.forms.insert(ends_with_box ? "tfillpad with compact=3" : "tfillpad");
  for (int r = 0; r < dst.rows; ++r) {
    for (int c = 0; c < dst.cols; ++c) {
      const bool in_first_strips = c < up(dst.valid_cols, to.box_width());
      const bool is_zeroed = ends_with_box
                                 ? in_first_strips && r >= dst.valid_rows && r < up(dst.valid_rows, 16)
                                 : !in_first_strips || r >= dst.valid_rows;
      if (is_zeroed) core[Place::mat].write(to.at(r, c), to.size, {}, mark);
    }
  }
}

}  // namespace oracle::cube
