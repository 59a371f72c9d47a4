// TQUANT and TDEQUANT, in their integer forms. Scale and offset have one f32 for each row.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace quantise {
namespace {

using lanes::Op;

enum Operands : std::size_t { src, scale, offset, dst, tmp };

/// The tile whose valid region is converted.
const Tile& leader(const Call& call) { return call[call.model.is_device() ? call.instruction->region : dst]; }

Span over_region(const Call& call, std::size_t role) {
  return call[role].span(leader(call).valid_rows, leader(call).valid_cols);
}

Span per_row(const Call& call, std::size_t role) {
  return over_region(call, role).columns(0, 1).repeating(1);
}

void verify_shapes(const Call& call, const Reporter& report, bool takes_nd) {
  require_type(call, call[src]);
  require_nd(call, call[src]);
  require_nd(call, call[dst]);
  for (const std::size_t role : {src, dst}) expect_same_extents(call, report, leader(call), call[role]);
  for (const std::size_t role : {scale, offset}) {
    if (!call.has(role)) continue;
    const Tile& tile = call[role];
    rule(call, tile.elem() == Elem::f32, "{} must hold f32, not {}", tile, tile.elem());
    refuse_if(call, tile.is_dn() ? tile.type.cols != 1 : !takes_nd || tile.type.is_boxed(),
              "with a {} that is not one col_major column", tile);
    expect_same_extents(call, report, leader(call), tile, Axes::rows);
  }
}

void add_accesses(const Call& call, Footprint& bytes) {
  const Span result = over_region(call, dst);
  bytes.reads_region(call[src], result.rows, result.cols);
  for (const std::size_t role : {scale, offset}) {
    if (call.has(role)) bytes.reads_region(call[role], result.rows, 1);
  }
  bytes.writes(call[dst], bytes_of(result));
}

class Quantise final : public Instruction {
 public:
  Quantise()
      : Instruction(
            {.name = "tquant",
             .forms = {{.summary = "Multiplies each row by its scale, adds its offset if it has one, and "
                                   "rounds to 8 bits.",
                        .columns = {scale, offset}}},
             .roles = {input("src"), holding(Elem::f32, input("scale")),
                       holding(Elem::f32, optional(input("offset"))), output("dst"),
                       any_shape(optional(output("tmp", Kind::scratch)))},
             .attributes = {{"quant_type", {"INT8_SYM", "INT8_ASYM"}, "#pto<quant_type {}>", Stated::always}},
             .quirks = {"It multiplies by its scale, where the manual divides.",
                        "On the register profiles, it works over the valid region of its source, not over "
                        "that of its result."},
             .region = src}) {}

  [[nodiscard]] Types listed_types(const Model& /*model*/) const override { return {{Elem::f32}}; }

  void verify(const Call& call, const Reporter& report) const override {
    const bool is_symmetric = call.attributes[0] == 0;
    verify_shapes(call, report, false);
    const Elem result = is_symmetric ? Elem::i8 : Elem::u8;
    rule(call, call[dst].elem() == result, "{} gives {}, and {} is {}",
         attributes[0].choices[call.attributes[0]], result, call[dst], call[dst].elem());
    refuse_if(call,
              call.model.runs_in_memory() && call.shapes_known && !has_same_region(call[src], call[dst]) &&
                  !(call[src].is_empty() && call[dst].is_empty()),
              "between two different valid regions");
    rule(call, is_symmetric != call.has(offset), "an offset goes with INT8_ASYM, and only with it");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (leader(call).is_empty()) return;
    add_accesses(call, bytes);
    for (const std::size_t role : {src, tmp}) {
      if (call.model.runs_in_memory()) bytes.clobbers(call[role], bytes_of(whole(call[role])));
    }
  }

  void body(const Call& call, Context& ctx) const override {
    const Span result = over_region(call, dst);
    if (result.empty()) return;
    VectorUnit& unit = ctx.unit;
    const Span work = unit.reg("scaled", Elem::f32, result.cols, result.rows);
    const Span source = call[src].span(result.rows, result.cols);
    unit.map(call.model.is_device() ? Op::multiply : Op::divide, work, source, per_row(call, scale),
             {.is_exact = true});
    if (!call.model.is_device()) unit.convert(work, work, {});
    if (call.has(offset)) unit.map(Op::add, work, work, per_row(call, offset));
    unit.convert(result, work, {.clamps = true});
    unit.events() &= lanes::event::inexact;
    ctx.suspect(
        "the device multiplies by the scale and adds the offset before it rounds; the manual divides, and "
        "adds afterwards");
    for (const std::size_t role : {src, tmp}) {
      if (call.model.runs_in_memory()) unit.fill(whole(call[role]), 0);
    }
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {.type = call[src].type,
            .is_needed = call.model.works_in_ub(),
            .is_usual = call.model.works_in_ub(),
            .omitted = Tmp::Omitted::by_rule};
  }

  void spell(CppCall& cpp) const override {
    cpp.parameters = {"QuantType::" + cpp.attribute(0)};
    cpp.arguments = cpp.given({dst, src, scale, tmp});
    if (cpp.call.has(offset)) cpp.arguments.push_back("&" + cpp[offset]);
  }

  void add_results(Standalone& alone) const override {
    alone.set_result(alone.like(alone.source(), alone.call.attributes[0] == 0 ? Elem::i8 : Elem::u8));
  }

 private:
  static Span whole(const Tile& tile) { return tile.span(tile.type.rows, tile.type.cols); }
};

class Dequantise final : public Instruction {
 public:
  Dequantise()
      : Instruction({.name = "tdequant",
                     .forms = {{.summary = "Subtracts each row's offset, and multiplies by its scale.",
                                .columns = {scale, offset}}},
                     .roles = {input("src"), holding(Elem::f32, input("scale")),
                               holding(Elem::f32, input("offset")), output("dst")},
                     .region = dst}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.has(Trait::dequantises) ? Types{{Elem::i8, Elem::i16}} : Types{};
  }

  void verify(const Call& call, const Reporter& report) const override {
    verify_shapes(call, report, true);
    rule(call, call[dst].elem() == Elem::f32, "{} must hold f32, not {}", call[dst], call[dst].elem());
    const Int chunk = call.lanes(Elem::f32);
    refuse_if(call,
              call.shapes_known && !call[dst].is_empty() && call.model.runs_in_registers() &&
                  call[dst].valid_cols > chunk && call[dst].valid_cols % chunk != 0,
              "of whole chunks and a partial one");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (!call[dst].is_empty()) add_accesses(call, bytes);
  }

  void body(const Call& call, Context& ctx) const override {
    const Span result = call[dst].valid_span();
    ctx.unit.convert(result, call[src].span(result.rows, result.cols), {});
    ctx.unit.map(Op::subtract, result, result, per_row(call, offset));
    ctx.unit.map(Op::multiply, result, result, per_row(call, scale));
  }

  void add_results(Standalone& alone) const override {
    alone.set_result(alone.like(alone.source(), Elem::f32));
  }
};

}  // namespace
}  // namespace quantise

void add_quantisation(Table& table) {
  add<quantise::Quantise>(table);
  add<quantise::Dequantise>(table);
}

}  // namespace tilesim::isa
