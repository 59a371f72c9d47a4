// The partial merges. Inside the region that is valid in both sources they combine the two, and outside it
// they copy the larger. TPARTARGMAX and TPARTARGMIN merge values with their indices.
#include "base/text.hpp"
#include "isa/rules.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::isa {
namespace partial {
namespace {

using lanes::Comparison;

enum Operands : std::size_t { a, b, a_idx, b_idx, val, idx };

bool fits_in(const Tile& small, const Tile& big) {
  return small.is_empty() || (small.valid_rows <= big.valid_rows && small.valid_cols <= big.valid_cols);
}

/// The three tiles of the values, or of the indices.
struct Side {
  const Tile& big;  ///< The source from which the rest is copied.
  const Tile& small;
  const Tile& dst;
};

/// A rectangle of a tile.
struct Part {
  Int first_row = 0;
  Int rows = 0;
  Int first_col = 0;
  Int cols = 0;  ///< May pass the valid ones.

  [[nodiscard]] Span of(const Tile& tile) const {
    return tile.valid_span().part(first_row, first_col, rows, cols);
  }
};

class Plan {
 public:
  explicit Plan(const Call& call)
      : rest_{call[val].valid_rows, call[val].valid_cols},
        call_(call),
        a_is_big_(!call[a].is_empty() && (call[b].is_empty() || fits_in(call[b], call[a]))) {
    if (call[a].is_empty() || call[b].is_empty()) {
      const Tile& other = call[a_is_big_ ? a : b];
      rest_ = {std::min(rest_.rows, other.valid_rows), std::min(rest_.cols, other.valid_cols)};
      return;
    }
    // The register profiles cut the corner at the width of dst, but not at its height.
    merged.rows = std::min(call[a].valid_rows, call[b].valid_rows);
    merged.cols = std::min({call[a].valid_cols, call[b].valid_cols, rest_.cols});
    if (!call.model.runs_in_registers()) merged.rows = std::min(merged.rows, rest_.rows);
  }

  template <typename Visit>
  void for_each_side(const Visit& visit) const {
    visit(Side{call_[a_is_big_ ? a : b], call_[a_is_big_ ? b : a], call_[val]});
    if (call_.has(idx))
      visit(Side{call_[a_is_big_ ? a_idx : b_idx], call_[a_is_big_ ? b_idx : a_idx], call_[idx]});
  }

  /// Where the widths differ, a2a3 copies all of `big` before it merges.
  [[nodiscard]] bool copies_first() const {
    return call_.model.runs_in_memory() && merged.cols != call_[val].valid_cols;
  }

  [[nodiscard]] std::array<Part, 2> copies(const Side& side) const {
    const Int merged_rows = copies_first() ? 0 : std::min(merged.rows, rest_.rows);
    const Int size = side.dst.elem_bytes();
    const bool whole_rows = call_.model.runs_in_memory() && side.big.pitch_bytes() == side.dst.pitch_bytes();
    const Int row_bytes = whole_rows ? side.dst.pitch_bytes() : copied_bytes(call_, rest_.cols * size);
    return {Part{merged_rows, rest_.rows - merged_rows, 0, row_bytes / size},
            Part{0, merged_rows, merged.cols, rest_.cols - merged.cols}};
  }

  /// A 32-bit step on a2a3 has 64 lanes, half of an f16 chunk.
  [[nodiscard]] bool loses_lanes() const {
    return call_.model.runs_in_memory() && call_.has(idx) &&
           call_[idx].elem_bytes() > call_[val].elem_bytes();
  }

  /// Calls `visit(of_values, of_indices)` for the lanes of `region` that are merged.
  template <typename Visit>
  void for_each_merge(const Part& region, const Visit& visit) const {
    if (!loses_lanes()) return visit(region, region);
    const Int chunk = call_.lanes(Elem::f16);
    for_each_chunk(region.cols, chunk, [&](Int col, Int count) {
      const Part cut = {region.first_row, region.rows, region.first_col + col, std::min(count, chunk / 2)};
      visit(count == chunk ? cut : Part{cut.first_row, cut.rows, cut.first_col, count}, cut);
    });
  }

  Part merged;

 private:
  Shape rest_;  ///< What is not merged of this is copied.
  const Call& call_;
  bool a_is_big_;
};

void copy_from_big(const Plan& plan, VectorUnit& unit) {
  plan.for_each_side([&](const Side& side) {
    for (const Part& part : plan.copies(side)) unit.copy(part.of(side.dst), part.of(side.big));
  });
}

class PartialMerge : public Instruction {
 public:
  explicit PartialMerge(Declaration declaration) : Instruction(std::move(declaration)) {
    region = val;
    either_source_leads = true;
    quirks.insert(quirks.end(),
                  {copies_whole_blocks,
                   "On the register profiles, it can write below the valid rows of its result if both "
                   "sources are taller, and leaves out what a source lacks if the other is empty."});
    if (is_extreme()) quirks.push_back(follows_its_steps);
  }

  void check_for(Ptoas& ptoas) const override {
    if (is_extreme()) ptoas.wants_equal_shapes();
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call[val].is_empty()) return;
    const Plan plan(call);
    plan.for_each_side([&](const Side& side) {
      // What lies outside the valid region of `big` may be unwritten.
      const bool is_whole =
          side.big.valid_rows >= call[val].valid_rows && side.big.valid_cols >= call[val].valid_cols;
      for (const Part& part : plan.copies(side)) {
        const Strided from = bytes_of(part.of(side.big));
        const Strided to = bytes_of(part.of(side.dst));
        if (is_whole) {
          bytes.copies(side.big, from, side.dst, to,
                       (call[val].valid_cols - part.first_col) * side.dst.elem_bytes());
        } else {
          bytes.peeks(side.big, from);
          bytes.writes(side.dst, to);
        }
      }
      plan.for_each_merge(plan.merged, [&](const Part& of_values, const Part& of_indices) {
        const Part& part = &side.dst == &call[val] ? of_values : of_indices;
        bytes.reads(side.big, bytes_of(part.of(side.big)));
        bytes.reads(side.small, bytes_of(part.of(side.small)));
        bytes.writes(side.dst, bytes_of(part.of(side.dst)));
      });
      bytes.allow_in_place(side.big, side.dst);
      if (lies_in_place(side.small, side.dst))
        plan.copies_first() ? bytes.model_overlap(side.small, side.dst)
                            : bytes.allow_overlap(side.small, side.dst);
    });
  }

  void body(const Call& call, Context& ctx) const override {
    if (call[val].is_empty()) return;
    const Plan plan(call);
    if (plan.copies_first()) copy_from_big(plan, ctx.unit);
    merge(plan, ctx);
    if (!plan.copies_first()) copy_from_big(plan, ctx.unit);
  }

 protected:
  virtual void merge(const Plan& plan, Context& ctx) const = 0;
  [[nodiscard]] bool is_extreme() const { return lane == lanes::Op::max || lane == lanes::Op::min; }

  static bool regions_nest(const Call& call) {
    return call[val].is_empty() ||
           (fits_in(call[a], call[val]) && fits_in(call[b], call[val]) &&
            (has_same_region(call[val], call[a]) || has_same_region(call[val], call[b])));
  }

  static void require_nested_regions(const Call& call) {
    rule(call, regions_nest(call),
         "one source must have the valid region of {}, {}x{}, and the other must fit inside it, but they "
         "have {}x{} and {}x{}",
         call[val], call[val].valid_rows, call[val].valid_cols, call[a].valid_rows, call[a].valid_cols,
         call[b].valid_rows, call[b].valid_cols);
  }
};

class ValueMerge final : public PartialMerge {
 public:
  ValueMerge(std::string_view mnemonic, std::string_view formula, lanes::Op op)
      : PartialMerge(
            {.name = mnemonic,
             .forms = {{fmt::format(
                 "Gives {} where both have an element, and copies the rest of the larger tile.", formula)}},
             .roles = {input("a"), input("b"), {}, {}, output("dst")},
             .lane = op}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return TypesByUnit{base_elems, lane == lanes::Op::multiply ? wider_elems : vector_elems, {}, narrow_elems}
        .on(model);
  }

  void verify(const Call& call, const Reporter& report) const override {
    require_type(call, call[a]);
    for (const std::size_t role : {b, val}) require_same_type(call, call[a], call[role]);
    for (const std::size_t role : {a, b, val}) refuse_unless_nd(call, call[role]);
    if (!call.shapes_known || regions_nest(call)) return;
    if (call.model.works_in_ub()) require_nested_regions(call);
    report_shape_mismatch(call, report, call[val], call[has_same_region(call[a], call[val]) ? b : a]);
  }

 private:
  void merge(const Plan& plan, Context& ctx) const override {
    ctx.unit.map(lane, plan.merged.of(ctx.call[val]), plan.merged.of(ctx.call[a]),
                 plan.merged.of(ctx.call[b]));
  }
};

class ArgMerge final : public PartialMerge {
 public:
  ArgMerge(std::string_view mnemonic, Direction direction)
      : PartialMerge(
            {.name = mnemonic,
             .forms = {{fmt::format(
                 "Takes the {} of a and b, with its index. One of the two may have a smaller valid region.",
                 direction == Direction::max ? "larger" : "smaller")}},
             .roles = {input("a"), input("b"), integers(Elem::i32, input("aIdx")),
                       integers(Elem::i32, input("bIdx")), output("val"), output("idx")},
             .quirks = {"On a2a3, with f16 values and 32-bit indices, it merges only the first 64 of every "
                        "128 columns.",
                        "It gives a tie to its first operand, and the manual to its second. A tall argmax "
                        "relies on that when it merges each chunk into its first operand in place, so such a "
                        "merge gets no warning for ties."},
             .lane = lanes::extreme(direction)}),
        is_max_(direction == Direction::max) {}

  [[nodiscard]] Types listed_types(const Model& /*model*/) const override { return {float_elems}; }

  void verify(const Call& call, const Reporter& report) const override {
    for (const std::size_t role : {b, val}) require_same_type(call, call[a], call[role]);
    require_type(call, call[a]);
    for (const std::size_t role : {b_idx, idx}) require_same_type(call, call[a_idx], call[role]);
    rule(call, is_index_type(call[idx].elem(), 4) || is_index_type(call[idx].elem(), call[val].elem_bytes()),
         "the indices must be 32-bit integers, or 16-bit ones beside f16 values, not {}", call[idx].elem());
    for (const std::size_t role : {a, b, a_idx, b_idx, val, idx}) refuse_unless_nd(call, call[role]);
    if (call[val].is_empty()) return;
    for (const auto& [values, indices] : {std::pair(a, a_idx), {b, b_idx}, {val, idx}}) {
      const bool is_empty = call[values].is_empty();
      expect_same_extents(call, report, call[is_empty ? indices : values], call[is_empty ? values : indices]);
    }
    if (call.shapes_known) require_nested_regions(call);
  }

  void check_for(Ptoas& ptoas) const override {
    PartialMerge::check_for(ptoas);
    ptoas.wants(size_of(ptoas[idx].elem) == 4, "takes only 32-bit indices");
    for (const auto& [values, indices] : {std::pair(a, a_idx), {b, b_idx}, {val, idx}})
      ptoas.wants(same_valid(ptoas[values], ptoas[indices]),
                  "wants each value and its index to have the same valid shape, '?' included");
  }

  void spell(CppCall& cpp) const override { cpp.arguments = cpp.given({val, a, b, idx, a_idx, b_idx}); }

  void add_results(Standalone& alone) const override {
    Instruction::add_results(alone);
    alone.set_tile(idx, alone.like(alone.source(), alone.call[a_idx].elem()));
  }

 private:
  struct Nans {
    Int count = 0;
    Int row = 0;
    Int col = 0;
  };

  static void count_nans(const Call& call, const Part& part, VectorUnit& unit, Nans& nans) {
    for (Int row = 0; row < part.rows; ++row) {
      for (Int col = 0; col < part.cols; ++col) {
        const auto has_nan = [&](std::size_t role) {
          return is_nan(call[a].elem(), unit.at(part.of(call[role]), row, col));
        };
        if ((has_nan(a) || has_nan(b)) && nans.count++ == 0)
          nans = {1, part.first_row + row, part.first_col + col};
      }
    }
  }

  /// The manual gives ties to b. A merge in place on a is a running best, where keeping a is the textbook's
  /// answer and what the kernel relies on, so its ties are not worth a warning.
  static void look_for_ties(const Plan& plan, Context& ctx) {
    const Call& call = ctx.call;
    if (call[val].address == call[a].address || !ctx.may_suspect()) return;
    plan.for_each_merge(plan.merged, [&](const Part& values, const Part& /*indices*/) {
      if (ctx.unit.holds_anywhere(Comparison::eq, values.of(call[a]), values.of(call[b])))
        ctx.suspect("the device gives a tie to a, as numpy does, but the manual gives it to b");
    });
  }

  static void report_open_merges(Context& ctx, const Span& masks, const Part& indices) {
    const Span of_a = indices.of(ctx.call[a_idx]);
    const Span of_b = indices.of(ctx.call[b_idx]);
    const auto text = [&](const Span& span, Int i) {
      return value_text(span.elem, ctx.unit.at(span, i / of_a.cols, i % of_a.cols));
    };
    Int count = 0;
    std::string example;
    for (Int i = 0; i < of_a.rows * of_a.cols; ++i) {
      const auto [sure, possible] = ctx.unit.planes_at(masks, i / of_a.cols, i % of_a.cols / 8).as_bits(1);
      if (((sure ^ possible) >> (i % of_a.cols % 8) & 1U) == 0 || count++ > 0) continue;
      example = fmt::format("the two values at {} overlap, so a board may choose index {} or {}",
                            ctx.call[a_idx].position_of(of_a.address_of(i / of_a.cols, i % of_a.cols)),
                            text(of_a, i), text(of_b, i));
    }
    ctx.leave_open(count, "element", example);
  }

  /// The three rules differ on ties and on NaN. a2a3 asks whether a stays, and the others whether b wins.
  void merge(const Plan& plan, Context& ctx) const override {
    const Call& call = ctx.call;
    VectorUnit& unit = ctx.unit;
    const bool asks_of_a = call.model.runs_in_memory();
    const Comparison wins = call.model.runs_in_registers() ? (is_max_ ? Comparison::gt : Comparison::lt)
                                                           : (is_max_ ? Comparison::ge : Comparison::le);
    const bool knows_of_nans = ctx.report.has_made(Id::nan_order, {});
    Nans nans;
    look_for_ties(plan, ctx);
    const Span masks = unit.mask_for(plan.merged.of(call[val]));
    unit.for_each_batch(plan.merged.of(call[val]), [&](Int row, Int col, Int rows, Int cols) {
      plan.for_each_merge({row, rows, col, cols}, [&](const Part& values, const Part& indices) {
        const Span first = values.of(call[asks_of_a ? a : b]);
        const Span second = values.of(call[asks_of_a ? b : a]);
        unit.compare(wins, masks, first, second);
        if ((unit.events() & lanes::event::unordered) != 0 && !knows_of_nans)
          count_nans(call, values, unit, nans);
        if (ctx.seeks_open_decisions()) report_open_merges(ctx, masks, indices);
        unit.select(values.of(call[val]), masks, first, second);
        unit.select(indices.of(call[idx]), masks, indices.of(call[asks_of_a ? a_idx : b_idx]),
                    indices.of(call[asks_of_a ? b_idx : a_idx]));
      });
    });
    if ((unit.events() & lanes::event::unordered) == 0) return;
    if (asks_of_a) ctx.suspect_nan("beside a NaN a2a3 takes b, where the manual keeps a");
    if (ctx.report.repeats(Id::nan_order)) return;
    ctx.report(Id::nan_order,
               fmt::format("a NaN takes part in {} of this {}", counted(nans.count, "element"), name),
               {fmt::format("the first is [{}, {}]: beside a NaN a2a3 takes b and the other profiles keep "
                            "a; numpy takes the NaN",
                            nans.row, nans.col)},
               {}, Cause::nan);
  }

  bool is_max_;
};

}  // namespace
}  // namespace partial

void add_partial_merges(Table& table) {
  add<partial::ValueMerge>(table, "tpartadd", "a + b", lanes::Op::add);
  add<partial::ValueMerge>(table, "tpartmul", "a * b", lanes::Op::multiply);
  add<partial::ValueMerge>(table, "tpartmax", "max(a, b)", lanes::Op::max);
  add<partial::ValueMerge>(table, "tpartmin", "min(a, b)", lanes::Op::min);
  add<partial::ArgMerge>(table, "tpartargmax", Direction::max);
  add<partial::ArgMerge>(table, "tpartargmin", Direction::min);
}

}  // namespace tilesim::isa
