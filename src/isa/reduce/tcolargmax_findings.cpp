// Where a column arg-reduce leaves the textbook for the data at hand.
#include "base/text.hpp"
#include "isa/reduce/tcolargmax.hpp"
#include "numeric/number_text.hpp"
#include "numeric/textbook.hpp"

namespace tilesim::isa::tcolargmax {
namespace {

struct Affected {
  Int first = 0;
  Int count = 0;
};

template <typename Test>
Affected affected_columns(const FoundRows& found, const Test& test) {
  Affected affected;
  for (Int col = 0; col < length(found); ++col) {
    if (test(col) && affected.count++ == 0) affected.first = col;
  }
  return affected;
}

Int reported_row(const Call& call, std::uint16_t row) {
  return Regions(call).widens() ? f16_to_s32(s16_to_f16(static_cast<std::int16_t>(row))) : row;
}

}  // namespace

std::vector<Textbook> consult_textbook(const Context& ctx, Direction direction) {
  const Call& call = ctx.call;
  const Tile& source = call[src];
  const Elem elem = source.elem();
  const bool compared_as_float = is_unsigned(elem) && call.model.runs_in_memory();
  if (source.valid_rows == 1 || ctx.report.findings == nullptr || !(is_float(elem) || compared_as_float))
    return {};

  // A misread DN source has a finding of its own, so this follows the device's addressing.
  TileType layout = source.type;
  if (call.model.is_device()) layout.layout = Layout::nd;
  const Int row_step = layout.offset_bytes(1, 0);
  std::vector<Textbook> columns(source.valid_cols);
  for (Int col = 0; col < source.valid_cols; ++col) {
    const std::uint8_t* const top = ctx.ub.image().data() + source.address + layout.offset_bytes(0, col);
    const auto at = [&](Int row) { return load_bits(top + row * row_step, size_of(elem)); };
    Textbook& column = columns[col];
    column.row = textbook_position(direction, elem, source.valid_rows, at);
    column.value = at(column.row);
    for (Int row = 0; row < source.valid_rows && compared_as_float; ++row)
      column.leaves_float_order |= at(row) >= format_of(elem).infinity();
  }
  return columns;
}

void report_differences_from_numpy(const Context& ctx, const std::vector<Textbook>& textbook,
                                   const FoundRows& found) {
  if (textbook.empty()) return;
  const Call& call = ctx.call;
  const Elem elem = call[src].elem();
  const auto value_at = [&](Int col) {
    return load_bits(ctx.ub.image().data() + call[val].address + col * size_of(elem), size_of(elem));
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

  if (const auto [first, count] =
          affected_columns(found, [&](Int col) { return is_nan(elem, textbook[col].value); });
      count > 0) {
    const auto [first_other, others] = affected_columns(found, [&](Int col) {
      return is_nan(elem, textbook[col].value) && reported_row(call, found[col]) != textbook[col].row;
    });
    ctx.report(
        Id::nan_order, fmt::format("a NaN takes part in {} of {}", counted(count, "column"), call[src]),
        {others > 0 ? both_answers(first_other)
                    : fmt::format("column {}: the NaN in row {} wins, as in numpy, but only by its place",
                                  first, textbook[first].row),
         call.model.runs_in_memory()
             ? "here a NaN displaces the best value so far, and the next row displaces the NaN"
             : "here a NaN wins in row 0 and is skipped in any other; numpy takes the first NaN",
         "replace NaN before the reduce to get the same row on every profile"},
        {}, Cause::nan);
  }
  const auto is_changed = [&](Int col) {
    const Textbook& column = textbook[col];
    return column.leaves_float_order &&
           (found[col] != column.row || (call.has(val) && value_at(col) != column.value));
  };
  if (const auto [first, count] = affected_columns(found, is_changed); count > 0) {
    const Elem as_float = Regions(call).float_elem();
    ctx.report(
        Id::unsigned_as_float,
        fmt::format("comparing {} as {} changes the result in {}", elem, as_float, counted(count, "column")),
        {both_answers(first), fmt::format("the two orders agree only up to {}; keep the values below that",
                                          hex_text(elem, format_of(as_float).infinity()))});
  }
}

void report_rounding(const Context& ctx, const FoundRows& found) {
  const Call& call = ctx.call;
  if (!Regions(call).widens() || call[src].valid_rows <= last_exact_row + 1) return;
  const auto [first, count] =
      affected_columns(found, [&](Int col) { return reported_row(call, found[col]) != found[col]; });
  if (count == 0 || ctx.report.repeats(Id::index_rounded)) return;
  ctx.report(Id::index_rounded,
             fmt::format("rounding through f16 changes the index in {}", counted(count, "column")),
             {fmt::format("column {}: the winner is in row {}, but {} reports row {}", first, found[first],
                          call.model.profile->name, reported_row(call, found[first])),
              "use value+index mode, whose 16-bit index is exact, or reduce at most 2049 rows at a time"});
}

}  // namespace tilesim::isa::tcolargmax
