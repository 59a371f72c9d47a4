// The column reductions: TCOLMAX, TCOLMIN, TCOLSUM and TCOLPROD.
#include "isa/reduce/column_search.hpp"
#include "isa/reduce/reduction.hpp"

namespace tilesim::isa {
namespace columns {
namespace {

using lanes::Op;

enum Operands : std::size_t { src, tmp, dst };

/// `acc = acc op row`, for each of the rows in turn.
void fold(VectorUnit& unit, Op op, const Span& acc, const Span& rows) {
  const Span again = acc.with_rows(rows.rows, 0);
  unit.map(op, again, again, rows);
}

/// `dst[i] = rows[2i] op rows[2i + 1]`.
void combine_pairs(VectorUnit& unit, Op op, const Span& to, const Span& rows) {
  const Int pairs = rows.rows / 2;
  unit.map(op, to.with_rows(pairs, to.pitch), rows.with_rows(pairs, 2 * rows.pitch),
           rows.row(1).with_rows(pairs, 2 * rows.pitch));
}

class ColumnReduction : public Instruction {
 public:
  explicit ColumnReduction(const ReductionRow& row, const Role& scratch = {},
                           std::vector<Attribute> own_attributes = {})
      : Instruction({.name = row.name,
                     .forms = {row.form("column")},
                     .roles = {input("src"), scratch, line(any_height(output("dst")))},
                     .attributes = std::move(own_attributes),
                     .quirks = {copies_whole_blocks, row.order_quirk()},
                     .lane = row.op,
                     .has_attributes_inside = true}),
        row_(row) {}

  [[nodiscard]] Types listed_types(const Model& model) const override { return row_.types.on(model); }

  void verify(const Call& call, const Reporter& report) const override {
    require_type(call, call[src]);
    require_same_type(call, call[src], call[dst]);
    require_nd(call, call[src]);
    require_nd(call, call[dst]);
    rule(call, !call.shapes_known || call[src].is_empty() || call[dst].valid_cols <= call[src].valid_cols,
         "{} must have as many valid columns as {}, {}, not {}", call[dst], call[src], call[src].valid_cols,
         call[dst].valid_cols);
    expect_same_extents(call, report, call[src], call[dst], Axes::cols);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call[src].is_empty()) return;
    const Int copied = copied_bytes(call, call[src].valid_row_bytes());
    bytes.reads(call[src], call[src].valid_bytes());
    bytes.copies(call[src], call[src].rows(1, copied), call[dst], call[dst].rows(1, copied),
                 call[src].valid_row_bytes());
    if (call[src].address == call[dst].address) bytes.allow_overlap(call[src], call[dst]);
  }

  void body(const Call& call, Context& ctx) const override {
    if (call[src].is_empty()) return;
    const Span all = call[src].valid_span();
    const Span later = all.part(1, 0, all.rows - 1, all.cols);
    const Span result = call[dst].span(1, all.cols);
    const bool by_pairs = row_.is_extreme() ? !call.model.runs_in_memory() : call.model.runs_in_registers();
    if (ctx.may_skip_micro_ops() && fast(ctx)) {
      ctx.took_fast_path = true;
    } else if (by_pairs) {
      const Span acc = ctx.unit.reg("acc", all.elem, all.cols);
      const Span pairs = ctx.unit.reg("pair", all.elem, all.cols, later.rows / 2);
      ctx.unit.copy(acc, all);
      combine_pairs(ctx.unit, row_.op, pairs, later);
      fold(ctx.unit, row_.op, acc, pairs);
      if (later.rows % 2 == 1) fold(ctx.unit, row_.op, acc, later.row(later.rows - 1));
      ctx.unit.copy(result, acc);
    } else {
      copy_first_row(call, ctx.unit);
      fold(ctx.unit, row_.op, result, later);
    }
    if (row_.is_extreme() && call.model.runs_in_memory()) suspect_saturation(ctx);
    if (!row_.is_extreme() && by_pairs && is_float(all.elem) && all.rows > 2)
      ctx.suspect(
          "the device combines the rows in pairs, and the manual one after another, which rounds differently",
          true);
    ctx.keep_events_shown_in(result);
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants(
        !row_.is_extreme() || ptoas.is_for_a3() || (ptoas[src].valid_rows != 0 && ptoas[src].valid_cols != 0),
        "takes no empty source on A5");
  }

  void add_results(Standalone& alone) const override {
    alone.set_result(reduced_columns(alone, alone.source().elem()));
  }

 protected:
  const ReductionRow row_;

 private:
  static void copy_first_row(const Call& call, VectorUnit& unit) {
    unit.copy(call[dst].span(1, copied_bytes(call, call[src].valid_row_bytes()) / call[src].elem_bytes()),
              call[src].valid_span());
  }

  /// With few rows the micro-ops are as fast.
  bool fast(Context& ctx) const {
    const Call& call = ctx.call;
    if (!row_.is_extreme() || call[src].valid_rows < 8 || call[src].elem_bytes() == 8) return false;
    ColumnWinners winners(ctx, call[src], call[src].elem(), row_.direction());
    if (call.model.saturate && call[src].elem() == Elem::f16 && winners.may_be_infinite()) return false;
    winners.settle_as_max();
    if (call[src].valid_row_bytes() % datablock_bytes != 0) copy_first_row(call, ctx.unit);
    std::copy_n(winners.values.data(), call[src].valid_row_bytes(),
                ctx.ub.write(call[dst].rows(1, call[src].valid_row_bytes())));
    if (winners.may_be_infinite())
      ctx.unit.events() |= lanes::event::nan | (call[src].elem() == Elem::f16 ? lanes::event::not_finite : 0);
    return true;
  }
};

/// TCOLSUM, which with `isBinary` and a tmp halves the rows in passes.
class ColumnSum final : public ColumnReduction {
 public:
  explicit ColumnSum(const ReductionRow& row)
      : ColumnReduction(row, tmp_role, {flag_attribute("isBinary", Stated::beside_tmp)}) {}

  void verify(const Call& call, const Reporter& report) const override {
    ColumnReduction::verify(call, report);
    if (call.attributes[0] == 0 || !call.has(tmp)) return;
    require_same_type(call, call[src], call[tmp]);
    require_nd(call, call[tmp]);
    rule(call, call[tmp].type.cols >= call[src].valid_cols,
         "{} must have at least the {} valid columns of {}, not {}", call[tmp], call[src].valid_cols,
         call[src], call[tmp].type.cols);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (!is_binary(call)) return ColumnReduction::footprint(call, bytes);
    const Tile& source = call[src];
    const Int row_bytes = source.valid_row_bytes();
    bytes.reads(source, source.valid_bytes());
    if (call.model.is_device()) {
      const Int used =
          call.model.runs_in_memory() ? row_bytes : std::min(row_bytes, call.model.profile->register_bytes);
      bytes.writes(call[tmp], call[tmp].rows(std::max<Int>(source.valid_rows / 2, 1), used));
    }
    bytes.writes(call[dst], call[dst].rows(1, row_bytes));
    bytes.carries(call[tmp], {call[tmp].address + row_bytes, copied_bytes(call, row_bytes) - row_bytes});
    bytes.writes(call[dst], {call[dst].address + row_bytes, copied_bytes(call, row_bytes) - row_bytes});
    if (source.address == call[dst].address) bytes.allow_overlap(source, call[dst]);
  }

  void body(const Call& call, Context& ctx) const override {
    if (!is_binary(call)) return ColumnReduction::body(call, ctx);
    const Span all = call[src].valid_span();
    const Span result = call[dst].span(1, all.cols);
    const Int chunk = call.model.runs_in_registers() ? call.lanes(all.elem) : all.cols;
    for_each_chunk(all.cols, chunk, [&](Int col, Int count) {
      const Span sums =
          call.model.is_device() ? call[tmp].span(1, count) : ctx.unit.reg("sums", all.elem, count, all.rows);
      halve(call, ctx.unit, sums, all.columns(col, count));
      ctx.unit.copy(result.columns(col, copied_bytes(call, count * size_of(all.elem)) / size_of(all.elem)),
                    sums);
    });
    ctx.keep_events_shown_in(result);
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const bool halves = call.attributes[0] != 0;
    return {.type = whole_type(call[src].elem(), ceil_div(call[src].type.rows, 2), call[src].type.cols),
            .is_needed = halves,
            .is_usual = halves,
            .omitted = Tmp::Omitted::by_rule,
            .fit = Tmp::Fit::never_smaller};
  }

  void check_for(Ptoas& ptoas) const override {
    if (!ptoas.gives_tmp) return;
    const TileType& source = ptoas[src];
    ptoas.wants(ptoas.states(0), "wants isBinary spelled out beside a tmp");
    ptoas.wants(ptoas.call.attributes[0] == 0 ||
                    (is_static(source) && ptoas[tmp].bytes() >= ceil_div(source.valid_rows, 2) *
                                                                    source.valid_cols * size_of(source.elem)),
                "wants static extents, and a tmp of half the rows");
  }

  void spell(CppCall& cpp) const override {
    if (cpp.call.has(tmp)) cpp.arguments.push_back(cpp.attribute(0));
  }

 private:
  static bool is_binary(const Call& call) {
    return call.attributes[0] != 0 && call.has(tmp) && !call[src].is_empty() && call[src].elem_bytes() < 8 &&
           (call[src].valid_rows > 1 || !call.model.runs_in_memory());
  }

  static void halve(const Call& call, VectorUnit& unit, const Span& sums, Span rows) {
    if (rows.rows == 1) unit.map(Op::add, sums.row(0), rows, Span::scalar(rows.elem, 0));
    for (; rows.rows > 1; rows = sums.with_rows(rows.rows / 2, sums.pitch)) {
      combine_pairs(unit, Op::add, sums, rows);
      if (rows.rows % 2 == 1)
        fold(unit, Op::add, sums.row(call.model.runs_in_memory() ? 0 : rows.rows / 2 - 1),
             rows.row(rows.rows - 1));
    }
  }
};

}  // namespace
}  // namespace columns

void add_column_reductions(Table& table) {
  using lanes::Op;
  add<columns::ColumnReduction>(table, ReductionRow{"tcolmax", Op::max, {base_elems, vector_elems}});
  add<columns::ColumnReduction>(table, ReductionRow{"tcolmin", Op::min, {base_elems, vector_elems}});
  add<columns::ColumnReduction>(table, ReductionRow{"tcolprod", Op::multiply, {base_elems, wider_elems}});
  add<columns::ColumnSum>(table, ReductionRow{"tcolsum", Op::add, {base_elems, vector_elems}});
}

}  // namespace tilesim::isa
