// The form of TGATHER that lists, for each row, the columns which pass a compare.
#include "isa/rearrange/rearranging.hpp"

namespace tilesim::isa {
namespace matches {
namespace {

using lanes::Comparison;

class GatherMatches final : public Rearranging {
 public:
  enum Operands : std::size_t { src, k, tmp, dst, counts };

  GatherMatches()
      : Rearranging(
            {.name = "tgather",
             .forms = {{"Lists the positions in each row that compare true against its k, and counts them in "
                        "cdst.",
                        "compare"}},
             .roles = {input("src"), holding(Elem::i32, input("k")), tmp_role, any_width(output("dst")),
                       line(any_width(output("cdst")))},
             .attributes = {{"cmpMode", {"eq", "gt"}, "#pto<cmp {}>", Stated::always},
                            {.name = "offset", .stated = Stated::always}},
             .quirks =
                 {"On a5, its compare form rounds f32 to integers, and counts bytes instead of matches.",
                  "On the Kirin profiles, its compare form writes nothing."},
             .computes = false,
             .follows_indices = true,
             .other_operands =
                 "tgather with a compare is modelled only with a tile of thresholds, as the C++ takes them"},
            {base_elems.without(Elem::i16),
             base_elems.without(Elem::i16) | ElemSet{Elem::u32},
             {},
             integer_elems}) {}

  void verify(const Call& call, const Reporter& report) const override {
    require_type(call, call[src]);
    for (const std::size_t role : {src, dst}) refuse_unless_nd(call, call[role]);
    rule(call, is_index_type(call[k].elem(), call[src].elem_bytes()),
         "{} must hold integers as wide as the source, not {}", call[k], call[k].elem());
    for (const std::size_t role : {dst, counts})
      rule(call, is_index_type(call[role].elem(), 4), "{} must hold 32-bit integers, not {}", call[role],
           call[role].elem());
    rule(call, !call.model.works_in_ub() || is_float(call[src].elem()) || call.attributes[0] == 0,
         "a2a3 compares i32 only with eq");
    if (call.shapes_known) refuse_rows_without_columns(call, call[src]);
    if (is_idle(call))
      report_quirk(call, report, "compiles but writes nothing in this form",
                   {"tcmps gives the same columns as a mask"});
    if (call.model.runs_in_registers() && !is_idle(call))
      report_quirk(call, report, "counts bytes, so cdst is four times the manual's count",
                   {"it also rounds f32 to integers, and compares those as unsigned"});
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (is_idle(call) || call[src].is_empty()) return;
    const Int rows = call[src].valid_rows;
    bytes.reads_region(call[src], rows, width(call));
    bytes.reads(call[k], {call[k].address, rows * call[k].elem_bytes()}).is_on_scalar_pipe =
        call.model.works_in_ub();
    bytes.writes(call[counts], {call[counts].address, 4 * rows});
    if (call.model.runs_in_memory()) bytes.clobbers(call[tmp], spoilt(call));
  }

  void follow_indices(Context& ctx, Footprint& bytes) const override {
    const Tile& to = ctx.call[dst];
    VectorUnit scan(ctx.ub);
    for (Int row = 0; row < ctx.call[src].valid_rows && !is_idle(ctx.call); ++row)
      bytes.writes(to, to.rows(1, 4 * length(matches_in(ctx, scan, row)), row));
  }

  void body(const Call& call, Context& ctx) const override {
    if (is_idle(call) || call[src].is_empty()) return;
    const bool in_registers = call.model.runs_in_registers();
    const Int step = in_registers ? round_up(call[src].valid_cols, 64) : call[src].type.cols;
    VectorUnit scan(ctx.ub);
    std::vector<std::vector<std::int32_t>> found;
    std::vector<lanes::Mark> marks;
    for (Int row = 0; row < call[src].valid_rows; ++row) {
      Int open = 0;
      found.push_back(matches_in(ctx, scan, row, ctx.follows_bounds() ? &open : nullptr));
      marks.push_back(ctx.follows_bounds() && open == 0
                          ? 0
                          : std::max(ctx.unit.mark_of(call[src].span(1, 1).part(row, 0, 1, width(call))),
                                     ctx.unit.mark_of(call[k].span(1, 1).columns(row, 1))));
      if (open > 0)
        ctx.leave_open(
            open, "compare",
            fmt::format("the bounds of row {} reach across its threshold, so a board may find other matches",
                        row));
    }
    if (call.model.runs_in_memory())
      ctx.unit.fill({"tmp", Elem::u8, call[tmp].address, spoilt(call).bytes}, 0);
    for (Int row = 0; row < length(found); ++row) {
      const lanes::Mark mark = marks[row];
      if (ctx.follows_bounds() && mark != 0)
        ctx.ub.set_mark(call[dst].rows(1, 4 * std::min(width(call), call[dst].type.cols), row).hull(), mark);
      for (std::int32_t& col : found[row])
        col = static_cast<std::int32_t>(call.attributes[1] + row * step + col);
      if (!found[row].empty())
        ctx.unit.put_row(call[dst].span(1, 1).part(row, 0, 1, length(found[row])), found[row].data(), mark);
      ctx.unit.put(call[counts].span(1, 1), 0, row,
                   static_cast<Bits>(length(found[row]) * (in_registers ? 4 : 1)), mark);
    }
  }

  /// It writes past any tmp.
  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const Int rows = call[src].type.rows;
    const Int mask_bytes = ceil_div(call[src].type.cols, 8);
    return {.type = call[k].type,
            .is_needed = call.model.works_in_ub(),
            .own_type = TileType{Elem::u8, rows, up32(mask_bytes), rows, mask_bytes},
            .fit = Tmp::Fit::never_larger};
  }

  void check_for(Ptoas& ptoas) const override {
    check_gather_for(ptoas);
    ptoas.wants(false, "takes only a scalar threshold, which no C++ form has");
  }

  void spell(CppCall& cpp) const override {
    cpp.arguments = cpp.given({dst, src, k, counts, tmp});
    cpp.state_types(cpp.arguments, {"CmpMode::" + upper_case(cpp.attribute(0))});
    cpp.arguments.push_back(cpp.attribute(1));
  }

  [[nodiscard]] Elem operand_elem(std::size_t role, Elem main, std::optional<Elem> /*given*/) const override {
    return role == k ? signed_of_size(size_of(main)) : main;
  }

  void add_results(Standalone& alone) const override {
    const Shape valid = valid_shape(alone.source());
    alone.set_result(nd_tile(Elem::i32, valid, {valid.rows, round_up(valid.cols, 64)}));
    alone.set_tile(counts, nd_tile(Elem::i32, {1, valid.rows}));
  }

 private:
  static bool is_idle(const Call& call) {
    return !call.model.has(Trait::full_gather) && call.model.is_device();
  }
  static Int width(const Call& call) {
    return round_up(call[src].valid_cols,
                    call.model.runs_in_registers() && call[src].elem() == Elem::f16 ? 64 : 1);
  }

  /// tmp itself, and more behind it.
  static Strided spoilt(const Call& call) {
    const Tile& from = call[src];
    const Int bars = is_float(from.elem()) ? round_up(from.valid_rows * from.elem_bytes(), repeat_bytes)
                                           : 4 * from.type.rows;
    return {call[tmp].address, call[tmp].declared_bytes() + 4 * from.type.rows * from.type.cols + bars};
  }

  /// It adds to `open` the compares that the bounds do not decide.
  static std::vector<std::int32_t> matches_in(Context& ctx, VectorUnit& scan, Int row, Int* open = nullptr) {
    const Call& call = ctx.call;
    const Elem elem = call[src].elem();
    const Elem whole = size_of(elem) == 2 ? Elem::i16 : Elem::i32;
    const Comparison comparison = call.attributes[0] == 0 ? Comparison::eq : Comparison::gt;
    const bool as_unsigned = call.model.runs_in_registers() && size_of(elem) == 4;
    lanes::Arithmetic unit({.watched = lanes::event::overflow});
    Bits bar = ctx.unit.at(call[k].span(1, 1), 0, row);
    refuse_if(call,
              call.model.runs_in_memory() && elem == Elem::f16 && std::abs(order_key(whole, bar)) > 2048,
              "of f16 with a threshold beyond 2048");
    if (is_float(elem) && !as_unsigned) bar = lanes::convert(unit, whole, elem, bar, {});
    const Elem compared = as_unsigned ? Elem::u32 : elem;
    const Span source = call[src].valid_span().part(row, 0, 1, width(call));
    // These micro-ops are not the device's, so they leave no marks, events or log.
    scan.start({.model = call.model, .watched = lanes::event::overflow, .loops = ctx.unit.setup().loops});
    Span values = source;
    if (as_unsigned && elem == Elem::f32) {
      scan.convert(values = scan.reg("whole", whole, source.cols), source, {});
      refuse_if(call,
                (scan.kinds(source) & lanes::kind::not_finite) != 0 ||
                    (scan.events() & lanes::event::overflow) != 0,
                "of NaN, or of an f32 outside the range of i32,");
    }
    const Span mask = scan.mask_for(values);
    scan.compare(comparison, mask, values.as(compared), Span::scalar(compared, bar));
    std::vector<std::int32_t> columns(source.cols + 1);
    std::size_t count = 0;
    const std::uint8_t* const bits = scan.bytes_of(mask);
    for (std::int32_t col = 0; col < source.cols; ++col) {
      columns[count] = col;
      count += (bits[col / 8] >> col % 8) % 2;
    }
    columns.resize(count);
    ctx.unit.effort.by_definition += source.cols / 2;
    for (Int col = 0; open != nullptr && col < source.cols; ++col) {
      lanes::Interval ends = ctx.unit.bounds_at(source, 0, col);
      if (as_unsigned && elem == Elem::f32) ends = lanes::bound({}, elem, whole, ends);
      const bool is_decided = ctx.unit.bounds_at(call[k].span(1, 1), 0, row).is_point() &&
                              decide(comparison, compared, closed(compared, ends), {bar, bar}).has_value();
      *open += is_decided ? 0 : 1;
    }
    return columns;
  }
};

}  // namespace
}  // namespace matches

void add_match_gather(Table& table) { add<matches::GatherMatches>(table); }

}  // namespace tilesim::isa
