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

/// The rows and columns that a view gives a tile of this layout.
Shape shape_of(const Tile& tile, const View& view) {
  const auto [n0, n1, n2, n3, n4] = view.shape;
  if (tile.type.layout == Layout::nz)
    return {checked_mul_add(n2, n3), checked_mul_add(checked_mul_add(n0, n1), n4)};
  const Int outer = checked_mul_add(checked_mul_add(n0, n1), n2);
  return tile.is_dn() ? Shape{n3, checked_mul_add(outer, n4)} : Shape{checked_mul_add(outer, n3), n4};
}

/// PTOAS's own lowering for a5 takes an ND view that exceeds a static valid region, and loads its whole rows.
bool loads_whole_view(const Call& call, const Tile& tile, const View& view) {
  const Shape given = shape_of(tile, view);
  return call.instruction->pipe == Pipe::mte2 && tile.space() == Space::ub &&
         call.model.has(Trait::loads_whole_views) && !call.is_from_cpp && tile.type.layout == Layout::nd &&
         given.rows >= tile.valid_rows && given.cols >= tile.valid_cols && given.rows <= tile.type.rows &&
         given.cols <= tile.type.cols;
}

bool has_static_width(const Tile& tile, const View& view) {
  return tile.type.valid_cols != dynamic && !view.is_dynamic[4];
}

/// The gap family counts the space between bursts without a sign.
void verify_gaps(const Call& call, const Tile& tile, const View& view) {
  const std::size_t across = tile.is_dn() ? 4 : 3;
  const Int extent = view.shape[burst_axis(tile)];
  if (view.shape[across] == 1) return;
  rule(call, !tile.is_dn() || extent <= tile.type.rows,
       "the view has {} rows, but {} has only {} physical ones", extent, tile, tile.type.rows);
  rule(call, view.follows_tile || view.strides[across] == dynamic || view.strides[across] >= extent,
       "on {} the view's step of {} bytes must not be below the burst length of {}", call.model.profile->name,
       checked_mul_add(view.strides[across], tile.elem_bytes()), checked_mul_add(extent, tile.elem_bytes()));
}

/// Only a debug build holds the view's shape against the valid region, but for the stride family's ND load.
void verify_shape(const Call& call, const Reporter& report, const Tile& tile, const View& view,
                  bool is_load) {
  const Tile lines = tile.as_nd();
  const Shape given = shape_of(tile, view);
  const Int count = tile.is_dn() ? given.cols : given.rows;
  const Int extent = view.shape[burst_axis(tile)];
  const std::string_view line = tile.is_dn() ? "column" : "row";
  rule(call, lines.valid_cols <= lines.type.cols, "{} has {} valid {}, but only {} physical ones", tile,
       lines.valid_cols, tile.is_dn() ? "rows" : "columns", lines.type.cols);
  rule(call, count <= lines.type.rows, "the view's shape gives {}, but {} has only {} physical ones",
       counted(count, line), tile, lines.type.rows);
  if (is_load && !tile.is_dn() && call.model.profile->transfers == TransferFamily::stride &&
      !loads_whole_view(call, tile, view)) {
    const bool has_static_height = tile.type.valid_rows != dynamic &&
                                   std::count(view.is_dynamic.begin(), view.is_dynamic.end() - 1, true) == 0;
    rule(call,
         (given.rows == tile.valid_rows || !has_static_height) &&
             (given.cols == tile.valid_cols || !has_static_width(tile, view)),
         "the view's shape gives {}x{} elements, but the valid region of {} is {}x{}; on {} static extents "
         "must agree",
         given.rows, given.cols, tile, tile.valid_rows, tile.valid_cols, call.model.profile->name);
  }
  const Bursts bursts(call, tile, view);
  const Int moved = bursts.in_ub.bytes / tile.elem_bytes();
  if (view.overhang && (view.overhang->axis != burst_axis(tile) || moved > view.overhang->inside))
    view.require_no_overhang();
  // One short burst is how kernels move a last chunk.
  const bool is_usual = count == lines.valid_rows && moved == lines.valid_cols &&
                        (moved == extent || (count == 1 && moved < extent));
  if (is_usual || report.repeats(Id::shape_mismatch)) return;
  Notes notes = {fmt::format("only the vendor's debug build refuses this; the device moves {} of {}",
                             counted(count, line), counted(moved, "element"))};
  if (bursts.per_group > 1 && moved != extent && call.model.profile->transfers == TransferFamily::gap)
    notes.push_back(fmt::format(
        "{} keeps the view's gap between them, so in global memory they start {} elements apart, not {}",
        call.model.profile->name, bursts.step_bytes / tile.elem_bytes(),
        bursts.step_bytes / tile.elem_bytes() + extent - moved));
  notes.emplace_back("give the view the shape of the valid region");
  report(Id::shape_mismatch,
         fmt::format("{} has a view of {}x{} elements, but the valid region of {} is {}x{}", call.name(),
                     given.rows, given.cols, tile, tile.valid_rows, tile.valid_cols),
         std::move(notes));
}

}  // namespace

void verify_fractal_shape(const Call& call, const Tile& tile, const View& view) {
  const Int box_cols = datablock_bytes / tile.elem_bytes();
  view.require_no_overhang();
  // PTOAS's own lowering puts all the rows in the third extent. The bursts are the same.
  rule(call, (view.shape[3] == fractal_rows || view.shape[3] == 1) && view.shape[4] == box_cols,
       "the shape of an NZ view must end in 16x{}, not {}x{}", box_cols, view.shape[3], view.shape[4]);
  const auto [rows, cols] = shape_of(tile, view);
  rule(call, rows == tile.valid_rows && cols == tile.valid_cols,
       "the view's shape gives {}x{} elements, but the valid region of {} is {}x{}", rows, cols, tile,
       tile.valid_rows, tile.valid_cols);
  rule(call, rows <= tile.type.rows && cols <= tile.type.cols,
       "{} has {}x{} valid elements, but only {}x{} physical ones", tile, rows, cols, tile.type.rows,
       tile.type.cols);
}

Bursts::Bursts(const Call& call, const Tile& tile, const View& view)
    : strides(view.strides), offset_bytes_(view.offset_bytes.value_or(0)), size_(tile.elem_bytes()) {
  const auto [n0, n1, n2, n3, n4] = view.shape;
  if (tile.type.layout == Layout::nz) {
    groups_ = {n0, 1, 1};
    in_ub = {tile.address, tile.valid_rows * datablock_bytes, n0 * n1, tile.type.rows * datablock_bytes};
    per_group = n1;
    step_bytes = checked_mul_add(strides[1], size_);
    ub_step_bytes_ = in_ub.pitch;
    return;
  }
  if (tile.is_dn() && view.follows_tile) strides = {strides[0], strides[1], strides[2], 1, n3};
  const std::size_t across = tile.is_dn() ? 4 : 3;
  const Int extent_bytes = checked_mul_add(view.shape[burst_axis(tile)], size_);
  groups_ = {n0, n1, n2};
  per_group = view.shape[across];
  in_ub = tile.as_nd().valid_bytes();
  in_ub.count = n0 * n1 * n2 * per_group;
  if (extent_bytes != in_ub.bytes && has_static_width(tile, view) && loads_whole_view(call, tile, view))
    in_ub.bytes = extent_bytes;
  step_bytes = checked_mul_add(strides[across], size_);
  ub_step_bytes_ = in_ub.pitch;
  if (call.model.profile->transfers != TransferFamily::gap || per_group == 1) return;
  // The gaps come from the view, and follow bursts that have the tile's length.
  if (step_bytes >= 0) step_bytes += in_ub.bytes - extent_bytes;
  if (tile.is_dn())
    ub_step_bytes_ = up32(in_ub.bytes) + (in_ub.pitch - extent_bytes) / datablock_bytes * datablock_bytes;
}

void verify_atomic_add(const Call& call, Elem elem) {
  rule(call, call.model.has(Trait::atomics), "{} has no atomic stores", call.model.profile->name);
  rule(call, base_elems.contains(elem) || elem == Elem::i8 || elem == Elem::bf16,
       "an atomic store cannot add {}", elem);
}

void verify_transfer(const Call& call, const Reporter& report, const Tile& tile, const View& view,
                     bool is_load) {
  if (is_empty_transfer(tile, view)) return;
  const Layout layout = tile.type.layout;
  const std::string_view profile = call.model.profile->name;
  const bool is_gap = call.model.profile->transfers == TransferFamily::gap;
  rule(call, size_of(view.elem) == tile.elem_bytes(),
       "the view ({}) and {} ({}) must have the same element size", view.elem, tile, tile.elem());
  rule(call, !tile.type.is_boxed() || layout == Layout::nz, "{} must have the layout ND, DN or NZ, not {}",
       tile, name_of(layout));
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
    rule(call, !is_load || tile.elem_bytes() < 8 || tile.type.pad == Pad::null || tile.type.pad == Pad::zero,
         "on {} 64-bit elements cannot be padded with max or min", profile);
  }
  if (!call.shapes_known) return;

  const std::size_t inner = burst_axis(tile);
  if (is_gap && layout != Layout::nz) verify_gaps(call, tile, view);
  layout == Layout::nz ? verify_fractal_shape(call, tile, view)
                       : verify_shape(call, report, tile, view, is_load);
  const Bursts bursts(call, tile, view);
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
