// What the two row reductions share.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

/// A destination holds one element for each row: it is ND, or DN with one column.
inline void verify_row_destination(const Call& call, const Tile& src, const Tile& dst) {
  require_nd(call, src);
  rule(call, dst.type.layout == Layout::nd || (dst.is_dn() && dst.type.cols == 1),
       "{} must be ND, or DN with one column", dst);
  rule(call, !src.is_empty(), "{} must have at least one valid row and one valid column, but has no valid {}",
       src, src.valid_rows == 0 ? "rows" : "columns");
  rule(call, dst.valid_rows == src.valid_rows || dst.valid_rows == dynamic || src.valid_rows == dynamic,
       "{} must have as many valid rows as {}, {}, not {}", dst, src, src.valid_rows, dst.valid_rows);
}

inline void compiler_wants_one_column(const Call& call, const Tile& dst) {
  compiler_rule(call, dst.type.valid_cols == 1 || dst.type.valid_cols == dynamic,
                "wants a destination with one valid column");
}

inline void writes_row_results(Footprint& bytes, const Tile& src, const Tile& dst) {
  bytes.writes(dst, dst.rows(src.valid_rows, dst.elem_bytes()));
}

}  // namespace tilesim::isa
