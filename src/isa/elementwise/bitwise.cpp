// The shifts, and the bitwise instructions that a2a3 builds from AND, OR and NOT of two tiles.
#include "isa/broadcast/fills.hpp"
#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {
namespace bitwise {
namespace {

using lanes::Op;

class Bitwise final : public Elementwise {
 public:
  Bitwise(std::string_view mnemonic, Op op, Form form)
      : Elementwise({mnemonic, op, form, {integer_elems, integer_elems}}, op == Op::bit_xor) {}

  void footprint(const Call& call, Footprint& bytes) const override {
    Elementwise::footprint(call, bytes);
    if (is_idle(call) || !call.model.runs_in_memory()) return;
    if (!is_tile(b)) bytes.writes(call[dst], filled_bytes(call, call[dst]));
    // The fill can miss rows, which `device-quirk` reports.
    if (!is_tile(b)) bytes.peeks(call[dst], bytes_of(lanes_of(call, dst)));
    if (row_.op != Op::bit_xor) return;
    if (!is_tile(b)) bytes.writes(call[tmp], filled_bytes(call, scratch(call)));
    bytes.writes(call[tmp], bytes_of(in_tmp(call)));
  }

 private:
  /// It stands for a destination like dst.
  static Tile scratch(const Call& call) {
    Tile tile = call[tmp];
    tile.valid_rows = call[dst].valid_rows;
    tile.valid_cols = call[dst].valid_cols;
    return tile;
  }
  [[nodiscard]] Span in_tmp(const Call& call) const {
    return call[tmp].span(call[dst].valid_rows, lanes_of(call, dst).cols);
  }

  void verify_types(const Call& call) const override {
    Elementwise::verify_types(call);
    if (call.model.is_a2a3() && row_.op == Op::bit_xor) require_same_type(call, call[dst], call[tmp]);
  }
  void verify_layout(const Call& call, const Tile& tile) const override {
    verify_layout_of(call, tile, Form::two_tiles);
  }
  void refuse_corners(const Call& call) const override { refuse_corners_of(call, Form::two_tiles); }
  [[nodiscard]] bool works_in_place(const Call& call) const override { return !call.model.runs_in_memory(); }

  void compute(const Call& call, Core& core) const override {
    if (!call.model.runs_in_memory()) return Elementwise::compute(call, core);
    VectorUnit& unit = core.unit;
    const auto step = [&](Op op, const Tile& tile, const Span& to) {
      if (!is_tile(b)) unit.copy(span_of(tile, filled_bytes(call, tile)), lanes_of(call, b));
      unit.map(op, to, lanes_of(call, a), is_tile(b) ? lanes_of(call, b) : to);
    };
    const Span result = lanes_of(call, dst);
    const auto misses_rows = [&](const Tile& tile) {
      return !is_tile(b) && result.rows > 1 && tile.type.valid_cols != dynamic &&
             result.cols < tile.type.cols;
    };
    if (misses_rows(call[dst]) || (row_.op == Op::bit_xor && misses_rows(call[tmp])))
      core.suspect(
          "a2a3 first fills dst and any tmp with texpands, which misses rows of a static partial width; make "
          "the width '?'");
    if (row_.op != Op::bit_xor) return step(row_.op, call[dst], result);
    step(Op::bit_or, scratch(call), in_tmp(call));
    step(Op::bit_and, call[dst], result);
    unit.map(Op::bit_not, result, result);
    unit.map(Op::bit_and, result, result, in_tmp(call));
  }
};

class Shift final : public Elementwise {
 public:
  Shift(std::string_view mnemonic, Op op, Form form)
      : Elementwise(
            {mnemonic,
             op,
             form,
             {form == Form::two_tiles ? integer_elems : integer_elems.without(Elem::i8).without(Elem::u8),
              integer_elems}}) {}

  void footprint(const Call& call, Footprint& bytes) const override {
    Elementwise::footprint(call, bytes);
    bytes.uses_scalar_flag = is_tile(b) && call.model.runs_in_memory();
  }

 private:
  void compute(const Call& call, Core& core) const override {
    const Span result = lanes_of(call, dst);
    const Span counts = lanes_of(call, b).part(0, 0, result.rows, result.cols);
    const Bits most = is_tile(b) ? 31 : 8 * size_of(result.elem);
    refuse_if(call, core.unit.holds_anywhere(lanes::Comparison::lt, counts, Span::scalar(result.elem, 0)),
              "by a negative count");
    refuse_if(call,
              call.model.runs_in_memory() &&
                  core.unit.holds_anywhere(lanes::Comparison::gt, counts, Span::scalar(result.elem, most)),
              "by more than {}", most);
    Elementwise::compute(call, core);
  }
};

}  // namespace
}  // namespace bitwise

void add_bitwise(Table& table) {
  using enum Form;
  using lanes::Op;
  add<bitwise::Bitwise>(table, "txor", Op::bit_xor, two_tiles);
  add<bitwise::Bitwise>(table, "tands", Op::bit_and, tile_and_scalar);
  add<bitwise::Bitwise>(table, "tors", Op::bit_or, tile_and_scalar);
  add<bitwise::Bitwise>(table, "txors", Op::bit_xor, tile_and_scalar);
  add<bitwise::Shift>(table, "tshl", Op::shift_left, two_tiles);
  add<bitwise::Shift>(table, "tshr", Op::shift_right, two_tiles);
  add<bitwise::Shift>(table, "tshls", Op::shift_left, tile_and_scalar);
  add<bitwise::Shift>(table, "tshrs", Op::shift_right, tile_and_scalar);
}

}  // namespace tilesim::isa
