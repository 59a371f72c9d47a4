#include "isa/memory/bursts.hpp"

#include "isa/rules.hpp"

namespace tilesim::isa {
namespace {

constexpr Int most_bursts = Bursts::documented_most;
constexpr Int fractal_rows = 16;

/// Whether a view that states no layout can have the tile's.
bool strides_allow(const Tile& tile, const View& view) {
  if (view.follows_tile || !view.has_strides()) return true;
  if (tile.is_dn()) return view.strides[3] == 1 || view.shape[3] == 1;
  return tile.type.layout == Layout::nd || (view.strides[4] == 1 && view.strides[3] == view.shape[4]);
}

void verify_shape(const Call& call, const Reporter& report, const Tile& tile, const View& view,
                  bool is_load) {
  const auto [n0, n1, n2, n3, n4] = view.shape;
  const Int outer = checked_mul_add(checked_mul_add(n0, n1), n2);
  Int rows = checked_mul_add(outer, n3);
  Int cols = n4;
  if (tile.is_dn()) {
    rows = n3;
    cols = checked_mul_add(outer, n4);
  } else if (tile.type.layout == Layout::nz) {
    const Int box_cols = datablock_bytes / tile.elem_bytes();
    // PTOAS's own lowering puts all the rows in the third extent. The bursts are the same.
    rule(call, (n3 == fractal_rows || n3 == 1) && n4 == box_cols,
         "the shape of an NZ view must end in 16x{}, not {}x{}", box_cols, n3, n4);
    rows = checked_mul_add(n2, n3);
    cols = n0 * n1 * n4;
  }
  const bool may_exceed = is_load && call.model.has(Headers::a5) && tile.type.layout == Layout::nd;
  if (may_exceed && (rows > tile.valid_rows || cols > tile.valid_cols) && rows >= tile.valid_rows &&
      cols >= tile.valid_cols && rows <= tile.type.rows && cols <= tile.type.cols) {
    if (report.repeats(Id::shape_mismatch)) return;
    return report(
        Id::shape_mismatch,
        fmt::format("{} has a view of {}x{} elements, but the valid region of {} is {}x{}", call.name(), rows,
                    cols, tile, tile.valid_rows, tile.valid_cols),
        {"a5 loads every row of the view; other profiles cannot", "cut the view down to the valid region"});
  }
  rule(call, rows == tile.valid_rows && cols == tile.valid_cols,
       "the view's shape gives {}x{} elements, but the valid region of {} is {}x{}", rows, cols, tile,
       tile.valid_rows, tile.valid_cols);
}

}  // namespace

Bursts::Bursts(const Tile& tile, const View& view)
    : strides(view.strides), offset_bytes_(view.offset_bytes.value_or(0)), size_(tile.elem_bytes()) {
  const auto [n0, n1, n2, n3, n4] = view.shape;
  groups_ = {n0, n1, n2};
  std::size_t axis = 3;
  if (tile.type.layout == Layout::nz) {
    groups_ = {n0, 1, 1};
    axis = 1;
    in_ub = {tile.address, tile.valid_rows * datablock_bytes, n0 * n1, tile.type.rows * datablock_bytes};
  } else {
    in_ub = tile.as_nd().valid_bytes();
    // An ND view that exceeds the valid region gives the rows, and with a static width their length too.
    if (!tile.is_dn()) in_ub.count = n0 * n1 * n2 * n3;
    if (!tile.is_dn() && tile.type.valid_cols != dynamic) in_ub.bytes = n4 * size_;
  }
  if (tile.is_dn()) {
    axis = 4;
    if (view.follows_tile) strides = {strides[0], strides[1], strides[2], 1, n3};
  }
  per_group = view.shape[axis];
  step_bytes = checked_mul_add(strides[axis], size_);
}

void verify_transfer(const Call& call, const Reporter& report, const Tile& tile, const View& view,
                     bool is_load) {
  if (is_empty_transfer(tile, view)) return;
  const Layout layout = tile.type.layout;
  const std::string_view profile = call.model.profile->name;
  const bool is_gap = call.model.profile->transfers == TransferFamily::gap;
  rule(call, size_of(view.elem) == tile.elem_bytes(),
       "the view ({}) and {} ({}) must have the same element size", view.elem, tile, tile.elem());
  rule(call, layout <= Layout::nz, "{} must have the layout ND, DN or NZ, not {}", tile, name_of(layout));
  const bool is_line = !is_load && (tile.type.rows == 1 || tile.type.cols == 1);
  rule(call, is_line || (view.layout ? view.layout == layout : strides_allow(tile, view)),
       "{} is {}, but the view is {}: the layouts must match", tile, name_of(layout),
       name_of(view.layout.value_or(Layout::nd)));
  if (is_gap) {
    rule(call, !is_load || layout != Layout::nd || tile.type.rows <= most_bursts,
         "on {} a loaded tile has at most 4095 physical rows, not {}", profile, tile.type.rows);
    rule(call, !is_load || layout != Layout::nz || tile.type.fractal_bytes == 512,
         "on {} a loaded NZ tile must have fractal=512", profile);
    rule(call, layout != Layout::nz || tile.elem_bytes() < 8, "on {} 64-bit elements move only as ND or DN",
         profile);
  } else {
    rule(call, !is_load || tile.elem_bytes() < 8 || tile.type.pad <= Pad::zero,
         "on {} 64-bit elements cannot be padded with max or min", profile);
  }
  if (!call.shapes_known) return;

  verify_shape(call, report, tile, view, is_load);
  const Bursts bursts(tile, view);
  const std::size_t inner = tile.is_dn() ? 3 : 4;
  if (view.shape[inner] > 1 && bursts.strides[inner] != 1 && bursts.strides[inner] != dynamic &&
      !report.repeats(Id::device_quirk)) {
    report(
        Id::device_quirk,
        fmt::format("{} ignores the view's innermost stride of {}", call.name(), bursts.strides[inner]),
        {fmt::format("each {} of {} moves as one contiguous burst", tile.is_dn() ? "column" : "row", tile)});
  }
  rule(call, !is_gap || bursts.per_group <= most_bursts, "on {} one transfer has at most 4095 bursts, not {}",
       profile, bursts.per_group);
  if (bursts.per_group == 1 || bursts.step_bytes < 0 || bursts.step_bytes >= bursts.in_ub.bytes) return;
  rule(call, !is_gap, "on {} the view's step of {} bytes must not be below the burst length of {}", profile,
       bursts.step_bytes, bursts.in_ub.bytes);
  refuse_if(call, !is_load, "with bursts that overlap in global memory");
}

}  // namespace tilesim::isa
