// TCVT converts between element types.
#include "base/text.hpp"
#include "isa/convert/codes.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::isa {
namespace tcvt {
namespace {

using enum Elem;
namespace event = lanes::event;

enum Operands : std::size_t { src, tmp, dst };
enum Attributes : std::size_t { rmode, satmode };
enum class Mode : Int { rint, round, floor, ceil, trunc, odd, none };

ElemSet plain_destinations(const Model& model, Elem from) {
  const auto only_if = [](bool applies, ElemSet types) { return applies ? types : ElemSet{}; };
  const bool has_bf16 = model.works_in_ub() || model.profile->bf16 != Support::no;
  const ElemSet wide = only_if(model.has(Trait::converts_i64), {i64});
  const bool in_registers = !model.works_in_ub();
  switch (from) {
    case f32: return base_elems | only_if(has_bf16, {bf16}) | wide;
    case f16: return {f32, i32, i16, i8, u8};
    case bf16: return only_if(has_bf16, ElemSet{f32, i32} | only_if(in_registers, {f16}));
    case i32: return ElemSet{f32, i16} | wide | (in_registers ? ElemSet{u16, u8} : ElemSet{f16});
    case u32: return only_if(in_registers, {i16, u16, u8});
    case i16: return float_elems | only_if(in_registers, {i32, u32, u8});
    case i8: return ElemSet{f16} | only_if(in_registers, {i32, i16});
    case u8: return ElemSet{f16} | only_if(in_registers, {u16});
    case i64: return only_if(model.has(Trait::converts_i64), {f32, i32});
    default: return {};
  }
}

ElemSet destinations(const Model& model, Elem from) {
  return plain_destinations(model, from) | coded_destinations(model, from);
}

/// What one call does.
struct Plan {
  explicit Plan(const Call& of_call)
      : call(of_call),
        from(call[src].elem()),
        to(call[dst].elem()),
        rows(call[dst].valid_rows),
        cols(call[dst].valid_cols),
        chunk(call.lanes(size_of(from) > size_of(to) ? from : to)),
        is_on(call.attributes[satmode] != 0) {}

  [[nodiscard]] bool exists() const { return destinations(call.model, from).contains(to); }
  [[nodiscard]] bool is_idle() const { return !exists() || call[dst].is_empty(); }

  [[nodiscard]] std::optional<CodedConversion> coded() const {
    return is_coded(from) || is_coded(to) ? std::optional(CodedConversion(call, call[src], call[dst]))
                                          : std::nullopt;
  }
  /// After an MX quantisation, these saturate whatever the float mode.
  [[nodiscard]] bool has_lost_control() const {
    return call.has_lost_control && call.model.is_device() && from == f32 && (to == f16 || to == bf16);
  }

  [[nodiscard]] bool is_flat() const {
    const auto both = [&](const auto& holds) { return holds(call[src].type) && holds(call[dst].type); };
    return both([](const TileType& type) { return type.valid_cols == type.cols; }) ||
           both([](const TileType& type) { return type.rows == 1; });
  }

  /// Through a wider integer, whose low bits are kept.
  [[nodiscard]] bool takes_detour() const {
    const bool has_one = (is_float(from) && from != bf16 && to == i16) || (from == f16 && to == i8);
    return has_one && !is_on && call.model.is_device() &&
           (call.model.works_in_ub() ? call.has(tmp) : is_flat());
  }

  /// Without a tmp, a2a3 obeys OFF for only six pairs.
  [[nodiscard]] bool is_forced_on() const {
    const bool obeys = to == i16 || (from == f16 && size_of(to) == 1) || from == i64;
    return call.model.runs_in_memory() && !is_float(to) && !is_on && !call.has(tmp) && !obeys;
  }

  [[nodiscard]] Rounding rounding() const {
    const Rounding plain = is_float(from) && is_integer(to) ? Rounding::toward_zero : Rounding::ties_to_even;
    switch (from == i32 && to == f16 && !call.to_the_letter ? Mode::rint
                                                            : static_cast<Mode>(call.attributes[rmode])) {
      case Mode::rint: return Rounding::ties_to_even;
      case Mode::round: return Rounding::ties_away;
      case Mode::floor: return Rounding::down;
      case Mode::ceil: return Rounding::up;
      case Mode::trunc: return Rounding::toward_zero;
      case Mode::odd:
        return (from == f32 && to == f16) || (call.to_the_letter && !is_coded(to)) ? Rounding::odd : plain;
      default: return call.to_the_letter ? Rounding::ties_to_even : plain;
    }
  }

  [[nodiscard]] lanes::Conversion conversion() const {
    const bool follows_setting = (from == bf16 && to == f16) || (call.to_the_letter && is_on);
    return {.rounding = rounding(),
            .clamps = is_on || is_forced_on() || (from == i16 && to == u32),
            .saturates = follows_setting ? is_on : call.model.saturate || has_lost_control(),
            .drops_zero_sign = from == to && call.model.runs_in_memory()};
  }

  [[nodiscard]] Int tail() const { return cols % chunk; }
  [[nodiscard]] Span part(std::size_t role, Int row, Int col, Int height, Int width) const {
    return call[role].span(rows, cols).part(row, col, height, width);
  }
  [[nodiscard]] bool is_in_place() const {
    return call[src].address == call[dst].address && size_of(to) <= size_of(from) &&
           (call[src].type.cols == call[dst].type.cols || rows == 1);
  }
  /// Whether a2a3 writes the full chunks of a row over an earlier row's partial one, which it reads last.
  [[nodiscard]] bool spoils_tails() const {
    const Int full = cols - tail();
    return call.model.runs_in_memory() &&
           !common(bytes_of(part(dst, 0, 0, rows, full)), bytes_of(part(src, 0, full, rows, tail()))).empty();
  }
  [[nodiscard]] Span in_tmp(Elem elem, Int offset, Int count) const {
    return {"tmp", elem, call[tmp].address + offset, count};
  }

  const Call& call;
  Elem from;
  Elem to;
  Int rows;
  Int cols;
  Int chunk;
  bool is_on;
};

constexpr Int most_repeats = 255;
constexpr Int piece = 64;

/// a2a3's detour for one chunk of one row.
void through_tmp(const Plan& plan, VectorUnit& unit, Int row, Int first, Int count) {
  const Int offset = plan.from == f16      ? 0
                     : count == plan.chunk ? first / plan.chunk % most_repeats * repeat_bytes
                                           : row % most_repeats * plan.call[src].pitch_bytes();
  for_each_chunk(count, piece, [&](Int col, Int lanes) {
    const Span wide = plan.in_tmp(i32, offset, lanes);
    const Span result = plan.part(dst, row, first + col, 1, lanes);
    unit.convert(wide, plan.part(src, row, first + col, 1, lanes),
                 {.rounding = plan.rounding(), .clamps = true});
    unit.copy(result, wide);
    if (plan.to != i8) return;
    unit.copy(wide.as(u16), result.as(u8));
    unit.convert(plan.in_tmp(f16, repeat_bytes / 2, lanes), wide.as(i16), {});
  });
}

/// The full chunks of all rows come first, and then every row's partial one.
void in_memory(const Plan& plan, VectorUnit& unit) {
  for (const auto& [first, width] :
       {std::pair<Int, Int>(0, plan.cols - plan.tail()), {plan.cols - plan.tail(), plan.tail()}}) {
    if (!plan.takes_detour()) {
      unit.convert(plan.part(dst, 0, first, plan.rows, width), plan.part(src, 0, first, plan.rows, width),
                   plan.conversion());
      continue;
    }
    for (Int row = 0; row < plan.rows; ++row) {
      for (Int col = 0; col < width; col += plan.chunk)
        through_tmp(plan, unit, row, first + col, std::min(plan.chunk, width));
    }
  }
}

void in_registers(const Plan& plan, VectorUnit& unit) {
  const Span from = plan.call[src].span(plan.rows, plan.cols);
  const Span to = plan.call[dst].valid_span();
  if (!plan.takes_detour()) return unit.convert(to, from, plan.conversion());
  const Span wide = unit.reg("wide", plan.to == i8 ? i16 : i32, plan.cols, plan.rows);
  unit.convert(wide, from, plan.conversion());
  unit.copy(to, wide);
}

void report_open_roundings(Context& ctx, const Span& results) {
  Int count = 0;
  std::string example;
  for (Int row = 0; row < results.rows; ++row) {
    if (!ctx.unit.has_marks(results.row(row), results.row(row))) continue;
    Int col = 0;
    ctx.unit.visit_bounds(results.row(row), [&](lanes::Interval ends) {
      if (!ends.is_point() && ends != lanes::unbounded(results.elem) && count++ == 0)
        example = fmt::format(
            "the bounds of [{}, {}] reach across a step of the rounding, so a board may give {} {} {}", row,
            col, value_text(results.elem, ends.low),
            order_key(results.elem, ends.high) - order_key(results.elem, ends.low) == 1 ? "or" : "to",
            value_text(results.elem, ends.high));
      ++col;
    });
  }
  ctx.leave_open(count, "rounding", example);
}

/// Whether an f32 with its sign set is rounded to a zero. As integers, those are the lowest of all.
bool meets_negative_zero(const Plan& plan, VectorUnit& unit) {
  constexpr Bits minus_half = 0xBF000000;
  constexpr Bits minus_one = 0xBF800000;
  const Rounding rounding = plan.rounding();
  const Bits furthest = rounding == Rounding::down           ? f32_format.sign()
                        : rounding == Rounding::ties_to_even ? minus_half
                        : rounding == Rounding::ties_away    ? minus_half - 1
                                                             : minus_one - 1;
  return unit.holds_anywhere(lanes::Comparison::le, plan.part(src, 0, 0, plan.rows, plan.cols).as(i32),
                             Span::scalar(i32, furthest));
}

void judge(const Plan& plan, Context& ctx, lanes::Kinds given) {
  const bool overflows = (ctx.unit.events() & event::overflow) != 0;
  ctx.unit.events() &= ~event::overflow;
  if (plan.takes_detour() && (overflows || (given & lanes::kind::not_finite) != 0))
    ctx.suspect("with saturation off, this call passes through a wider integer and keeps its low bits");
  if (plan.is_forced_on() && overflows)
    ctx.suspect("without a tmp, a2a3 clamps this pair even with saturation off; give it a tmp, or state ON");
  if (overflows && !plan.conversion().clamps) ctx.assume(Assumption::conversion_wraps);
  if (plan.is_on && (ctx.unit.events() & event::not_finite) != 0)
    ctx.suspect("the float mode, not satmode, decides whether a float result saturates");
  if (plan.has_lost_control() && !plan.call.model.saturate && (ctx.unit.events() & event::not_finite) != 0)
    ctx.assume(Assumption::control_register,
               "this conversion therefore saturates; run it before the quantisation");
  if (plan.from == i32 && plan.to == f16 && plan.call.attributes[rmode] != 0)
    ctx.suspect("from i32 to f16 the device ignores the rounding mode");
  const auto mode = static_cast<Mode>(plan.call.attributes[rmode]);
  if (mode == Mode::odd && !(plan.from == f32 && plan.to == f16))
    ctx.suspect("ODD works only from f32 to f16, and otherwise acts as NONE");
  if (mode == Mode::none && is_float(plan.from) && !is_float(plan.to))
    ctx.suspect("NONE truncates, where Ascend C's NONE rounds to the nearest", true);
  if (plan.to == f16 && size_of(plan.from) == 4) ctx.assume(Assumption::conversion_rounding);
  if (plan.call[src].address == plan.call[dst].address && size_of(plan.to) < size_of(plan.from))
    ctx.assume(Assumption::conversion_in_place);
  const Span results = plan.call[dst].valid_span();

  if (plan.to == bf16 && ctx.has_yet_to_report(Assumption::conversion_range) &&
      (ctx.unit.kinds(results) & lanes::kind::subnormal) != 0)
    ctx.assume(Assumption::conversion_range);
}

class Convert final : public Instruction {
 public:
  Convert()
      : Instruction({.name = "tcvt",
                     .forms = {{"Converts each element to another type."}},
                     .roles = {input("src"), tmp_role, output("dst")},
                     .attributes = {{"rmode",
                                     {"RINT CAST_RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD", "NONE"},
                                     "#pto<round_mode {}>",
                                     Stated::always},
                                    {.name = "satmode",
                                     .choices = {"OFF", "ON"},
                                     .in_ir = "#pto<saturation_mode {}>",
                                     .stated = Stated::always,
                                     .other_name = "sat_mode"}},
                     .quirks = {"On a2a3, it writes nothing for a pair of types that it lacks. Without a tmp "
                                "it clamps most pairs, even with saturation off.",
                                "It rounds to odd only from f32 to f16, ignores the rounding mode from i32 "
                                "to f16, and truncates in the mode NONE."},
                     .region = dst,
                     .converts = true,
                     .has_attributes_inside = true}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    ElemSet sources = {};
    for (const Elem elem : all_elems.members())
      sources = destinations(model, elem).members().empty() ? sources : sources | ElemSet{elem};
    return {sources};
  }

  void verify(const Call& call, const Reporter& report) const override {
    const Plan plan(call);
    refuse_unless_nd(call, call[src]);
    refuse_unless_nd(call, call[dst]);
    if (!plan.exists()) verify_missing_pair(plan, report);
    if (const auto own = plan.coded()) return own->verify(report, !plan.is_on && call.has(tmp));
    expect_same_extents(call, report, call[dst], call[src]);
    if (!call.shapes_known || call[dst].is_empty()) return;
    rule(call, plan.cols <= call[src].valid_cols, "{} has {} valid columns, more than {}", call[dst],
         plan.cols, call[src]);
    if (!call.model.is_device() || plan.is_idle() || plan.tail() == 0) return;
    refuse_if(call,
              call.model.works_in_ub() && plan.rows > 1 &&
                  std::max(call[src].pitch_bytes(), call[dst].pitch_bytes()) >= 8192,
              "of several rows with a partial chunk and a pitch of 8192 bytes or more");
    refuse_if(call,
              call.model.has_short_registers() && size_of(plan.from) == 4 && size_of(plan.to) == 1 &&
                  !plan.is_flat(),
              "from 32 to 8 bits with a partial chunk, unless both tiles are valid throughout their width,");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Plan plan(call);
    if (const auto own = plan.coded()) return own->footprint(bytes);
    if (plan.is_idle()) return;
    bytes.reads_region(call[src], plan.rows, plan.cols);
    bytes.writes(call[dst], call[dst].valid_bytes());
    if (plan.is_in_place())
      plan.spoils_tails() ? bytes.model_overlap(call[src], call[dst])
                          : bytes.allow_overlap(call[src], call[dst]);
    if (plan.tail() != 0) bytes.mask = MaskUse::presumes_bit_mode;
    if (!plan.takes_detour() || !call.model.works_in_ub()) return;

    const Int start = call[tmp].address;
    if (plan.from == f32) {
      bytes.writes(call[tmp], {start, std::min(plan.cols / plan.chunk, most_repeats) * repeat_bytes});
      bytes.writes(call[tmp],
                   {start, 4 * plan.tail(), std::min(plan.rows, most_repeats), call[src].pitch_bytes()});
    } else {
      bytes.writes(call[tmp], {start, 4 * std::min(plan.cols, piece)});
      if (plan.to == i8) bytes.writes(call[tmp], {start + repeat_bytes / 2, 2 * std::min(plan.cols, piece)});
    }
  }

  void body(const Call& call, Context& ctx) const override {
    const Plan plan(call);
    if (const auto own = plan.coded()) return own->run(ctx, plan.rounding());
    if (plan.is_idle()) return;
    const lanes::Kinds given = plan.takes_detour() ? ctx.unit.kinds(call[src].span(plan.rows, plan.cols)) : 0;
    if (plan.from == plan.to && meets_negative_zero(plan, ctx.unit))
      ctx.assume(Assumption::conversion_zero_sign);
    ctx.unit.watch(event::overflow);
    call.model.runs_in_memory() ? in_memory(plan, ctx.unit) : in_registers(plan, ctx.unit);
    if (ctx.seeks_open_decisions() && is_float(plan.from) && (!is_float(plan.to) || plan.from == plan.to))
      report_open_roundings(ctx, call[dst].valid_span());
    if (call.model.is_device()) judge(plan, ctx, given);
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const Elem from = call[src].elem();
    const Elem to = call[dst].elem();
    const bool narrows = is_integer(to) && (from == f16 ? size_of(to) <= 2 : from == f32 && size_of(to) == 2);
    const bool may_detour = call.model.works_in_ub() && narrows && call.attributes[satmode] == 0;
    return {.type = whole_type(f32, call[src].type.rows, std::max(call[src].type.cols, piece)),
            .is_added = may_detour && is_static(call[dst].type),
            .is_usual = may_detour,
            .omitted = Tmp::Omitted::by_choice};
  }

  void check_for(Ptoas& ptoas) const override {
    const Call& call = ptoas.call;
    ptoas.tells_signs_apart = false;
    ptoas.wants(!ptoas.omits_tmp || call.has(tmp) || !tmp_rule(call).is_usual,
                "wants a tmp for this pair with saturation off");
    // It cannot see the physical shape of a subview.
    ptoas.wants(call[src].elem() != i4x2 && call[dst].elem() != i4x2, "has no type for int4");
    if (same_shape(call[src].type, ptoas[src]) && call[src].window.hull() == call[src].storage &&
        !is_pair(call[src].elem()) && !is_pair(call[dst].elem()))
      ptoas.wants_equal_shapes();
    const std::string_view mode = ptoas.states(rmode) ? ptoas.attributes.at("rmode") : "";
    ptoas.wants(!mode.starts_with("CAST_") || mode == "CAST_RINT",
                "does not know this spelling of the rounding mode", "leave out CAST_");
  }

  void spell(CppCall& cpp) const override {
    cpp.arguments.insert(cpp.arguments.end(), {"RoundMode::CAST_" + cpp.attribute(rmode),
                                               "SaturationMode::" + cpp.attribute(satmode)});
  }

  void add_results(Standalone& alone) const override {
    const Tile& from = alone.source();
    const Elem to = alone.chosen_elem();
    if (is_pair(from.elem()) == is_pair(to)) return Instruction::add_results(alone);
    // A row of int4 has a byte for each element, and uses the first half.
    const auto across = [&](Int cols) { return is_pair(to) ? ceil_div(cols, 2) : 2 * cols; };
    alone.set_result(nd_tile(
        to, {from.valid_rows, across(from.valid_cols)},
        {from.type.rows, to == i4x2 || from.elem() == i4x2 ? from.type.cols : across(from.type.cols)}));
  }

 private:
  static void verify_missing_pair(const Plan& plan, const Reporter& report) {
    const Call& call = plan.call;
    refuse_if(call,
              !call.model.has(Trait::converts_i64) &&
                  destinations({&find_profile("a5")}, plan.from).contains(plan.to) &&
                  (plan.from == i64 || plan.to == i64),
              "of 64-bit integers");
    const std::vector<std::string> others = destinations(call.model, plan.from).names();
    const std::string problem =
        fmt::format("{} has no conversion from {} to {}", call.model.profile->name, plan.from, plan.to);
    const std::string advice = others.empty() ? fmt::format("nothing converts from {} there", plan.from)
                                              : fmt::format("{} converts to {}", plan.from, join(others));
    if (!call.model.runs_in_memory() || plan.coded()) fail(Id::illegal_operand, "tcvt: " + problem, {advice});
    if (call.shapes_known && !call[dst].is_empty() && !report.repeats(Id::device_quirk, "footprint"))
      report(Id::device_quirk, fmt::format("tcvt compiles but writes nothing: {}", problem), {advice},
             "footprint");
  }
};

}  // namespace
}  // namespace tcvt

void add_conversions(Table& table) { add<tcvt::Convert>(table); }

}  // namespace tilesim::isa
