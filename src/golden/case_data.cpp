// The data of a case's operands. `chosen` data is finite and aims at what its family gets wrong. `special`
// data pairs the values at the edges of the type.
#include "base/text.hpp"
#include "golden/dice.hpp"
#include "golden/values.hpp"
#include "isa/usual_tmp.hpp"
#include "numeric/floats.hpp"

namespace tilesim::golden {
namespace {

class Chooser {
 public:
  Chooser(const Case& of_case, const Standalone& operation, std::size_t role, Elem elem, Shape valid)
      : case_(of_case),
        op_(operation),
        form_(operation.form),
        role_(role),
        elem_(elem),
        valid_(valid),
        dice_(of_case),
        edges_(data::edge_values(elem)),
        is_special_(of_case.data == "special") {}

  /// Whether the operand takes what the case's kind of data gives. Indices and old results do not.
  [[nodiscard]] bool holds_data() const {
    const isa::Role& declared = op_.roles()[role_];
    return elem_ == case_.elem && declared.name != "idx" && declared.name != "offsets" &&
           declared.name != "mask" && declared.name != "k" &&
           (form_.family != Family::partial || role_ < 2) && form_.family != Family::quantise &&
           (!declared.is_out || form_.reads_its_output);
  }

  [[nodiscard]] Bits at(Int row, Int col) const {
    if (!holds_data()) return other_than_data(row, col);
    const bool is_line = form_.family == Family::row_reduce || form_.family == Family::column_reduce;
    if (is_line)
      return form_.family == Family::row_reduce ? in_line(row, col, valid_.cols)
                                                : in_line(col, row, valid_.rows);
    if (form_.family == Family::match) return small_value(row, col);
    if (form_.family >= Family::sort && form_.family <= Family::merge_lists) return sorted_value(row, col);
    return is_special_ && row < valid_.rows && col < valid_.cols ? special(row, col) : lane(row, col);
  }

  /// Replaces what the instruction would refuse.
  [[nodiscard]] Bits admissible(Bits value) const {
    const bool is_last_source = !op_.roles()[role_].is_out && (role_ == 1 || op_.roles()[1].name.empty());
    const Int width = 8 * size_of(elem_);
    if (form_.math == Math::shift && role_ == 1)
      return value % static_cast<Bits>(width + (case_.model.is_a2a3() && width == 32 ? 0 : 1));
    if (form_.math == Math::power && role_ == 1)
      return number_of(elem_, static_cast<Int>(value % 13) - (is_unsigned(elem_) ? 0 : 2));
    if (form_.math != Math::quotient) return value;
    if (!is_float(elem_)) return is_last_source && (value == 0 || value == number_of(elem_, -1)) ? 3 : value;
    const bool rescales = op_.attribute("precisionType") != 0 &&
                          !(form_.family == Family::lanes && op_.has_tile(0) && op_.has_tile(1));
    return rescales && elem_ == Elem::f32 && f32_format.is_subnormal(value) &&
                   (!is_last_source || f32_format.magnitude(value) > 1)
               ? number_of(elem_, 3)
               : value;
  }

 private:
  [[nodiscard]] Bits word(Int row, Int col, Int draw = 0) const {
    return dice_.word(row, col, 8 * static_cast<Int>(role_) + draw);
  }
  [[nodiscard]] Int below(Int bound, Int row, Int col, Int draw) const {
    return static_cast<Int>(word(row, col, draw) % static_cast<Bits>(bound));
  }

  [[nodiscard]] Bits plain(Bits random) const {
    const Bits value = form_.math == Math::exponential ? ordinary_value(elem_, random, -6, 2)
                       : form_.math == Math::root      ? ordinary_value(elem_, random, -13, 14)
                                                       : ordinary_value(elem_, random);
    return form_.math == Math::root ? format_of(elem_).magnitude(value) : value;
  }

  [[nodiscard]] Bits lane(Int row, Int col) const {
    if (form_.math == Math::copy || form_.math == Math::bits)
      return is_float(elem_) ? ordinary_value(elem_, word(row, col), -14, 15) : word(row, col);
    if (form_.math == Math::rounding)
      return rounding_value(elem_, op_.call[main_output(*form_.instruction)].elem(), word(row, col));
    // A third of the first source's lanes are hard to combine with what they meet.
    const bool meets_another = role_ == form_.instruction->typed && role_ == 0 && op_.call.has(1) &&
                               op_.roles()[1].kind != isa::Kind::scratch;
    if (!meets_another || form_.math == Math::shift || form_.math == Math::power ||
        below(3, row, col, 1) != 0)
      return plain(word(row, col));
    const Int block = datablock_bytes / size_of(elem_);
    const Bits other = !op_.has_tile(1) ? (op_.call.operands[1].elem == elem_ ? op_.call.operands[1].scalar
                                                                              : plain(word(row, col, 3)))
                       : form_.family == Family::by_column ? plain(dice_.word(row, 0, 8))
                       : form_.family == Family::by_block  ? plain(dice_.word(row, col % block, 8))
                       : form_.family == Family::by_row    ? plain(dice_.word(0, col, 8))
                       : form_.has_role("first")           ? plain(dice_.word(0, 0, 8))
                                                           : plain(dice_.word(row, col, 8));
    return partner_of(elem_, other, word(row, col, 2));
  }

  /// The first source runs through the edge values, and the second takes its next after each round.
  [[nodiscard]] Bits special(Int row, Int col) const {
    const Int count = length(edges_);
    const Int position = row * valid_.cols + col;
    if (role_ == 1 && form_.family != Family::select)
      return edges_[(form_.family >= Family::by_column && form_.family <= Family::by_row ? position
                                                                                         : position / count) %
                    count];
    if (position >= count * count && form_.math != Math::rounding) return word(row, col);
    return edges_[(form_.family == Family::by_row     ? row
                   : form_.family == Family::by_block ? col / 8 + col
                                                      : position) %
                  count];
  }

  /// Element `at` of a row or column that is reduced.
  [[nodiscard]] Bits in_line(Int line, Int at, Int count) const {
    if (is_special_ && at < count) {
      const bool has_only_edges = line % 3 == 0;
      if (has_only_edges && line % 12 < 6)
        return line % 12 == 0 || below(2, line, at, 3) == 0 ? edges_[length(edges_) / 2] : 0;
      if (has_only_edges || below(count, line, at, 3) < 2)
        return edges_[below(length(edges_), line, -1 - below(2, line, at, 4), 3)];
    }
    const Bits random = word(line, at);
    if (form_.math == Math::order) return ranked(line, at, count);
    if (!is_float(elem_)) return form_.math == Math::product ? random | 1U : random;
    if (form_.math == Math::product) {
      const FloatFormat format = format_of(elem_);
      const Int spread =
          std::max<Int>(2, static_cast<Int>(format.smallest_normal()) / std::max<Int>(count / 4, 2));
      return stepped(elem_, number_of(elem_, 1), static_cast<Int>(random >> 8U) % (3 * spread) - 2 * spread) |
             (random % 5 == 0 ? format.sign() : 0);
    }
    // Two large terms cancel, and which small ones they swallow first shows the order of the sum.
    const Int large = elem_ == Elem::f32 ? 1 << 20 : 512;
    const Int first = below(count, line, -1, 1);
    const bool cancels = line % 2 == 0 && count > 2 &&
                         (at == first || at == (first + 1 + below(count - 1, line, -1, 2)) % count);
    return cancels ? number_of(elem_, at == first ? large : -large) : ordinary_value(elem_, random, -5, 2);
  }

  /// Each line has one largest and one smallest value, often tied later on. Beyond the line lie decoys that
  /// would win.
  [[nodiscard]] Bits ranked(Int line, Int at, Int count) const {
    const Int reach = size_of(elem_) == 1 ? 20 : 500;
    const Bits drawn = ordinary_value(elem_, word(line, -1));
    const Int room = reach + 3;
    const Int key = order_key(elem_, drawn);
    const Bits middle = stepped(
        elem_, drawn,
        std::clamp(key, order_key(elem_, lowest(elem_)) + room, order_key(elem_, highest(elem_)) - room) -
            key);
    if (at >= count) return stepped(elem_, middle, at % 2 == 0 ? reach + 2 : -reach - 2);
    for (const Int sign : {1, -1}) {
      const std::array places = {count - 1, below(count, line, -2, 1 + sign),
                                 below(count, line, -3, 1 + sign), Int{0}};
      const Int winner = places[(line + 1 - sign) % 4];
      if (at == winner || (line % 3 == 1 && at == winner + below(count - winner, line, -4, 1 + sign)))
        return stepped(elem_, middle, sign * (reach + 1));
    }
    return stepped(elem_, middle, below(2 * reach + 1, line, at, 5) - reach);
  }

  /// Whole numbers and halves around zero, as the compare form of tgather takes them.
  [[nodiscard]] Bits small_value(Int row, Int col) const {
    const Int halves = below(25, row, col, 0) - 8;
    return is_float(elem_)
               ? round_to(format_of(elem_), halves < 0, std::abs(halves), -1, Rounding::ties_to_even).bits
               : number_of(elem_, halves / 2);
  }

  /// For a sort, values with many ties. For a merge, records in descending runs.
  [[nodiscard]] Bits sorted_value(Int row, Int col) const {
    if (form_.family == Family::sort) {
      if (is_special_) return edges_[below(length(edges_), row, col, 0)];
      return below(2, row, col, 1) == 0 ? ordinary_value(elem_, word(row, col))
                                        : ordinary_value(elem_, word(row, -1 - below(3, row, col, 2)));
    }
    const Int per_record = 8 / size_of(elem_);
    const Int run =
        form_.family == Family::merge_runs ? std::max<Int>(op_.call.integer(1) / per_record, 1) : valid_.cols;
    const Int record = col / per_record;
    if (col % per_record != 0) return col % per_record >= per_record / 2 ? word(0, col) : 0;
    const Int fall = record % run * 3 + below(4, 0, record, 1);
    return stepped(elem_, number_of(elem_, record % run < 12 ? 2 : -2), -fall);
  }

  [[nodiscard]] Bits other_than_data(Int row, Int col) const {
    const Bits random = word(row, col);
    if (op_.roles()[role_].is_out) return is_float(elem_) ? ordinary_value(elem_, random) : random | 1U;
    const Tile& first = op_.call[0];
    switch (form_.family) {
      case Family::quantise:
        // Quarters, scaled by a power of two, give ties.
        if (role_ == 0)
          return is_special_ ? edges_[(row * valid_.cols + col) % length(edges_)]
                             : round_to(f32_format, random % 2 == 0, (random >> 8U) % 1400, -2,
                                        Rounding::ties_to_even)
                                   .bits;
        return role_ == 2     ? number_of(elem_, row % 3 * 63 + 1)
               : row % 2 == 0 ? number_of(elem_, 2)
                              : ordinary_value(elem_, random, -2, 0);
      case Family::dequantise: return ordinary_value(elem_, random);
      case Family::gather:
        return random % static_cast<Bits>(std::min<Int>(first.type.rows * first.type.cols, highest(elem_)));
      case Family::block_gather:
        return random % static_cast<Bits>(first.type.bytes() / datablock_bytes) * datablock_bytes;
      case Family::match: return number_of(elem_, static_cast<Int>(random % 5) - 1);
      case Family::scatter:
        return index_among(
            std::min<Int>(op_.call[main_output(*form_.instruction)].type.bytes() / first.elem_bytes(),
                          highest(elem_)),
            row, col);
      case Family::table_gather:
      case Family::table_scatter: {
        const View& table = op_.call.view(form_.role("table"));
        const Int entries = table.shape[3] * (op_.attribute("coalesce") == 0 ? 1 : table.shape[4]);
        const bool may_stray = op_.call.attributes[1] != 0 && below(3, row, col, 3) == 0;
        return may_stray ? std::array<Bits, 3>{~Bits{0}, static_cast<Bits>(entries),
                                               entries + random % 1000}[below(3, row, col, 4)]
                         : index_among(entries, row, col);
      }
      default: return random;
    }
  }

  /// Distinct indices, but in `chosen` data some are repeated.
  [[nodiscard]] Bits index_among(Int count, Int row, Int col) const {
    constexpr Int prime = 100003;
    const Int position = row * valid_.cols + col;
    const bool repeats = case_.data == "chosen" && position > 0 && below(4, row, col, 1) == 0;
    return static_cast<Bits>(((repeats ? below(position, row, col, 2) : position) * prime + count - 1) %
                             count);
  }

  const Case& case_;
  const Standalone& op_;
  const isa::Form& form_;
  std::size_t role_;
  Elem elem_;
  Shape valid_;
  Dice dice_;
  std::vector<Bits> edges_;
  bool is_special_;
};

}  // namespace

Bits chosen_scalar(const Case& of_case, Elem elem) {
  const Dice dice(of_case);
  const Int width = 8 * size_of(elem);
  const Bits value = ordinary_value(elem, dice.word(-1, -1), -2, 2);
  if (of_case.form->math == Math::shift) return 1 + dice.below(width - 1, -1, -1);
  if (of_case.form->math == Math::power) return 2 + dice.below(6, -1, -1);
  if (of_case.form->math == Math::bits) return dice.word(-1, -1);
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

  const Chooser chooser(of_case, operation, role, tile.elem(), isa::valid_shape(tile));
  const bool is_generated =
      of_case.data != "chosen" && of_case.data != "special" &&
      (chooser.holds_data() || (operation.form.family == Family::quantise && role == 0));
  Array array = is_generated
                    ? data::generate(data::make_generator(
                                         of_case.data,
                                         of_case.seed + (role == call.instruction->typed ? 0 : role << 32U),
                                         tile.elem()),
                                     tile.elem(), shape, tile.valid_rows)
                    : Array::zeros(tile.elem(), shape.rows * shape.cols);
  for (Int i = 0; i < array.count(); ++i) {
    const Bits value = is_generated
                           ? array.at(i)
                           : low_bits(chooser.at(i / shape.cols, i % shape.cols), 8 * tile.elem_bytes());
    array.set(i, chooser.holds_data() ? chooser.admissible(value) : value);
  }
  return array;
}

}  // namespace tilesim::golden
