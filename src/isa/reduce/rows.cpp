// The row reductions: TROWMAX, TROWMIN, TROWSUM and TROWPROD.
#include "isa/reduce/reduction.hpp"

namespace tilesim::isa {
namespace rows {
namespace {

using lanes::Op;

enum Operands : std::size_t { src, tmp, dst };

enum class Path { registers, datablock, passes, one_repeat, nothing, through_tmp };

constexpr Int passes_elements = 8192;

/// The steps of one call.
class Steps {
 public:
  Steps(const ReductionRow& row, Context& ctx)
      : op_(row.op),
        ctx_(ctx),
        call_(ctx.call),
        unit_(ctx.unit),
        source_(call_[src].valid_span()),
        results_(row_results(call_[src], call_[dst])),
        // The manual's order is taken to be a5's.
        chunk_(call_.model.is_device() ? call_.lanes(source_.elem) : repeat_bytes / size_of(source_.elem)),
        neutral_(row.is_extreme() ? worst(row.direction(), source_.elem)
                 : op_ == Op::add ? 0
                                  : number(source_.elem, 1)) {}

  void one_repeat() { unit_.reduce(op_, results_, source_, chunk_); }

  void in_registers() {
    if (op_ == Op::multiply) return multiply_in_registers();
    const Span chunks = unit_.reg("chunk", source_.elem, source_.rows, ceil_div(source_.cols, chunk_));
    const Span acc = unit_.reg("acc", source_.elem, source_.rows);
    unit_.reduce(op_, chunks.transposed(), source_, chunk_);
    unit_.fill(acc, neutral_);
    unit_.map(op_, acc.with_rows(chunks.rows, 0), acc.with_rows(chunks.rows, 0), chunks);
    unit_.copy(results_, acc.transposed());
  }

  /// The four f32 shapes: passes that each pack their output at the start of tmp.
  void in_passes() {
    Int count = passes_elements;
    const auto eights = [&](const Tile& tile, Int first, Int pitch) {
      return tile.span(count / 8, 8).columns(first, 8).with_rows(count / 8, pitch);
    };
    const auto group = [&](const Tile& to, const Tile& from) {
      unit_.reduce(op_, to.span(1, count / 8), from.span(1, count), 8);
      count /= 8;
    };
    group(call_[tmp], call_[src]);
    if (source_.rows <= 16) group(call_[tmp], call_[tmp]);
    while (count > 8 * source_.rows) {
      count /= 2;
      unit_.map(op_, eights(call_[tmp], 0, 32), eights(call_[tmp], 0, 64), eights(call_[tmp], 8, 64));
    }
    group(call_[dst], call_[tmp]);
  }

  /// Each row is folded into one datablock of tmp, whose lanes the scalar unit then combines.
  void through_datablock() {
    const Span lanes = call_[tmp].span(1, datablock_bytes / size_of(source_.elem));
    for (Int row = 0; row < source_.rows; ++row) {
      unit_.fill(lanes, neutral_);
      fold_chunks(lanes, source_.row(row), 0, source_.cols / lanes.cols);
      fold_tail(lanes, source_.row(row));
      const lanes::Mark mark = ctx_.follows_bounds() ? unit_.mark_of(lanes) : 0;
      const lanes::Shadow shadow =
          mark == 0 ? lanes::Shadow() : shadow_of(lanes.elem, mark, bound_on_scalar_unit(lanes));
      unit_.put_each_row(results_.row(row), lanes, [&](Int) { return on_scalar_unit(lanes); });
      if (mark != 0) unit_.put_shadow(results_, row, 0, shadow);
    }
  }

  void through_tmp() {
    const Span first = call_[tmp].span(source_.rows, chunk_);
    const Int whole = source_.cols / chunk_;
    if (op_ != Op::add || whole == 1) {
      unit_.copy(first, source_);
      fold_chunks(first, source_, 1, std::min<Int>(whole - 1, 1));
      fold_tail(first, source_);
      fold_chunks(first, source_, 2, whole - 2);
    } else {
      add_pairs(first, source_, whole / 2);
      fold_chunks(first, source_, whole - 1, whole % 2);
      fold_tail(first, source_);
      for (Int slots = whole / 2; slots > 1; slots /= 2) {
        add_pairs(first, first, slots / 2);
        fold_chunks(first.columns((slots / 2 - 1) * chunk_, chunk_), first, slots - 1, slots % 2);
      }
    }
    unit_.reduce(op_, results_, first, chunk_);
  }

 private:
  static Bits number(Elem elem, Int value) {
    return is_float(elem) ? float_from_integer(format_of(elem), value).bits : value;
  }

  /// `count` steps for every row, in which the operands advance by so many lanes. Rows do not depend on each
  /// other, so the longer of the two runs serves as the repeat count.
  void repeat(const Span& to, Int to_step, const Span& a, Int a_step, const Span& b, Int b_step, Int count) {
    for (Int i = 0; i < count && count <= to.rows; ++i)
      unit_.map(op_, to.columns(i * to_step, to.cols), a.columns(i * a_step, to.cols),
                b.columns(i * b_step, to.cols));
    for (Int row = 0; row < to.rows && count > to.rows; ++row) {
      const auto along = [&](const Span& span, Int step) {
        return span.part(row, 0, 1, to.cols).with_rows(count, step * size_of(span.elem));
      };
      unit_.map(op_, along(to, to_step), along(a, a_step), along(b, b_step));
    }
  }

  void fold_chunks(const Span& acc, const Span& from, Int first, Int count) {
    repeat(acc, 0, acc, 0, from.columns(first * acc.cols, acc.cols), acc.cols, count);
  }

  void fold_tail(const Span& acc, const Span& from) {
    const Span own = acc.columns(0, from.cols % acc.cols);
    unit_.map(op_, own, own, from.columns(from.cols - own.cols, own.cols));
  }

  void add_pairs(const Span& slots, const Span& from, Int count) {
    repeat(slots, chunk_, from, 2 * chunk_, from.columns(chunk_, chunk_), 2 * chunk_, count);
  }

  void multiply_in_registers() {
    const Span lanes = unit_.reg("lanes", source_.elem, chunk_, source_.rows);
    unit_.fill(lanes, neutral_);
    fold_chunks(lanes, source_, 0, source_.cols / chunk_);
    fold_tail(lanes, source_);
    for (Int half = chunk_ / 2; half > 0; half /= 2)
      unit_.map(op_, lanes.columns(0, half), lanes, lanes.columns(half, half));
    unit_.copy(results_, lanes);
  }

  /// It wraps integers, and multiplies f16 in f32, whatever the mode.
  Bits on_scalar_unit(const Span& lanes) {
    const Elem elem = lanes.elem;
    const Elem wide = is_float(elem) ? Elem::f32 : elem;
    lanes::Arithmetic scalar({.watched = lanes::event::inexact});
    const auto lane = [&](Int i) {
      return elem == Elem::f16 ? lanes::convert(scalar, elem, wide, unit_.at(lanes, 0, i), {})
                               : unit_.at(lanes, 0, i);
    };
    Bits result = lane(0);
    for (Int i = 1; i < lanes.cols; ++i)
      result = lanes::definition_of(op_).compute(scalar, wide, result, lane(i));
    const Bits narrowed = elem == Elem::f16 ? lanes::convert(scalar, wide, elem, result, {}) : result;
    const bool was_narrowed = elem == Elem::f16 && convert(f32_format, f16_format, result).inexact;
    if (was_narrowed || (scalar.events & lanes::event::inexact) != 0) ctx_.assume(Assumption::scalar_unit);
    return narrowed;
  }

  lanes::Interval bound_on_scalar_unit(const Span& lanes) {
    const bool widens = lanes.elem == Elem::f16;
    const Elem wide = widens ? Elem::f32 : lanes.elem;
    lanes::Interval result;
    for (Int i = 0; i < lanes.cols; ++i) {
      const lanes::Interval own = unit_.bounds_at(lanes, 0, i);
      const lanes::Interval lane = widens ? lanes::bound({}, lanes.elem, wide, own) : own;
      result = i == 0 ? lane : bound(op_, {}, wide, result, lane);
    }
    return widens ? lanes::bound({}, wide, lanes.elem, result) : result;
  }

  Op op_;
  Context& ctx_;
  const Call& call_;
  VectorUnit& unit_;
  Span source_;
  Span results_;
  Int chunk_;
  Bits neutral_;
};

class RowReduction final : public Instruction {
 public:
  explicit RowReduction(const ReductionRow& row)
      : Instruction({.name = row.name,
                     .forms = {row.form("row")},
                     .roles = {input("src"), tmp_role, line(any_width(output("dst")))},
                     .quirks = {row.order_quirk()},
                     .lane = row.op}),
        row_(row) {
    if (row.op != Op::multiply)
      quirks.emplace_back(
          "On a2a3, it writes nothing if a row has between 256 and 512 valid bytes, and the rows of tmp have "
          "fewer than 256.");
  }

  [[nodiscard]] Types listed_types(const Model& model) const override { return row_.types.on(model); }

  void verify(const Call& call, const Reporter& report) const override {
    const Tile& source = call[src];
    require_type(call, source);
    require_same_type(call, source, call[dst]);
    if (call.model.works_in_ub()) require_same_type(call, source, call[tmp]);
    verify_row_destination(call, report, source, call[dst]);
    if (!call.shapes_known || !call.model.is_device() || source.is_empty()) return;
    refuse_if(call, source.elem_bytes() == 1 && source.valid_cols % 2 == 1,
              "on an odd number of 8-bit columns");
    if (path_of(call) == Path::through_tmp) require_tmp_rows(call, source, call[tmp], slot_bytes(call));
    if (path_of(call) != Path::nothing || report.repeats(Id::device_quirk, "footprint")) return;
    report(Id::device_quirk,
           fmt::format("{} on {} writes nothing, not even {}, because its tmp is too narrow", name,
                       call.model.profile->name, call[dst]),
           {"the manual gives one result for each row; the device leaves the destination as it was",
            fmt::format("declare {} as {}x{}x{}", call[tmp], source.type.rows, call.lanes(source.elem()),
                        ir_name_of(source.elem()))},
           "footprint");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Path path = path_of(call);
    if (path == Path::nothing) return;
    bytes.reads(call[src], call[src].valid_bytes());
    bytes.writes(call[dst], bytes_of(row_results(call[src], call[dst])));
    bytes.uses_scalar_flag = path == Path::datablock;
    if (path == Path::datablock) bytes.writes(call[tmp], {call[tmp].address, datablock_bytes});
    if (path == Path::passes)
      bytes.writes(call[tmp], {call[tmp].address, passes_elements / 8 * size_of(Elem::f32)});
    if (path == Path::through_tmp)
      bytes.writes(call[tmp], call[tmp].rows(call[src].valid_rows, slot_bytes(call)));
  }

  void body(const Call& call, Context& ctx) const override {
    const Path path = path_of(call);
    const bool has_f16_tree = row_.op == Op::add && call[src].elem() == Elem::f16;
    if (has_f16_tree && ctx.has_yet_to_report(Assumption::tree_width)) ctx.unit.watch(lanes::event::inexact);
    Steps steps(row_, ctx);
    switch (path) {
      case Path::registers: steps.in_registers(); break;
      case Path::datablock: steps.through_datablock(); break;
      case Path::passes: steps.in_passes(); break;
      case Path::one_repeat: steps.one_repeat(); break;
      case Path::through_tmp: steps.through_tmp(); break;
      case Path::nothing: return;
    }
    if (has_f16_tree && (ctx.unit.events() & lanes::event::inexact) != 0) ctx.assume(Assumption::tree_width);
    if (call.model.is_device()) row_.is_extreme() ? judge_extremes(ctx) : judge_order(ctx, path);
    ctx.keep_events_shown_in(row_results(call[src], call[dst]));
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {.type = call[src].type, .is_needed = call.model.works_in_ub(), .fit = Tmp::Fit::by_rows};
  }

  void check_for(Ptoas& ptoas) const override {
    if (row_.is_extreme()) ptoas.refuses(narrow_elems);
    wants_one_column(ptoas, ptoas[dst]);
  }

  void add_results(Standalone& alone) const override {
    alone.set_result(column_tile(alone.source().elem(), alone.source().valid_rows));
  }

 private:
  /// The first that fits.
  [[nodiscard]] Path path_of(const Call& call) const {
    const Tile& source = call[src];
    const TileType& type = source.type;
    if (source.is_empty()) return Path::nothing;
    if (!call.model.runs_in_memory()) return Path::registers;
    if (!is_float(type.elem) || row_.op == Op::multiply) return Path::datablock;
    const bool has_own_passes = type.elem == Elem::f32 && type.rows * type.cols == passes_elements &&
                                type.rows >= 8 && type.rows <= 64 && type.valid_rows == type.rows &&
                                type.valid_cols == type.cols;
    if (has_own_passes && call[dst].is_dn() && call[dst].type.valid_cols == 1) return Path::passes;
    if (source.valid_row_bytes() <= repeat_bytes) return Path::one_repeat;
    if (source.valid_row_bytes() < 2 * repeat_bytes && call[tmp].pitch_bytes() < repeat_bytes)
      return Path::nothing;
    return Path::through_tmp;
  }

  /// What each row uses of tmp.
  [[nodiscard]] Int slot_bytes(const Call& call) const {
    return repeat_bytes *
           (row_.op == Op::add ? std::max<Int>(1, call[src].valid_row_bytes() / repeat_bytes / 2) : 1);
  }

  /// Whether some row whose result is a zero holds exactly these kinds, of those in `among`.
  static bool has_zero_row(Context& ctx, lanes::Kinds wanted, lanes::Kinds among) {
    const Span source = ctx.call[src].valid_span();
    const Span results = row_results(ctx.call[src], ctx.call[dst]);
    if ((ctx.unit.kinds(results) & zeros) == 0 || (ctx.unit.kinds(source) & wanted) != wanted) return false;
    for (Int row = 0; row < source.rows; ++row) {
      if (format_of(source.elem).is_zero(ctx.unit.at(results, row)) &&
          (ctx.unit.kinds(source.row(row)) & among) == wanted)
        return true;
    }
    return false;
  }

  static void judge_extremes(Context& ctx) {
    if (!ctx.call.model.runs_in_memory() || !is_float(ctx.call[src].elem())) return;
    suspect_saturation(ctx);
    if (ctx.has_yet_to_report(Assumption::reduce_zero) && has_zero_row(ctx, zeros, zeros))
      ctx.assume(Assumption::reduce_zero);
  }

  void judge_order(Context& ctx, Path path) const {
    constexpr std::string_view cause =
        "each profile combines a row in an order of its own, which rounds differently; a5's stands for the "
        "manual's";
    const Call& call = ctx.call;
    const Tile& source = call[src];
    if (!is_float(source.elem())) {
      if (call.model.saturate && call.model.has(Trait::saturates_integers))
        ctx.suspect("a2a3 clamps within each lane of tmp, and then wraps");
    } else if (path == Path::one_repeat) {
      const bool is_padded = source.valid_row_bytes() < repeat_bytes;
      if (!has_zero_row(ctx, lanes::kind::negative_zero, zeros)) return;
      if (!is_padded)
        return ctx.suspect("a2a3 sums a whole repeat of -0 to -0, where the other profiles start from +0");
      if (ctx.has_yet_to_report(Assumption::tree_padding) && has_only_negative_zeros(ctx))
        ctx.assume(Assumption::tree_padding);
    } else if (path != Path::registers) {
      ctx.suspect(cause, true);
    } else if (call.model.has_short_registers() && source.valid_cols > call.lanes(source.elem())) {
      ctx.suspect(cause, true);
      ctx.assume(Assumption::register_width);
    }
  }

  static bool has_only_negative_zeros(Context& ctx) {
    const Span source = ctx.call[src].valid_span();
    const Span negative_zero =
        Span::scalar(unsigned_of_size(size_of(source.elem)), format_of(source.elem).sign());
    for (Int row = 0; row < source.rows; ++row) {
      if (!ctx.unit.holds_anywhere(lanes::Comparison::ne, source.row(row).as(negative_zero.elem),
                                   negative_zero))
        return true;
    }
    return false;
  }

  static constexpr lanes::Kinds zeros = lanes::kind::positive_zero | lanes::kind::negative_zero;

  ReductionRow row_;
};

}  // namespace
}  // namespace rows

void add_row_reductions(Table& table) {
  using lanes::Op;
  constexpr auto members = std::to_array<ReductionRow>({
      {"trowmax", Op::max, {base_elems, base_elems | narrow_elems}},
      {"trowmin", Op::min, {base_elems, base_elems | narrow_elems}},
      {"trowsum", Op::add, {base_elems, base_elems}},
      {"trowprod", Op::multiply, {base_elems, base_elems}},
  });
  for (const ReductionRow& row : members) add<rows::RowReduction>(table, row);
}

}  // namespace tilesim::isa
