// The shifts, and the bitwise instructions that a2a3 builds from AND, OR and NOT of two tiles.
#include "isa/broadcast/fills.hpp"
#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {
namespace bitwise {
namespace {

using lanes::Op;

class Bitwise final : public Elementwise {
 public:
  Bitwise(std::string_view mnemonic, std::string_view formula, Op op, Sources sources)
      : Elementwise({mnemonic, formula, op, sources, {integer_elems, integer_elems}}, op == Op::bit_xor) {
    if (!is_tile(b)) quirks.push_back(fills_one_run);
  }

  void verify(const Call& call, const Reporter& report) const override {
    Elementwise::verify(call, report);
    if (!uses_tmp(call) || !call.shapes_known || is_idle(call)) return;
    const Tile held = scratch(call);
    rule(call,
         held.is_empty() || (held.valid_rows <= held.type.rows && held.valid_cols <= held.type.cols) ||
             !has_own_region(call),
         "{} has {}x{} valid elements, but only {}x{} physical ones", held, held.valid_rows, held.valid_cols,
         held.type.rows, held.type.cols);
    if (misses_tmp(call))
      report_shape_mismatch(
          call, report, call[dst], held,
          "the OR step covers only the valid region of tmp, so the rest of dst is made from "
          "the old bytes of tmp");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Elementwise::footprint(call, bytes);
    if (is_idle(call) || !call.model.runs_in_memory()) return;
    if (!is_tile(b)) bytes.writes(call[dst], filled_bytes(call, call[dst]));
    // The fill can miss rows, which `device-quirk` reports.
    if (!is_tile(b)) bytes.peeks(call[dst], bytes_of(lanes_of(call, dst)));
    if (!uses_tmp(call)) return;
    const Tile held = scratch(call);
    const Span ors = lanes_in(held);
    const Span result = lanes_of(call, dst);
    for (const std::size_t role : {a, b}) {
      if (is_tile(role) && (ors.rows > result.rows || ors.cols > result.cols))
        bytes.peeks(call[role], bytes_of(call[role].span(ors.rows, ors.cols)));
    }
    if (!is_tile(b)) bytes.writes(call[tmp], filled_bytes(call, held));
    bytes.writes(call[tmp], bytes_of(ors));
    if (misses_tmp(call)) bytes.peeks(call[tmp], bytes_of(held.span(result.rows, result.cols)));
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {call[dst].type, call.model.works_in_ub()};
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants_tmp_bytes(ptoas[dst].bytes());
    if (is_tile(b))
      return ptoas.wants(!ptoas.gives_tmp || !ptoas.is_for_a3() || may_be_same_valid(ptoas[tmp], ptoas[dst]),
                         "wants tmp and dst to have equal valid extents");
    ptoas.refuses(word_elems, {});
    ptoas.wants(ptoas.operands[a].value != ptoas.operands[dst].value, "never takes dst as src");
  }

 private:
  [[nodiscard]] bool uses_tmp(const Call& call) const {
    return row_.op == Op::bit_xor && call.model.runs_in_memory();
  }
  /// One that the compiler adds, or whose extents nothing has set, is like dst.
  static bool has_own_region(const Call& call) { return call[tmp].has_shape() && !call[tmp].is_unnamed(); }
  /// tmp as the destination of the OR step.
  static Tile scratch(const Call& call) {
    Tile tile = call[tmp];
    if (!has_own_region(call))
      std::tie(tile.valid_rows, tile.valid_cols) = std::pair(call[dst].valid_rows, call[dst].valid_cols);
    return tile;
  }
  static bool misses_tmp(const Call& call) {
    const Tile held = scratch(call);
    return held.valid_rows < call[dst].valid_rows || held.valid_cols < call[dst].valid_cols;
  }
  /// The steps run on 16-bit lanes.
  static Span lanes_in(const Tile& tile) {
    return tile.span(tile.valid_rows, round_up(tile.valid_cols, tile.elem_bytes() == 1 ? 2 : 1));
  }

  void verify_types(const Call& call) const override {
    Elementwise::verify_types(call);
    if (call.model.works_in_ub() && row_.op == Op::bit_xor) require_same_type(call, call[dst], call[tmp]);
  }
  void verify_layout(const Call& call, const Tile& tile) const override {
    verify_layout_of(call, tile, Sources::two_tiles);
  }
  void refuse_corners(const Call& call) const override { refuse_corners_of(call, Sources::two_tiles); }
  [[nodiscard]] bool works_in_place(const Call& call) const override { return !call.model.runs_in_memory(); }

  void compute(const Call& call, Context& ctx) const override {
    if (!call.model.runs_in_memory()) return Elementwise::compute(call, ctx);
    VectorUnit& unit = ctx.unit;
    const auto step = [&](Op op, const Tile& tile) {
      const Span to = lanes_in(tile);
      if (!is_tile(b)) unit.copy(span_of(tile, filled_bytes(call, tile)), lanes_of(call, b));
      unit.map(op, to, lanes_of(call, a), is_tile(b) ? lanes_of(call, b) : to);
    };
    const Span result = lanes_of(call, dst);
    const auto misses_rows = [&](const Tile& tile) {
      return !is_tile(b) && result.rows > 1 && tile.type.valid_cols != dynamic &&
             result.cols < tile.type.cols;
    };
    if (misses_rows(call[dst]) || (row_.op == Op::bit_xor && misses_rows(call[tmp])))
      ctx.suspect(
          "a2a3 first fills dst and any tmp with texpands, which misses rows of a static partial width; make "
          "the width '?'");
    if (!uses_tmp(call)) return step(row_.op, call[dst]);
    step(Op::bit_or, scratch(call));
    step(Op::bit_and, call[dst]);
    unit.map(Op::bit_not, result, result);
    unit.map(Op::bit_and, result, result, call[tmp].span(result.rows, result.cols));
  }
};

class Shift final : public Elementwise {
 public:
  Shift(std::string_view mnemonic, std::string_view formula, Op op, Sources sources)
      : Elementwise({mnemonic,
                     formula,
                     op,
                     sources,
                     {sources == Sources::two_tiles ? integer_elems
                                                    : integer_elems.without(Elem::i8).without(Elem::u8),
                      integer_elems}}) {
    if (op == Op::shift_left)
      quirks.emplace_back(
          "With 64-bit integers and a count n below 32, it sets all bits from 32 + n up if bit 31 of the "
          "value is set.");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    Elementwise::footprint(call, bytes);
    bytes.uses_scalar_flag = is_tile(b) && call.model.runs_in_memory();
  }

 private:
  void compute(const Call& call, Context& ctx) const override {
    const Span result = lanes_of(call, dst);
    const Span counts = lanes_of(call, b).part(0, 0, result.rows, result.cols);
    if (size_of(result.elem) == 8) return shift_pairs(ctx, result, lanes_of(call, a), counts);
    const Bits most = is_tile(b) ? 31 : 8 * size_of(result.elem);
    refuse_if(call, ctx.unit.holds_anywhere(lanes::Comparison::lt, counts, Span::scalar(result.elem, 0)),
              "by a negative count");
    refuse_if(call,
              call.model.runs_in_memory() &&
                  ctx.unit.holds_anywhere(lanes::Comparison::gt, counts, Span::scalar(result.elem, most)),
              "by more than {}", most);
    Elementwise::compute(call, ctx);
  }

  void shift_pairs(Context& ctx, const Span& result, const Span& values, const Span& counts) const {
    const bool smears = row_.op == Op::shift_left && ctx.call.model.is_device();
    if (smears && ctx.has_yet_to_report(Assumption::wide_shift)) {
      const Span right = ctx.unit.reg("right", result.elem, result.cols, result.rows);
      const Span wrong = ctx.unit.reg("wrong", result.elem, result.cols, result.rows);
      ctx.unit.map(row_.op, right, values, counts);
      ctx.unit.map(row_.op, wrong, values, counts, {.smears = true});
      if (std::memcmp(ctx.unit.bytes_of(right), ctx.unit.bytes_of(wrong), right.rows * right.pitch) != 0) {
        ctx.suspect(
            "a5 spreads bit 31 of a 64-bit value over the bits above it; multiply by a power of 2 instead");
        ctx.assume(Assumption::wide_shift);
      }
    }
    ctx.unit.map(row_.op, result, values, counts, {.smears = smears});
  }
};

}  // namespace
}  // namespace bitwise

void add_bitwise(Table& table) {
  using enum Sources;
  using lanes::Op;
  add<bitwise::Bitwise>(table, "txor", "a ^ b", Op::bit_xor, two_tiles);
  add<bitwise::Bitwise>(table, "tands", "src & scalar", Op::bit_and, tile_and_scalar);
  add<bitwise::Bitwise>(table, "tors", "src | scalar", Op::bit_or, tile_and_scalar);
  add<bitwise::Bitwise>(table, "txors", "src ^ scalar", Op::bit_xor, tile_and_scalar);
  add<bitwise::Shift>(table, "tshl", "a << b", Op::shift_left, two_tiles);
  add<bitwise::Shift>(table, "tshr", "a >> b", Op::shift_right, two_tiles);
  add<bitwise::Shift>(table, "tshls", "src << scalar", Op::shift_left, tile_and_scalar);
  add<bitwise::Shift>(table, "tshrs", "src >> scalar", Op::shift_right, tile_and_scalar);
}

}  // namespace tilesim::isa
