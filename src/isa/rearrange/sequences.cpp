// TCI counts, and TTRI fills a triangle.
#include "isa/rearrange/rearranging.hpp"

namespace tilesim::isa {
namespace sequences {
namespace {

constexpr ElemSet counted_elems = {Elem::i16, Elem::u16, Elem::i32, Elem::u32};

class Count final : public Rearranging {
 public:
  enum Operands : std::size_t { start, tmp, dst };

  Count()
      : Rearranging({.name = "tci",
                     .forms = {{"Counts up or down from start, along one row."}},
                     .roles = {input("start", Kind::scalar), tmp_role, any_height(output("dst"))},
                     .attributes = {flag_attribute("descending")},
                     .quirks = {"On a2a3, descending with a tmp, it counts down from the negated start. In "
                                "16 bits, with more than 128 columns, it negates only as many lanes of each "
                                "whole chunk as the last, partial chunk has.",
                                "On a2a3, with a tmp, it leaves the vector mask narrowed, unless it counts "
                                "upward over a multiple of 256 bytes. After fewer than 256 bytes, a `tcvt` "
                                "of a partial chunk that comes next is `out-of-range`."},
                     .typed = dst,
                     .region = dst,
                     .computes = false,
                     .takes_shape = true},
                    {counted_elems, counted_elems, float_elems}) {}

  void verify(const Call& call, const Reporter& report) const override {
    verify_tiles(call);
    if (uses_tmp(call) && is_unsigned(call[dst].elem())) {
      fail(
          Id::illegal_operand,
          fmt::format("tci: with a tmp, {} cannot count in {}", call.model.profile->name, call[dst].elem()),
          {fmt::format("count in {}, and view the tile as {} with {}", signed_of_size(call[dst].elem_bytes()),
                       call[dst].elem(), call.is_from_cpp ? "TRESHAPE" : "pto.bitcast")});
    }
    require_element(call, call.operands[start].elem, call[dst].elem());
    rule(call, call[dst].type.rows == 1, "{} must have one row, not {}", call[dst], call[dst].type.rows);
    if (!call.shapes_known) return;
    refuse_if(call, call[dst].valid_cols == 0, "of no columns");
    if (const Int negated = negated_lanes(call); negated != 0) {
      report_quirk(call, report, fmt::format("negates only the first {} lanes of each whole chunk", negated),
                   {fmt::format("lanes {} to {} of each such chunk count upward", negated, wide_chunk - 1),
                    "count over a multiple of 128 columns, or in i32"});
    }
    if (uses_tmp(call) && (descends(call) || call[dst].valid_cols % call.lanes(call[dst].elem()) != 0)) {
      report_quirk(call, report, "leaves the vector mask narrowed, so the next instruction may miss lanes",
                   {"tilesim does not model that; count upward over whole repeats of 256 bytes"});
    }
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (!call.has(tmp)) bytes.pipe = Pipe::s;
    if (uses_tmp(call) && call[dst].valid_row_bytes() < repeat_bytes) bytes.mask = MaskUse::leaves_count_mode;
    for (const Strided& part : spoilt(call)) bytes.clobbers(call[tmp], part);
    bytes.writes(call[dst], call[dst].rows(1, call[dst].valid_row_bytes()));
  }

  void body(const Call& call, Context& ctx) const override {
    for (const Strided& part : spoilt(call)) ctx.unit.fill({"tmp", Elem::u8, part.start, part.bytes}, 0);
    const Span result = call[dst].span(1, call[dst].valid_cols);
    const Bits given = call.operands[start].scalar;
    const bool negates = uses_tmp(call) && descends(call);
    const Bits first = negates ? 0 - given : given;
    const Int negated = negated_lanes(call);
    ctx.unit.effort.by_definition += result.cols / 16;
    const auto write = [&]<typename T>(std::vector<T> values) {
      const auto step = static_cast<T>(descends(call) ? -1 : 1);
      auto next = static_cast<T>(descends(call) ? first : given);
      for (T& value : values) value = next, next = static_cast<T>(next + step);
      for (Int col = 0; negated != 0 && col < result.cols - negated; ++col) {
        if (col % wide_chunk >= negated) values[col] = static_cast<T>(given + col);
      }
      ctx.unit.put_row(result, values.data(), ctx.unit.setup().unbounded(call.operands[start].shadow.mark));
    };
    size_of(result.elem) == 2 ? write(std::vector<std::uint16_t>(result.cols))
                              : write(std::vector<std::uint32_t>(result.cols));
    if (negates && given != 0)
      report_quirk(call, ctx.report, "counts down from the negated start",
                   {fmt::format("the device starts at {}, the manual at {}", -call.integer(start),
                                call.integer(start))});
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const bool is_usual = call.model.works_in_ub() && !is_unsigned(call[dst].elem());
    return {.type = one_row(Elem::f32, call[dst].elem_bytes() == 2 ? 1792 : 768),
            .is_added = is_usual,
            .is_usual = is_usual,
            .omitted = Tmp::Omitted::by_choice};
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants_signless_scalars = ptoas.sizes_tmp_by_valid = false;
    ptoas.must_add_tmp = ptoas.omits_tmp && ptoas.is_for_a3();
    ptoas.wants_element_as(start, "wants a start of the element's very type");
    ptoas.wants(!ptoas.must_add_tmp || !is_unsigned(ptoas[dst].elem) || ptoas.has_addresses,
                "adds a tmp, with which the C++ does not compile for an unsigned tile",
                "count in a signless tile, and view that as unsigned with pto.bitcast");
    ptoas.wants_tmp_bytes(tmp_rule(ptoas.call).type.bytes());
    ptoas.wants(!ptoas.gives_tmp || !ptoas.is_for_a3() || size_of(ptoas[tmp].elem) == 4,
                "wants a tmp of 32-bit elements");
    ptoas.wants(ptoas[dst].cols > 1, "wants more than one column");
  }

  void spell(CppCall& cpp) const override {
    cpp.state_types(cpp.given({dst, tmp, start}), {descends(cpp.call) ? "1" : "0"});
  }

 private:
  static bool descends(const Call& call) { return call.attributes[0] != 0; }
  static bool uses_tmp(const Call& call) { return call.has(tmp) && call.model.runs_in_memory(); }

  static constexpr Int wide_chunk = 128;
  /// The 16-bit form negates its whole chunks under the mask that the partial one has left. 0 if it does not.
  static Int negated_lanes(const Call& call) {
    const Tile& to = call[dst];
    const bool meets_mask = uses_tmp(call) && descends(call) && to.elem_bytes() == 2 &&
                            to.valid_cols > wide_chunk && to.type.cols % wide_chunk == 0 &&
                            to.type.cols <= 255 * wide_chunk;
    return meets_mask ? to.valid_cols % wide_chunk : 0;
  }

  static std::vector<Strided> spoilt(const Call& call) {
    if (!uses_tmp(call)) return {};
    const Int at = call[tmp].address;
    if (call[dst].elem_bytes() == 2) return {{at, 576}, {at + 1024, 128}, {at + 1536, 256}};
    return {{at, 256}, {at + 512, call[dst].valid_cols >= 64 ? 2048 : 256}};
  }
};

class Triangle final : public Rearranging {
 public:
  enum Operands : std::size_t { diagonal, dst };

  Triangle()
      : Rearranging({.name = "ttri",
                     .forms = {{"Gives ones on one side of a diagonal, and zeros on the other."}},
                     .roles = {input("diagonal", Kind::index), output("dst")},
                     .attributes = {{"upperOrLower", {"0", "1"}}},
                     .quirks = {"On the register profiles, it writes past the valid columns."},
                     .typed = dst,
                     .region = dst,
                     .computes = false,
                     .takes_shape = true,
                     .has_attributes_inside = true},
                    {wider_elems.without(Elem::bf16), vector_elems}) {}

  void verify(const Call& call, const Reporter& /*report*/) const override { verify_tiles(call); }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.writes(call[dst], call[dst].valid_bytes());
    for (Int row = 0; row < call[dst].valid_rows; ++row) {
      if (const Span run = run_of(call, row); run.cols > call[dst].valid_cols)
        bytes.writes(call[dst], bytes_of(run));
    }
  }

  void body(const Call& call, Context& ctx) const override {
    const Elem elem = call[dst].elem();
    const Bits one = is_float(elem) ? float_from_integer(format_of(elem), 1).bits : 1;
    const bool is_upper = call.attributes[0] != 0;
    ctx.unit.fill(call[dst].valid_span(), is_upper ? one : 0);
    for (Int row = 0; row < call[dst].valid_rows; ++row) ctx.unit.fill(run_of(call, row), is_upper ? 0 : one);
  }

  void spell(CppCall& cpp) const override { cpp.state_types({cpp[dst]}, {cpp.attribute(0)}); }

 private:
  static Span run_of(const Call& call, Int row) {
    const Tile& to = call[dst];
    const Int most = round_up(
        to.valid_cols, call.model.runs_in_registers() && to.elem_bytes() < 8 ? call.lanes(to.elem()) : 1);
    const Int offset = sign_extend(call.operands[diagonal].scalar,
                                   std::min<Int>(32, 8 * size_of(call.operands[diagonal].elem)));
    return to.valid_span().part(row, 0, 1, std::clamp<Int>(row + offset + 1 - call.attributes[0], 0, most));
  }
};

}  // namespace
}  // namespace sequences

void add_sequences(Table& table) {
  add<sequences::Count>(table);
  add<sequences::Triangle>(table);
}

}  // namespace tilesim::isa
