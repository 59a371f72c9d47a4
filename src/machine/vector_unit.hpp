#pragma once

#include <array>
#include <functional>
#include <set>
#include <utility>

#include "machine/global_memory.hpp"
#include "machine/profile.hpp"
#include "machine/span.hpp"

namespace tilesim::inline machine {

/// Receives one line for each op or micro-op.
using Log = std::function<void(std::string_view line)>;

/// How many lanes went each way.
struct Effort {
  Int in_loops = 0;
  Int by_definition = 0;
};

/// What one element counts for if it is sorted, looked up in a table or added in global memory.
inline constexpr Int effort_of_choice = 8;

/// The micro-ops of both vector units. A micro-op goes through its rows in order, a repeat at a time, and
/// reads each repeat whole before it writes it. That decides the result when operands overlap. Where they do
/// not, a vector loop gives the same bits faster.
class VectorUnit {
 public:
  struct Setup {
    Model model;
    lanes::Events watched = 0;
    std::optional<Assumption> denied = {};
    const lanes::Loops* loops = nullptr;  ///< Null leaves all work to the scalar definitions.
    const Log* log = nullptr;
    bool follows_marks = false;
    lanes::Mark mark = 0;           ///< For the approximate results of this instruction.
    bool has_bounds = false;        ///< The run has, so its marks have forms.
    std::optional<int> rival = {};  ///< A number of this core, if others may add to the same elements.

    [[nodiscard]] bool follows_bounds() const { return follows_marks && has_bounds; }
    /// For bytes that stem from marked ones, but do not get their bounds.
    [[nodiscard]] lanes::Mark unbounded(lanes::Mark of) const {
      return has_bounds ? with_form(of, lanes::Form::none) : of;
    }
  };

  explicit VectorUnit(ChipMemory& ub) : ub_(ub), arithmetic_({}) {}

  /// Begins an instruction: frees the registers, and forgets the events.
  void start(const Setup& setup);

  /// Packed rows in registers, of which there are as many as an instruction asks for.
  Span reg(std::string_view name, Elem elem, Int cols, Int rows = 1);
  /// One bit for each lane of `shape`.
  Span mask_for(const Span& shape) { return reg("mask", Elem::u8, ceil_div(shape.cols, 8), shape.rows); }

  void map(lanes::Op op, const Span& dst, const Span& a, const Span& b, const lanes::Variant& variant = {});
  void map(lanes::Op op, const Span& dst, const Span& a, const lanes::Variant& variant = {}) {
    map(op, dst, a, a, variant);
  }
  /// `a * b + c` for floats, rounded once. None of them is a scalar.
  void multiply_add(const Span& dst, const Span& a, const Span& b, const Span& c);
  /// Copies bits, between any steps. A wider destination takes them zero-extended, and a narrower the low
  /// ones.
  void copy(const Span& dst, const Span& src);
  void fill(const Span& dst, Bits value) { copy(dst, Span::scalar(dst.elem, value)); }
  void convert(const Span& dst, const Span& src, const lanes::Conversion& conversion);
  /// Lane c of a row is bit c % 8 of byte c / 8 of the mask's. The rest of a last byte is zero. `a` gives the
  /// shape.
  void compare(lanes::Comparison comparison, const Span& mask, const Span& a, const Span& b);
  void select(const Span& dst, const Span& mask, const Span& if_set, const Span& if_clear);
  /// Cuts each row of `src` into groups, and writes each group's max or min, or its sum as a tree. `lanes`
  /// gets the place of each extreme in its group.
  void reduce(lanes::Op op, const Span& values, const Span& src, Int group, const Span* lanes = nullptr);

  // These look at lanes without a micro-op.
  [[nodiscard]] const std::uint8_t* bytes_of(const Span& span) { return locate(span, span, false); }
  [[nodiscard]] Bits at(const Span& span, Int row = 0, Int col = 0);
  [[nodiscard]] bool holds_anywhere(lanes::Comparison comparison, const Span& a, const Span& b);
  /// The highest mark in the span, without its form.
  [[nodiscard]] lanes::Mark mark_of(const Span& span);
  /// Of the lanes that it gives beside a destination of this shape. Only while marks are followed.
  [[nodiscard]] bool has_marks(const Span& span, const Span& shape);
  [[nodiscard]] lanes::Planes planes_at(const Span& span, Int row, Int col);
  [[nodiscard]] lanes::Interval bounds_at(const Span& span, Int row = 0, Int col = 0) {
    return planes_at(span, row, col).as(span.elem);
  }
  /// Calls `visit(bounds)` for each lane of one row in the UB.
  template <typename Visit>
  void visit_bounds(const Span& row, const Visit& visit) {
    const lanes::Shadowed planes = shadowed(row);
    const Int size = size_of(row.elem);
    for (Int at = 0; at < row.cols * row.step_bytes(); at += row.step_bytes())
      visit(lanes::Planes(load_bits(planes.data.data + at, size), load_bits(planes.marks + at, size),
                          {load_bits(planes.low + at, size), load_bits(planes.high + at, size)})
                .as(row.elem));
  }
  /// Of an element of global memory that is about to be combined with another. With `has_no_order`, the
  /// core's own addends may overtake each other too.
  lanes::Interval bound_atomic(lanes::Op op, Elem elem, GlobalBuffer& buffer, Int address,
                               lanes::Interval other, bool has_no_order = false);
  /// `change(bits)` of a float scalar. That must rise or fall all the way, or else jump only at zero.
  template <typename Change>
  [[nodiscard]] Span derived(const Span& scalar, Elem elem, const Change& change) {
    if (!setup_.has_bounds || scalar.shadow.mark == 0)
      return Span::scalar(elem, change(at(scalar)), scalar.shadow);
    const auto [low, high] = bounds_at(scalar);
    const lanes::Interval ends =
        closed(elem, lanes::hull(elem, {change(low), change(low)}, {change(high), change(high)}));
    const bool jumps = is_nan(scalar.elem, low) || (format_of(scalar.elem).is_negative(low ^ high) &&
                                                    !format_of(elem).is_finite(change(0)));
    return Span::scalar(elem, change(at(scalar)),
                        shadow_of(elem, scalar.shadow.mark, jumps ? lanes::unbounded(elem) : ends));
  }
  /// Its first element.
  [[nodiscard]] Span as_scalar(const Span& span);
  /// The lanes are taken for floats.
  [[nodiscard]] lanes::Kinds kinds(const Span& span);

  // These serve instructions that move single elements. They are not logged.
  void move(Int to_address, Int from_address, Int bytes, lanes::Mark also = 0);
  /// Writes `value(row)` to the first lane of each row, with the highest mark of that row of `origin`.
  template <typename Value>
  void put_each_row(const Span& dst, const Span& origin, const Value& value) {
    const Span column = dst.columns(0, 1);
    if (setup_.follows_marks) {
      for (Int row = 0; row < dst.rows; ++row) put(column, row, 0, value(row), mark_of(origin.row(row)));
    } else {
      std::uint8_t* const to = locate(column, column, true);
      for (Int row = 0; row < dst.rows; ++row)
        store_bits(to + row * dst.pitch, size_of(dst.elem), value(row));
    }
    for (Int row = 0; row < dst.rows && setup_.log != nullptr; ++row)
      record("sset", column.row(row), {origin.row(row)});
  }
  void put(const Span& span, Int row, Int col, Bits value, lanes::Mark mark = 0);
  /// One packed row.
  void put_row(const Span& row, const void* elements, lanes::Mark mark);
  /// Only while bounds are followed.
  void put_shadow(const Span& span, Int row, Int col, const lanes::Shadow& shadow);
  /// For a result that an approximate index has chosen. It leaves the lanes unbounded.
  void raise_marks(const Span& span, lanes::Mark mark);

  /// Calls `visit(row, col, rows, cols)` for all of a region at once, or, where the order of several
  /// micro-ops could show, for each repeat.
  template <typename Visit>
  void for_each_batch(const Span& region, const Visit& visit) const {
    if (region.empty()) return;
    if (setup_.loops != nullptr) return visit(0, 0, region.rows, region.cols);
    const Int repeat = setup_.model.lanes(region.elem);
    for (Int row = 0; row < region.rows; ++row) {
      for (Int col = 0; col < region.cols; col += repeat)
        visit(row, col, 1, std::min(repeat, region.cols - col));
    }
  }

  void watch(lanes::Events more) { arithmetic_.mode.watched = setup_.watched |= more; }
  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] lanes::Arithmetic& arithmetic() { return arithmetic_; }
  /// What the lanes have met since the start. An instruction clears those that it answers for itself.
  [[nodiscard]] lanes::Events& events() { return arithmetic_.events; }

  Effort effort;
  std::set<std::string_view> premises;  ///< Of the bounds so far.

 private:
  using Values = std::array<Bits, repeat_bytes>;

  std::uint8_t* locate(const Span& span, const Span& shape, bool writes);
  lanes::Rows rows_of(const Span& span, const Span& shape, std::size_t slot);
  lanes::Task task_of(const Span& dst, const Span& a, const Span& b);
  [[nodiscard]] bool can_loop(std::initializer_list<const Span*> operands) const;

  void read(const Span& span, Int count, Values& values);
  void write(const Span& span, const Values& values);
  /// Calls `visit(at)` for each repeat. `at(span)` gives that repeat of an operand.
  template <typename Visit>
  void for_each_repeat(const Span& region, Elem widest, const Visit& visit) {
    const Int repeat = setup_.model.lanes(widest);
    for (Int row = 0; row < region.rows; ++row) {
      for (Int col = 0; col < region.cols; col += repeat) {
        const Int count = std::min(repeat, region.cols - col);
        visit(count, [&](const Span& span, Int lanes_per_element = 1) {
          return span.part(row, col / lanes_per_element, 1, ceil_div(count, lanes_per_element));
        });
      }
    }
  }
  void record(std::string_view op, const Span& dst, std::initializer_list<Span> sources);

  // These work on the planes of their operands. Each micro-op does to the marks what it does to the data,
  // with max in the place of arithmetic.
  void map_on(lanes::Op op, const Span& dst, const Span& a, const Span& b);
  void multiply_add_on(const Span& dst, const Span& a, const Span& b, const Span& c);
  void copy_on(const Span& dst, const Span& src);
  void select_on(const Span& dst, const Span& mask, const Span& if_set, const Span& if_clear);
  void reduce_on(lanes::Op op, const Span& values, const Span& src, Int group, const Span* lanes);
  void reduce_by_definition(lanes::Op op, const Span& values, const Span& src, Int group, const Span* lanes);
  void copy_marks(const Span& dst, const Span& src);
  void convert_on(const Span& dst, const Span& src, const lanes::Conversion& conversion);
  void compare_on(lanes::Comparison comparison, const Span& mask, const Span& a, const Span& b);
  void reduce_wide(lanes::Op op, const Span& values, const Span& src, Int group);

  // In vector_denials.cpp. The loops know of no denied assumption, so these change their operands and
  // results.
  [[nodiscard]] bool denies(Assumption assumption, const Span& span) const {
    return setup_.denied == assumption && is_float(span.elem);
  }
  /// Adds the events of a loop that has written `dst`.
  void finish_loop(lanes::Events met, const Span& dst);
  /// A copy in registers, with zeros for the subnormals.
  Span flushed(const Span& span, const Span& shape);
  void map_flushed(lanes::MapLoop loop, const Span& dst, const Span& a, const Span& b);

  /// Both planes, but not the bounds.
  void map_marked(lanes::Op op, const Span& dst, const Span& a, const Span& b);

  void multiply_add_marked(const Span& dst, const Span& a, const Span& b, const Span& c);

  // In vector_bounds.cpp: the micro-ops of a run with bounds.
  struct Ends;
  class Aside;

  lanes::Shadowed shadowed(const Span& span);

  std::optional<Ends> ends_of(const Span& span, const Span& shape);
  void close(const Span& dst, const std::vector<Span>& ends, lanes::Closing closing);
  void drop_split_forms(const Span& span, Int piece_bytes);
  void map_bounded(lanes::Op op, const Span& dst, const Span& a, const Span& b);
  bool map_ends(lanes::Op op, const Span& dst, const Span& a, const Span& b);
  void map_each_lane(lanes::Op op, const Span& dst, const Span& a, const Span& b);
  void multiply_add_bounded(const Span& dst, const Span& a, const Span& b, const Span& c);
  void copy_bounded(const Span& dst, const Span& src);
  void convert_bounded(const Span& dst, const Span& src, const lanes::Conversion& conversion);
  bool convert_ends(const Span& dst, const Span& src, const lanes::Conversion& conversion);
  Span open_bits(lanes::Comparison comparison, const Span& a, const Span& b);
  void compare_bounded(lanes::Comparison comparison, const Span& mask, const Span& a, const Span& b);
  void select_bounded(const Span& dst, const Span& mask, const Span& if_set, const Span& if_clear);
  void reduce_bounds(lanes::Op op, const Span& values, const Span& src, Int group);

  ChipMemory& ub_;
  Setup setup_;
  lanes::Arithmetic arithmetic_;
  Int registers_used_ = 0;
  std::array<Bytes, 4> registers_;  ///< For each plane.
  std::array<Bytes, 2> patterns_;   ///< For each source.
  Bytes work_;
};

}  // namespace tilesim::inline machine
