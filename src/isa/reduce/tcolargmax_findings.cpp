// Where a column arg-reduce leaves the textbook for the data at hand.
#include "base/text.hpp"
#include "isa/reduce/tcolargmax.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::isa::tcolargmax {
namespace {

struct Affected {
  Int first = 0;
  Int count = 0;
};

template <typename Test>
Affected affected_columns(const Rows& found, const Test& test) {
  Affected affected;
  for (Int col = 0; col < length(found); ++col) {
    if (test(col) && affected.count++ == 0) affected.first = col;
  }
  return affected;
}

Int reported_row(const Call& call, std::uint16_t row) {
  const bool rounds = call.model.has_memory_unit() && Regions(call).widens();
  return rounds ? f16_to_s32(s16_to_f16(static_cast<std::int16_t>(row))) : row;
}

}  // namespace

std::vector<Textbook> consult_textbook(const Call& call, const Ub& ub) {
  const Tile& source = call[src];
  const Elem elem = source.elem();
  const bool compared_as_float = is_unsigned(elem) && call.model.runs_in_memory();
  if (source.valid_rows == 1 || !(is_float(elem) || compared_as_float)) return {};

  // A misread DN source has a finding of its own, so this follows the device's addressing.
  TileType layout = source.type;
  if (call.model.is_device()) layout.layout = Layout::nd;
  const Int row_step = layout.offset_bytes(1, 0);
  const Int col_step = layout.offset_bytes(0, 1);
  const Int sign = call.direction() == Direction::max ? 1 : -1;
  std::vector<Textbook> columns(source.valid_cols);
  for (Int row = 0; row < source.valid_rows; ++row) {
    for (Int col = 0; col < source.valid_cols; ++col) {
      Textbook& column = columns[col];
      const Bits value =
          load_bits(ub.image().data() + source.address + row * row_step + col * col_step, size_of(elem));
      column.leaves_float_order |= compared_as_float && value >= format_of(elem).infinity();
      if (column.has_nan) continue;
      column.has_nan = is_nan(elem, value);
      if (row == 0 || column.has_nan ||
          sign * order_key(elem, value) > sign * order_key(elem, column.value)) {
        column.row = row;
        column.value = value;
      }
    }
  }
  return columns;
}

void report_departures(const Call& call, const std::vector<Textbook>& textbook, const Rows& found,
                       const Ub& ub) {
  if (textbook.empty()) return;
  const Elem elem = call[src].elem();
  const auto value_at = [&](Int col) {
    return load_bits(ub.image().data() + lanes(call[val], 0, col, 1).address, size_of(elem));
  };
  const auto both_answers = [&](Int col) {
    const auto with = [&](Bits value) {
      return call.has(val) ? ", value " + value_and_hex(elem, value) : "";
    };
    return fmt::format("column {}: {} gives row {}{}; numpy gives row {}{}", col,
                       call.model.is_device() ? call.model.profile->name : "the manual",
                       reported_row(call, found[col]), call.has(val) ? with(value_at(col)) : "",
                       textbook[col].row, with(textbook[col].value));
  };

  if (const auto [first, count] = affected_columns(found, [&](Int col) { return textbook[col].has_nan; });
      count > 0) {
    call.report(Id::nan_order,
                fmt::format("a NaN takes part in {} of {}", counted(count, "column"), call[src]),
                {both_answers(first),
                 call.model.runs_in_memory()
                     ? "here a NaN displaces the best value so far, and the next row displaces the NaN"
                     : "here a NaN wins in row 0 and is skipped in any other; numpy takes the first NaN",
                 "replace NaN before the reduce to get the same row on every profile"});
  }
  const auto is_changed = [&](Int col) {
    const Textbook& column = textbook[col];
    return column.leaves_float_order &&
           (found[col] != column.row || (call.has(val) && value_at(col) != column.value));
  };
  if (const auto [first, count] = affected_columns(found, is_changed); count > 0) {
    const Elem as_float = Regions(call).float_elem();
    call.report(
        Id::unsigned_as_float,
        fmt::format("comparing {} as {} changes the result in {}", elem, as_float, counted(count, "column")),
        {both_answers(first), fmt::format("the two orders agree only up to {}; keep the values below that",
                                          hex_text(elem, format_of(as_float).infinity()))});
  }
}

void report_rounding(const Call& call, const Rows& found) {
  constexpr Int exact_rows = 2049;
  if (!call.model.has_memory_unit() || !Regions(call).widens() || call[src].valid_rows <= exact_rows) return;
  const auto [first, count] =
      affected_columns(found, [&](Int col) { return reported_row(call, found[col]) != found[col]; });
  if (count == 0 || call.report.repeats(Id::index_rounded)) return;
  call.report(Id::index_rounded,
              fmt::format("rounding through f16 changes the index in {}", counted(count, "column")),
              {fmt::format("column {}: the winner is in row {}, but {} reports row {}", first, found[first],
                           call.model.profile->name, reported_row(call, found[first])),
               "use value+index mode, whose 16-bit index is exact, or reduce at most 2049 rows at a time"});
}

}  // namespace tilesim::isa::tcolargmax
