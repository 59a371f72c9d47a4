// TCOLARGMAX and TCOLARGMIN: for each column, the first row that holds its extreme.
#include "isa/reduce/tcolargmax.hpp"

#include "isa/reduce/contests.hpp"
#include "isa/reduce/reduction.hpp"
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tcolargmax {
namespace {

using lanes::Comparison;

void verify_destination_shape(const Call& call, const Tile& dst) {
  rule(call, dst.valid_rows == 1 || dst.valid_rows == dynamic, "{} must have 1 valid row, not {}", dst,
       dst.valid_rows);
  rule(call,
       dst.valid_cols == call[src].valid_cols || dst.valid_cols == dynamic || call[src].valid_cols == dynamic,
       "{} must have as many valid columns as {}, {}, not {}", dst, call[src], call[src].valid_cols,
       dst.valid_cols);
}

void note_rows(VectorUnit& unit, const Span& index, FoundRows& found) {
  for (Int lane = 0; lane < index.cols; ++lane)
    found.push_back(static_cast<std::uint16_t>(unit.at(index, 0, lane)));
}

/// s16 to f16 in place, then to s32. f16 has 11 significant bits, so rows above 2048 round.
void widen(const Call& call, VectorUnit& unit, const Span& index, Int col) {
  unit.convert(index.as(Elem::f16), index, {Rounding::ties_away});
  unit.convert(call[idx].valid_span().columns(col, index.cols).as(Elem::i32), index.as(Elem::f16),
               {Rounding::ties_away, true});
}

class ColumnArgReduction final : public Instruction {
 public:
  ColumnArgReduction(std::string_view mnemonic, Direction direction)
      : Instruction({.name = mnemonic,
                     .forms = arg_forms(direction, "column"),
                     .roles = {input("src"), tmp_role, line(optional(output("val"))), line(output("idx"))},
                     .quirks = {"See the diagnostics `index-rounded`, `unsigned-as-float`, `nan-order`, "
                                "`dn-misread` and `tmp-overrun`."},
                     .lane = lanes::extreme(direction)}),
        direction_(direction) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    using enum Elem;
    return {TypesByUnit{{u16, u32, f16, f32}, model.is_device() ? vector_elems : vector_elems.without(bf16)}
                .on(model)
                .taken};
  }

  void verify(const Call& call, const Reporter& report) const override {
    const Tile& source = call[src];
    const Int size = source.elem_bytes();
    if (!source.is_dn()) require_nd(call, source);
    require_nd(call, call[idx]);
    rule(call, !call.has(val) || size > 1, "value+index mode takes no 8-bit source, and {} is {}", source,
         source.elem());
    require_type(call, source);
    if (call.has(val)) {
      require_nd(call, call[val]);
      require_same_type(call, source, call[val]);
      rule(call, is_index_type(call[idx].elem(), size),
           "in value+index mode the index width must be the source's: {} must be i{} or u{}, not {}",
           call[idx], 8 * size, 8 * size, call[idx].elem());
      verify_destination_shape(call, call[val]);
    } else {
      rule(call, is_index_type(call[idx].elem(), 4),
           "in index-only mode the index width must be 32 bits: {} must be i32 or u32, not {}", call[idx],
           call[idx].elem());
    }
    if (call.model.works_in_ub()) require_same_type(call, source, call[tmp]);
    rule(call, !source.is_empty(),
         "{} must have at least one valid row and one valid column, but has no valid {}", source,
         source.valid_rows == 0 ? "rows" : "columns");
    verify_destination_shape(call, call[idx]);

    if (!source.is_dn() || !call.model.is_device()) return;
    require(source.valid_rows <= 1 || source.pitch_bytes() % datablock_bytes == 0, Id::misaligned,
            "{}: the device steps through the DN tile {} as if it were ND, so row 1 starts {} bytes in, off "
            "a 32-byte boundary",
            name, source, source.pitch_bytes());
    report(Id::dn_misread, fmt::format("{} reads the DN tile {} as if it were ND", name, source),
           {fmt::format("the device looks for element (r, c) at r*{} + c, but it lies at c*{} + r",
                        source.type.cols, source.type.rows),
            "declare the source row_major; the manual's semantics give the documented result"});
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Tile& source = call[src];
    bytes.models_every_overlap = true;
    bytes.reads(source, call.model.is_device() ? source.valid_bytes() : source.as_nd().valid_bytes());
    bytes.writes(call[idx], call[idx].valid_bytes());
    if (call.has(val)) bytes.writes(call[val], call[val].valid_bytes());
    if (!call.model.works_in_ub()) return;

    const Regions regions(call);
    const Int count = std::min(source.valid_cols, call.lanes(source.elem()));
    const auto uses = [&](const Span& part) { bytes.writes(call[tmp], bytes_of(part), part.name); };
    uses(regions.counter(count));
    if (regions.best_is_in_tmp()) uses(regions.best(count));
    if (regions.widens()) uses(regions.index(0, count));
  }

  void body(const Call& call, Context& ctx) const override {
    if (ctx.may_skip_micro_ops() && fast(ctx, direction_)) {
      ctx.took_fast_path = true;
      return;
    }
    const std::vector<Textbook> textbook = consult_textbook(ctx, direction_);
    std::optional<Contests> contests;
    if (ctx.follows_bounds())
      contests.emplace(ctx, direction_, compared_rows(call).transposed(), "column", "row");
    FoundRows found;
    for_each_chunk(call[src].valid_cols, call.lanes(call[src].elem()), [&](Int col, Int count) {
      call.model.runs_in_memory() ? reduce_in_memory(call, ctx.unit, col, count, found)
                                  : reduce_in_registers(call, ctx.unit, col, count, found);
    });
    if (contests) contests->settle_indices(call[idx].valid_span().transposed());
    if (contests && call.has(val))
      contests->settle_values(call[val].valid_span().as(compared_rows(call).elem).transposed());
    if (!call.has(val)) ctx.unit.events() &= ~lanes::event::nan;
    report_differences_from_numpy(ctx, textbook, found);
    report_rounding(ctx, found);
  }

  /// On its own, it gets what a2a3's regions need, or what PTOAS wants if that is more.
  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const Tile& source = call[src];
    const Int cols = std::max<Int>(source.valid_cols, 0);
    const Int lanes = std::min(cols, repeat_bytes / source.elem_bytes());
    const Int reach = (source.elem_bytes() == 2 && !call.has(val) ? 2 : 1) * Regions(call).gap_bytes() +
                      lanes * (source.elem_bytes() == 2 ? 2 : 4);
    return {.type = source.type,
            .is_needed = call.model.works_in_ub(),
            .own_type = one_row(source.elem(), std::max(reach, source.elem_bytes() *
                                                                   least_arg_tmp_cols(source.elem(), cols)))};
  }

  void check_for(Ptoas& ptoas) const override {
    const TileType& source = ptoas[src];
    const Int least = least_arg_tmp_cols(source.elem, std::max<Int>(source.valid_cols, 0));
    ptoas.tells_signs_apart = false;
    ptoas.wants(!ptoas.gives_tmp || ptoas[tmp].is_row_major(), "takes only a row_major tmp");
    if (ptoas.gives_tmp && ptoas.is_for_a3() && !same_valid(ptoas[tmp], source))
      ptoas.wants(
          ptoas[tmp].valid_rows != 0 && at_least(ptoas[tmp].valid_cols, least),
          fmt::format(
              "wants a tmp with the source's valid shape, or with a valid row and at least {} valid columns",
              least));
    ptoas.wants(!ptoas.call.has(val), "has no value+index form");
    ptoas.wants(source.layout == Layout::nd, "takes only a row_major source");
  }

  void add_results(Standalone& alone) const override {
    add_arg_results(alone, [&](Elem elem) { return reduced_columns(alone, elem); });
  }

 private:
  /// The source, as the unit reads it.
  static Span compared_rows(const Call& call) {
    const Tile& source = call[src];
    if (call.model.runs_in_memory()) return source.valid_span().as(Regions(call).float_elem());
    return source.is_dn() && !call.model.is_device() ? source.as_nd().valid_span().transposed()
                                                     : source.valid_span();
  }

  /// The a2a3 sequence for one chunk of columns.
  void reduce_in_memory(const Call& call, VectorUnit& unit, Int col, Int count, FoundRows& found) const {
    const Regions regions(call);
    const Span counter = regions.counter(count);
    const Span best = regions.best(count);
    const Span index = regions.index(col, count);
    const Span rows = compared_rows(call).columns(col, count);
    const Span keep = unit.mask_for(best);

    unit.fill(counter, 0);
    unit.fill(index, 0);
    unit.copy(best, rows.row(0));
    for (Int r = 1; r < rows.rows; ++r) {
      unit.map(lanes::Op::add, counter, counter, Span::scalar(counter.elem, 1));
      unit.compare(direction_ == Direction::max ? Comparison::ge : Comparison::le, keep, best, rows.row(r));
      unit.select(index, keep, index, counter);
      unit.map(lanes::extreme(direction_), best, best, rows.row(r));
    }
    note_rows(unit, index, found);
    if (regions.widens()) widen(call, unit, index, col);
    if (call.has(val)) unit.copy(call[val].valid_span().columns(col, count), best);
  }

  /// The sequence of the other profiles. It is the manual's too, once rows are read through the tile's layout
  /// and, on a2a3, the working values are left in tmp.
  void reduce_in_registers(const Call& call, VectorUnit& unit, Int col, Int count, FoundRows& found) const {
    const Tile& source = call[src];
    const Span best = unit.reg("best", source.elem(), count);
    const Span next = unit.reg("new", source.elem(), count);
    const Span index = unit.reg("index", source.elem_bytes() == 4 ? Elem::i32 : Elem::i16, count);
    const Span take = unit.mask_for(best);
    const Span rows = compared_rows(call).columns(col, count);

    unit.copy(best, rows.row(0));
    unit.fill(index, 0);
    for (Int r = 1; r < rows.rows; ++r) {
      unit.copy(next, rows.row(r));
      unit.compare(direction_ == Direction::max ? Comparison::gt : Comparison::lt, take, next, best);
      unit.select(index, take, Span::scalar(index.elem, static_cast<Bits>(r)), index);
      unit.select(best, take, next, best);
    }
    note_rows(unit, index, found);
    if (call.model.works_in_ub()) {
      const Regions regions(call);
      unit.fill(regions.counter(count), static_cast<Bits>(rows.rows - 1));
      if (regions.best_is_in_tmp()) unit.copy(regions.best(count), best);
      unit.copy(regions.index(col, count), index);
      if (regions.widens()) widen(call, unit, regions.index(col, count), col);
    } else {
      unit.copy(call[idx].valid_span().columns(col, count), index);
    }
    if (call.has(val)) unit.copy(call[val].valid_span().columns(col, count), best);
  }

  Direction direction_;
};

}  // namespace

}  // namespace tcolargmax

void add_column_arg_reductions(Table& table) {
  add<tcolargmax::ColumnArgReduction>(table, "tcolargmax", Direction::max);
  add<tcolargmax::ColumnArgReduction>(table, "tcolargmin", Direction::min);
}

}  // namespace tilesim::isa
