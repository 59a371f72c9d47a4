// What the reductions share.
#pragma once

#include "isa/rules.hpp"

namespace tilesim::isa {

struct ReductionRow {
  std::string_view name;
  lanes::Op op;
  TypesByUnit types;

  [[nodiscard]] bool is_extreme() const { return op == lanes::Op::max || op == lanes::Op::min; }
  [[nodiscard]] Direction direction() const { return op == lanes::Op::max ? Direction::max : Direction::min; }
  [[nodiscard]] Form form(std::string_view of_each) const {
    const std::string_view result = op == lanes::Op::add        ? "sum"
                                    : op == lanes::Op::multiply ? "product"
                                    : op == lanes::Op::max      ? "largest value"
                                                                : "smallest value";
    return {fmt::format("Gives the {} of each {}.", result, of_each)};
  }
  [[nodiscard]] std::string_view order_quirk() const {
    return is_extreme() ? follows_its_steps
                        : "It combines its elements in an order that depends on the profile, so it rounds "
                          "differently. This is only a note.";
  }
};

// The arg-reductions.
inline std::vector<Form> arg_forms(Direction direction, std::string_view of_each) {
  const std::string summary = fmt::format("Gives the position of the {} value of each {}",
                                          direction == Direction::max ? "largest" : "smallest", of_each);
  return {{summary + ".", "index"}, {summary + ", and that value.", "value-index", true}};
}

/// `shaped(elem)` gives the tile of a result.
template <typename Shaped>
void add_arg_results(Standalone& alone, const Shaped& shaped) {
  const Elem elem = alone.source().elem();
  if (alone.form.with_values) alone.set_tile(alone.call.instruction->role("val"), shaped(elem));
  alone.set_result(shaped(
      alone.choices.elem.value_or(alone.form.with_values ? signed_of_size(size_of(elem)) : Elem::i32)));
}

/// The valid columns that PTOAS wants of their tmp on a2a3, for a source this wide.
inline Int least_arg_tmp_cols(Elem elem, Int source_cols) {
  const Int per_datablock = datablock_bytes / size_of(elem);
  const Int chunks = ceil_div(source_cols * size_of(elem), repeat_bytes);
  return round_up(2 * chunks, per_datablock) + round_up(chunks, per_datablock);
}

inline Tile reduced_columns(const Standalone& alone, Elem elem) {
  return nd_tile(elem, {1, alone.source().valid_cols}, {1, alone.choices.physical.cols});
}

inline void wants_one_column(const Ptoas& ptoas, const TileType& dst) {
  ptoas.wants(
      dst.valid_cols == 1 || dst.valid_cols == dynamic || (dst.valid_cols == 0 && dst.valid_rows == 0),
      "wants a destination with one valid column");
}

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
