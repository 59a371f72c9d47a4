#include "isa/matrix/scale_load.hpp"

namespace tilesim::isa {

ScaleLoad::Order ScaleLoad::order() const {
  using enum Order;
  return std::array{
      as_tile, by_lines, by_groups, in_boxes, by_groups, by_lines, in_boxes}[call_.attributes[0]];
}

Shape ScaleLoad::moved() const {
  const auto [n0, n1, n2, n3, n4] = view_.shape;
  if (order() == Order::in_boxes)
    return {checked_mul_add(checked_mul_add(n0, n1), box_lines), checked_mul_add(n2, 2)};
  return is_turned(tile_.type.layout) ? Shape{tile_.valid_cols, round_up(tile_.valid_rows, 2)}
                                      : Shape{tile_.valid_rows, round_up(tile_.valid_cols, 2)};
}

void ScaleLoad::verify() const {
  const bool is_of_b = is_turned(tile_.type.layout);
  rule(call_, holds_scales(tile_.type),
       "a tensor with an MX layout goes to a tile of e8m0 that is ZZ or NN with fractal=32, which {} is not",
       tile_);
  rule(call_, size_of(view_.elem) == 1, "a view of scales has elements of one byte, not {}", view_.elem);
  if (order() == Order::as_tile)
    return rule(call_, !call_.is_from_cpp || tile_.type.rows == 1,
                "the tensor for the scales of {} must have a layout such as {}", tile_,
                is_of_b ? "MX_B_ND" : "MX_A_ND");
  rule(call_, (call_.attributes[0] > 3) == is_of_b,
       "the tensor for the {} tile {} must have a layout that starts with {}", name_of(tile_.type.layout),
       tile_, is_of_b ? "MX_B" : "MX_A");
  refuse_if(call_, tile_.type.rows == 1, "from an MX layout to a tile of one row, which takes ND,");
  if (!call_.shapes_known || view_.is_empty()) return;
  const Extents& shape = view_.shape;
  rule(call_,
       shape[4] == 2 && (order() == Order::in_boxes ? shape[3] == box_lines : shape[0] == 1 && shape[1] == 1),
       "the shape of this tensor of scales must {}",
       order() == Order::in_boxes ? "end in 16, 2" : "start with 1, 1 and end in 2");
  refuse_if(call_, order() == Order::by_groups && view_.strides[2] != dynamic && view_.strides[2] % 2 != 0,
            "with an odd stride between pairs of groups");
  const Patch window = {0, 0, moved().rows, moved().cols};
  require_within(call_, tile_, is_of_b ? window.transposed() : window);
}

void ScaleLoad::plan(Moves& moves) const {
  if (order() == Order::as_tile) {
    const Region to =
        tile_.type.rows == 1 ? run_in(tile_, std::min(tile_.valid_cols, tile_.type.cols)) : region_of(tile_);
    Region from = region_in(view_, Layout::nd, 0, {});
    const Int start = from.matrix.address;
    from.matrix = to.matrix;
    from.matrix.address = start;
    return moves.copy(from, to);
  }
  const auto [lines, groups] = moved();
  if (view_.is_empty() || lines == 0 || groups == 0) return;
  const auto as_tile = [&](const Region& region) {
    return is_turned(tile_.type.layout) ? region.with(region.matrix.transposed()) : region;
  };
  const Region all = as_tile(region_of(tile_));
  if (order() == Order::in_boxes) {
    const Shape runs = {view_.shape[1], box_lines * groups};
    for (Int i = 0; i < view_.shape[0]; ++i) {
      Region from = region_in(view_, Layout::nd, view_.strides[1], runs);
      from.matrix.address = checked_mul_add(i, std::max<Int>(view_.strides[0], 0), from.matrix.address);
      moves.copy(from, all.with({Layout::nd,
                                 tile_.address,
                                 tile_.elem(),
                                 all.matrix.strip_bytes(),
                                 {i * runs.rows, 0, runs.rows, runs.cols}}));
    }
  } else {
    const Int stride = view_.strides[2];
    Region from =
        order() == Order::by_lines
            ? region_in(view_, Layout::nd, stride, {lines, groups})
            : region_in(view_, Layout::nz, stride == dynamic ? dynamic : stride / 2, {lines, groups});
    from.matrix.line = 2;
    moves.copy(from, all.part({0, 0, lines, groups}));
    moves.fill(all.part({lines, 0, up16(lines) - lines, groups}), 0);
  }
  moves.writes.assign(1, as_tile(all.part({0, 0, up16(lines), groups})));
}

}  // namespace tilesim::isa
