// The instructions that do two steps of arithmetic in one.
#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {
namespace fused {
namespace {

using lanes::Op;

/// Only C++ has these, so their form in IR is tilesim's own.
class Fused : public Elementwise {
 public:
  Fused(std::string_view mnemonic, std::string_view formula, Op op, ElemSet elems,
        Sources sources = Sources::two_tiles)
      : Elementwise({mnemonic, formula, op, sources, {elems, elems}}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return {model.has(Trait::fuses) ? row_.types.a2a3 : ElemSet{}};
  }
  void check_for(Ptoas& ptoas) const override { ptoas.lacks_the_op(); }

 protected:
  void verify_layout(const Call& call, const Tile& tile) const override { require_nd(call, tile); }
};

class MultiplyAdd final : public Fused {
 public:
  MultiplyAdd(std::string_view mnemonic, std::string_view formula, Operands addend, bool rectifies = false)
      : Fused(mnemonic, formula, Op::axpy, float_elems), addend_(addend), rectifies_(rectifies) {
    quirks = {"On a2a3, it rounds the product before it adds. This is only a note."};
    reads_its_output = true;
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.reads(call[dst], call[dst].valid_bytes());
    Fused::footprint(call, bytes);
  }

 private:
  void compute(const Call& call, Context& ctx) const override {
    const Span result = lanes_of(call, dst);
    const Span factor = lanes_of(call, addend_ == dst ? b : dst);
    const Span work = ctx.unit.reg("product", result.elem, result.cols, result.rows);
    const Span& sum = rectifies_ ? work : result;
    if (call.model.runs_in_memory()) {
      ctx.unit.map(Op::multiply, work, lanes_of(call, a), factor);
      ctx.unit.map(Op::add, sum, work, lanes_of(call, addend_));
      ctx.assume(Assumption::axpy_unfused);
      ctx.suspect("a2a3 rounds the product before it adds, where a5 fuses the two", true);
    } else {
      ctx.unit.multiply_add(sum, lanes_of(call, a), factor, lanes_of(call, addend_));
    }
    if (rectifies_) ctx.unit.map(Op::relu, result, sum);
  }

  Operands addend_;
  bool rectifies_;
};

class Rectified : public Fused {
 public:
  using Fused::Fused;

 private:
  void compute(const Call& call, Context& ctx) const override {
    const Span result = lanes_of(call, dst);
    const Span sum = ctx.unit.reg("sum", result.elem, result.cols, result.rows);
    ctx.unit.map(row_.op, sum, lanes_of(call, a), lanes_of(call, b));
    ctx.unit.map(Op::relu, result, sum);
  }
};

/// PTOAS lowers TADDRELU by itself, and no header has it.
class RectifiedSum final : public Rectified {
 public:
  RectifiedSum() : Rectified("taddrelu", "max(a + b, 0)", Op::add, base_elems.without(Elem::i32)) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.works_in_ub() ? Rectified::listed_types(model) : Types{};
  }
  void check_for(Ptoas& /*ptoas*/) const override {}
  void spell(CppCall& cpp) const override {
    cpp.name = "TADD";
    cpp.after = fmt::format(" pipe_barrier(PIPE_V); TMAXS({0}, {0}, 0);", cpp[dst]);
  }
};

Elem narrowed(Elem source) { return size_of(source) == 4 ? Elem::f16 : Elem::i8; }

void verify_narrowing(const Call& call, const Tile& a, const Tile& b, const Tile& dst) {
  require_type(call, a);
  require_same_type(call, a, b);
  rule(call, dst.elem() == narrowed(a.elem()), "with {} sources, {} must hold {}, not {}", a.elem(), dst,
       narrowed(a.elem()), dst.elem());
}

void narrow(Context& ctx, const Span& result, const Span& wide) {
  ctx.unit.convert(result, wide, {.clamps = true, .saturates = ctx.call.model.saturate});
}

void add_narrow_result(Standalone& alone) {
  alone.set_result(alone.like(alone.source(), narrowed(alone.source().elem())));
}

class RectifyAndConvert final : public Fused {
 public:
  RectifyAndConvert(std::string_view mnemonic, std::string_view formula, Op op)
      : Fused(mnemonic, formula, op, base_elems.without(Elem::i32)) {
    quirks = {"On a5, an i16 result wraps before it is clamped.", "On a2a3, a NaN gives +0 in f16."};
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Fused::footprint(call, bytes);
    for (const std::size_t role : {a, b}) refuse_overlap(call, call[role], call[dst]);
  }
  void add_results(Standalone& alone) const override { add_narrow_result(alone); }

 private:
  void verify_types(const Call& call) const override { verify_narrowing(call, call[a], call[b], call[dst]); }
  void compute(const Call& call, Context& ctx) const override {
    VectorUnit& unit = ctx.unit;
    const Span result = lanes_of(call, dst);
    const Span sum = unit.reg("sum", call[a].elem(), result.cols, result.rows);
    unit.arithmetic().mode.clamps_integers = !call.model.runs_in_registers();
    if (!is_float(sum.elem)) unit.watch(lanes::event::overflow);
    unit.map(row_.op, sum, lanes_of(call, a), lanes_of(call, b));
    if ((unit.events() & lanes::event::overflow) != 0 && call.model.runs_in_registers())
      ctx.suspect("a5 wraps the i16 result before it clamps it");
    unit.map(Op::relu, sum, sum);
    if (call.model.runs_in_memory() && sum.elem == Elem::f32 &&
        ((unit.events() & lanes::event::nan) != 0 || ctx.follows_bounds())) {
      const Span is_number = unit.mask_for(sum);
      unit.compare(lanes::Comparison::ge, is_number, sum, Span::scalar(sum.elem, 0));
      unit.select(sum, is_number, sum, Span::scalar(sum.elem, 0));
      ctx.suspect("a2a3 gives +0 for a NaN");
    }
    if (call.model.runs_in_memory() && is_float(sum.elem)) ctx.assume(Assumption::sum_before_conversion);
    narrow(ctx, result, sum);
    unit.events() &= ~lanes::event::overflow;
  }
};

class Dequantise final : public Instruction {
 public:
  enum Operands : std::size_t { a, b, scale, tmp, dst };

  Dequantise()
      : Instruction(
            {.name = "tadddeqrelu",
             .forms = {{"Gives max((a + b) * scale, 0) for each element, as f16."}},
             .roles = {input("a"), input("b"), holding(Elem::f32, input("scale", Kind::scalar)), tmp_role,
                       output("dst")},
             .quirks =
                 {"On a2a3, it destroys both sources: a ends as the scaled f32 value, and b as its ReLU."},
             .region = dst,
             .lane = Op::add}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return {model.has(Trait::fuses) ? ElemSet{Elem::i32} : ElemSet{}};
  }

  void verify(const Call& call, const Reporter& report) const override {
    verify_narrowing(call, call[a], call[b], call[dst]);
    if (call.model.works_in_ub()) require_same_type(call, call[a], call[tmp]);
    for (const std::size_t role : {a, b, dst}) {
      require_nd(call, call[role]);
      expect_same_extents(call, report, call[dst], call[role]);
    }
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Tile& to = call[dst];
    if (to.is_empty()) return;
    for (const std::size_t role : {a, b}) {
      refuse_overlap(call, call[role], to);
      bytes.reads_region(call[role], to.valid_rows, to.valid_cols);
    }
    bytes.writes(to, to.valid_bytes());
    if (!call.model.runs_in_memory()) return;
    refuse_overlap(call, call[a], call[b]);
    for (const std::size_t role : {a, b, dst}) refuse_overlap(call, call[role], call[tmp]);
    for (const std::size_t role : {a, b, tmp}) bytes.writes(call[role], bytes_of(lanes_of(call, role)));
  }

  void body(const Call& call, Context& ctx) const override {
    VectorUnit& unit = ctx.unit;
    const Span result = lanes_of(call, dst);
    const Span sum = unit.reg("sum", Elem::i32, result.cols, result.rows);
    const auto working = [&](std::size_t role) {
      return call.model.runs_in_memory() ? lanes_of(call, role).as(Elem::f32)
                                         : unit.reg("scaled", Elem::f32, result.cols, result.rows);
    };
    const Span scaled = working(a);
    const Span rectified = working(b);
    unit.map(Op::add, sum, lanes_of(call, a), lanes_of(call, b));
    unit.convert(scaled, sum, {});
    for (const Span& factor : {number(0x1p-17F), call.scalar(scale, Elem::f32), number(0x1p17F)})
      unit.map(Op::multiply, scaled, scaled, factor);
    if (call.model.runs_in_memory()) unit.fill(lanes_of(call, tmp), 0);
    unit.map(Op::relu, rectified, scaled);
    narrow(ctx, result, rectified);
  }

  void check_for(Ptoas& ptoas) const override { ptoas.lacks_the_op(); }
  void add_results(Standalone& alone) const override { add_narrow_result(alone); }

 private:
  static Span lanes_of(const Call& call, std::size_t role) {
    return call[role].span(call[dst].valid_rows, call[dst].valid_cols);
  }
};

class PairSum final : public Fused {
 public:
  PairSum() : Fused("tpairreducesum", "", Op::add, float_elems, Sources::one_tile) {
    forms[0].summary = "Adds each pair of neighbours in a row. The sums fill the left half of the result.";
    quirks = {"On a5, it packs the sums into one run if both tiles are valid over a constant whole width."};
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Span result = sums(call);
    if (result.empty()) return;
    refuse_overlap(call, call[a], call[dst]);
    bytes.reads(call[a], bytes_of(call[a].span(result.rows, 2 * result.cols)));
    bytes.writes(call[dst], bytes_of(result));
  }

 private:
  static Span sums(const Call& call) {
    const Tile& to = call[dst];
    const auto is_whole = [](const TileType& type) { return type.valid_cols == type.cols; };
    return call.model.runs_in_registers() && is_whole(call[a].type) && is_whole(to.type)
               ? to.span(1, to.valid_rows * to.valid_cols / 2)
               : to.span(to.valid_rows, to.valid_cols / 2);
  }

  void refuse_corners(const Call& call) const override {
    refuse_if(call, std::max(call[a].pitch_bytes(), call[dst].pitch_bytes()) >= 8192,
              "with a pitch of 8192 bytes or more");
  }

  void compute(const Call& call, Context& ctx) const override {
    const Span result = sums(call);
    const Span pairs = call[a].span(result.rows, result.cols).with_step(2 * size_of(result.elem));
    const Span left = ctx.unit.reg("left", result.elem, result.cols, result.rows);
    const Span right = ctx.unit.reg("right", result.elem, result.cols, result.rows);
    ctx.unit.copy(left, pairs);
    ctx.unit.copy(right, call[a].span(result.rows, 1).columns(1, result.cols).with_step(pairs.step));
    ctx.unit.map(Op::add, result, left, right);
  }
};

/// PTOAS compiles each of these into a plain instruction, and a TADD of the last source to dst.
class ThreeTerms final : public Instruction {
 public:
  enum Operands : std::size_t { a, b, c, dst };

  ThreeTerms(std::string_view mnemonic, std::string_view formula, const Instruction& first,
             const Instruction& second)
      : Instruction({.name = mnemonic,
                     .forms = {{fmt::format("Gives {} for each element, as `{}` and then `tadd`.", formula,
                                            first.name)}},
                     .roles = {input("a"), first.roles[b], input(first.roles[b].is_tile() ? "c" : "b"),
                               output("dst")},
                     .quirks = first.quirks,
                     .region = dst,
                     .lane = first.lane}),
        first_(first),
        second_(second) {}

  [[nodiscard]] Types listed_types(const Model& model) const override { return first_.listed_types(model); }

  void verify(const Call& call, const Reporter& report) const override {
    first_.verify(call, report);
    Call last = call;
    last.operands[a] = call.operands[dst];
    last.operands[b] = call.operands[c];
    second_.verify(last, report);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Tile& to = call[dst];
    first_.footprint(call, bytes);
    if (!bytes.uses(to)) bytes.reads(to, to.valid_bytes()), bytes.writes(to, to.valid_bytes());
    bytes.reads_region(call[c], to.valid_rows, to.valid_cols);
    bytes.model_overlap(call[c], to);
  }

  void body(const Call& call, Context& ctx) const override {
    const Span result = call[dst].valid_span();
    first_.body(call, ctx);
    ctx.unit.map(Op::add, result, result, call[c].span(result.rows, result.cols));
  }

  void spell(CppCall& cpp) const override {
    cpp.name = upper_case(first_.name);
    cpp.arguments.pop_back();
    cpp.after =
        fmt::format("{} TADD({}, {}, {});", cpp.call.model.works_in_ub() ? " pipe_barrier(PIPE_V);" : "",
                    cpp[dst], cpp[dst], cpp[c]);
  }

 private:
  const Instruction& first_;
  const Instruction& second_;
};

}  // namespace
}  // namespace fused

void add_fused(Table& table) {
  using namespace fused;
  add<MultiplyAdd>(table, "tmuladddst", "a * b + dst", Elementwise::dst);
  add<MultiplyAdd>(table, "tfusedmuladd", "a * dst + b", Elementwise::b);
  add<MultiplyAdd>(table, "tfusedmuladdrelu", "max(a * dst + b, 0)", Elementwise::b, true);
  add<RectifiedSum>(table);
  add<Rectified>(table, "tsubrelu", "max(a - b, 0)", Op::subtract, float_elems);
  add<RectifyAndConvert>(table, "taddreluconv", "max(a + b, 0), as f16 from f32 and else as i8,", Op::add);
  add<RectifyAndConvert>(table, "tsubreluconv", "max(a - b, 0), as f16 from f32 and else as i8,",
                         Op::subtract);
  add<Dequantise>(table);
  add<PairSum>(table);
  const auto plain = [&](std::string_view name) -> const Instruction& {
    return **std::ranges::find_if(table, [&](const auto& one) { return one->name == name; });
  };
  add<ThreeTerms>(table, "taddc", "a + b + c", plain("tadd"), plain("tadd"));
  add<ThreeTerms>(table, "tsubc", "a - b + c", plain("tsub"), plain("tadd"));
  add<ThreeTerms>(table, "taddsc", "a + scalar + b", plain("tadds"), plain("tadd"));
  add<ThreeTerms>(table, "tsubsc", "a - scalar + b", plain("tsubs"), plain("tadd"));
}

}  // namespace tilesim::isa
