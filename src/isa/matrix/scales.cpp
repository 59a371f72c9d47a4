// The moves of MX scales from L1 to their own memories, and the op that ties such a tile to its operand.
#include "isa/matrix/matrix.hpp"

namespace tilesim::isa {
namespace scales {
namespace {

enum Operands : std::size_t { src, row, col, dst };

constexpr SpaceSet scale_spaces = space_set(Space::left_scales, Space::right_scales);

class Feed final : public MatrixMove {
 public:
  explicit Feed(bool extracts)
      : MatrixMove(
            {.name = extracts ? "textract" : "tmov",
             .forms = {{extracts
                            ? "Copies the window of MX scales that starts at row and col from a Mat tile."
                            : "Copies MX scales from a Mat tile."}},
             .roles = {any_shape(in(Space::l1, input("src"))), extracts ? row_role : Role(),
                       extracts ? col_role : Role(), in(scale_spaces, output("dst"))},
             .region = dst,
             .pipe = Pipe::mte1,
             .coded = {Elem::e8m0}},
            {}) {}

 private:
  static Patch window_of(const Call& call) {
    const Tile& to = call[dst];
    const Shape box = to.type.box();
    const Shape size = to.is_compact()
                           ? Shape{round_up(to.valid_rows, box.rows), round_up(to.valid_cols, box.cols)}
                           : physical_shape(to);
    return {offset_of(call, row), offset_of(call, col), size.rows, size.cols};
  }

  void verify_matrices(const Call& call, const Reporter& /*report*/) const override {
    const Tile& from = call[src];
    rule(call,
         holds_scales(from.type) && from.type.layout == call[dst].type.layout &&
             (from.type.rows == 1) == (call[dst].type.rows == 1),
         "{} must hold scales in the layout of {}", from, call[dst]);
    if (!call.shapes_known || from.type.rows == 1) return;
    const Patch window = window_of(call);
    const Shape box = from.type.box();
    rule(call, window.row % box.rows == 0 && window.col % box.cols == 0,
         "the offsets must be multiples of {} and {}, not {} and {}", box.rows, box.cols, window.row,
         window.col);
    require_within(call, from, window);
  }

  void plan(const Call& call, Moves& moves) const override {
    const Tile& to = call[dst];
    if (to.type.rows == 1) {
      const Int count = call.model.is_device() ? up32(to.valid_cols) : to.valid_cols;
      return moves.copy(
          run_in(call[src], count, offset_of(call, col) * (call.model.is_device() ? box_lines : 1)),
          run_in(to, count));
    }
    const Patch window = window_of(call);
    Region written = region_of(to).part({0, 0, window.rows, window.cols});
    written.matrix.pitch = written.matrix.is_turned() ? window.rows : window.cols;
    written.has_physical_pitch = !to.is_compact();
    if (!window.empty()) moves.copy(region_of(call[src]).part(window), written);
  }
};

/// It speaks to the compiler, and so to the placement of tiles.
class Tie final : public MatrixMove {
 public:
  Tie()
      : MatrixMove({.name = "tget_scale_addr",
                    .forms = {{"Places a tile of scales that has no address where an MX matmul reads those "
                               "of the operand."}},
                    .roles = {any_shape(in(space_set(Space::l0a, Space::l0b), input("operand"))),
                              any_shape(in(scale_spaces, output("scale")))},
                    .pipe = Pipe::s,
                    .coded = float8_elems | float4_elems},
                   {}) {}

 private:
  void verify_matrices(const Call& call, const Reporter& /*report*/) const override {
    rule(call, (call[0].space() == Space::l0a) == (call[1].space() == Space::left_scales),
         "{} lies in {}, which does not serve {}", call[1], name_of(call[1].space()), call[0]);
  }
  void plan(const Call& /*call*/, Moves& /*moves*/) const override {}
};

}  // namespace
}  // namespace scales

void add_scale_moves(Table& table) {
  for (const bool extracts : {true, false}) add<scales::Feed>(table, extracts);
  add<scales::Tie>(table);
}

}  // namespace tilesim::isa
