#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

using lanes::Op;

bool is_shift(Op op) { return op == Op::shift_left || op == Op::shift_right; }

Bits plain(Op op, Elem elem, Bits random) {
  if (op == Op::square_root || op == Op::ln)
    return format_of(elem).magnitude(ordinary_value(elem, random, -13, 14));
  return op == Op::exp ? ordinary_value(elem, random, -6, 2) : ordinary_value(elem, random);
}

/// Replaces what the instruction would refuse.
Bits admissible(const Chooser& draw, Bits value) {
  const isa::Instruction& instruction = draw.c.instruction();
  const Op op = instruction.lane;
  const Elem elem = draw.elem;
  const bool is_last_source =
      !instruction.roles[draw.role].is_out && (draw.role == 1 || instruction.roles[1].name.empty());
  const Int width = 8 * size_of(elem);
  if (is_shift(op) && draw.role == 1)
    return value % static_cast<Bits>(width + (draw.c.model.works_in_ub() && width == 32 ? 0 : 1));
  // a2a3 takes no negative base to such a power.
  if (op == Op::power && is_float(elem))
    return draw.role == 1 && draw.c.model.works_in_ub() && f32_format.is_finite(value) &&
                   f32_format.magnitude(value) >= number_of(elem, Int{1} << 31)
               ? number_of(elem, 3)
               : value;
  if (op == Op::power && draw.role == 1)
    return number_of(elem, static_cast<Int>(value % 13) - (is_unsigned(elem) ? 0 : 2));
  if (op != Op::divide && op != Op::floored_remainder && op != Op::truncated_remainder) return value;
  if (!is_float(elem))
    return is_last_source && ((value == 0 && width < 64) || value == number_of(elem, -1)) ? 3 : value;
  const bool rescales = draw.op.attribute("precisionType") != 0 &&
                        (instruction.either_source_leads || !draw.op.has_tile(0) || !draw.op.has_tile(1));
  return rescales && elem == Elem::f32 && f32_format.is_subnormal(value) &&
                 (!is_last_source || f32_format.magnitude(value) > 1)
             ? number_of(elem, 3)
             : value;
}

}  // namespace

Bits Chooser::lane(Int row, Int col) const {
  if (is_special_at(row, col))
    return role == 1 ? edge(position(row, col) / length(edges)) : special(row, col, position(row, col));
  return recipe_of(op.form).only_moves || is_bitwise(c.instruction().lane) ? moved(row, col)
                                                                           : computed(row, col, {row, col});
}

Bits Chooser::special(Int row, Int col, Int which) const {
  return position(row, col) >= length(edges) * length(edges) ? word(row, col) : edge(which);
}

Bits Chooser::computed(Int row, Int col, Shape met) const {
  const Op own = c.instruction().lane;
  const bool meets_another = role == c.instruction().typed && role == 0 && op.call.has(1) &&
                             op.roles()[1].kind != isa::Kind::scratch;
  if (!meets_another || is_shift(own) || own == Op::power || below(3, row, col, 1) != 0)
    return plain(own, elem, word(row, col));
  const isa::Operand& second = op.call.operands[1];
  const Bits other = op.has_tile(1)        ? plain(own, elem, dice.word(met.rows, met.cols, 8))
                     : second.elem == elem ? second.scalar
                                           : plain(own, elem, word(row, col, 3));
  return partner_of(elem, other, word(row, col, 2));
}

Bits Chooser::moved(Int row, Int col) const {
  return is_float(elem) ? ordinary_value(elem, word(row, col), -14, 15) : word(row, col);
}

Bits Chooser::index_among(Int count, Int row, Int col) const {
  constexpr Int prime = 100003;
  const Int own = position(row, col);
  const bool repeats = c.data == "chosen" && own > 0 && below(4, row, col, 1) == 0;
  return static_cast<Bits>(((repeats ? below(own, row, col, 2) : own) * prime + count - 1) % count);
}

Bits chosen_scalar(const Case& of_case, Elem elem) {
  const Dice dice(of_case);
  const Int width = 8 * size_of(elem);
  const Bits value = ordinary_value(elem, dice.word(-1, -1), -2, 2);
  if (is_shift(of_case.instruction().lane)) return 1 + dice.below(width - 1, -1, -1);
  if (of_case.instruction().lane == Op::power) return number_of(elem, 2 + dice.below(6, -1, -1));
  if (is_bitwise(of_case.instruction().lane)) return dice.word(-1, -1);
  return is_float(elem) || std::abs(sign_extend(value, width)) > 1 ? value : 3;
}

Array data_of(const Case& of_case, const Standalone& operation, std::size_t role) {
  const isa::Call& call = operation.call;
  const View* const view = call.operands[role].view;
  const Tile tile = view == nullptr ? call[role] : isa::nd_tile(view->elem, {view->shape[3], view->shape[4]});
  const Shape shape = view == nullptr ? isa::physical_shape(tile) : Shape{view->shape[3], view->strides[3]};
  if (const auto given = of_case.given.find(operation.roles()[role].name); given != of_case.given.end())
    return given->second(
        view == nullptr ? tile : Tile{{view->elem, shape.rows, shape.cols}, 0, shape.rows, view->shape[4]});

  const Chooser draw = {of_case, operation, role, tile.elem(), isa::valid_shape(tile)};
  const Recipe& recipe = recipe_of(operation.form);
  // Indices and old results do not take the case's kind of data.
  const isa::Role& declared = operation.roles()[role];
  const bool holds_data = tile.elem() == of_case.elem && !declared.elem &&
                          (!declared.is_out || call.instruction->reads_its_output);
  const bool is_generated = holds_data && of_case.data != "chosen" && of_case.data != "special";
  const auto drawn = [&](Int row, Int col) {
    if (holds_data || !declared.is_out)
      return (holds_data ? recipe.data : recipe.helper_data)(draw, row, col);
    return is_float(draw.elem) ? ordinary_value(draw.elem, draw.word(row, col)) : draw.word(row, col) | 1U;
  };
  Array array = is_generated
                    ? data::generate(data::make_generator(
                                         of_case.data,
                                         of_case.seed + (role == call.instruction->typed ? 0 : role << 32U),
                                         tile.elem()),
                                     tile.elem(), shape, tile.valid_rows)
                    : Array::zeros(tile.elem(), shape.rows * shape.cols);
  for (Int i = 0; i < array.count(); ++i) {
    const Bits value =
        is_generated ? array.at(i) : low_bits(drawn(i / shape.cols, i % shape.cols), 8 * tile.elem_bytes());
    array.set(i, holds_data ? admissible(draw, value) : value);
  }
  return array;
}

}  // namespace tilesim::golden
