// The results of an operation, from its sources.
#include "isa/standalone.hpp"
#include "isa/usual_tmp.hpp"

namespace tilesim::isa {
namespace {

class Results {
 public:
  Results(Standalone& operation, const Choices& choices)
      : op_(operation),
        form_(operation.form),
        choices_(choices),
        source_(operation.call[first_source()]),
        valid_(valid_shape(source_)) {}

  void add() {
    if (form_.has_role("idx") && op_.roles()[form_.role("idx")].is_out) return add_values_and_indices();
    if (form_.family == Family::table_scatter || form_.family == Family::store) return;
    set(main_output(*form_.instruction), main_result());
    if (form_.family == Family::match) set(form_.role("cdst"), nd_tile(Elem::i32, {1, valid_.rows}));
    if (form_.family == Family::merge_lists) op_.set_scalar(form_.role("executed"), Elem::u64, 0);
  }

 private:
  /// The source that has the result's region.
  [[nodiscard]] std::size_t first_source() const {
    const std::size_t typed = form_.family == Family::block_gather ? 0 : form_.instruction->typed;
    const bool may_be_second = form_.family >= Family::by_column && form_.family <= Family::partial;
    const isa::Call& call = op_.call;
    return may_be_second &&
                   (call[1].valid_rows > call[0].valid_rows || call[1].valid_cols > call[0].valid_cols)
               ? 1
               : typed;
  }

  void set(std::size_t role, const Tile& tile) { op_.set_tile(role, tile); }

  [[nodiscard]] Tile shaped(Elem elem, Shape valid) const { return nd_tile(elem, valid, choices_.physical); }
  [[nodiscard]] Tile like(const Tile& other, Elem elem) const {
    return nd_tile(elem, valid_shape(other),
                   {other.type.rows, std::max(other.type.cols, choices_.physical.cols)});
  }
  [[nodiscard]] Shape chosen_shape() const {
    require(choices_.valid.has_value(), Id::bad_input, "{} needs the shape of its result", form_.name());
    return choices_.valid.value_or(Shape{});
  }
  [[nodiscard]] Elem chosen_elem() const {
    require(choices_.elem.has_value(), Id::bad_input, "{} needs the type of its result", form_.name());
    return choices_.elem.value_or(Elem::f32);
  }
  [[nodiscard]] Tile reduced(Elem elem) const {
    return form_.family == Family::row_reduce ? column_tile(elem, valid_.rows)
                                              : nd_tile(elem, {1, valid_.cols}, {1, choices_.physical.cols});
  }

  void add_values_and_indices() {
    if (form_.family == Family::partial) {
      set(form_.role("val"), like(source_, source_.elem()));
      return set(form_.role("idx"), like(source_, op_.tile("aIdx").elem()));
    }
    if (form_.with_values()) set(form_.role("val"), reduced(source_.elem()));
    set(form_.role("idx"), reduced(choices_.elem.value_or(
                               form_.with_values() ? signed_of_size(source_.elem_bytes()) : Elem::i32)));
  }

  [[nodiscard]] Tile mask() const {
    // It must hold the bits of whole chunks. For a5, PTOAS wants it shaped like the sources.
    const bool copies_shape = form_.wants_equal_shapes && !op_.call.model.is_a2a3();
    return nd_tile(Elem::u8, {valid_.rows, ceil_div(valid_.cols, 8)},
                   {source_.type.rows, copies_shape ? source_.type.cols : 0});
  }

  /// The selected elements are packed, and a2a3 wants every column of the result to be valid.
  [[nodiscard]] Tile packed() const {
    const Int count = selection_of(op_.attribute("maskPattern"), valid_.cols).count;
    const Int block = datablock_bytes / source_.elem_bytes();
    return nd_tile(source_.elem(), count > 0 && count % block == 0
                                       ? Shape{valid_.rows, count}
                                       : Shape{1, round_up(std::max<Int>(valid_.rows * count, 1), block)});
  }

  [[nodiscard]] Tile padded() {
    Tile tile = shaped(source_.elem(), choices_.valid.value_or(physical_shape(source_)));
    // PTOAS takes the pad from the type.
    tile.type.pad = static_cast<Pad>(op_.call.attributes[0] < 0 ? 1 : op_.call.attributes[0]);
    op_.call.attributes[0] = -1;
    return tile;
  }

  [[nodiscard]] Tile main_result() {
    const Elem elem = source_.elem();
    const Int size = source_.elem_bytes();
    const isa::Call& call = op_.call;
    switch (form_.family) {
      case Family::convert: return like(source_, chosen_elem());
      case Family::quantise: return like(source_, op_.attribute("quant_type") == 0 ? Elem::i8 : Elem::u8);
      case Family::dequantise: return like(source_, Elem::f32);
      case Family::compare: return mask();
      case Family::fill: return shaped(chosen_elem(), chosen_shape());
      case Family::pad_fill: return padded();
      case Family::row_expand:
      case Family::column_expand:
      case Family::extract:
      case Family::insert: return shaped(elem, chosen_shape());
      case Family::column_reduce:
      case Family::row_reduce: return reduced(elem);
      case Family::concat: return shaped(elem, {valid_.rows, valid_.cols + call[1].valid_cols});
      case Family::transpose:
        return nd_tile(elem, {valid_.cols, valid_.rows}, {source_.type.cols, source_.type.rows});
      case Family::gather: return like(call[1], elem);
      case Family::block_gather:
        return nd_tile(elem, {call[1].valid_rows,
                              call[1].valid_cols * (call.model.is_device() ? datablock_bytes / size : 1)});
      case Family::pattern_gather: return packed();
      case Family::match: return nd_tile(Elem::i32, valid_, {valid_.rows, round_up(valid_.cols, 64)});
      case Family::scatter: return shaped(elem, choices_.valid.value_or(valid_));
      case Family::pattern_scatter: {
        const Int step = selection_of(op_.attribute("maskPattern"), 0).step;
        const Shape times = op_.attribute("axis") == 0 ? Shape{1, step} : Shape{step, 1};
        return nd_tile(elem, {valid_.rows * times.rows, valid_.cols * times.cols},
                       {source_.type.rows * times.rows, source_.type.cols * times.cols});
      }
      case Family::sort:
        return nd_tile(elem, {valid_.rows, round_up(valid_.cols, 32) * 8 / size}, {source_.type.rows, 0});
      case Family::merge_lists: {
        Int cols = 0;
        for (std::size_t role = 0; role < form_.role("tmp"); ++role) cols += call[role].valid_cols;
        return nd_tile(elem, {1, cols});
      }
      case Family::table_gather:
        return shaped(call.view(0).elem, op_.attribute("coalesce") == 0
                                             ? Shape{call[1].valid_cols, call.view(0).shape[4]}
                                             : valid_shape(call[1]));
      default: return like(source_, form_.reads_its_output ? choices_.elem.value_or(elem) : elem);
    }
  }

  Standalone& op_;
  const Form& form_;
  const Choices& choices_;
  const Tile source_;
  const Shape valid_;
};

}  // namespace

void Standalone::add_results(const Choices& choices) {
  Results(*this, choices).add();
  for (std::size_t role = 0; role < roles().size() && choices.is_dynamic; ++role) {
    TileType& type = call.operands[role].tile.type;
    if (has_tile(role)) type.valid_rows = type.valid_cols = dynamic;
  }
}

}  // namespace tilesim::isa
