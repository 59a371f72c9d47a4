// Division, roots, exp and log.
#include "isa/elementwise/functions.hpp"

#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {
namespace functions {
namespace {

using lanes::Comparison;
using lanes::Op;

constexpr ElemSet divided_elems = wider_elems.without(Elem::bf16);

/// `span` over the shape of `dst`.
Span like(const Span& dst, const Span& span) { return span.part(0, 0, dst.rows, dst.cols); }

bool holds_bits(VectorUnit& unit, const Span& span, Bits bits) {
  const Elem elem = unsigned_of_size(size_of(span.elem));
  return unit.holds_anywhere(Comparison::eq, span.as(elem), Span::scalar(elem, bits));
}

void refuse_undefined_quotients(Context& ctx, const Span& a, const Span& b) {
  refuse_if(ctx.call, size_of(a.elem) < 8 && holds_bits(ctx.unit, b, 0), "of integers by zero");
  const Bits minus_one = low_bits(~Bits{0}, 8 * size_of(a.elem));
  if (is_unsigned(a.elem) || !holds_bits(ctx.unit, b, minus_one)) return;
  for (Int i = 0; i < a.rows * a.cols; ++i) {
    refuse_if(ctx.call,
              ctx.unit.at(a, i / a.cols, i % a.cols) == lowest(a.elem) &&
                  ctx.unit.at(b, i / a.cols, i % a.cols) == minus_one,
              "of the lowest integer by -1");
  }
}

Span one(Elem elem) {
  return Span::scalar(elem, is_float(elem) ? float_from_integer(format_of(elem), 1).bits : 1);
}

void refuse_precise_saturation(const Call& call, Elem elem) {
  refuse_if(call, is_precise(call) && elem == Elem::f16 && call.model.saturate,
            "of f16 at high precision in the saturating mode");
}

/// TSQRT, TEXP and TLOG.
class Function : public Elementwise {
 public:
  Function(std::string_view mnemonic, std::string_view formula, std::string_view stem, Op op,
           bool takes_tmp = false)
      : Elementwise({mnemonic, formula, op, Sources::one_tile, {float_elems, float_elems}}, takes_tmp,
                    {precision_attribute(stem)}) {
    quirks.push_back(flushes_quirk);
  }

  [[nodiscard]] std::optional<Bound> bound(const Call& call) const override {
    return primitive_bound(call, row_.op == Op::exp);
  }

 protected:
  void verify_types(const Call& call) const override {
    Elementwise::verify_types(call);
    refuse_precise_saturation(call, call[dst].elem());
  }

  [[nodiscard]] lanes::Variant variant(const Call& call) const {
    if (!is_precise(call)) return plain_variant(call);
    const bool is_exact = row_.op == Op::square_root && call[dst].elem() == Elem::f32;
    return {.flushes_edge = !is_exact && row_.op != Op::exp,
            .is_exact = is_exact,
            .steps = static_cast<std::uint8_t>(primitive_bound(call, row_.op == Op::exp).steps)};
  }

  void compute(const Call& call, Context& ctx) const override {
    ctx.unit.map(row_.op, lanes_of(call, dst), lanes_of(call, a), variant(call));
  }
};

class ReciprocalRoot final : public Function {
 public:
  ReciprocalRoot() : Function("trsqrt", "1 / sqrt(src)", "Rsqrt", Op::square_root, true) {
    quirks.emplace_back("On a2a3, without a tmp, it is right to only about 8 bits.");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Function::footprint(call, bytes);
    if (uses_tmp(call)) bytes.writes(call[tmp], {call[tmp].address, datablock_bytes});
  }

  /// tmp gets its ones even if the region is empty.
  void body(const Call& call, Context& ctx) const override {
    const Elem elem = call[dst].elem();
    if (uses_tmp(call))
      ctx.unit.copy({"tmp", elem, call[tmp].address, datablock_bytes / size_of(elem)}, one(elem));
    Function::body(call, ctx);
  }

  [[nodiscard]] std::optional<Bound> bound(const Call& call) const override {
    if (call.model.runs_in_memory() && !call.has(tmp)) return Bound{0, 0x1p-7};
    return Bound{3, 0, primitive_bound(call, false).skips_subnormals};
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {.type = one_row(call[a].elem(), datablock_bytes),
            .is_usual = call.attributes[0] != 0,
            .omitted = Tmp::Omitted::by_choice};
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants(!ptoas.omits_tmp || ptoas.call.attributes[0] == 0, "wants a tmp at high precision");
  }

 private:
  static bool uses_tmp(const Call& call) { return call.model.runs_in_memory() && call.has(tmp); }

  [[nodiscard]] bool skips_chunks(const Call& call) const override {
    return !call.has(tmp) && Function::skips_chunks(call);
  }

  void compute(const Call& call, Context& ctx) const override {
    const Span result = lanes_of(call, dst);
    if (call.model.runs_in_memory() && !call.has(tmp)) {
      ctx.suspect("without a tmp, a2a3 only estimates, to about 8 bits; give trsqrt a tmp");
      return ctx.unit.map(Op::root_estimate, result, lanes_of(call, a));
    }
    const Span roots = ctx.unit.reg("root", result.elem, result.cols, result.rows);
    ctx.unit.map(Op::square_root, roots, lanes_of(call, a), variant(call));
    divide(ctx, result, one(result.elem), roots, is_precise(call) ? Division::rescaled : Division::plain);
  }
};

class TileDivide final : public Elementwise {
 public:
  TileDivide()
      : Elementwise({"tdiv", "a / b", Op::divide, Sources::two_tiles, {float_elems, divided_elems}}, false,
                    {precision_attribute("Div")}) {
    quirks = {flushes_quirk};
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    const Types all = Elementwise::listed_types(model);
    return model.has(Trait::reduced_divide)
               ? Types{all.taken.without(Elem::i32).without(Elem::u32), all.refused}
               : all;
  }

  [[nodiscard]] std::optional<Bound> bound(const Call& call) const override {
    return division_bound(call, call[dst].elem(), division(call));
  }

 private:
  static Division division(const Call& call) {
    if (!is_precise(call)) return Division::plain;
    return call[dst].elem() == Elem::f32 && !call.model.has(Trait::reduced_divide) ? Division::refined
                                                                                   : Division::rescaled;
  }

  void verify_types(const Call& call) const override {
    Elementwise::verify_types(call);
    verify_division(call, call[dst].elem(), division(call));
  }

  void compute(const Call& call, Context& ctx) const override {
    divide(ctx, lanes_of(call, dst), lanes_of(call, a), lanes_of(call, b), division(call));
  }
};

/// TDIVS in both orders, and TRECIP, which divides 1.
class ScalarDivide final : public Elementwise {
 public:
  ScalarDivide(std::string_view mnemonic, std::string_view formula, Sources sources)
      : Elementwise({.name = mnemonic,
                     .formula = formula,
                     .op = Op::divide,
                     .sources = sources,
                     .types = {base_elems, divided_elems, {}, narrow_elems},
                     .idles_on_mismatch = true},
                    false, {precision_attribute(sources == Sources::one_tile ? "Recip" : "Div")}) {
    quirks = {idles_quirk, flushes_quirk};
    if (sources == Sources::one_tile) return;
    forms[0].mode = is_tile(a) ? "by-scalar" : "by-tile";
    quirks.push_back(drops_precision_quirk);
    if (is_tile(a)) quirks.emplace_back("On a2a3, it multiplies by the reciprocal when it works in place.");
  }

  void verify(const Call& call, const Reporter& report) const override {
    Elementwise::verify(call, report);
    refuse_if(
        call,
        call.model.has(Trait::reduced_divide) && call.model.is_device() && call[dst].elem() == Elem::f16,
        "of f16");
    verify_division(call, call[dst].elem(), division(call));
    if (is_precise(call) && drops_precision(call) && !report.has_made(Id::device_quirk, "precision")) {
      report(Id::device_quirk,
             "PTOAS drops the precisionType of tdivs, so this runs at the default precision",
             {"fill a tile with texpands and use tdiv, or remove the attribute"}, "precision");
    }
  }

  [[nodiscard]] std::optional<Bound> bound(const Call& call) const override {
    return division_bound(call, call[dst].elem(), division(call));
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants_signless_scalars = false;
    if (row_.sources != Sources::one_tile) return;
    ptoas.refuses(integer_elems);
    ptoas.wants(!ptoas.is_for_a3() || ptoas.operands[a].value != ptoas.operands[dst].value,
                "does not take one value as both src and dst");
  }

  /// A trace means what PTOAS makes of it.
  void spell(CppCall& cpp) const override {
    if (drops_precision(cpp.call)) cpp.parameters.clear();
  }

 private:
  [[nodiscard]] Division division(const Call& call) const {
    return is_precise(call) && !drops_precision(call) ? Division::rescaled : Division::plain;
  }
  [[nodiscard]] bool drops_precision(const Call& call) const {
    return row_.sources != Sources::one_tile && !call.is_from_cpp;
  }
  static bool has_own_steps(const Call& call) {
    return call.model.runs_in_memory() && is_float(call[dst].elem());
  }

  void verify_layout(const Call& call, const Tile& tile) const override { refuse_unless_nd(call, tile); }
  void refuse_corners(const Call& call) const override { refuse_corners_of(call, Sources::tile_and_scalar); }
  [[nodiscard]] bool skips_chunks(const Call& /*call*/) const override { return false; }
  [[nodiscard]] bool works_in_place(const Call& call) const override {
    return row_.sources == Sources::tile_and_scalar || !has_own_steps(call);
  }

  void compute(const Call& call, Context& ctx) const override {
    const Span result = lanes_of(call, dst);
    const Span dividend = row_.sources == Sources::one_tile ? one(result.elem) : lanes_of(call, a);
    const Span divisor = lanes_of(call, b);
    if (has_own_steps(call) && row_.sources != Sources::tile_and_scalar) {
      ctx.unit.copy(result, dividend);
      return divide(ctx, result, result, divisor, Division::plain);
    }
    if (!has_own_steps(call) || call[a].address != call[dst].address)
      return divide(ctx, result, dividend, divisor, division(call));
    const FloatFormat format = format_of(result.elem);
    const Bits wide_one = ctx.unit.at(one(Elem::f32));
    ctx.unit.map(Op::multiply, result, dividend, ctx.unit.derived(divisor, result.elem, [&](Bits x) {
      return convert(f32_format, format,
                     tilesim::divide(f32_format, wide_one, convert(format, f32_format, x).bits).bits)
          .bits;
    }));
    ctx.suspect("in place, a2a3 multiplies by the rounded reciprocal", true);
  }
};

}  // namespace
}  // namespace functions

void verify_division(const Call& call, Elem elem, Division division) {
  if (division == Division::plain) return;
  functions::refuse_precise_saturation(call, elem);
  refuse_if(call, elem == Elem::f16 && call.model.has(Trait::reduced_divide), "of f16 at high precision");
}

void divide(Context& ctx, const Span& dst, const Span& a, const Span& b, Division division) {
  using namespace functions;
  lanes::Variant variant = {.flushes = division_flushes(ctx.call.model, dst.elem)};
  if (!is_float(dst.elem)) {
    refuse_undefined_quotients(ctx, like(dst, a), like(dst, b));
  } else if (division == Division::refined) {
    variant.is_exact = true;
  } else if (division == Division::rescaled) {
    variant = {.is_exact = dst.elem == Elem::f32,
               .has_quiet_nan = true,
               .steps = static_cast<std::uint8_t>(division_bound(ctx.call, dst.elem, division).steps)};
    const Bits edge = f32_format.smallest_normal() - 1;
    refuse_if(ctx.call, variant.is_exact && (ctx.unit.kinds(like(dst, a)) & lanes::kind::subnormal) != 0,
              "of a subnormal at high precision");
    refuse_if(ctx.call,
              variant.is_exact && (holds_bits(ctx.unit, like(dst, b), edge) ||
                                   holds_bits(ctx.unit, like(dst, b), edge | f32_format.sign())),
              "by the largest subnormal at high precision");
  }
  ctx.unit.map(Op::divide, dst, a, b, variant);
}

void add_functions(Table& table) {
  using namespace functions;
  add<TileDivide>(table);
  add<ScalarDivide>(table, "tdivs", "src / scalar", Sources::tile_and_scalar);
  add<ScalarDivide>(table, "tdivs", "scalar / src", Sources::scalar_and_tile);
  add<ScalarDivide>(table, "trecip", "1 / src", Sources::one_tile);
  add<Function>(table, "tsqrt", "sqrt(src)", "Sqrt", Op::square_root);
  add<Function>(table, "texp", "exp(src)", "Exp", Op::exp);
  add<Function>(table, "tlog", "log(src)", "Log", Op::ln);
  add<ReciprocalRoot>(table);
}

}  // namespace tilesim::isa
