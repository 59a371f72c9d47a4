#include "base/text.hpp"
#include "golden/folder.hpp"
#include "numeric/number_text.hpp"
#include "numeric/textbook.hpp"

namespace tilesim::harness {
namespace {

/// A board's answer for the valid columns, and the input that it came from.
class BoardAnswer {
 public:
  BoardAnswer(const Json& entry, const Array& input, const Array& rows, const std::optional<Array>& values)
      : valid{entry.at("valid_rows"), entry.at("valid_cols")},
        input_(input),
        rows_(rows),
        values_(values),
        pitch_(entry.at("cols")),
        minimum_(entry.at("op") == "tcolargmin") {
    require(valid.rows > 0 && valid.cols > 0 && valid.cols <= std::min(pitch_, rows.count()) &&
                valid.rows <= input.count() / pitch_ && (!values || values->count() == rows.count()) &&
                size_of(input.elem) < 8,
            Id::bad_input, "the shapes in index.json do not fit together");
  }

  [[nodiscard]] Bits at(Int row, Int col) const { return input_.at(row * pitch_ + col); }

  [[nodiscard]] bool equals_numpy() const {
    const Elem elem = input_.elem;
    for (Int col = 0; col < valid.cols; ++col) {
      const Int best = textbook_position(minimum_ ? Direction::min : Direction::max, elem, valid.rows,
                                         [&](Int row) { return at(row, col); });
      if (!agrees(col, best, at(best, col))) return false;
    }
    return true;
  }

  /// Block by block, so that a tile from a larger UB fits too.
  [[nodiscard]] bool equals(const Target& target) const {
    const Int width = datablock_bytes / size_of(input_.elem);
    for (Int first = 0; first < valid.cols; first += width) {
      const Int count = std::min(width, valid.cols - first);
      const Array strip = Array::zeros(input_.elem, valid.rows * count);
      for (Int i = 0; i < strip.count(); ++i) strip.set(i, at(i / count, first + i % count));
      const ColumnResult result = column_arg_reduce({target, std::string(tilesim::name_of(input_.elem)),
                                                     valid.rows, count, minimum_, values_.has_value()},
                                                    strip.bytes.view());
      if (result.status == Status::invalid) return false;
      const Array values = {input_.elem, Blob::copy_of(result.values)};
      for (Int i = 0; i < count; ++i) {
        if (!agrees(first + i, result.indices[i], values_ ? values.at(i) : 0)) return false;
      }
    }
    return true;
  }

  const Shape valid;

 private:
  [[nodiscard]] bool agrees(Int col, Int row, Bits value) const {
    if (rows_.at(col) != static_cast<Bits>(row)) return false;
    return !values_ || values_->at(col) == value ||
           (is_nan(input_.elem, value) && is_nan(input_.elem, values_->at(col)));
  }

  const Array& input_;
  const Array& rows_;
  const std::optional<Array>& values_;
  Int pitch_;
  bool minimum_;
};

std::string column_note(const BoardAnswer& board, Elem elem, Int column, Bits want, Bits got) {
  if (column >= board.valid.cols)
    return fmt::format(
        "column {} lies past the {} valid ones: the board wrote too far, or its buffer did not start as "
        "zeros",
        column, board.valid.cols);
  const auto is_row = [&](Bits row) { return row < static_cast<Bits>(board.valid.rows); };
  const auto value = [&](Bits row) { return board.at(static_cast<Int>(row), column); };
  const auto describe_row = [&](Bits row) {
    return fmt::format("row {}, which {}", row,
                       is_row(row) ? "holds " + value_and_hex(elem, value(row)) : "is not a valid row");
  };
  if (want == got)
    return fmt::format("column {}: the board reports the right {}, but another value", column,
                       describe_row(got));
  const bool tie = is_row(want) && is_row(got) && !is_nan(elem, value(want)) &&
                   order_key(elem, value(want)) == order_key(elem, value(got));
  return fmt::format("column {}: the {} is {}; the board reports {}{}", column,
                     is_row(want) ? "winner" : "golden, rounded through f16,", describe_row(want),
                     describe_row(got), tie ? "; they tie, and the first row should win" : "");
}

}  // namespace

Notes explain_reduce(const Json& entry, const Array& input, const Array& want_rows, const Array& got_rows,
                     const std::optional<Array>& got_values, Int column) {
  const BoardAnswer board(entry, input, got_rows, got_values);
  Notes notes = {column_note(board, input.elem, column, want_rows.at(column), got_rows.at(column))};
  if (column >= board.valid.cols) return notes;

  const std::string own = entry.at("profile");
  const bool saturate = entry.at("saturate");
  std::vector<std::string> alike;
  for (const std::string& profile : profile_names()) {
    if (profile != own && board.equals({profile, Semantics::device, saturate})) alike.push_back(profile);
  }
  if (board.equals({own, Semantics::device, !saturate}))
    alike.push_back(fmt::format("{} {} --saturate", own, saturate ? "without" : "with"));
  if (board.equals_numpy()) alike.emplace_back("numpy");
  notes.push_back(alike.empty() ? "the dump is not the answer of any other model"
                                : "the dump equals the answer of " + join(alike));
  return notes;
}

}  // namespace tilesim::harness
