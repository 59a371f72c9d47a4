// The compares, which write a mask, and the selects, which read one.
#include "isa/elementwise/masks.hpp"

namespace tilesim::isa {
namespace masks {
namespace {

using lanes::Comparison;

/// TCMP and TCMPS.
class Compare final : public Instruction {
 public:
  enum Operands : std::size_t { a, b, dst };

  Compare(std::string_view mnemonic, Role second, Form form)
      : Instruction(
            {.name = mnemonic,
             .forms = {std::move(form)},
             .roles = {input(second.name == "b" ? "a" : "src"), second, any_width(output("mask"))},
             .attributes =
                 {{"cmpMode", {"eq", "ne", "lt", "le", "gt", "ge"}, "#pto<cmp {}>", Stated::always}},
             .quirks = {"On a2a3, it tests i32 for equality when it is asked for an order, and compares "
                        "16-bit integers as f16. It writes mask bits for whole repeats of 256 bytes."},
             .pads_its_output = true,
             .has_attributes_inside = true}),
        has_two_tiles_(second.name == "b"),
        takes_first_element_(second.is_tile() && !has_two_tiles_) {
    if (has_two_tiles_)
      quirks.emplace_back(
          "On the register profiles, it steps through 32-bit tiles with two pitches by one pitch or the "
          "other.");
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return TypesByUnit{has_two_tiles_ ? base_elems.without(Elem::i16) : base_elems | ElemSet{Elem::u16},
                       vector_elems}
        .on(model);
  }

  void verify(const Call& call, const Reporter& report) const override {
    require_type(call, call[a]);
    require_nd(call, call[a]);
    require_nd(call, call[dst]);
    rule(call, is_integer(call[dst].elem()) && (!call.model.works_in_ub() || call[dst].elem_bytes() == 1),
         "{} must hold {}integers, not {}", call[dst], call.model.works_in_ub() ? "8-bit " : "",
         call[dst].elem());
    if (roles[b].is_tile()) require_same_type(call, call[a], call[b]);
    if (has_two_tiles_) {
      require_nd(call, call[b]);
      expect_same_extents(call, report, call[a], call[b]);
    }
    expect_same_extents(call, report, call[a], call[dst], Axes::rows);
    if (call.shapes_known) refuse_rows_without_columns(call, call[a]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call[a].is_empty()) return;
    if (takes_first_element_) {
      bytes.uses_scalar_flag = call.model.runs_in_memory();
      if (bytes.uses_scalar_flag) bytes.waits_for = pipe_set(Pipe::v, Pipe::mte1, Pipe::mte2);
      bytes.reads(call[b], {call[b].address, call[b].elem_bytes()}).is_on_scalar_pipe =
          bytes.uses_scalar_flag;
    }
    for_each_part(call, [&](Int col, const Span& left, const Span& right) {
      if (mixes_pitches(call)) {
        for (const auto& [role, part] : {std::pair(a, left), std::pair(b, right)}) {
          const bool is_valid =
              part.rows <= call[role].valid_rows && col + part.cols <= call[role].valid_cols;
          is_valid&& part.pitch == call[role].pitch_bytes() ? void(bytes.reads(call[role], bytes_of(part)))
                                                            : bytes.reads_astray(call[role], bytes_of(part));
        }
        return;
      }
      bytes.reads_region(call[a], left.rows, left.cols);
      if (has_two_tiles_) bytes.reads_region(call[b], left.rows, left.cols);
    });
    bytes.writes(call[dst], bytes_of(written(call)));
    if (inverts(call)) bytes.writes(call[dst], bytes_of(whole_rows(call)));
  }

  void body(const Call& call, Context& ctx) const override {
    if (call[a].is_empty()) return;
    VectorUnit& unit = ctx.unit;
    auto comparison = inverts(call) ? Comparison::eq : static_cast<Comparison>(call.attributes[0]);
    Elem elem = call[a].elem();
    if (call.model.runs_in_memory() && elem == Elem::i32 && comparison != Comparison::eq) {
      comparison = Comparison::eq;
      ctx.suspect("on a2a3 an ordered compare of i32 computes equality; convert to f32 first");
    } else if (call.model.runs_in_memory() && is_index_type(elem, 2)) {
      elem = Elem::f16;
      ctx.suspect("a2a3 compares 16-bit integers as f16 bit patterns; convert to f32 first");
    } else if (mixes_pitches(call)) {
      ctx.suspect(
          "both sources step by a's pitch in even chunks, and by b's in odd ones; give them one pitch");
    }
    const Span mask = written(call);
    const Span bits = unit.reg("mask", Elem::u8, mask.cols, mask.rows);
    unit.fill(bits, 0);
    for_each_part(call, [&](Int col, const Span& left, const Span& right) {
      unit.compare(comparison, bits.columns(col / 8, ceil_div(left.cols, 8)), left.as(elem),
                   takes_first_element_ ? unit.as_scalar(right.as(elem)) : right.as(elem));
    });
    unit.copy(mask, bits);
    if (ctx.seeks_open_decisions()) report_open_bits(ctx, bits);
    if (inverts(call)) unit.map(lanes::Op::bit_not, whole_rows(call), whole_rows(call));
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.tells_signs_apart = false;
    ptoas.wants(!takes_first_element_, "takes only a scalar to compare with");
    if (!has_two_tiles_) return ptoas.refuses({Elem::bf16});
    if (!ptoas.is_for_a3()) ptoas.wants_equal_shapes();
    ptoas.wants(size_of(ptoas[dst].elem) == 1, "takes only an 8-bit mask");
  }

  void spell(CppCall& cpp) const override {
    cpp.arguments.push_back("CmpMode::" + upper_case(cpp.attribute(0)));
  }

  /// The mask must hold the bits of whole chunks. For a5, PTOAS wants it shaped like the sources.
  void add_results(Standalone& alone) const override {
    const Tile& source = alone.source();
    const bool copies_shape = has_two_tiles_ && !alone.call.model.works_in_ub();
    alone.set_result(nd_tile(Elem::u8, {source.valid_rows, ceil_div(source.valid_cols, 8)},
                             {source.type.rows, copies_shape ? source.type.cols : 0}));
  }

 private:
  static void report_open_bits(Context& ctx, const Span& mask) {
    Int count = 0;
    std::string example;
    for (Int i = ctx.unit.mark_of(mask) == 0 ? mask.rows * mask.cols : 0; i < mask.rows * mask.cols; ++i) {
      const Int row = i / mask.cols;
      const auto [sure, possible] = ctx.unit.planes_at(mask, row, i % mask.cols).as_bits(1);
      const Int col = i % mask.cols * 8 + std::countr_zero(sure ^ possible);
      if (sure == possible || col >= ctx.call[a].valid_cols) continue;
      if (count == 0)
        example = fmt::format(
            "the bounds of the two sides overlap at [{}, {}], so a board may give either answer", row, col);
      count += std::popcount(sure ^ possible);
    }
    ctx.leave_open(count, "compare", example);
  }
  static bool inverts(const Call& call) {
    return call.model.runs_in_memory() && static_cast<Comparison>(call.attributes[0]) == Comparison::ne;
  }
  static Span whole_rows(const Call& call) {
    return call[dst].span(call[a].valid_rows, call[dst].pitch_bytes()).as(Elem::u8);
  }

  [[nodiscard]] bool mixes_pitches(const Call& call) const {
    return has_two_tiles_ && call.model.runs_in_registers() && call[a].elem_bytes() == 4 &&
           call[a].pitch_bytes() != call[b].pitch_bytes();
  }

  static Span written(const Call& call) {
    const Tile& source = call[a];
    const Int step = !call.model.is_device()                                ? 1
                     : source.elem_bytes() == 8                             ? 8 * datablock_bytes
                     : call.model.works_in_ub() || source.elem_bytes() == 1 ? call.lanes(source.elem())
                                                                            : call.lanes(Elem::f16);
    return mask_span(call[dst], source.valid_rows, round_up(source.valid_cols, step));
  }

  /// Calls `visit(col, of_a, of_b)`. a2a3 compares whole chunks, past the valid columns.
  template <typename Visit>
  void for_each_part(const Call& call, const Visit& visit) const {
    const Tile& source = call[a];
    const Int chunk = call.lanes(source.elem());
    const Span left =
        source.span(source.valid_rows, round_up(source.valid_cols, call.model.runs_in_memory() ? chunk : 1));
    const Span right = has_two_tiles_         ? call[b].span(left.rows, left.cols)
                       : takes_first_element_ ? call[b].span(1, 1)
                                              : call.scalar(b, left.elem);
    if (!mixes_pitches(call)) return visit(0, left, right);
    for_each_chunk(left.cols, chunk, [&](Int col, Int count) {
      const Int pitch = (col / chunk % 2 == 0 ? left : right).pitch;
      visit(col, left.columns(col, count).with_rows(left.rows, pitch),
            right.columns(col, count).with_rows(left.rows, pitch));
    });
  }

  bool has_two_tiles_;
  bool takes_first_element_;
};

/// TSEL and TSELS.
class Select final : public Instruction {
 public:
  enum Operands : std::size_t { mask, a, b, tmp, scalar, dst };

  Select(std::string_view mnemonic, bool has_two_tiles)
      : Instruction(
            {.name = mnemonic,
             .forms = {{has_two_tiles ? "Takes a where the mask has a 1, and b elsewhere."
                                      : "Takes src where the mask has a 1, and the scalar elsewhere."}},
             .roles = {integers(Elem::u8, any_width(input("mask"))), input(has_two_tiles ? "a" : "src"),
                       has_two_tiles ? input("b") : Role{}, tmp_role,
                       has_two_tiles ? Role{} : input("scalar", Kind::scalar), output("dst")},
             .quirks = {"On the register profiles, it steps wrongly through a mask whose elements are wider "
                        "than 8 bits."},
             .typed = a,
             .region = dst}),
        has_two_tiles_(has_two_tiles) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return TypesByUnit{wider_elems, has_two_tiles_ ? vector_elems : vector_elems.without(Elem::bf16)}.on(
        model);
  }

  void verify(const Call& call, const Reporter& report) const override {
    require_type(call, call[a]);
    rule(call, is_integer(call[mask].elem()), "{} must hold integers, not {}", call[mask], call[mask].elem());
    require_nd(call, call[mask]);
    for (const std::size_t role : {a, b, dst}) {
      if (!call.has(role)) continue;
      require_same_type(call, call[a], call[role]);
      require_nd(call, call[role]);
      rule(call, !has_two_tiles_ || call[role].type == call[dst].type,
           "a, b and dst must have one tile type, but {} is {} and {} is {}", call[role],
           to_string(call[role].type), call[dst], to_string(call[dst].type));
      expect_same_extents(call, report, call[dst], call[role]);
    }
    if (!call.shapes_known) return;
    refuse_rows_without_columns(call, call[dst]);
    rule(call,
         call[dst].is_empty() ||
             call[dst].valid_cols <= std::max(call[a].valid_cols, call.has(b) ? call[b].valid_cols : 0),
         "{} has more valid columns than every source", call[dst]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Tile& to = call[dst];
    bytes.uses_scalar_flag = call.model.runs_in_memory() && !has_two_tiles_;
    if (bytes.uses_scalar_flag) bytes.writes(call[tmp], {call[tmp].address, to.elem_bytes()});
    if (to.is_empty()) return;
    for_each_part(
        call, [&](Int /*col*/, Int /*count*/, const Span& bits) { bytes.reads(call[mask], bytes_of(bits)); });
    for (const std::size_t role : {a, b}) {
      if (!call.has(role)) continue;
      bytes.reads_region(call[role], to.valid_rows, to.valid_cols);
      bytes.allow_in_place(call[role], to);
    }
    bytes.writes(to, to.valid_bytes());
    if (call.model.runs_in_memory() && has_two_tiles_)
      bytes.writes(call[tmp], bytes_of(address_words(call[tmp].address, to)));
  }

  void body(const Call& call, Context& ctx) const override {
    const Span result = call[dst].valid_span();
    const Span other =
        has_two_tiles_ ? call[b].span(result.rows, result.cols) : call.scalar(scalar, result.elem);
    if (call.model.runs_in_memory() && !has_two_tiles_)
      ctx.unit.copy({"tmp", result.elem, call[tmp].address}, other);
    if (result.empty()) return;
    for_each_part(call, [&](Int col, Int count, const Span& bits) {
      if (call.model.runs_in_memory() && has_two_tiles_)
        leave_mask_address(ctx.unit, address_words(call[tmp].address, call[dst]), bits);
      ctx.unit.select(result.columns(col, count), bits,
                      call[a].span(result.rows, result.cols).columns(col, count), other.columns(col, count));
      if (bits.pitch != call[mask].pitch_bytes())
        ctx.suspect("tsel steps through the mask as if it had 8-bit elements; give it those");
      if (col == 0) return;
      ctx.suspect("with 8-bit data, chunk k takes its bits from byte 16*k of the mask's row, not 32*k");
      ctx.assume(Assumption::misaligned_mask);
    });
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {has_two_tiles_ ? whole_type(Elem::i32, 1, 16) : whole_type(call[a].elem(), 1, call[a].type.cols),
            call.model.works_in_ub()};
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.tells_signs_apart = ptoas.sizes_tmp_by_valid = false;
    if (!has_two_tiles_) return ptoas.refuses({Elem::bf16});
    ptoas.wants(!ptoas.gives_tmp || !ptoas.is_for_a3() || size_of(ptoas[tmp].elem) == 4,
                "wants a tmp of 32-bit elements");
  }

  /// The device would reach into the padding of a short mask, which the caller knows nothing of.
  void add_results(Standalone& alone) const override {
    const Call& call = alone.call;
    require(
        call[mask].valid_rows == call[a].valid_rows && 8 * call[mask].valid_row_bytes() >= call[a].valid_cols,
        Id::bad_input, "{}: the mask needs a bit for each of {}x{} elements", name, call[a].valid_rows,
        call[a].valid_cols);
    Instruction::add_results(alone);
  }

 private:
  /// Calls `visit(col, count, bits)`.
  template <typename Visit>
  void for_each_part(const Call& call, const Visit& visit) const {
    const Tile& to = call[dst];
    const bool has_faults = has_two_tiles_ && call.model.runs_in_registers();
    const bool lags = has_faults && to.elem_bytes() == 1 && !call.model.has_short_registers();
    const Span all = mask_span(call[mask], to.valid_rows, to.valid_cols);
    const Span bits = has_faults ? all.with_rows(all.rows, call[mask].type.cols) : all;
    for_each_chunk(to.valid_cols, lags ? repeat_bytes : to.valid_cols, [&](Int col, Int count) {
      visit(col, count, bits.columns(col / 16, ceil_div(count, 8)));
    });
  }

  bool has_two_tiles_;
};

}  // namespace
}  // namespace masks

void add_masks(Table& table) {
  add<masks::Compare>(table, "tcmp", input("b"),
                      Form{"Compares a with b. The mask has a bit for each element, the lowest first."});
  add<masks::Compare>(
      table, "tcmps", input("scalar", Kind::scalar),
      Form{"Compares src with a scalar. The mask has a bit for each element, the lowest first.", "scalar"});
  add<masks::Compare>(table, "tcmps", any_shape(input("first")),
                      Form{"Compares src with the first element of another tile.", "tile"});
  add<masks::Select>(table, "tsel", true);
  add<masks::Select>(table, "tsels", false);
}

}  // namespace tilesim::isa
