// The column arg-reduce for operands that do not overlap: only the last state of each byte is
// written.
#include "isa/reduce/tcolargmax.hpp"
#include "numeric/floats.hpp"

namespace tilesim::isa::tcolargmax {
namespace {

template <typename T, typename Convert>
void store_rows(ChipMemory& ub, Int address, std::span<const std::uint16_t> rows, const Convert& convert) {
  std::uint8_t* to = ub.write({address, length(rows) * Int{sizeof(T)}});
  for (std::size_t i = 0; i < rows.size(); ++i)
    store_as(to + i * sizeof(T), static_cast<T>(convert(rows[i])));
}

/// Each row that fits a UB, as f16.
const std::vector<std::uint16_t>& rows_as_f16() {
  static const std::vector<std::uint16_t> table = [] {
    std::vector<std::uint16_t> rows(std::ranges::max(profiles(), {}, &Profile::ub_bytes).ub_bytes() /
                                    datablock_bytes);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = s16_to_f16(static_cast<std::int16_t>(row));
    return rows;
  }();
  return table;
}

/// Leaves in tmp what the chunk's lanes from `first` on would.
void leave_in_tmp(const Call& call, ChipMemory& ub, const ColumnWinners& winners, Int col, Int first,
                  Int count) {
  const Regions regions(call);
  const Int size = call[src].elem_bytes();
  const auto rows = std::span(winners.rows).subspan(col + first, count);
  const auto last_row = [row = call[src].valid_rows - 1](std::uint16_t) { return row; };
  const Int counter = regions.counter(0).address + first * size;
  size == 2 ? store_rows<std::uint16_t>(ub, counter, rows, last_row)
            : store_rows<std::uint32_t>(ub, counter, rows, last_row);
  if (regions.best_is_in_tmp()) {
    std::copy_n(winners.values.data() + (col + first) * size, count * size,
                ub.write({regions.best(0).address + first * size, count * size}));
  }
  if (!regions.widens()) return;
  store_rows<std::uint16_t>(ub, regions.index(0, 0).address + first * size, rows,
                            [&table = rows_as_f16()](std::uint16_t row) { return table[row]; });
}

void write_results(Context& ctx, const ColumnWinners& winners) {
  const Call& call = ctx.call;
  const Int cols = call[src].valid_cols;
  if (Regions(call).widens() && call[src].valid_rows > last_exact_row) {
    store_rows<std::int32_t>(ctx.ub, call[idx].address, winners.rows,
                             [](std::uint16_t row) { return f16_to_s32(rows_as_f16()[row]); });
  } else if (call[idx].elem_bytes() == 4) {
    store_rows<std::uint32_t>(ctx.ub, call[idx].address, winners.rows, std::identity{});
  } else {
    store_rows<std::uint16_t>(ctx.ub, call[idx].address, winners.rows, std::identity{});
  }
  if (call.has(val))
    std::copy_n(winners.values.data(), call[val].valid_row_bytes(), ctx.ub.write(call[val].valid_bytes()));
  if (!call.model.works_in_ub()) return;

  // A tail leaves the chunk before it in the other lanes.
  const Int chunk = call.lanes(call[src].elem());
  const Int last = (cols - 1) / chunk * chunk;
  const Int tail = cols - last;
  leave_in_tmp(call, ctx.ub, winners, last, 0, tail);
  if (last > 0) leave_in_tmp(call, ctx.ub, winners, last - chunk, tail, chunk - tail);
}

/// Whether a2a3's f16 search might end in another row if it saturated. An infinity would shrink to 65504, and
/// then lose to the next, or tie with a real one.
bool row_leans_on_float_mode(const ColumnWinners& winners, Direction direction, Int rows) {
  const Bits worst_infinity = worst(direction, Elem::f16);
  const Bits best_infinity = worst_infinity ^ f16_format.sign();
  for (Int col = 0; col < length(winners.rows); ++col) {
    const Bits value = winners.value(col);
    if (f16_format.is_nan(value) ||
        (value == worst_infinity - 1 && winners.element(0, col) == worst_infinity))
      return true;
    for (Int row = winners.rows[col] + 1; value == best_infinity && row < rows; ++row) {
      if (winners.element(row, col) == value) return true;
    }
  }
  return false;
}

/// Whether a compare that flushed subnormals would stay in an earlier row.
bool row_leans_on_subnormals(Context& ctx, const ColumnWinners& winners) {
  constexpr lanes::Kinds small =
      lanes::kind::subnormal | lanes::kind::positive_zero | lanes::kind::negative_zero;
  const Tile& source = ctx.call[src];
  if ((winners.kinds() & small) == 0 || !ctx.has_yet_to_report(Assumption::subnormal_compare) ||
      (ctx.unit.kinds(source.valid_span()) & lanes::kind::subnormal) == 0)
    return false;
  const auto is_small = [&](Bits x) { return (lanes::kind_of(source.elem(), x) & small) != 0; };
  for (Int col = 0; col < source.valid_cols; ++col) {
    for (Int row = 0; row < winners.rows[col] && is_small(winners.value(col)); ++row) {
      if (is_small(winners.element(row, col))) return true;
    }
  }
  return false;
}

/// Turns the search's answer into a2a3's, and raises the events that its steps would. Returns whether a NaN
/// took part.
bool settle_in_memory(Context& ctx, ColumnWinners& winners, Direction direction) {
  const Call& call = ctx.call;
  winners.settle_as_max();
  if (!winners.may_be_infinite()) return false;
  const lanes::Kinds found = winners.kinds();
  if ((found & lanes::kind::nan) != 0)
    ctx.unit.events() |= lanes::event::unordered | (call.has(val) ? lanes::event::nan : 0);
  if (call[src].elem_bytes() == 2 && ctx.has_yet_to_report(Assumption::float_mode) &&
      ((call.has(val) && (found & lanes::kind::not_finite) != 0) ||
       row_leans_on_float_mode(winners, direction, call[src].valid_rows)))
    ctx.unit.events() |= lanes::event::not_finite;
  return (found & lanes::kind::nan) != 0;
}

bool finish(Context& ctx, Direction direction, const ColumnWinners& winners, bool leaves_textbook) {
  write_results(ctx, winners);
  if (leaves_textbook) report_differences_from_numpy(ctx, consult_textbook(ctx, direction), winners.rows);
  report_rounding(ctx, winners.rows);
  return true;
}

/// a2a3 compares unsigned elements as floats. That differs from their own order only beyond the infinity.
bool compare_as_floats(Context& ctx, Direction direction, const ColumnWinners& in_own_order) {
  const Call& call = ctx.call;
  if (call.model.saturate && call[src].elem_bytes() == 2) return false;
  ColumnWinners winners(ctx, call[src], Regions(call).float_elem(), direction);
  settle_in_memory(ctx, winners, direction);
  const bool differs = winners.rows != in_own_order.rows ||
                       (call.has(val) && !std::equal(winners.values.begin(),
                                                     winners.values.begin() + call[src].valid_row_bytes(),
                                                     in_own_order.values.begin()));
  return finish(ctx, direction, winners, differs && !ctx.report.repeats(Id::unsigned_as_float));
}

}  // namespace

bool fast(Context& ctx, Direction direction) {
  const Call& call = ctx.call;
  const Tile& source = call[src];
  if (source.is_dn()) return false;
  ColumnWinners winners(ctx, source, source.elem(), direction);
  if (!call.model.runs_in_memory() || source.valid_rows == 1) {
    const bool has_nan = source.valid_rows > 1 && winners.may_have_nan() &&
                         !ctx.report.repeats(Id::nan_order) && winners.has_nan();
    winners.settle_as_select();
    if (is_float(source.elem()) && row_leans_on_subnormals(ctx, winners))
      ctx.unit.events() |= lanes::event::close_call;
    return finish(ctx, direction, winners, has_nan);
  }
  if (is_unsigned(source.elem())) {
    return winners.peak < format_of(source.elem()).infinity() ? finish(ctx, direction, winners, false)
                                                              : compare_as_floats(ctx, direction, winners);
  }
  if (call.model.saturate && source.elem() == Elem::f16 && winners.may_be_infinite()) return false;
  const bool has_nan = settle_in_memory(ctx, winners, direction);
  return finish(ctx, direction, winners, has_nan && !ctx.report.repeats(Id::nan_order));
}

}  // namespace tilesim::isa::tcolargmax
