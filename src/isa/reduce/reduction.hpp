// What the reductions share.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

struct ReductionRow {
  std::string_view name;
  lanes::Op op;
  TypesByHeaders types;

  [[nodiscard]] bool is_extreme() const { return op == lanes::Op::max || op == lanes::Op::min; }
  [[nodiscard]] Direction direction() const { return op == lanes::Op::max ? Direction::max : Direction::min; }
};

/// The order of max steps shows only where they saturate.
inline void suspect_saturation(Context& ctx) {
  if (ctx.call.model.saturate && (ctx.unit.events() & lanes::event::not_finite) != 0)
    ctx.suspect("what saturation does to NaN and infinity depends on the order of the device's steps");
}

/// A row reduction's destination holds one element for each row: it is ND, or DN with one column.
inline void verify_row_destination(const Call& call, const Reporter& report, const Tile& src,
                                   const Tile& dst) {
  require_nd(call, src);
  if (dst.type.layout != Layout::nd && (!dst.is_dn() || dst.type.cols != 1))
    rule(call, false, "{} must be ND, or DN with one column, as in {}", dst,
         to_string(column_like(dst.type)));
  refuse_rows_without_columns(call, src);
  expect_same_extents(call, report, src, dst, Axes::rows);
}

inline Span row_results(const Tile& src, const Tile& dst) { return dst.span(src.valid_rows, 1); }

/// a2a3 gives each row its own row of tmp.
inline void require_tmp_rows(const Call& call, const Tile& src, const Tile& tmp, Int row_bytes) {
  const std::string_view what =
      tmp.type.layout != Layout::nd ? "with a tmp that is not row-major" : "with a tmp that is too narrow";
  if (tmp.type.layout == Layout::nd && (src.valid_rows == 1 || tmp.pitch_bytes() >= row_bytes)) return;
  refuse(call, fmt::format("{}, where the rows' {} bytes each would collide,", what, row_bytes),
         fmt::format("declare {} as {}x{}x{}", tmp, src.type.rows, up32(row_bytes) / src.elem_bytes(),
                     ir_name_of(src.elem())));
}

}  // namespace tilesim::isa
