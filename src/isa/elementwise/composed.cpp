// The arithmetic that some profile builds from other steps.
#include "isa/elementwise/elementwise.hpp"
#include "isa/elementwise/masks.hpp"

namespace tilesim::isa {
namespace composed {
namespace {

using lanes::Op;

/// TNEG multiplies by -1.
class Negate final : public Elementwise {
 public:
  Negate() : Elementwise({"tneg", "-src", Op::multiply, Sources::one_tile, {base_elems, wider_elems}}) {
    quirks = {"It multiplies by -1, so a NaN loses its bits."};
  }

 private:
  void verify_layout(const Call& call, const Tile& tile) const override {
    verify_layout_of(call, tile, Sources::tile_and_scalar);
  }
  void refuse_corners(const Call& call) const override { refuse_corners_of(call, Sources::tile_and_scalar); }
  [[nodiscard]] bool skips_chunks(const Call& /*call*/) const override { return false; }

  void compute(const Call& call, Context& ctx) const override {
    const Span result = lanes_of(call, dst);
    const Elem elem = result.elem;
    if (is_float(elem) && !call.model.is_device()) {
      const Elem bits = unsigned_of_size(size_of(elem));
      return ctx.unit.map(Op::bit_xor, result.as(bits), lanes_of(call, a).as(bits),
                          Span::scalar(bits, format_of(elem).sign()));
    }
    const Bits minus_one =
        is_float(elem) ? float_from_integer(format_of(elem), -1).bits : low_bits(~Bits{0}, 8 * size_of(elem));
    ctx.unit.map(Op::multiply, result, lanes_of(call, a), Span::scalar(elem, minus_one));
    if ((ctx.unit.events() & (lanes::event::nan | lanes::event::not_finite)) != 0)
      ctx.suspect("the device multiplies by -1, so a NaN loses its bits and f16 may saturate");
  }
};

class SubtractScalar final : public Elementwise {
 public:
  SubtractScalar()
      : Elementwise({.name = "tsubs",
                     .formula = "src - scalar",
                     .op = Op::subtract,
                     .sources = Sources::tile_and_scalar,
                     .types = {base_elems, vector_elems},
                     .idles_on_mismatch = true,
                     .may_shift_rows = true}) {
    quirks.emplace_back("On a2a3, it rounds an i32 scalar to 24 bits.");
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    const Types all = Elementwise::listed_types(model);
    return {!model.has(Trait::subtracts_bf16_scalar) ? all.taken.without(Elem::bf16) : all.taken,
            all.refused};
  }

 private:
  void compute(const Call& call, Context& ctx) const override {
    const Span scalar = lanes_of(call, b);
    if (!call.model.runs_in_memory() || is_float(scalar.elem)) return Elementwise::compute(call, ctx);
    const Int exact = order_key(scalar.elem, ctx.unit.at(scalar));
    const auto rounded = static_cast<Int>(to_double(f32_format, float_from_integer(f32_format, exact).bits));
    refuse_if(call, rounded == order_key(scalar.elem, lowest(scalar.elem)),
              "of a scalar that rounds to the lowest integer");
    const Bits negated = low_bits(static_cast<Bits>(-rounded), 8 * size_of(scalar.elem));
    ctx.unit.map(Op::add, lanes_of(call, dst), lanes_of(call, a),
                 Span::scalar(scalar.elem, negated, {ctx.unit.mark_of(scalar)}));
    if (rounded == exact) return;
    ctx.suspect(
        "a2a3 negates the scalar through f32, which rounds it to 24 bits; use tadds with the negated scalar");
    ctx.assume(Assumption::scalar_unit);
  }
};

/// TLRELU and TPRELU.
class Leaky final : public Elementwise {
 public:
  Leaky(std::string_view mnemonic, std::string_view formula, Sources sources)
      : Elementwise({mnemonic, formula, Op::leaky, sources, {float_elems, float_elems}},
                    sources == Sources::two_tiles) {
    quirks = {is_tile(b) ? "On the register profiles, it does not multiply +0." : "It does not multiply +0."};
    if (!is_tile(b)) roles[b].elem = Elem::f32;
  }

  void verify(const Call& call, const Reporter& report) const override {
    Elementwise::verify(call, report);
    if (is_tile(b) && call.shapes_known) refuse_rows_without_columns(call, call[dst]);
    if (uses_tmp(call))
      rule(call, is_index_type(call[tmp].elem(), 1), "{} must hold 8-bit integers, not {}", call[tmp],
           call[tmp].elem());
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Elementwise::footprint(call, bytes);
    if (!uses_tmp(call) || is_idle(call)) return;
    const Span compared = whole_chunks(call);
    bytes.peeks(call[a], bytes_of(compared));
    bytes.writes(call[tmp], bytes_of(mask_span(call[tmp], compared.rows, compared.cols)));
    bytes.writes(call[tmp], bytes_of(words(call)));
    bytes.peeks(call[tmp], bytes_of(mask_span(call[tmp], call[dst].valid_rows, call[dst].valid_cols)));
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {whole_type(Elem::u8, call[dst].type.rows + 1, ceil_div(call[dst].type.cols, 8)),
            call.model.works_in_ub()};
  }

  void check_for(Ptoas& ptoas) const override {
    if (!is_tile(b)) return ptoas.wants(ptoas.operands[b].elem == Elem::f32, "wants an f32 slope");
    ptoas.wants(!ptoas.gives_tmp || !ptoas.is_for_a3() || is_static(ptoas[dst]),
                "wants a static valid shape of dst beside a tmp");
    ptoas.wants_equal_shapes();
  }

 private:
  [[nodiscard]] bool uses_tmp(const Call& call) const { return is_tile(b) && call.model.runs_in_memory(); }
  [[nodiscard]] bool works_in_place(const Call& call) const override { return !uses_tmp(call); }
  /// The compare covers the valid region of `a`, and the other steps that of dst.
  static Span whole_chunks(const Call& call) {
    return call[a].span(call[a].valid_rows, round_up(call[a].valid_cols, call.lanes(call[a].elem())));
  }
  static Span words(const Call& call) {
    return address_words(call[tmp].address + call[dst].valid_rows * call[tmp].pitch_bytes(), call[dst]);
  }

  void compute(const Call& call, Context& ctx) const override {
    VectorUnit& unit = ctx.unit;
    const Span result = lanes_of(call, dst);
    const Span source = lanes_of(call, a);
    if (call.model.is_device() && !uses_tmp(call)) {
      if (ctx.may_suspect() && (unit.kinds(source) & lanes::kind::positive_zero) != 0)
        ctx.suspect("the device looks at the sign bit, so it does not multiply +0");
      return Elementwise::compute(call, ctx);
    }
    const Span products =
        uses_tmp(call) ? result : unit.reg("product", result.elem, result.cols, result.rows);
    const Span compared = uses_tmp(call) ? whole_chunks(call) : source;
    const Span mask = uses_tmp(call) ? mask_span(call[tmp], result.rows, result.cols) : unit.mask_for(result);
    unit.map(Op::multiply, products, source, lanes_of(call, b));
    unit.compare(lanes::Comparison::gt, mask, compared, Span::scalar(result.elem, 0));
    if (uses_tmp(call)) leave_mask_address(unit, words(call), mask);
    unit.select(result, mask, source, products);
  }
};

/// TAXPY adds a multiple of its source to dst.
class AddMultiple final : public Elementwise {
 public:
  AddMultiple()
      : Elementwise({.name = "taxpy",
                     .formula = "dst + src * scalar",
                     .op = Op::axpy,
                     .sources = Sources::tile_and_scalar,
                     .types = {float_elems, float_elems},
                     .idles_on_mismatch = true}) {
    quirks.emplace_back("On a2a3, it rounds the product before it adds. This is only a note.");
    reads_its_output = true;
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (!is_idle(call)) bytes.reads(call[dst], call[dst].valid_bytes());
    Elementwise::footprint(call, bytes);
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants_element_as(b);
    ptoas.wants_equal_shapes();
  }

  [[nodiscard]] Elem operand_elem(std::size_t role, Elem main, std::optional<Elem> given) const override {
    return role == dst && given == Elem::f32 ? Elem::f32 : main;
  }

  void add_results(Standalone& alone) const override {
    alone.set_result(alone.like(alone.source(), alone.choices.elem.value_or(alone.source().elem())));
  }

 private:
  void verify_types(const Call& call) const override {
    require_type(call, call[a]);
    if (call[dst].elem() != Elem::f32) require_same_type(call, call[a], call[dst]);
  }
  void verify_layout(const Call& call, const Tile& tile) const override { require_nd(call, tile); }
  [[nodiscard]] bool works_in_place(const Call& call) const override {
    return call[a].elem() == call[dst].elem();
  }

  void compute(const Call& call, Context& ctx) const override {
    VectorUnit& unit = ctx.unit;
    const Span result = lanes_of(call, dst);
    const Span scalar = lanes_of(call, b);
    const Span work = unit.reg("product", result.elem, result.cols, result.rows);
    const Span factor = unit.derived(scalar, result.elem, [&](Bits x) {
      return convert(format_of(scalar.elem), format_of(result.elem), x).bits;
    });
    if (scalar.elem != result.elem) unit.convert(work, lanes_of(call, a), {});
    const Span source = scalar.elem == result.elem ? lanes_of(call, a) : work;
    if (!call.model.runs_in_memory())
      return unit.map(Op::axpy, result, source, result,
                      {.factor = unit.at(factor), .of_factor = factor.shadow});
    unit.map(Op::multiply, work, source, factor);
    unit.map(Op::add, result, work, result);
    ctx.assume(Assumption::axpy_unfused);
    ctx.suspect("a2a3 rounds the product before it adds, where the other profiles fuse the two", true);
  }
};

}  // namespace
}  // namespace composed

void add_composed(Table& table) {
  add<composed::Negate>(table);
  add<composed::SubtractScalar>(table);
  add<composed::Leaky>(table, "tlrelu", "src if src > 0, else src * scalar", Sources::tile_and_scalar);
  add<composed::Leaky>(table, "tprelu", "a if a > 0, else a * b", Sources::two_tiles);
  add<composed::AddMultiple>(table);
}

}  // namespace tilesim::isa
