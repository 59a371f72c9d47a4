// On a5 a vector core writes the L1 of its cube core, on its own pipe MTE3. No layout is converted.
#include "isa/matrix/matrix.hpp"

namespace tilesim::isa {
namespace vec_to_mat {
namespace {

enum Operands : std::size_t { src, row, col, dst };

class ToMat : public MatrixMove {
 public:
  ToMat(Declaration declaration, ElemSet taken) : MatrixMove(std::move(declaration), taken) {
    pipe = Pipe::mte3;
    quirks = {
        "From an unboxed Vec tile to a Mat tile, it copies the bytes as they lie, even if dst is boxed."};
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    const Types all = MatrixMove::listed_types(model);
    return model.has(Trait::joined_cores) ? all : Types{{}, all.taken};
  }

 protected:
  static bool copies_bytes(const Call& call) {
    return call[src].type.layout == Layout::nd && call.model.is_device();
  }

  void verify_tiles(const Call& call, const Reporter& report, bool takes_zn) const {
    const TileType& from = call[src].type;
    require_same_type(call, call[src], call[dst]);
    const bool is_boxed_alike =
        from.layout == call[dst].type.layout && from.fractal_bytes == 512 &&
        call[dst].type.fractal_bytes == 512 &&
        (from.layout == Layout::nz || (from.layout == Layout::zn && takes_zn && from.compact == Compact::no));
    refuse_if(call, from.layout != Layout::nd && !is_boxed_alike,
              "from a Vec tile of the type {} to a Mat tile of the type {}", to_string(from),
              to_string(call[dst].type));
    refuse_if(call, call[src].type.packing() != call[dst].type.packing(), "of {} to a Mat tile that is {}",
              from.elem, name_of(call[dst].type.layout));
    if (copies_bytes(call) && call[dst].type.is_boxed())
      report.note(Id::device_quirk,
                  fmt::format("{} copies the bytes of the unboxed {} as they lie, so {} gets another matrix",
                              name, call[src], call[dst]),
                  {"unless they are in boxes already, first move them to an NZ Vec tile"},
                  "unboxed to boxed");
  }
};

class Insert final : public ToMat {
 public:
  Insert()
      : ToMat({.name = "tinsert",
               .forms = {{"Copies a Vec tile into a Mat tile, at row and col, on a5."}},
               .roles = {input("src"), row_role, col_role, any_shape(in(Space::l1, output("dst")))},
               .attributes =
                   {{"tinsertMode", {"split2", "split4"}, "#pto.tinsert_mode<{}>", Stated::never, -1}},
               .inserts = true},
              factor_elems | sum_elems) {
    coded = float8_elems | float4_elems;
  }

  void spell(CppCall& cpp) const override {
    if (cpp.call.attributes[0] >= 0) cpp.parameters = {"TInsertMode::" + upper_case(cpp.attribute(0))};
  }

 private:
  static Patch window_of(const Call& call) {
    const Tile& from = call[src];
    Patch window = {call.integer(row), call.integer(col), from.valid_rows, from.valid_cols};
    if (!from.type.is_boxed() || !call.model.is_device()) return window;
    Int& along = from.matrix().is_turned() ? window.rows : window.cols;
    along = round_up(along, line_of(from.elem()));
    if (call.attributes[0] >= 0) window.rows = up16(window.rows);
    return window;
  }

  void verify_matrices(const Call& call, const Reporter& report) const override {
    verify_tiles(call, report, true);
    refuse_if(call, call.attributes[0] >= 0 && call[src].type.layout != Layout::nz,
              "with a tinsertMode, from a tile that is not NZ,");
    if (!call.shapes_known || call[src].is_empty()) return;
    const Patch window = window_of(call);
    const Int line = line_of(call[src].elem());
    require_within(call, call[src], {0, 0, window.rows, window.cols});
    require_within(call, call[dst], window);
    if (!call.model.is_device()) return;
    refuse_if(call, copies_bytes(call) && (window.cols % line != 0 || window.col % line != 0),
              "of rows that do not start and end at multiples of 32 bytes");
    const bool is_zn = call[src].matrix().is_turned();
    rule(call, (is_zn ? window.row : window.col) % line == 0, "{} must be a multiple of {}",
         is_zn ? "row" : "col", line);
  }

  void plan(const Call& call, Moves& moves) const override {
    const Patch window = window_of(call);
    if (window.empty()) return;
    Region to = region_of(call[dst]).part(window);
    if (copies_bytes(call))
      std::tie(to.matrix.layout, to.matrix.pitch) = std::pair(Layout::nd, call[dst].type.cols);
    moves.copy(region_of(call[src]).part({0, 0, window.rows, window.cols}), to);
  }
};

class Extract final : public ToMat {
 public:
  explicit Extract(bool has_offsets)
      : ToMat({.name = has_offsets ? "textract" : "tmov",
               .forms =
                   {{has_offsets
                         ? "Copies the window of a Vec tile that starts at row and col to a Mat tile, on a5."
                         : "Copies a Vec tile to a Mat tile, on a5."}},
               .roles = {input("src"), has_offsets ? row_role : Role(), has_offsets ? col_role : Role(),
                         in(Space::l1, output("dst"))},
               .region = dst},
              factor_elems) {
    coded = float8_elems | float4_elems;
  }

  void check_for(Ptoas& ptoas) const override {
    ToMat::check_for(ptoas);
    if (ptoas.call.has(row)) ptoas.wants_extract_to_fit();
  }

 private:
  static Patch window_of(const Call& call) {
    const Tile& to = call[dst];
    const bool takes_boxes = call.model.is_device() && !copies_bytes(call);
    return {offset_of(call, row), offset_of(call, col), takes_boxes ? to.type.rows : to.valid_rows,
            round_up(to.valid_cols, takes_boxes ? line_of(to.elem()) : 1)};
  }
  static Range run_of(const Call& call) {
    const Patch window = window_of(call);
    const Int first = checked_mul_add(window.row, call[src].valid_cols, window.col);
    return {first, first + window.rows * window.cols};
  }

  void verify_matrices(const Call& call, const Reporter& report) const override {
    verify_tiles(call, report, false);
    if (!call.shapes_known || call[dst].is_empty()) return;
    const Int line = line_of(call[src].elem());
    if (copies_bytes(call)) {
      const Range run = run_of(call);
      rule(call, run.begin >= 0 && run.end <= call[src].type.rows * call[src].type.cols,
           "it moves elements {} to {}, which do not lie within {}", run.begin, run.end - 1, call[src]);
      return refuse_if(call, run.begin % line != 0 || run.end % line != 0,
                       "of a run that does not start and end at multiples of 32 bytes");
    }
    require_within(call, call[src], window_of(call));
    if (!call.model.is_device()) return;
    rule(call, offset_of(call, col) % line == 0, "col must be a multiple of {}", line);
    refuse_if(call, up16(call[dst].valid_rows) != call[dst].type.rows,
              "to a Mat tile whose valid rows end before its last box");
  }

  void plan(const Call& call, Moves& moves) const override {
    if (call[dst].is_empty()) return;
    if (const Range run = run_of(call); copies_bytes(call))
      return moves.copy(run_in(call[src], run.size(), run.begin), run_in(call[dst], run.size()));
    const Patch window = window_of(call);
    moves.copy(region_of(call[src]).part(window),
               region_of(call[dst]).part({0, 0, window.rows, window.cols}));
  }
};

/// The vendor's tests read L1 back with this intrinsic.
class Back final : public MatrixInstruction {
 public:
  Back()
      : MatrixInstruction(
            {.name = "copy_cbuf_to_ubuf",
             .forms = {{"Copies the valid rows of an unboxed Mat tile to the UB of one vector core, on a5."}},
             .roles = {in(Space::l1, input("src")), any_shape(output("dst"))},
             .attributes = {flag_attribute("tilesim.to_vec1")},
             .pipe = Pipe::mte1},
            plain_elems) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.has(Trait::joined_cores) ? MatrixInstruction::listed_types(model) : Types{};
  }
  void check_for(Ptoas& ptoas) const override { ptoas.wants(false, "has no such op"); }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.copies(window_of(call, call[0]), window_of(call, bytes.keep(target_of(call))));
  }
  void body(const Call& call, Context& ctx) const override {
    const Tile target = target_of(call);
    ctx.cube.copy(window_of(call, target), window_of(call, call[0]));
  }

 private:
  static Region window_of(const Call& call, const Tile& tile) {
    return region_of(tile).part({0, 0, call[0].valid_rows, call[0].valid_cols});
  }
  static Tile target_of(const Call& call) {
    Tile tile = call[1];
    if (call.attributes[0] != 0) tile.type.space = Space::second_ub;
    return tile;
  }

  void verify_matrices(const Call& call, const Reporter& /*report*/) const override {
    require_same_type(call, call[0], call[1]);
    rule(call, call[0].type.layout == Layout::nd && call[1].type.layout == Layout::nd,
         "both tiles must be ND");
    if (call.shapes_known) require_within(call, call[1], {0, 0, call[0].valid_rows, call[0].valid_cols});
  }
};

}  // namespace
}  // namespace vec_to_mat

void add_vec_to_mat(Table& table) {
  add<vec_to_mat::Back>(table);
  add<vec_to_mat::Insert>(table);
  for (const bool has_offsets : {true, false}) add<vec_to_mat::Extract>(table, has_offsets);
}

}  // namespace tilesim::isa
