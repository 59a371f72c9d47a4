// TREM, TFMOD and their scalar forms: a divide, a multiply and a subtract, which is not C's fmod.
#include "isa/elementwise/elementwise.hpp"
#include "isa/elementwise/functions.hpp"

namespace tilesim::isa {
namespace remainders {
namespace {

using lanes::Op;

class Remainder final : public Elementwise {
 public:
  Remainder(std::string_view mnemonic, std::string_view formula, std::string_view stem, Op op,
            Sources sources)
      : Elementwise({mnemonic, formula, op, sources, {{Elem::f32}, float_elems, {Elem::i32}, integer_elems}},
                    op == Op::floored_remainder, {precision_attribute(stem)}) {
    quirks = {"It divides, multiplies and subtracts, and each step rounds. This is only a note."};
    if (!is_tile(b)) quirks.push_back(drops_precision_quirk);
    if (floors())
      quirks.emplace_back(
          "With 64-bit integers, the result has the sign of the dividend, and a zero divisor gives 0.");
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    if (!floors() && model.works_in_ub()) return {{Elem::f32}};
    return !floors() || model.has(Trait::floored_remainder) ? Elementwise::listed_types(model) : Types{};
  }

  void verify(const Call& call, const Reporter& report) const override {
    Elementwise::verify(call, report);
    if (uses_tmp(call)) require_same_type(call, call[dst], call[tmp]);
    if (call.shapes_known) refuse_rows_without_columns(call, call[dst]);
    if (!is_tile(b) && is_exact_on_device(call) && !call.is_from_cpp) {
      report.note(Id::device_quirk,
                  fmt::format("these are the bits of {} at high precision, which only C++ can ask for", name),
                  {"PTOAS ignores the attribute; fill a tile with texpands, and use the form with two tiles"},
                  name);
    }
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Elementwise::footprint(call, bytes);
    if (!uses_tmp(call) || is_idle(call)) return;
    bytes.writes(call[tmp], {call[tmp].address, call[dst].valid_row_bytes()});
    bytes.clobbers(call[tmp], spoilt(call));
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {whole_type(call[dst].elem(), is_tile(b) ? 2 : 1, call[dst].type.cols), call.model.works_in_ub()};
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants_tmp_bytes((is_tile(b) ? 2 : 1) * std::max<Int>(ptoas[dst].valid_cols, 0) *
                          size_of(ptoas[a].elem));
    if (is_tile(b)) return;
    ptoas.wants_element_as(b);
    if (ptoas.call.attributes[0] == 0) return;
    ptoas.report(Id::compiler_rejects,
                 fmt::format("PTOAS ignores the precisionType of {}, and emits the default precision", name),
                 {"fill a tile with texpands and use the form with two tiles, or remove the attribute"},
                 "precision");
  }

 private:
  [[nodiscard]] bool floors() const { return row_.op == Op::floored_remainder; }
  [[nodiscard]] bool uses_tmp(const Call& call) const { return floors() && call.model.runs_in_memory(); }
  static bool is_exact_on_device(const Call& call) {
    return is_precise(call) && call.model.has(Trait::exact_remainder) && call[dst].elem() == Elem::f32;
  }
  [[nodiscard]] Strided spoilt(const Call& call) const {
    return is_tile(b) ? Strided{call[tmp].address + call[dst].pitch_bytes(), repeat_bytes}
                      : Strided{call[tmp].address + 4, call[dst].valid_cols == 1 ? 4 : 0};
  }

  void verify_layout(const Call& call, const Tile& tile) const override { require_nd(call, tile); }
  void refuse_corners(const Call& /*call*/) const override {}
  [[nodiscard]] bool works_in_place(const Call& call) const override {
    return !call.model.runs_in_memory() &&
           (is_tile(b) || call[dst].elem() != Elem::u64 || !call.model.is_device());
  }

  void compute(const Call& call, Context& ctx) const override {
    const Model& model = call.model;
    if (!is_float(call[dst].elem()))
      return ctx.unit.map(Op::integer_remainder, lanes_of(call, dst), lanes_of(call, a), lanes_of(call, b));
    if (ctx.operands_overlap && model.runs_in_memory()) return step_by_step(call, ctx.unit);
    const Span result = lanes_of(call, dst);
    const Span divisor = lanes_of(call, b);
    const bool is_precise_here = is_exact_on_device(call);
    const bool is_exact = is_precise_here || !model.is_device();
    const bool is_reduced = model.has(Trait::reduced_divide) && model.is_device();
    const bool fixes_sign = floors() && (is_reduced ? result.elem == Elem::f16 : is_exact || is_tile(b));
    const lanes::Variant variant = {.flushes = model.runs_in_registers(),
                                    .has_quiet_nan = is_precise_here || (is_reduced && floors()),
                                    .drops_zero_sign = model.runs_in_memory()};
    const Span rest = ctx.unit.reg("rest", result.elem, result.cols, result.rows);
    ctx.unit.map(is_exact ? Op::exact_remainder : row_.op, rest, lanes_of(call, a), divisor, variant);
    if (uses_tmp(call)) {
      fix_through_tmp(call, ctx.unit, result, rest, divisor);
    } else if (floors() && !model.is_device()) {
      take_sign_of_divisor(ctx.unit, result, rest, divisor);
    } else if (floors() && is_precise_here) {
      fix_all_but_nan(ctx.unit, result, rest, divisor);
    } else {
      ctx.unit.map(fixes_sign ? Op::match_sign : Op::move, result, rest, divisor, variant);
    }
    if (is_precise_here) ctx.assume(Assumption::exact_remainder);
    ctx.suspect("the device divides, multiplies and subtracts, and each step rounds", true);
  }

  /// a2a3 works a row at a time, and keeps its working values in dst and tmp. That shows only where they lie
  /// on a source.
  void step_by_step(const Call& call, VectorUnit& unit) const {
    for (Int row = 0; row < call[dst].valid_rows; ++row) {
      const Span result = lanes_of(call, dst).row(row);
      const Span dividend = lanes_of(call, a).row(row);
      const Span divisor = lanes_of(call, b).row(row);
      const Span quotient = floors() ? call[tmp].span(1, result.cols) : result;
      if (!is_tile(b)) unit.copy(quotient, divisor);
      unit.map(Op::divide, quotient, dividend, is_tile(b) ? divisor : quotient);
      unit.convert(quotient, quotient,
                   {.rounding = floors() ? Rounding::down : Rounding::toward_zero, .drops_zero_sign = true});
      unit.map(Op::multiply, result, quotient, divisor);
      unit.map(Op::subtract, result, dividend, result);
      if (floors()) fix_through_tmp(call, unit, result, result, divisor);
    }
  }

  /// The manual's modulo. It goes by the signs, where the device's product of the two could underflow.
  static void take_sign_of_divisor(VectorUnit& unit, const Span& result, const Span& rest,
                                   const Span& divisor) {
    const Elem bits = unsigned_of_size(size_of(rest.elem));
    const Span zero = Span::scalar(rest.elem, 0);
    const Span sign = unit.reg("sign", rest.elem, rest.cols, rest.rows);
    const Span other = unit.reg("other", rest.elem, rest.cols, rest.rows);
    const Span mask = unit.mask_for(rest);
    unit.map(Op::bit_and, sign.as(bits), divisor.as(bits), Span::scalar(bits, format_of(rest.elem).sign()));
    unit.map(Op::bit_xor, other.as(bits), rest.as(bits), sign.as(bits));
    unit.compare(lanes::Comparison::lt, mask, other, zero);
    unit.map(Op::add, other, rest, divisor);
    unit.select(other, mask, other, rest);
    unit.compare(lanes::Comparison::eq, mask, rest, zero);
    unit.select(result, mask, sign, other);
  }

  /// A NaN that an infinite divisor has let through keeps its bits.
  static void fix_all_but_nan(VectorUnit& unit, const Span& result, const Span& rest, const Span& divisor) {
    const Span fixed = unit.reg("fixed", rest.elem, rest.cols, rest.rows);
    const Span mask = unit.mask_for(rest);
    unit.map(Op::match_sign, fixed, rest, divisor);
    unit.compare(lanes::Comparison::eq, mask, rest, rest);
    unit.select(result, mask, fixed, rest);
  }

  /// With a scalar divisor, every chunk takes the first one's test.
  void fix_through_tmp(const Call& call, VectorUnit& unit, const Span& result, const Span& rest,
                       const Span& divisor) const {
    const Span other = unit.reg("other", rest.elem, rest.cols, rest.rows);
    const Span mask = unit.mask_for(rest);
    unit.map(Op::multiply, other, rest, divisor);
    unit.compare(lanes::Comparison::lt, mask, other, Span::scalar(rest.elem, 0));
    unit.map(Op::add, other, rest, divisor);
    unit.copy(call[tmp].span(1, rest.cols), other.row(rest.rows - 1));
    unit.fill(span_of(call[tmp], spoilt(call)), 0);
    for_each_chunk(rest.cols, is_tile(b) ? rest.cols : call.lanes(rest.elem), [&](Int col, Int count) {
      unit.select(result.columns(col, count), mask, other.columns(col, count), rest.columns(col, count));
    });
  }
};

}  // namespace
}  // namespace remainders

void add_remainders(Table& table) {
  using lanes::Op;
  add<remainders::Remainder>(table, "trem", "a - floor(a / b) * b", "Rem", Op::floored_remainder,
                             Sources::two_tiles);
  add<remainders::Remainder>(table, "trems", "src - floor(src / scalar) * scalar", "RemS",
                             Op::floored_remainder, Sources::tile_and_scalar);
  add<remainders::Remainder>(table, "tfmod", "a - trunc(a / b) * b", "Fmod", Op::truncated_remainder,
                             Sources::two_tiles);
  add<remainders::Remainder>(table, "tfmods", "src - trunc(src / scalar) * scalar", "FmodS",
                             Op::truncated_remainder, Sources::tile_and_scalar);
}

}  // namespace tilesim::isa
