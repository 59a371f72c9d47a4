// TLOAD, TSTORE, TEXPANDS and TFILLPAD on a Mat tile, which lies in L1.
#include "isa/matrix/matrix.hpp"
#include "isa/matrix/scale_load.hpp"
#include "isa/memory/bursts.hpp"

namespace tilesim::isa {
namespace mat {
namespace {

enum Operands : std::size_t { src, dst };

/// One that the view does not state follows from its strides, and where those leave a choice from the tile.
Layout layout_of(const View& view, const Tile& tile) {
  if (view.layout) return *view.layout;
  if (tile.type.layout == Layout::nz && !has_only_matrix(view)) return Layout::nz;
  const bool is_open = view.follows_tile || !view.has_strides();
  const bool may_be_nd = is_open || view.strides[4] == 1 || view.shape[4] == 1;
  const bool may_be_dn = is_open || view.strides[3] == 1 || view.shape[3] == 1;
  return may_be_dn && (tile.matrix().is_turned() || !may_be_nd) ? Layout::dn : Layout::nd;
}

void expect_dense_lines(const Call& call, const Reporter& report, const View& view, Layout layout) {
  const std::size_t inner = layout == Layout::dn ? 3 : 4;
  if (view.shape[inner] > 1 && !view.follows_tile && view.strides[inner] != 1 &&
      view.strides[inner] != dynamic)
    report_quirk(call, report, "ignores the view's innermost stride",
                 {fmt::format("that stride is {}, and it is taken for 1", view.strides[inner])});
}

/// A transfer between a view and a tile of its layout.
class SameLayout {
 public:
  SameLayout(const Call& call, const Tile& tile, const View& view)
      : call_(call), tile_(tile), view_(view), moved_(tile) {
    // a2a3 moves as much as the view has.
    if (is_gap() && !tile.type.is_boxed() && call.shapes_known)
      (tile.is_dn() ? moved_.valid_rows : moved_.valid_cols) = view.shape[burst_axis(tile)];
  }

  void verify(const Reporter& report, bool is_load) const {
    rule(call_, tile_.elem_bytes() < 8 || !tile_.type.is_boxed(), "64-bit elements move only as ND or DN");
    if (!call_.shapes_known || is_empty_transfer(moved_, view_)) return;
    if (tile_.type.is_boxed()) verify_fractal_shape(call_, tile_, view_);
    view_.require_no_overhang();
    const Tile lines = tile_.as_nd();
    const bool is_one_line = is_load && !tile_.type.is_boxed() && lines.type.rows == 1;
    if (!tile_.type.is_boxed()) {
      const auto [n0, n1, n2, n3, n4] = view_.shape;
      const Int count =
          checked_mul_add(checked_mul_add(n0, n1), checked_mul_add(n2, tile_.is_dn() ? n4 : n3));
      const Patch window = {0, 0, count, moved_.as_nd().valid_cols};
      require_within(call_, tile_, tile_.is_dn() ? window.transposed() : window);
      rule(call_, is_one_line || window.cols == lines.valid_cols,
           "on {} the view must have the {} valid {} of {}, not {}", call_.model.profile->name,
           lines.valid_cols, tile_.is_dn() ? "rows" : "columns", tile_, window.cols);
      expect_dense_lines(call_, report, view_, tile_.type.layout);
    }
    if (!is_gap() || is_one_line) return;
    const Bursts bursts(call_, moved_, view_);
    const Int gap =
        bursts.per_group == 1 || bursts.step_bytes < 0 ? 0 : bursts.step_bytes - bursts.in_ub.bytes;
    rule(call_, bursts.in_ub.bytes % datablock_bytes == 0 && gap % datablock_bytes == 0 && gap >= 0,
         "on {} the bursts and the gaps between them must be multiples of 32 bytes, not {} and {}",
         call_.model.profile->name, bursts.in_ub.bytes, gap);
    rule(call_, gap / datablock_bytes <= 0xFFFF,
         "on {} the gap between bursts has 16 bits, so the stride leaves at most 65535 blocks of 32 bytes, "
         "not {}",
         call_.model.profile->name, gap / datablock_bytes);
    rule(call_, bursts.per_group <= Bursts::documented_most,
         "on {} one transfer has at most 4095 bursts, not {}", call_.model.profile->name, bursts.per_group);
  }

  void plan(Moves& moves, bool is_load) const {
    if (is_empty_transfer(moved_, view_)) return;
    const Int size = tile_.elem_bytes();
    Bursts(call_, moved_, view_).for_each_group([&](const Strided& near, const Strided& far) {
      const Shape shape = {near.count, near.bytes / size};
      const Region in_l1 = {
          {Layout::nd, near.start, tile_.elem(), near.pitch / size, {0, 0, shape.rows, shape.cols}}, &tile_};
      Region in_view = region_in(view_, Layout::nd, view_.has_strides() ? far.pitch / size : dynamic, shape);
      in_view.matrix.address = far.start;
      is_load ? moves.copy(in_view, in_l1) : moves.copy(in_l1, in_view);
      const Int padded = round_up(shape.cols, line_of(tile_.elem()));
      if (is_load && padded > shape.cols)
        moves.fill(in_l1.part({0, shape.cols, shape.rows, padded - shape.cols}),
                   is_gap() ? 0 : tile_.type.pad_bits());
    });
    // The bursts are its strips.
    if (!tile_.type.is_boxed()) return;
    // g++ 12 miscompiles the assignment of a list to a conditional.
    std::vector<Region>& regions = is_load ? moves.writes : moves.reads;
    regions = {region_of(tile_).part({0, 0, tile_.valid_rows, tile_.valid_cols})};
  }

 private:
  [[nodiscard]] bool is_gap() const { return call_.model.profile->transfers == TransferFamily::gap; }

  const Call& call_;
  const Tile& tile_;
  const View& view_;
  Tile moved_;
};

void verify_pair(const Call& call, const Tile& tile, const View& view) {
  rule(call, size_of(view.elem) == tile.elem_bytes(),
       "the view ({}) and {} ({}) must have the same element size", view.elem, tile, tile.elem());
  rule(call, !tile.type.is_boxed() || tile.type.fractal_bytes == 512, "{} must have fractal=512", tile);
}

class Load final : public MatrixMove {
 public:
  Load()
      : MatrixMove(
            {.name = "tload",
             .forms = {{"Reads a Mat tile from a view: ND or DN as it is or into boxes, and NZ as it is."}},
             .roles = {input("src", Kind::view), any_shape(in(Space::l1, output("dst")))},
             .attributes = {ScaleLoad::attribute()},
             .quirks = {"Into a Mat tile, it moves as many rows as the view has, and fills the rest of each "
                        "row's last 32 bytes. The "
                        "further rows of a box keep their old bytes."},
             .typed = dst,
             .region = dst,
             .pipe = Pipe::mte2,
             .coded = code_elems | float4_elems,
             .is_transfer = true},
            plain_elems) {}

 private:
  static Shape moved_shape(const Call& call) {
    Shape shape = {call.view(src).shape[3], call.view(src).shape[4]};
    if (call.model.has(Trait::joined_cores))
      call[dst].matrix().is_turned() ? shape.rows = call[dst].valid_rows : shape.cols = call[dst].valid_cols;
    return call.view(src).is_empty() ? Shape{} : shape;
  }

  static Int stride_of(const View& view, Layout layout) {
    return layout == Layout::nd ? view.strides[3] : view.follows_tile ? view.shape[3] : view.strides[4];
  }

  void verify_matrices(const Call& call, const Reporter& report) const override {
    const Tile& tile = call[dst];
    const View& view = call.view(src);
    const Layout from = layout_of(view, tile);
    const Layout to = tile.type.layout;
    if (ScaleLoad::applies(call)) return ScaleLoad(call).verify();
    verify_pair(call, tile, view);
    if (from == to)
      return warn_of_coded_pad(call, report, tile), SameLayout(call, tile, view).verify(report, true);
    const bool is_listed =
        from == Layout::nd
            ? to == Layout::nz
            : from == Layout::dn &&
                  (to == Layout::zn || (to == Layout::nz && call.model.has(Trait::joined_cores)));
    if (!is_listed)
      refuse(call, fmt::format("from a view that is {} to a Mat tile that is {}", name_of(from), name_of(to)),
             "load ND into NZ, or DN into ZN; an NZ tile has the bytes of its transpose as a ZN tile");
    rule(call, tile.elem_bytes() <= 4, "64-bit elements cannot be loaded into boxes");
    if (is_pair(tile.elem()) && is_turned(from) != is_turned(to))
      refuse(call, fmt::format("of {} from DN to NZ", tile.elem()),
             "load DN into ZN; the move to Left turns it");
    if (!call.shapes_known) return;
    const Shape shape = moved_shape(call);
    if (shape.rows == 0 || shape.cols == 0) return;
    rule(call, has_only_matrix(view),
         "into boxes it loads one matrix, so all but the last two extents of the view must be 1");
    require_within(call, tile, {0, 0, shape.rows, shape.cols});
    if (view.overhang && (view.overhang->axis == 3 ? shape.rows : shape.cols) > view.overhang->inside)
      view.require_no_overhang();
    const Int lines = from == Layout::dn ? shape.cols : shape.rows;
    rule(call, lines <= 16384, "it loads at most 16384 {}, not {}", from == Layout::dn ? "columns" : "rows",
         lines);
    const Int stride = stride_of(view, from);
    if (call.model.profile->transfers == TransferFamily::gap && lines > 1 && stride != dynamic &&
        (stride < 1 || stride > 0xFFFF))
      fail(Id::illegal_operand,
           fmt::format("tload: on {} the stride of a load into boxes is cut to 16 bits, so it must be from 1 "
                       "to 65535, not {}",
                       call.model.profile->name, stride),
           {"store the matrix in narrower blocks, or load its transpose"});
    expect_dense_lines(call, report, view, from);
  }

  void plan(const Call& call, Moves& moves) const override {
    if (ScaleLoad::applies(call)) return ScaleLoad(call).plan(moves);
    const Layout from = layout_of(call.view(src), call[dst]);
    if (from == call[dst].type.layout) return SameLayout(call, call[dst], call.view(src)).plan(moves, true);
    const Shape shape = moved_shape(call);
    if (shape.rows == 0 || shape.cols == 0) return;
    moves.copy_into_lines(region_in(call.view(src), from, stride_of(call.view(src), from), shape),
                          region_of(call[dst]).part({0, 0, shape.rows, shape.cols}));
  }
};

class Store final : public MatrixMove {
 public:
  Store()
      : MatrixMove({.name = "tstore",
                    .forms = {{"Writes a Mat tile to a view of its own layout, on a2a3."}},
                    .roles = {any_shape(in(Space::l1, input("src"))), output("dst", Kind::view)},
                    .attributes = {atomic_attribute()},
                    .pipe = Pipe::mte3,
                    .is_transfer = true},
                   plain_elems) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.has(Trait::stores_mat) ? Types{plain_elems} : Types{{}, plain_elems};
  }

  /// It is judged as a store from the UB is.
  void footprint(const Call& call, Footprint& bytes) const override {
    Moves moves;
    plan(call, moves);
    for (const Flow& copy : moves.copies) {
      const auto runs = [](const Matrix& lines) {
        return Strided{lines.address, lines.cols() * size_of(lines.elem), lines.rows(), lines.line_step()};
      };
      bytes.carries(call[src], runs(copy.from.matrix));
      if (copy.to.is_located()) bytes.global(Use::write, copy.to.buffer, runs(copy.to.matrix));
    }
    for (const Region& place : moves.reads) bytes.matrices.emplace_back(Use::carry, place);
  }

 private:
  void verify_matrices(const Call& call, const Reporter& report) const override {
    const Layout to = layout_of(call.view(dst), call[src]);
    refuse_if(call, call.attributes[0] != 0, "of a Mat tile with an atomic add");
    refuse_if(call, to != call[src].type.layout, "from a Mat tile that is {} to a view that is {}",
              name_of(call[src].type.layout), name_of(to));
    verify_pair(call, call[src], call.view(dst));
    SameLayout(call, call[src], call.view(dst)).verify(report, false);
  }

  void plan(const Call& call, Moves& moves) const override {
    SameLayout(call, call[src], call.view(dst)).plan(moves, false);
  }
};

class Fill final : public MatrixMove {
 public:
  Fill()
      : MatrixMove({.name = "texpands",
                    .forms = {{"Fills a Mat tile with a scalar."}},
                    .roles = {input("scalar", Kind::scalar), in(Space::l1, output("dst"))},
                    .quirks = {"It fills all of a Mat tile, whatever its valid region. A negative i8 leaves "
                               "-1 in every second byte."},
                    .typed = dst,
                    .region = dst,
                    .pipe = Pipe::mte2},
                   vector_elems) {}

 private:
  static Bits value_of(const Call& call) {
    return static_cast<Bits>(call.scalar(src, call[dst].elem()).address);
  }
  static bool is_negative_byte(const Call& call) {
    return call.model.is_device() && call[dst].elem() == Elem::i8 && value_of(call) > 0x7F;
  }

  void verify_matrices(const Call& call, const Reporter& report) const override {
    require_element(call, call.operands[src].elem, call[dst].elem());
    if (is_negative_byte(call) && value_of(call) != 0xFF)
      report_quirk(call, report, "leaves -1 in every second byte of a Mat tile",
                   {"it widens a negative i8 to 16 bits before it repeats it"});
  }

  void plan(const Call& call, Moves& moves) const override {
    const Tile& tile = call[dst];
    moves.shadow_of_fills = call.scalar(src, tile.elem()).shadow;
    // A device widens a byte that may be negative.
    if (call.has_bounds && call.model.is_device() && tile.elem() == Elem::i8)
      moves.shadow_of_fills.mark = with_form(moves.shadow_of_fills.mark, lanes::Form::none);
    if (!call.model.is_device())
      return moves.fill(own_region(call, tile, {0, 0, tile.valid_rows, tile.valid_cols}), value_of(call));
    if (!is_negative_byte(call))
      return moves.fill(run_in(tile, tile.type.rows * tile.type.cols), value_of(call));
    Region pairs = run_in(tile, tile.type.bytes() / 2);
    pairs.matrix.elem = Elem::i16;
    moves.fill(pairs, 0xFF00U | value_of(call));
  }
};

class PadFill final : public MatrixMove {
 public:
  PadFill()
      : MatrixMove(
            {.name = "tfillpad",
             .forms = {{"Zeroes what lies around the valid region of an NZ Mat tile."}},
             .roles = {any_shape(in(Space::l1, input("src"))), in(Space::l1, output("dst"))},
             .attributes = {{"padValue", {"null 0", "zero 1"}, "#pto<pad_value {}>", Stated::never, -1}},
             .quirks =
                 {"On a Mat tile, it never reads src, and leaves the ends of the valid rows as they are."},
             .typed = dst,
             .region = dst,
             .pipe = Pipe::mte2,
             .coded = float8_elems | float4_elems},
            vector_elems) {}

  void spell(CppCall& cpp) const override { cpp.state_types({cpp[dst]}, {}); }

 private:
  void verify_matrices(const Call& call, const Reporter& report) const override {
    const TileType& type = call[dst].type;
    refuse_if(call, type.layout != Layout::nz || type.fractal_bytes != 512,
              "on a Mat tile that is not NZ with fractal=512");
    refuse_if(call, type.pad != Pad::null && type.pad != Pad::zero,
              "on a Mat tile with a pad other than zero");
    if (call[src].address == call[dst].address) return;
    if (call.model.is_device())
      return report_quirk(call, report, "never reads the source of a Mat tile",
                          {"dst keeps its own valid region; pass the same tile as both"});
    require_same_size(call, call[src], call[dst]);
    if (call.shapes_known)
      require_within(call, call[src], {0, 0, call[dst].valid_rows, call[dst].valid_cols});
  }

  void plan(const Call& call, Moves& moves) const override {
    const Tile& tile = call[dst];
    const Region all = region_of(tile);
    const Int rows = std::min(tile.valid_rows, tile.type.rows);
    const Int cols =
        std::min(call.model.is_device() ? round_up(tile.valid_cols, all.matrix.line) : tile.valid_cols,
                 tile.type.cols);
    if (!call.model.is_device() && call[src].address != tile.address)
      moves.copy(region_of(call[src]).part({0, 0, rows, cols}), all.part({0, 0, rows, cols}));
    const bool stays_in_box = call.model.is_device() && tile.type.compact == Compact::pads_to_box;
    moves.fill(all.part({rows, 0, std::min(stays_in_box ? up16(rows) : tile.type.rows, tile.type.rows) - rows,
                         cols}),
               0);
    if (!stays_in_box) moves.fill(all.part({0, cols, tile.type.rows, tile.type.cols - cols}), 0);
  }
};

}  // namespace
}  // namespace mat

void add_mat_accesses(Table& table) {
  add<mat::Load>(table);
  add<mat::Store>(table);
  add<mat::Fill>(table);
  add<mat::PadFill>(table);
}

}  // namespace tilesim::isa
