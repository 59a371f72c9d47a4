#include "golden/board_diff.hpp"
#include "numeric/number_text.hpp"
#include "numeric/textbook.hpp"

namespace tilesim::golden {
namespace {

/// The input of a column arg-reduce.
struct Matrix {
  Matrix(const Json& entry, const Array& of_input, const Array& rows)
      : valid{entry.at("valid_rows"), entry.at("valid_cols")}, input(of_input), pitch(entry.at("cols")) {
    require(valid.rows > 0 && valid.cols > 0 && valid.cols <= std::min(pitch, rows.count()) &&
                valid.rows <= input.count() / pitch && size_of(input.elem) < 8,
            Id::bad_input, "the shapes in index.json do not fit together");
  }

  [[nodiscard]] Bits at(Int row, Int col) const { return input.at(row * pitch + col); }

  const Shape valid;
  const Array& input;
  Int pitch;
};

}  // namespace

bool equals_numpy(const Json& entry, const Array& input, const Array& got_rows,
                  const std::optional<Array>& got_values) {
  const Matrix matrix(entry, input, got_rows);
  const Direction direction =
      isa::find_form(entry.at("op").get<std::string>()).instruction->lane == lanes::Op::min ? Direction::min
                                                                                            : Direction::max;
  for (Int col = 0; col < matrix.valid.cols; ++col) {
    const Int best = textbook_position(direction, input.elem, matrix.valid.rows,
                                       [&](Int row) { return matrix.at(row, col); });
    const Bits value = matrix.at(best, col);
    const Bits got = got_values && col < got_values->count() ? got_values->at(col) : value;
    if (got_rows.at(col) != static_cast<Bits>(best) ||
        (got != value && !(is_nan(input.elem, value) && is_nan(input.elem, got))))
      return false;
  }
  return true;
}

std::string explain_column(const Json& entry, const Array& input, const Array& want_rows,
                           const Array& got_rows, Int column) {
  const Matrix matrix(entry, input, got_rows);
  if (column >= matrix.valid.cols)
    return fmt::format(
        "column {} lies past the {} valid ones: the board wrote too far, or its buffer did not start as "
        "zeros",
        column, matrix.valid.cols);
  // a2a3 compares unsigned values as the floats that have their bits.
  const Elem elem = input.elem;
  const bool is_as_float = is_unsigned(elem) && entry.at("semantics") == "device" &&
                           find_profile(entry.at("profile").get<std::string>()).has(Trait::works_in_ub);
  const Elem compared = !is_as_float ? elem : size_of(elem) == 2 ? Elem::f16 : Elem::f32;
  const auto is_row = [&](Bits row) { return row < static_cast<Bits>(matrix.valid.rows); };
  const auto value = [&](Bits row) { return matrix.at(static_cast<Int>(row), column); };
  const auto describe_row = [&](Bits row) {
    if (!is_row(row)) return fmt::format("row {}, which is not a valid row", row);
    return fmt::format(
        "row {}, which holds {}{}", row, value_and_hex(elem, value(row)),
        is_as_float ? fmt::format(", compared as the {} {}", compared,
                                  is_nan(compared, value(row)) ? "NaN" : value_text(compared, value(row)))
                    : "");
  };
  const Bits want = want_rows.at(column);
  const Bits got = got_rows.at(column);
  if (want == got)
    return fmt::format("column {}: the board reports the right {}, but another value", column,
                       describe_row(got));
  const bool tie = is_row(want) && is_row(got) && want < got && !is_nan(compared, value(want)) &&
                   order_key(compared, value(want)) == order_key(compared, value(got));
  return fmt::format("column {}: the {} is {}; the board reports {}{}", column,
                     is_row(want) ? "winner" : "golden, rounded through f16,", describe_row(want),
                     describe_row(got), tie ? "; they tie, and the first row should win" : "");
}

}  // namespace tilesim::golden
