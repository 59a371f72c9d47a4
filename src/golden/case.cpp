// The operands of a case, from its main one.
#include "golden/case.hpp"

#include "isa/usual_tmp.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::golden {
namespace {

using isa::column_tile;
using isa::nd_tile;

class Operands {
 public:
  Operands(const Case& of_case, Standalone& operation)
      : choices(of_case.choices),
        case_(of_case),
        op_(operation),
        valid_(of_case.valid),
        block_(datablock_bytes / size_of(of_case.elem)),
        corner_{valid_.rows / 3, valid_.cols / 3 / block_ * block_} {}

  void add() {
    for (std::size_t role = 0; role < op_.roles().size(); ++role) {
      const isa::Role& declared = op_.roles()[role];
      if (declared.name.empty()) continue;
      if (declared.kind == isa::Kind::view) add_view(role);
      if (declared.is_out || (declared.is_optional && op_.attribute("quant_type") == 0)) continue;
      if (declared.kind == isa::Kind::tile) op_.set_tile(role, source(role));
      if (declared.kind == isa::Kind::scalar || declared.kind == isa::Kind::index) add_scalar(role);
    }
    add_choices();
  }

  isa::Choices choices;

 private:
  [[nodiscard]] Family family() const { return op_.form.family; }
  [[nodiscard]] Shape inside_corner(Shape whole) const {
    return {whole.rows - corner_.rows, whole.cols - corner_.cols};
  }

  [[nodiscard]] Tile like_main(Elem elem, std::size_t role, Shape valid) const {
    return nd_tile(
        elem, valid,
        {case_.shape.rows, case_.shape.cols + (case_.varies_pitch ? static_cast<Int>(role) * block_ : 0)});
  }

  [[nodiscard]] Tile main_source() const {
    if (family() == Family::row_expand) return column_tile(case_.elem, valid_.rows);
    if (family() == Family::column_expand)
      return nd_tile(case_.elem, {1, valid_.cols}, {1, case_.shape.cols});
    if (family() == Family::insert)
      return nd_tile(case_.elem, inside_corner(valid_), inside_corner(case_.shape));
    return nd_tile(case_.elem, valid_, case_.shape);
  }

  [[nodiscard]] Tile source(std::size_t role) const {
    const bool is_table = family() == Family::table_gather;
    if (role == (family() == Family::block_gather ? 0 : op_.form.instruction->typed) && !is_table)
      return main_source();
    const Int size = size_of(case_.elem);
    const Elem helper = helper_elem(op_.form, case_.elem);
    const Shape second = case_.second.rows == 0 ? valid_ : case_.second;
    switch (family()) {
      case Family::quantise:
      case Family::dequantise: return column_tile(helper, valid_.rows);
      case Family::select:
        return role == 0 ? nd_tile(helper, {valid_.rows, ceil_div(valid_.cols, 8)}, {case_.shape.rows, 0})
                         : like_main(case_.elem, 1, valid_);
      case Family::by_column: return column_tile(case_.elem, valid_.rows);
      case Family::by_block: return nd_tile(case_.elem, {valid_.rows, block_});
      case Family::by_row: return nd_tile(case_.elem, {1, valid_.cols}, {1, case_.shape.cols});
      case Family::partial:
        return like_main(role < 2 ? case_.elem : helper, role, role % 2 == 1 ? second : valid_);
      case Family::concat: return like_main(case_.elem, role, second);
      // PTOAS wants every column of the indices to be valid.
      case Family::gather: return nd_tile(helper, {valid_.rows, case_.shape.cols}, case_.shape);
      case Family::block_gather: {
        const Int per_register = op_.call.model.profile->register_bytes / datablock_bytes;
        return nd_tile(helper, {valid_.rows, per_register < 8 ? per_register
                                                              : round_up(ceil_div(valid_.cols, block_), 8)});
      }
      case Family::match: return nd_tile(helper, {1, valid_.rows});
      case Family::scatter:
      case Family::sort: return like_main(helper, role, valid_);
      case Family::merge_lists:
        return nd_tile(case_.elem, {1, std::max(valid_.cols - static_cast<Int>(role) * 24 / size, 8 / size)},
                       case_.shape);
      case Family::table_gather:
      case Family::table_scatter:
        return op_.attribute("coalesce") == 0 ? nd_tile(helper, {1, valid_.rows})
                                              : like_main(helper, role, valid_);
      default: return like_main(case_.elem, role, valid_);
    }
  }

  void add_view(std::size_t role) {
    const Int spare_rows = family() == Family::store ? 0 : 3;
    op_.set_view(role, case_.elem, {valid_.rows + spare_rows, valid_.cols},
                 valid_.cols + (case_.varies_pitch ? block_ : 0));
  }

  void add_scalar(std::size_t role) {
    const bool is_offset = family() == Family::extract || family() == Family::insert;
    const Elem elem = scalar_elem(op_.form, op_.roles()[role], case_.elem);
    const Bits bits = is_offset               ? static_cast<Bits>(role == 1 ? corner_.rows : corner_.cols)
                      : !case_.scalar.empty() ? parse_element(case_.scalar, elem)
                      : family() == Family::merge_runs             ? (valid_.cols % 512 == 0 ? 128 : 64)
                      : op_.roles()[role].kind == isa::Kind::index ? chosen_scalar(case_, elem) % 7 - 3
                                                                   : chosen_scalar(case_, elem);
    op_.set_scalar(role, elem, bits);
  }

  void add_choices() {
    const bool has_own_shape = family() == Family::fill || family() == Family::row_expand ||
                               family() == Family::column_expand || family() == Family::insert ||
                               family() == Family::scatter || family() == Family::table_gather;
    if (family() == Family::fill) choices.elem = case_.elem;
    if (has_own_shape) std::tie(choices.valid, choices.physical) = std::pair(valid_, case_.shape);
    if (family() == Family::extract)
      std::tie(choices.valid, choices.physical) =
          std::pair(inside_corner(valid_), inside_corner(case_.shape));
    if (family() == Family::column_arg && choices.physical.cols == 0)
      choices.physical.cols = case_.shape.cols;
    if (case_.varies_pitch && family() != Family::extract && family() != Family::gather)
      choices.physical.cols = case_.shape.cols + (op_.form.name() == "tsel" ? 1 : 3) * block_;
  }

  const Case& case_;
  Standalone& op_;
  const Shape valid_;
  const Int block_;
  const Shape corner_;  ///< Of a window.
};

}  // namespace

Standalone operation_of(const Case& of_case) {
  verify(
      TileType{of_case.elem, of_case.shape.rows, of_case.shape.cols, of_case.valid.rows, of_case.valid.cols});
  Standalone operation(*of_case.form, of_case.model);
  for (const auto& [name, value] : of_case.attributes) operation.set_attribute(name, value);
  Operands sources(of_case, operation);
  sources.add();
  operation.add_results(sources.choices);
  if (of_case.reshape) of_case.reshape(operation);
  operation.lay_out(sources.choices);
  if (of_case.relocate) of_case.relocate(operation);
  return operation;
}

bool is_feasible(const Case& of_case) try {
  const Standalone operation = operation_of(of_case);
  return operation.end <= operation.room();
} catch (const Error&) {
  return false;
}

}  // namespace tilesim::golden
