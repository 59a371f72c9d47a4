// TPOW and TPOWS. Integers multiply out; floats go through exp and log, and then through a table of cases.
#include "isa/elementwise/functions.hpp"

namespace tilesim::isa {
namespace powers {
namespace {

using enum lanes::Comparison;
using lanes::Op;

constexpr float infinity = std::numeric_limits<float>::infinity();

/// The steps of a float power, in f32. Each case overrides those before it.
class Steps {
 public:
  Steps(Context& ctx, const Span& result, const Span& bases, const Span& exponents)
      : ctx_(ctx),
        unit_(ctx.unit),
        result_(result),
        x_(widened(bases)),
        y_(widened(exponents)),

        power_(fresh("power")) {
    if (ctx.call.attributes[0] != 0 && !ctx.call.model.works_in_ub()) {
      const Span sizes = unit_.reg("size", result.elem, result.cols, result.rows);
      unit_.map(Op::real_power, sizes, bases, exponents, {.steps = 4});
      unit_.copy(power_, widened(sizes));
      if (ctx.follows_bounds()) unit_.premises.insert(premise::precise_power);
    } else {
      unit_.map(Op::abs, power_, x_);
      unit_.map(Op::ln, power_, power_, plain_variant(ctx.call));
      unit_.map(Op::multiply, power_, power_, y_);
      unit_.map(Op::exp, power_, power_, plain_variant(ctx.call));
    }
  }

  void in_memory(const Span& tmp) {
    unit_.copy(tmp, power_);
    if (may_be_negative()) {
      const Span is_negative = where(lt, x_, number(0));
      const Span huge =
          both(is_negative, both(where(ge, mapped(Op::abs, y_, y_), number(0x1p31F)), is_finite(y_)));
      refuse_if(ctx_.call, unit_.holds_anywhere(ne, huge, Span::scalar(Elem::u8, 0)),
                "of a negative base with a whole exponent of 2^31 or more");
      give_signs(is_negative, is_negative);
      set(both(is_negative, inverse(is_finite(y_))), default_nan());
      set_for_minus_one();
    }
    if (may_hold(x_, lanes::kind::positive_zero | lanes::kind::negative_zero)) {
      const Span is_zero = where(eq, x_, number(0));
      set(is_zero, number(infinity));
      set(both(is_zero, where(gt, y_, number(0))), number(0));
    }
    set_one_where(y_, 0);
    unit_.copy(result_, power_);
  }

  void in_registers() {
    if (may_be_negative()) {
      give_signs(where(lt, x_.as(Elem::i32), Span::scalar(Elem::i32, 0)),
                 both(where(lt, x_, number(0)), is_finite(x_)));
      set_for_minus_one();
    }
    // A NaN is the only value that is not at least the lowest.
    if (may_hold(x_, lanes::kind::nan) || may_hold(y_, lanes::kind::nan))
      set(inverse(both(where(ge, x_, number(-infinity)), where(ge, y_, number(-infinity)))),
          Span::scalar(Elem::f32, f32_format.quiet_nan()));
    set_one_where(x_, 1);
    set_one_where(y_, 0);
    result_.elem == Elem::f32 ? unit_.copy(result_, power_)
                              : unit_.convert(result_, power_, {.saturates = ctx_.call.model.saturate});
  }

 private:
  static Span default_nan() { return Span::scalar(Elem::f32, f32_format.sign() - 1); }

  Span fresh(std::string_view name, Elem elem = Elem::f32) {
    return unit_.reg(name, elem, result_.cols, result_.rows);
  }
  Span widened(const Span& span) {
    if (span.elem == Elem::f32 && span.period == 0 && !ctx_.operands_overlap) return span;
    const Span own = fresh("operand", span.elem);
    unit_.copy(own, span);
    if (span.elem == Elem::f32) return own;
    const Span wide = fresh("operand");
    unit_.convert(wide, own, {});
    return wide;
  }
  Span mapped(Op op, const Span& a, const Span& b) {
    const Span result = unit_.reg("step", a.elem, a.cols, a.rows);
    unit_.map(op, result, a, b);
    return result;
  }
  Span where(lanes::Comparison comparison, const Span& a, const Span& b) {
    const Span mask = unit_.mask_for(a);
    unit_.compare(comparison, mask, a, b);
    return mask;
  }
  Span both(const Span& a, const Span& b) { return mapped(Op::bit_and, a, b); }
  Span inverse(const Span& mask) { return mapped(Op::bit_not, mask, mask); }
  Span is_finite(const Span& span) { return where(lt, mapped(Op::abs, span, span), number(infinity)); }
  Span is_whole(const Span& span) {
    const Span floor = fresh("floor");
    unit_.convert(floor, span, {Rounding::down});
    return where(eq, floor, span);
  }
  void set(const Span& mask, const Span& value) { unit_.select(power_, mask, value, power_); }

  bool may_hold(const Span& span, lanes::Kinds kinds) {
    return ctx_.follows_bounds() || (unit_.kinds(span) & kinds) != 0;
  }
  void set_one_where(const Span& span, float value) {
    if (ctx_.follows_bounds() || unit_.holds_anywhere(eq, span, number(value)))
      set(where(eq, span, number(value)), number(1));
  }
  bool may_be_negative() {
    return (ctx_.follows_bounds() && unit_.has_marks(x_, x_)) ||
           unit_.holds_anywhere(lt, x_.as(Elem::i32), Span::scalar(Elem::i32, 0));
  }
  void give_signs(const Span& has_sign, const Span& needs_whole) {
    const Span whole = is_whole(y_);
    const Span odd = both(whole, inverse(is_whole(mapped(Op::multiply, y_, number(0.5F)))));
    set(both(has_sign, odd), mapped(Op::multiply, power_, number(-1)));
    set(both(needs_whole, inverse(whole)), default_nan());
  }
  void set_for_minus_one() {
    if (!may_hold(y_, lanes::kind::not_finite)) return;
    set(both(where(eq, x_, number(-1)), where(eq, mapped(Op::abs, y_, y_), number(infinity))), number(1));
  }

  Context& ctx_;
  VectorUnit& unit_;
  Span result_;
  Span x_;
  Span y_;

  Span power_;
};

class Power final : public Elementwise {
 public:
  Power(std::string_view mnemonic, std::string_view formula, Sources sources)
      : Elementwise({mnemonic,
                     formula,
                     Op::power,
                     sources,
                     {integer_elems | ElemSet{Elem::f32}, integer_elems | float_elems}},
                    true, {precision_attribute("Pow")}) {
    may_be_approximate = true;
    quirks = {"On a2a3, a zero to a negative or NaN power is +inf, and 1 to an infinite or NaN power is NaN.",
              flushes_quirk};
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    const Types all = Elementwise::listed_types(model);
    return {model.has(Trait::precise_power) ? all.taken | ElemSet{Elem::bf16} : all.taken, all.refused};
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Elementwise::footprint(call, bytes);
    if (!uses_tmp(call) || is_idle(call)) return;
    bytes.writes(call[tmp], bytes_of(lanes_of(call, tmp)));
    bytes.uses_scalar_flag = true;
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const bool is_real = is_float(call[a].elem());
    return {.type = call[a].type, .is_needed = is_real && call.model.works_in_ub(), .is_usual = is_real};
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants(is_float(ptoas[a].elem) || (!ptoas.gives_tmp && !ptoas.omits_tmp),
                "takes no tmp with integers, and without one it emits C++ that does not compile");
    ptoas.wants(!ptoas.is_for_a3() || ptoas.call.attributes[0] == 0, "has no high precision on A2/A3");
    if (is_tile(b)) return;
    ptoas.operands[a].has_sign() ? ptoas.wants(false, "takes no scalar that fits a uiN or siN tile")
                                 : ptoas.wants_element_as(b);
  }

 private:
  static bool uses_tmp(const Call& call) { return call.model.runs_in_memory() && is_float(call[dst].elem()); }

  void verify_types(const Call& call) const override {
    Elementwise::verify_types(call);
    if (!is_float(call[dst].elem())) return;
    rule(call, call[dst].elem() != Elem::bf16 || call.attributes[0] != 0, "bf16 needs high_precision");
    refuse_if(call, is_precise(call) && !call.model.has(Trait::precise_power), "at high precision");
    if (call.model.works_in_ub()) require_same_type(call, call[dst], call[tmp]);
  }
  void verify_layout(const Call& call, const Tile& tile) const override { require_nd(call, tile); }
  void refuse_corners(const Call& /*call*/) const override {}
  [[nodiscard]] bool works_in_place(const Call& call) const override { return !uses_tmp(call); }

  void compute(const Call& call, Context& ctx) const override {
    const Span result = lanes_of(call, dst);
    const Span exponents = lanes_of(call, b).part(0, 0, result.rows, result.cols);
    if (is_float(result.elem)) {
      Steps steps(ctx, result, lanes_of(call, a), exponents);
      uses_tmp(call) ? steps.in_memory(lanes_of(call, tmp)) : steps.in_registers();
      if (uses_tmp(call))
        ctx.suspect("a2a3 has its own answers for a base of 0 or 1, and for an exponent that is not finite");
      return;
    }
    refuse_if(call,
              call.model.runs_in_memory() && exponents.elem == Elem::u32 &&
                  ctx.unit.holds_anywhere(lt, exponents.as(Elem::i32), Span::scalar(Elem::i32, 0)),
              "with a u32 exponent from 2^31 up");
    Elementwise::compute(call, ctx);
  }
};

}  // namespace
}  // namespace powers

void add_powers(Table& table) {
  add<powers::Power>(table, "tpow", "a ** b", Sources::two_tiles);
  add<powers::Power>(table, "tpows", "src ** scalar", Sources::tile_and_scalar);
}

}  // namespace tilesim::isa
