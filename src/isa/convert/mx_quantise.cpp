// TQUANT to the MX formats, in which each group of 32 elements shares one power of two as its scale.
#include "isa/convert/codes.hpp"
#include "numeric/codes.hpp"

namespace tilesim::isa {
namespace mx {
namespace {

using enum Elem;
using lanes::Comparison;
using lanes::Op;

enum Operands : std::size_t { src, dst, exponents, maxima, scalings };
enum Attributes : std::size_t { quant_type, algorithm, axis, interleave };

constexpr Int group = 32;

/// Where one call finds its groups, and where it puts their results.
struct Plan {
  explicit Plan(const Call& of_call)
      : call(of_call),
        from(call[src]),
        rows(from.valid_rows),
        cols(from.valid_cols),
        pitch(from.type.cols),
        to(call.attributes[quant_type] == 0 ? e4m3 : e2m1x2),
        goes_down(call.attributes[axis] != 0),
        is_flat(!goes_down && call[exponents].type.rows == 1),
        is_short(from.elem_bytes() == 2),
        is_device(call.model.is_device()) {}

  [[nodiscard]] bool asks_for_nv() const { return call.attributes[algorithm] != 0; }
  [[nodiscard]] bool ignores_nv() const { return is_device && is_flat && to == e2m1x2; }
  /// The groups, as rows and columns.
  [[nodiscard]] Shape groups() const {
    return goes_down ? Shape{rows / group, cols}
           : is_flat ? Shape{1, rows * pitch / group}
                     : Shape{rows, ceil_div(cols, group)};
  }
  [[nodiscard]] Int count() const { return groups().rows * groups().cols; }
  [[nodiscard]] bool doubles_scalings() const {
    const Int all = from.type.rows * pitch;
    return is_device && is_flat && !is_short && all > 1024 && all % 256 == 0 && rows * pitch % 256 == 0;
  }

  [[nodiscard]] Span zeroed_in_source() const {
    const Int height = is_device && 128 % pitch == 0 ? round_up(rows, 128 / pitch) : rows;
    return from.span(is_short && is_device ? height : 0, 1).columns(cols, pitch - cols);
  }
  /// The columns from which the groups take their elements. They take zeros for the others.
  [[nodiscard]] Span source() const {
    return from.span(rows, is_flat && !is_short && is_device ? pitch : cols);
  }
  [[nodiscard]] Int padded_cols() const { return goes_down ? cols : is_flat ? pitch : round_up(cols, group); }
  [[nodiscard]] Span results() const {
    const Int per_byte = is_pair(to) ? 2 : 1;
    const Int width = is_flat || is_short ? padded_cols() : cols;
    const Int step = goes_down && to == e4m3 ? call[dst].pitch_bytes() : pitch / per_byte;
    return call[dst].span(1, width / per_byte).with_rows(rows, step).as(to);
  }
  /// Of the maxima or the scalings.
  [[nodiscard]] Span per_group(std::size_t role) const {
    return call[role]
        .span(1, groups().cols)
        .with_rows(groups().rows, (goes_down ? pitch : groups().cols) * from.elem_bytes());
  }
  [[nodiscard]] Span stored_scalings() const {
    return doubles_scalings() ? call[scalings].span(1, 2 * count()) : per_group(scalings);
  }
  [[nodiscard]] Span stored_exponents() const {
    const Tile& tile = call[exponents];
    if (call.attributes[interleave] != 0) return tile.span(groups().rows / 2, 2 * cols).as(u8);
    return tile.span(1, groups().cols)
        .with_rows(groups().rows, goes_down ? pitch : tile.pitch_bytes())
        .as(u8);
  }
  [[nodiscard]] bool keeps_maxima() const { return !is_device || goes_down || is_flat || !is_short; }

  /// Calls `visit(tile, bytes)` for what the device leaves unknown.
  template <typename Visit>
  void for_each_clobber(const Visit& visit) const {
    if (!is_device) return;
    const Int all = count();
    const auto elements = [&](std::size_t role, Int first, Int end) {
      const Int size = call[role].elem_bytes();
      visit(call[role], Strided{call[role].address + first * size, (end - first) * size});
    };
    if (goes_down) {
      if (from.elem() == f16 && is_pair(to) && pitch % 64 != 0)
        elements(dst, call[dst].type.rows * pitch / 2, call[dst].type.rows * pitch / 2 + 64);
    } else if (!is_short) {
      elements(maxima, all, is_flat ? round_up(all, 2) : all + groups().cols % 2);
      if (is_flat && !doubles_scalings() && !asks_for_nv() && all > 64)
        elements(exponents, all, round_up(all, 64)), elements(scalings, all, round_up(all, 64));
    } else if (is_flat) {
      if (cols == pitch && all > 8) elements(maxima, all, round_up(all, 8));
    } else {
      elements(maxima, 0, round_up(all, 16));
      if (to == e4m3 && all < 8)
        visit(call[exponents],
              Strided{call[exponents].address + 16, 2 * groups().cols, rows, call[exponents].pitch_bytes()});
    }
  }

  const Call& call;
  const Tile& from;
  Int rows;
  Int cols;
  Int pitch;  ///< In elements.
  Elem to;
  bool goes_down;
  bool is_flat;
  bool is_short;
  bool is_device;
};

class Steps {
 public:
  Steps(const Plan& plan, Context& ctx)
      : plan_(plan),
        unit_(ctx.unit),
        is_nv_(plan.asks_for_nv() && !plan.ignores_nv()),
        top_(static_cast<float>(largest_value(plan.to))),
        values_(unit_.reg("values", f32, plan.padded_cols(), plan.rows)) {}

  void run() {
    const Span source = plan_.source();
    unit_.fill(plan_.zeroed_in_source(), 0);
    if (source.cols < values_.cols) unit_.fill(values_, 0);
    plan_.is_short ? unit_.convert(values_.columns(0, source.cols), source, {})
                   : unit_.copy(values_.columns(0, source.cols), source);
    const Span largest = largest_sizes();
    const Span codes = codes_of(largest);
    const Span factors = factors_of(codes, largest);
    store_elements(factors);
    store_exponents(codes);
    store_floats(plan_.stored_scalings(), factors, false);
    if (plan_.keeps_maxima()) store_floats(plan_.per_group(maxima), largest, is_nv_ && source.elem == f16);
  }

 private:
  Span for_groups(std::string_view name, Elem elem) {
    return unit_.reg(name, elem, plan_.groups().cols, plan_.groups().rows);
  }
  /// A row for each group that runs along a row.
  [[nodiscard]] Span by_groups(const Span& all) const {
    return all.columns(0, group).with_rows(plan_.count(), 4 * group);
  }
  static Span word(Int value) { return Span::scalar(i32, static_cast<Bits>(value)); }
  void set_where(const Span& target, Comparison comparison, const Span& a, const Span& b, const Span& value) {
    const Span mask = unit_.mask_for(a);
    unit_.compare(comparison, mask, a, b);
    unit_.select(target, mask, value, target);
  }
  /// Only a NaN has the bits of a size beyond infinity's.
  void set_for_nan(const Span& target, const Span& sizes, const Span& value) {
    set_where(target, Comparison::gt, sizes.as(i32), word(static_cast<Int>(f32_format.infinity())), value);
  }

  Span largest_sizes() {
    const Span sizes = unit_.reg("sizes", f32, values_.cols, values_.rows);
    const Span largest = for_groups("largest", f32);
    unit_.map(Op::abs, sizes, values_);
    if (!plan_.goes_down) {
      unit_.reduce(Op::max, largest.columns(0, 1).with_rows(plan_.count(), 4), by_groups(sizes), group);
      return largest;
    }
    unit_.fill(largest, 0);
    for (Int j = 0; j < largest.rows; ++j) {
      const Span own = largest.row(j).with_rows(group, 0);
      unit_.map(Op::max, own, own, sizes.row(j * group));
    }
    return largest;
  }

  Span codes_of(const Span& largest) {
    const Span codes = for_groups("codes", i32);
    if (is_nv_) {
      const Span share = for_groups("share", f32);
      unit_.map(Op::multiply, share, largest, number(1 / top_));
      unit_.map(Op::min, codes, share.as(i32), word(0x7F000000));
      unit_.map(Op::add, codes, codes, word(0x7FFFFF));
      unit_.map(Op::shift_right, codes, codes, word(23));
      set_where(codes, Comparison::le, share.as(i32), word(0x400000), word(0));
    } else {
      unit_.map(Op::shift_right, codes, largest.as(i32), word(23));
      unit_.map(Op::subtract, codes, codes, word(plan_.to == e4m3 ? 8 : 2));
      unit_.map(Op::max, codes, codes, word(0));
    }
    set_for_nan(codes, largest, word(255));
    return codes;
  }

  Span factors_of(const Span& codes, const Span& largest) {
    const Span factors = for_groups("factors", i32);
    unit_.map(Op::subtract, factors, word(254), codes);
    unit_.map(Op::shift_left, factors, factors, word(23));
    unit_.map(Op::max, factors, factors, word(0x400000));
    set_for_nan(factors, largest, largest.as(i32));
    return factors.as(f32);
  }

  void store_elements(const Span& factors) {
    if (plan_.goes_down) {
      for (Int j = 0; j < factors.rows; ++j) {
        const Span own = values_.part(j * group, 0, group, values_.cols);
        unit_.map(Op::multiply, own, own, factors.row(j).with_rows(group, 0));
      }
    } else {
      unit_.map(Op::multiply, by_groups(values_), by_groups(values_),
                factors.with_rows(plan_.count(), 4).repeating(1));
    }
    unit_.map(Op::min, values_, values_, number(top_));
    unit_.map(Op::max, values_, values_, number(-top_));
    if (is_pair(plan_.to)) set_for_nan(values_, values_, number(top_));
    write_codes(unit_, plan_.results(), values_, {});
  }

  void store_exponents(const Span& codes) {
    const Span to = plan_.stored_exponents();
    const Span bytes = for_groups("exponents", u8);
    unit_.convert(bytes, codes, {});
    if (to.rows == bytes.rows) return unit_.copy(to, bytes);
    for (const Int j : {0, 1})
      unit_.copy(to.columns(j, bytes.cols).with_step(2), bytes.row(j).with_rows(to.rows, 2 * bytes.pitch));
  }

  /// A 16-bit tile gets bf16 bits, unless it keeps its own type.
  void store_floats(const Span& to, const Span& floats, bool is_f16) {
    if (plan_.is_short) return unit_.convert(to.as(is_f16 ? f16 : bf16), floats, {Rounding::toward_zero});
    if (to.cols == floats.cols) return unit_.copy(to, floats);
    for (const Int copy : {0, 1}) unit_.copy(to.columns(copy, floats.cols).with_step(8), floats);
  }

  const Plan& plan_;
  VectorUnit& unit_;
  bool is_nv_;
  float top_;
  Span values_;
};

class Quantise final : public Instruction {
 public:
  Quantise()
      : Instruction(
            {.name = "tquant.mx",
             .forms =
                 {{"Quantises groups of 32 elements to e4m3 or e2m1. For each group it also gives the e8m0 "
                   "code of its scale, its largest magnitude, and the factor that it was multiplied by."}},
             .roles = {input("src"), any_shape(output("dst")), any_shape(output("exp")),
                       any_shape(output("max")), any_shape(output("scaling"))},
             .attributes = {{"quant_type", {"MXFP8", "MXFP4_E2M1"}, "#pto<quant_type {}>", Stated::always},
                            {"quantScaleAlg", {"ocp", "nv"}, "#pto<quant_scale_alg {}>"},
                            {"grpAxis", {"axis1", "axis0"}, "#pto<mx_group_axis {}>"},
                            flag_attribute("interleave")},
             .quirks = {"It zeroes the padding of a 16-bit src, and destroys bytes behind its results. By "
                        "rows, a 16-bit max is only scratch. A large flat f32 tile gets each scaling twice. "
                        "A flat e2m1 result ignores nv.",
                        "It overwrites the control register. From then on tcvt saturates from f32 to f16 and "
                        "bf16, and not to the 8-bit floats."},
             .pads_its_output = true,
             .has_further_operands = true}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return {model.has(Trait::takes_codes) ? float_elems | ElemSet{bf16} : ElemSet{}};
  }

  void verify(const Call& call, const Reporter& report) const override {
    const Plan plan(call);
    require_type(call, call[src]);
    for_each_tile(call, [&](const Tile& tile, const Role& /*role*/) { require_nd(call, tile); });
    rule(call,
         plan.to == e4m3 ? call[dst].elem_bytes() == 1 && !is_pair(call[dst].elem())
                         : call[dst].elem() == e2m1x2,
         "{} cannot hold {}", call[dst], plan.to);
    rule(call, plan.to == e4m3 || plan.is_short, "MXFP4_E2M1 takes f16 or bf16, not f32");
    rule(call, call[exponents].elem_bytes() == 1, "{} must have a type of one byte", call[exponents]);
    for (const std::size_t role : {maxima, scalings}) require_same_type(call, call[src], call[role]);
    rule(call, plan.goes_down || call.attributes[interleave] == 0, "it interleaves only along axis 0");
    refuse_if(call, !plan.goes_down && plan.pitch % group != 0,
              "of {} physical columns, which are not whole groups,", plan.pitch);
    if (call.shapes_known && !call[src].is_empty()) verify_shapes(plan, report);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Plan plan(call);
    bytes.overwrites_control = plan.is_device;
    if (call[src].is_empty()) return;
    for (std::size_t role = 0; role < roles.size(); ++role) {
      for (std::size_t other = 0; other < role; ++other) refuse_overlap(call, call[other], call[role]);
    }
    bytes.reads(call[src], bytes_of(plan.source()));
    bytes.writes(call[src], bytes_of(plan.zeroed_in_source()));
    bytes.writes(call[dst], bytes_of(plan.results()));
    bytes.writes(call[exponents], bytes_of(plan.stored_exponents()));
    bytes.writes(call[scalings], bytes_of(plan.stored_scalings()));
    if (plan.keeps_maxima()) bytes.writes(call[maxima], bytes_of(plan.per_group(maxima)));
    plan.for_each_clobber([&](const Tile& tile, const Strided& lost) { bytes.clobbers(tile, lost); });
  }

  void body(const Call& call, Context& ctx) const override {
    const Plan plan(call);
    if (call[src].is_empty()) return;
    Steps(plan, ctx).run();
    plan.for_each_clobber(
        [&](const Tile& tile, const Strided& lost) { ctx.unit.fill(span_of(tile, lost), 0); });
    if (plan.is_flat && plan.is_short && plan.rows * plan.pitch % 4096 == 0)
      ctx.assume(Assumption::unset_register);
  }

  void check_for(Ptoas& ptoas) const override {
    const Plan plan(ptoas.call);
    ptoas.tells_signs_apart = false;
    if (plan.goes_down || !is_static(ptoas[src])) return;
    ptoas.wants(!plan.is_short || (plan.is_flat && !plan.asks_for_nv()),
                "takes a 16-bit src only in the flat layout, and with ocp");
    ptoas.wants(!plan.is_flat || plan.cols == plan.pitch, "wants every column of a flat src to be valid");
    ptoas.wants(may_equal(ptoas[maxima].valid_rows, plan.groups().rows) &&
                    may_equal(ptoas[maxima].valid_cols, plan.groups().cols),
                "wants max to have one valid element for each group");
    ptoas.wants(!plan.is_flat ||
                    ptoas[scalings].bytes() >= round_up(bytes_of(plan.stored_scalings()).bytes, repeat_bytes),
                "wants a flat scaling to have room for whole repeats of 256 bytes");
  }

  void spell(CppCall& cpp) const override {
    const Plan plan(cpp.call);
    cpp.name = "TQUANT";
    cpp.parameters = {plan.goes_down ? "0" : "1",
                      fmt::format("MxQuantAlg::{}MxFp{}", plan.asks_for_nv() ? "Nv" : "Ocp",
                                  plan.to == e4m3 ? "8E4M3" : "4E2M1")};
    if (cpp.call.attributes[interleave] != 0) cpp.parameters.emplace_back("true");
    cpp.arguments = {cpp[dst], cpp[src], "&" + cpp[exponents], "&" + cpp[maxima], "&" + cpp[scalings]};
  }

  /// On its own it takes the flat layout only for one row, since the results then have the same shapes.
  void add_results(Standalone& alone) const override {
    const bool goes_down = alone.call.attributes[axis] != 0;
    const bool is_fp4 = alone.call.attributes[quant_type] != 0;
    const Shape valid = valid_shape(alone.source());
    const Elem elem = alone.source().elem();
    require((goes_down ? valid.rows : valid.cols) % group == 0, Id::bad_input,
            "{}: the {} of src must be whole groups of 32", name, goes_down ? "rows" : "columns");
    const Shape physical = {valid.rows, round_up(valid.cols, is_fp4 ? 2 * group : group)};
    const Shape groups =
        goes_down ? Shape{valid.rows / group, valid.cols} : Shape{valid.rows, valid.cols / group};
    const Int per_byte = is_fp4 ? 2 : 1;
    alone.set_tile(src, nd_tile(elem, valid, physical));
    alone.set_tile(dst, nd_tile(is_fp4 ? e2m1x2 : e4m3, {valid.rows, valid.cols / per_byte},
                                {valid.rows, physical.cols / per_byte}));
    alone.set_tile(exponents, alone.call.attributes[interleave] != 0
                                  ? nd_tile(e8m0, {groups.rows / 2, 2 * valid.cols}, {0, 2 * physical.cols})
                                  : nd_tile(e8m0, groups, {0, goes_down ? physical.cols : 0}));
    const Int all = groups.rows * groups.cols;
    for (const std::size_t role : {maxima, scalings})
      alone.set_tile(role, goes_down ? nd_tile(elem, groups, {0, physical.cols})
                                     : nd_tile(elem, {1, all}, {1, round_up(2 * all, 128)}));
  }

 private:
  static void verify_shapes(const Plan& plan, const Reporter& report) {
    const Call& call = plan.call;
    if (plan.goes_down) {
      const bool interleaves = call.attributes[interleave] != 0;
      const TileType& codes = call[exponents].type;
      refuse_if(call, plan.rows % (interleaves ? 2 * group : group) != 0, "along axis 0 of {} rows",
                plan.rows);
      refuse_if(call, is_pair(plan.to) && plan.cols % 2 != 0, "of an odd number of columns to e2m1");
      refuse_if(call,
                interleaves && (codes.rows != plan.from.type.rows / 64 || codes.cols != up32(2 * plan.pitch)),
                "with interleaving, unless {} is {}x{},", call[exponents], plan.from.type.rows / 64,
                up32(2 * plan.pitch));
    }
    if (!plan.is_device || !plan.is_flat || !plan.is_short) return;
    refuse_if(call, plan.cols < plan.pitch && plan.pitch % 512 == 0,
              "of a flat 16-bit src with padding and a multiple of 512 columns");
    refuse_if(call,
              plan.from.elem() == f16 && plan.to == e4m3 && plan.asks_for_nv() && plan.cols == plan.pitch &&
                  plan.rows * plan.pitch % 4096 != 0,
              "of a flat f16 src with nv, unless it has a multiple of 4096 elements,");
    if (plan.asks_for_nv() && plan.ignores_nv())
      report_quirk(call, report, "ignores nv for a flat e2m1 result, and takes ocp",
                   {"give exp more than one row, so that it works by rows"});
  }
};

/// TMOV with a tmp puts scales in the order in which the cube unit reads them.
class OrderScales final : public Instruction {
 public:
  enum Own : std::size_t { from, tmp, to };

  OrderScales()
      : Instruction({.name = "tmov",
                     .forms = {{"Puts a Vec tile of scales in the order of the cube unit: two groups of each "
                                "of 16 lines in turn.",
                                "scales"}},
                     .roles = {any_shape(input("src")), any_shape(input("tmp", Kind::scratch)),
                               any_shape(output("dst"))},
                     .attributes = {{"grpAxis", {"axis1", "axis0"}, "#pto<mx_group_axis {}>"}},
                     .quirks = {"With a tmp, it ignores the pitch of src, and zeroes its rows up to the next "
                                "multiple of 16."},
                     .coded = {e8m0, hif8},
                     .computes = false,
                     .stands_alone = false}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return {model.has(Trait::takes_codes) ? ElemSet{u8} : ElemSet{}};
  }

  void verify(const Call& call, const Reporter& report) const override {
    require_same_size(call, call[from], call[to]);
    require_nd(call, call[from]);
    rule(call, call[to].type.layout == Layout::zz,
         "with a tmp, {} must be ZZ: blayout=row_major, slayout=row_major", call[to]);
    if (!call.shapes_known) return;
    const Span all = source(call);
    const Int groups = goes_down(call) ? all.rows : all.cols;
    rule(call, groups % 2 == 0, "it takes an even number of groups, not {}", groups);
    rule(call, !goes_down(call) || all.cols % box_lines == 0,
         "along axis 0 it takes a multiple of 16 lines, not {}", all.cols);
    if (all.rows > 1 && call[from].type.rows > 1 && all.pitch != call[from].pitch_bytes())
      report_quirk(call, report, "ignores the pitch of the scales",
                   {fmt::format("it takes the rows of {} to be {} bytes apart", call[from], all.pitch)});
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Span all = source(call);
    if (all.empty()) return;
    bytes.reads(call[from], bytes_of(all));
    bytes.writes(call[from], bytes_of(padding(call)));
    bytes.writes(call[to], {call[to].address, (all.rows + padding(call).rows) * all.cols});
    bytes.clobbers(call[tmp], spoilt(call));
  }

  void body(const Call& call, Context& ctx) const override {
    const Span all = source(call);
    if (all.empty()) return;
    ctx.unit.fill(padding(call), 0);
    ctx.unit.fill({"tmp", u8, call[tmp].address, spoilt(call).bytes}, 0);
    const Span lines = goes_down(call) ? all.transposed() : all;
    for (Int line = 0; line < lines.rows; line += box_lines) {
      for (Int first = 0; first < lines.cols; first += 2)
        ctx.unit.copy(
            span_of(call[to], {call[to].address + line * lines.cols + first * box_lines, 2, box_lines, 2}),
            lines.part(line, first, box_lines, 2));
    }
  }

  void check_for(Ptoas& ptoas) const override { ptoas.tells_signs_apart = false; }
  void spell(CppCall& cpp) const override { cpp.parameters = {goes_down(cpp.call) ? "0" : "1"}; }

 private:
  static bool goes_down(const Call& call) { return call.attributes[0] != 0; }
  static Span source(const Call& call) {
    const Tile& shape = call[goes_down(call) ? from : to];
    return call[from].span(1, shape.valid_cols).with_rows(shape.valid_rows, shape.valid_cols);
  }
  static Span padding(const Call& call) {
    const Span all = source(call);
    return all.part(all.rows, 0, goes_down(call) ? 0 : up16(all.rows) - all.rows, all.cols);
  }
  static Strided spoilt(const Call& call) {
    const Span all = source(call);
    return {call[tmp].address, goes_down(call) ? 0 : 64 + all.cols * ceil_div(all.rows, box_lines)};
  }
};

}  // namespace
}  // namespace mx

void add_mx_quantisation(Table& table) {
  add<mx::Quantise>(table);
  add<mx::OrderScales>(table);
}

}  // namespace tilesim::isa
