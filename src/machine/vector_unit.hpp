#pragma once

#include <array>
#include <functional>
#include <utility>

#include "machine/memory.hpp"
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
    lanes::Mark mark = 0;  ///< For the approximate results of this instruction.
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
  /// The highest mark in the span.
  [[nodiscard]] lanes::Mark mark_of(const Span& span);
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
  /// For a result that depends on approximate data as a whole, as the order of a sort does.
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

 private:
  using Values = std::array<Bits, repeat_bytes>;

  std::uint8_t* locate(const Span& span, const Span& shape, bool writes);
  lanes::Rows rows_of(const Span& span, const Span& shape, std::size_t slot);
  lanes::Task task_of(const Span& dst, const Span& a, const Span& b);
  [[nodiscard]] bool can_loop(std::initializer_list<const Span*> operands) const;

  void read(const Span& span, Int count, Values& values);
  void write(const Span& span, const Values& values);
  template <typename Visit>
  void for_each_repeat(const Span& region, Elem widest, const Visit& visit);
  void record(std::string_view op, const Span& dst, std::initializer_list<Span> sources);

  // These work on the planes of their operands. Each micro-op does to the marks what it does to the data,
  // with max in the place of arithmetic.
  void map_on(lanes::Op op, const Span& dst, const Span& a, const Span& b);
  void copy_on(const Span& dst, const Span& src);
  void select_on(const Span& dst, const Span& mask, const Span& if_set, const Span& if_clear);
  void reduce_on(lanes::Op op, const Span& values, const Span& src, Int group, const Span* lanes);
  void reduce_by_definition(lanes::Op op, const Span& values, const Span& src, Int group, const Span* lanes);
  void copy_marks(const Span& dst, const Span& src);

  ChipMemory& ub_;
  Setup setup_;
  lanes::Arithmetic arithmetic_;
  Int registers_used_ = 0;
  std::array<Bytes, 2> registers_;  ///< For each plane.
  std::array<Bytes, 2> patterns_;   ///< For each source.
  Bytes work_;
};

}  // namespace tilesim::inline machine
