// TEXTRACT and TMOV from a Mat tile to the operands of a matmul, and to the words of a quantisation.
#include "isa/matrix/matrix.hpp"

namespace tilesim::isa {
namespace feeds {
namespace {

enum Operands : std::size_t { src, row, col, dst };

/// Of the row that feeds a TGEMV.
constexpr Int box_bytes = 512;

/// To Left or Right. A move is *crossed* if the lines of its source run the other way: from ZN to Left, or
/// from NZ to Right. It is no transposition of the matrix.
class Feed final : public MatrixMove {
 public:
  explicit Feed(bool extracts)
      : MatrixMove(
            {.name = extracts ? "textract" : "tmov",
             .forms = {{extracts ? "Copies the window of a Mat tile that starts at row and col to an operand "
                                   "of a matmul."
                                 : "Copies a Mat tile to an operand of a matmul."}},
             .roles = {any_shape(in(Space::l1, input("src"))), extracts ? row_role : Role(),
                       extracts ? col_role : Role(), in(space_set(Space::l0a, Space::l0b), output("dst"))},
             .attributes = {k_aligned_attribute()},
             .quirks = {"To a Left or Right tile, it moves the whole physical shape, or for a compact one "
                        "the boxes of the valid "
                        "region. The offsets must be those of a box."},
             .region = dst,
             .pipe = Pipe::mte1,
             .coded = float8_elems | float4_elems},
            factor_elems) {}

  void check_for(Ptoas& ptoas) const override {
    MatrixMove::check_for(ptoas);
    if (ptoas.call.has(row)) ptoas.wants_extract_to_fit();
  }

  void spell(CppCall& cpp) const override {
    if (cpp.call.attributes[0] != 0) cpp.before = cpp[dst] + ".SetKAligned(true); ";
  }

 private:
  static bool is_left(const Call& call) { return call[dst].space() == Space::l0a; }
  static bool is_row(const Call& call) { return call[src].type.layout == Layout::nd; }
  static bool is_crossed(const Call& call) { return (call[src].type.layout == Layout::zn) == is_left(call); }
  /// A crossed move turns squares of so many elements.
  static Int side_of(const Call& call) {
    return std::max(box_lines, line_of(call[src].elem()) * (is_pair(call[src].elem()) ? 2 : 1));
  }
  static Shape square_in(const Call& call, const Tile& tile) {
    return {side_of(call) / tile.type.packing().rows, side_of(call) / tile.type.packing().cols};
  }
  static bool counts_as_compact(const Call& call) {
    const bool is_exempt = is_left(call) && call.has(row) && call.model.has(Trait::left_in_rows);
    return call[dst].is_compact() || (is_crossed(call) && call[src].elem_bytes() == 1 && !is_exempt);
  }

  /// What is written, and with which pitch.
  static Matrix written(const Call& call, bool is_compact) {
    const Tile& to = call[dst];
    const bool in_rows = call.model.has(Trait::left_in_rows);
    const Int line = line_of(to.elem());
    Shape multiple =
        is_left(call)
            ? Shape{box_lines, in_rows && call.attributes[0] != 0 ? std::max(line, box_lines) : line}
            : Shape{line, box_lines};
    if (is_crossed(call)) multiple = square_in(call, to);
    const Patch all = is_compact ? Patch{0, 0, round_up(to.valid_rows, multiple.rows),
                                         round_up(to.valid_cols, multiple.cols)}
                                 : Patch{0, 0, to.type.rows, to.type.cols};
    if (!is_left(call))
      return {Layout::zn, to.address, to.elem(), is_compact ? up16(to.valid_cols) : all.cols, all};
    return in_rows
               ? Matrix{Layout::zz, to.address, to.elem(), all.cols, all}
               : Matrix{Layout::nz, to.address, to.elem(), is_compact ? up16(to.valid_rows) : all.rows, all};
  }

  /// Of src.
  static Patch window_of(const Call& call) {
    const Tile& to = call[dst];
    const Matrix from = call[src].matrix();
    const Patch shape =
        reached(!call.model.is_device() ? Patch{0, 0, to.valid_rows, to.valid_cols}
                : is_row(call)          ? Patch{0, 0, 1, round_up(to.valid_cols, box_bytes / to.elem_bytes())}
                                        : written(call, counts_as_compact(call)).window,
                reach_of_copy(to.matrix(), from), from);
    return {offset_of(call, row), offset_of(call, col), shape.rows, shape.cols};
  }

  void verify_matrices(const Call& call, const Reporter& /*report*/) const override {
    const Tile& from = call[src];
    const Tile& to = call[dst];
    require_same_type(call, from, to);
    if (from.is_dn() || from.type.fractal_bytes != 512 ||
        (is_row(call) && (from.type.rows > 1 || !is_left(call))))
      refuse(call, fmt::format("from the Mat tile {} of the type {}", from, to_string(from.type)),
             "it reads NZ or ZN with fractal=512, or for a GEMV one unboxed row");
    if (!call.has(row)) require_equal_shapes(call, from, to);
    Shape step = is_row(call) ? Shape{1, box_bytes / to.elem_bytes()} : from.type.box();
    if (is_row(call)) {
      rule(call, from.type.cols % step.cols == 0 && to.type.cols % step.cols == 0,
           "the rows of {} and {} must be multiples of 512 bytes", from, to);
    } else if (is_crossed(call)) {
      for (const Tile* tile : {&from, &to}) {
        const Shape square = square_in(call, *tile);
        const Shape all = elements_in(tile->type);
        rule(call,
             (tile->type.rows % square.rows == 0 && tile->type.cols % square.cols == 0) ||
                 (tile == &to && counts_as_compact(call)),
             "from {} to {} it turns squares of {} elements, so the {}x{} of {} must be multiples of that",
             name_of(from.type.layout), location_of(to.space()), side_of(call), all.rows, all.cols, *tile);
      }
      if (call.model.has(Trait::left_in_rows)) step = square_in(call, from);
    }
    if (!call.shapes_known) return;
    const Patch window = window_of(call);
    if (window.empty()) return;
    rule(call, !call.model.is_device() || (window.row % step.rows == 0 && window.col % step.cols == 0),
         "it moves whole boxes, so the offsets must be multiples of {} and {}, not {} and {}", step.rows,
         step.cols, window.row, window.col);
    require_within(call, from, window);
  }

  void plan(const Call& call, Moves& moves) const override {
    const Patch window = window_of(call);
    if (window.empty()) return;
    const Region from = region_of(call[src]).part(window);
    if (!call.model.is_device())
      return moves.copy(
          from, own_region(call, call[dst],
                           reached({0, 0, window.rows, window.cols},
                                   reach_of_copy(from.matrix, call[dst].matrix()), call[dst].matrix())));
    if (is_row(call)) return moves.copy(from, run_in(call[dst], window.cols));
    const bool is_compact = counts_as_compact(call);
    moves.copy_in_order(from, {.matrix = written(call, is_compact),
                               .tile = &call[dst],
                               .has_physical_pitch = !is_compact,
                               .pitch_if_compact = written(call, true).pitch});
  }
};

/// To the bias table, or to the scaling buffer.
class RowFeed final : public MatrixMove {
 public:
  explicit RowFeed(Space space)
      : MatrixMove(
            {.name = "tmov",
             .forms = {{space == Space::bias
                            ? "Copies a row to the bias table, and widens 16-bit floats."
                            : "Copies a row of words of quantisation to the scaling buffer."}},
             .roles = {any_shape(in(Space::l1, input("src"))), {}, {}, any_shape(in(space, output("dst")))},
             .region = dst,
             .pipe = space == Space::bias ? Pipe::mte1 : Pipe::fix},
            space == Space::bias ? ElemSet{Elem::i32, Elem::f16, Elem::bf16, Elem::f32} : wide_elems) {}

 private:
  void verify_matrices(const Call& call, const Reporter& /*report*/) const override {
    const Tile& from = call[src];
    const Tile& to = call[dst];
    refuse_if(call, from.type.rows != 1 || from.matrix().is_turned(),
              "to the {} from a tile that is not one row", name_of(to.space()));
    if (to.space() == Space::bias) verify_bias_types(call, from, to);
    const Int multiple = call.model.profile->room(to.space()).alignment;
    const Int bytes = from.type.cols * (call.model.has(Trait::joined_cores) ? to : from).elem_bytes();
    rule(call, bytes % multiple == 0, "a row for the {} must fill a multiple of {} bytes, not {}",
         name_of(to.space()), multiple, bytes);
    require_within(call, to, {0, 0, 1, from.type.cols});
  }

  void plan(const Call& call, Moves& moves) const override {
    const Int count =
        call.model.is_device() ? call[src].type.cols : std::min(call[src].valid_cols, call[src].type.cols);
    moves.copy(run_in(call[src], count), run_in(call[dst], count));
  }
};

}  // namespace
}  // namespace feeds

void add_feeds(Table& table) {
  for (const bool extracts : {true, false}) add<feeds::Feed>(table, extracts);
  for (const Space space : {Space::bias, Space::scaling}) add<feeds::RowFeed>(table, space);
}

}  // namespace tilesim::isa
