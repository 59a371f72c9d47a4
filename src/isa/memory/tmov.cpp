// TMOV copies bits.
#include "isa/memory/tmov.hpp"

namespace tilesim::isa {

Move::Move(const Call& call, const Tile& src, const Tile& dst) : src_(src), dst_(dst) {
  const Tile from = src.as_nd();
  const Tile to = dst.as_nd();
  needed_bytes_ = std::min(from.valid_cols, to.valid_cols) * to.elem_bytes();
  const Int rows = needed_bytes_ == 0 ? 0 : std::min(from.valid_rows, to.valid_rows);
  const bool whole_rows = call.model.runs_in_memory() && !dst.is_dn() && to.type.valid_cols == to.type.cols;
  const Int moved_bytes = whole_rows ? to.pitch_bytes() : copied_bytes(call, needed_bytes_);
  from_ = from.rows(rows, moved_bytes);
  to_ = to.rows(rows, moved_bytes);
}

void Move::verify(const Call& call, const Tile& src, const Tile& dst) {
  require_same_size(call, src, dst);
  refuse_if_boxed(call, src);
  refuse_if_boxed(call, dst);
  if (src.is_dn() != dst.is_dn()) refuse_unless_nd(call, src.is_dn() ? src : dst);
  if (!call.model.works_in_ub()) return;
  rule(call, src.type.rows == dst.type.rows && src.type.cols == dst.type.cols,
       "{} ({}x{}) and {} ({}x{}) must have the same physical shape on {}", src, src.type.rows, src.type.cols,
       dst, dst.type.rows, dst.type.cols, call.model.profile->name);
  if (!call.shapes_known || src.is_empty() || dst.is_empty()) return;
  const bool is_one_run = std::min(src.valid_cols, dst.valid_cols) == dst.type.cols &&
                          (dst.type.cols == 1 || std::min(src.valid_rows, dst.valid_rows) == dst.type.rows);
  if (call.model.is_device() && !is_one_run) refuse_unless_nd(call, dst);
}

void Move::footprint(Footprint& bytes) const {
  bytes.copies(src_, from_, dst_, to_, needed_bytes_);
  bytes.allow_in_place(src_, dst_);
}

namespace {

/// ND to NZ: each datablock of a row goes to its own column of boxes.
struct ToFractals {
  ToFractals(const Call& of_call, const Tile& from, const Tile& to)
      : call(of_call),
        src(from),
        dst(to),
        width(datablock_bytes / to.elem_bytes()),
        rows((!call.model.has(Trait::sizes_nz_by_valid) ? dst : src).valid_rows),
        height(round_up(!call.model.has(Trait::sizes_nz_by_valid) ? src.type.rows : dst.valid_rows, 16) +
               (dst.type.compact == Compact::longer_pitch ? 1 : 0)) {}

  void verify() const {
    refuse_if(call, !call.model.has(Trait::moves_to_nz), "from ND to NZ");
    require_same_size(call, src, dst);
    const Elem elem = dst.elem();
    refuse_if(call, is_pair(elem), "of {} to NZ", elem);
    const bool is_taken = elem == Elem::i8 || elem == Elem::i32 || is_float(elem) ||
                          (elem == Elem::u8 && call.model.has(Trait::sizes_nz_by_valid));
    rule(call,
         float8_elems.contains(elem) ||
             (is_taken && TypesByUnit{{}, vector_elems}.on(call.model).taken.contains(elem)),
         "{} cannot be moved to NZ on {}", elem, call.model.profile->name);
    if (!call.shapes_known) return;
    refuse_if(call, dst.is_empty() || src.is_empty(), "to NZ of an empty region");
    refuse_if(call, dst.valid_cols % width != 0, "to NZ of {} columns, which are not whole datablocks,",
              dst.valid_cols);
  }

  /// Calls `visit(from, to)` for each column of boxes.
  template <typename Visit>
  void for_each_column(const Visit& visit) const {
    for (Int box = 0; box < dst.valid_cols / width; ++box)
      visit(Strided{src.address + box * datablock_bytes, datablock_bytes, rows, src.pitch_bytes()},
            Strided{dst.address + box * height * datablock_bytes, datablock_bytes, rows, datablock_bytes});
  }

  const Call& call;
  const Tile& src;
  const Tile& dst;
  Int width;
  Int rows;
  Int height;
};

/// ND to ZN: each strip of rows is transposed, so that a column of it fills a datablock.
struct ToColumns {
  void verify(const Reporter& report) const {
    refuse_if(call, !call.model.has(Trait::shuffles), "from ND to ZN");
    require_same_size(call, src, dst);
    if (!call.shapes_known) return;
    refuse_if(call, dst.valid_rows % height != 0 || dst.valid_cols % box_lines != 0,
              "to ZN of {}x{} elements, which are not whole boxes,", dst.valid_rows, dst.valid_cols);
    if (!dst.is_empty() && source().pitch != src.pitch_bytes())
      report_quirk(call, report, "takes the valid width of dst for the pitch of src",
                   {fmt::format("give {} exactly {} physical columns", src, dst.valid_cols)});
  }
  [[nodiscard]] Span source() const {
    return src.span(1, dst.valid_cols)
        .with_rows(dst.valid_rows, call.model.is_device() ? dst.valid_row_bytes() : src.pitch_bytes());
  }
  void footprint(Footprint& bytes) const {
    source().pitch == src.pitch_bytes() ? void(bytes.reads(src, bytes_of(source())))
                                        : bytes.reads_astray(src, bytes_of(source()));
    bytes.writes(dst, {dst.address, dst.valid_rows * dst.valid_row_bytes()});
  }
  void run(VectorUnit& unit) const {
    for (Int row = 0; row < dst.valid_rows; row += height)
      unit.copy(span_of(dst, {dst.address + row * dst.valid_row_bytes(), datablock_bytes, dst.valid_cols,
                              datablock_bytes}),
                source().part(row, 0, height, dst.valid_cols).transposed());
  }

  const Call& call;
  const Tile& src;
  const Tile& dst;
  Int height = datablock_bytes / dst.elem_bytes();
};

class TileMove final : public Instruction {
 public:
  enum Operands : std::size_t { src, dst };

  TileMove()
      : Instruction({.name = "tmov",
                     .forms = {{"Copies src."}},
                     .roles = {input("src"), output("dst")},
                     .quirks = {copies_whole_blocks},
                     .region = dst,
                     .coded = code_elems | float4_elems,
                     .computes = false,
                     .counts_bytes_in_cpp = true,
                     .has_further_operands = true}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return {TypesByUnit{vector_elems, vector_elems}.on(model).taken,
            model.works_in_ub() ? wide_elems : ElemSet{}};
  }

  void verify(const Call& call, const Reporter& report) const override {
    if (makes_columns(call)) return ToColumns{call, call[src], call[dst]}.verify(report);
    if (makes_fractals(call)) return ToFractals(call, call[src], call[dst]).verify();
    Move::verify(call, call[src], call[dst]);
  }
  void footprint(const Call& call, Footprint& bytes) const override {
    if (makes_columns(call)) return ToColumns{call, call[src], call[dst]}.footprint(bytes);
    if (!makes_fractals(call)) return Move(call, call[src], call[dst]).footprint(bytes);
    ToFractals(call, call[src], call[dst]).for_each_column([&](const Strided& from, const Strided& to) {
      bytes.copies(call[src], from, call[dst], to, datablock_bytes);
    });
  }
  void body(const Call& call, Context& ctx) const override {
    if (makes_columns(call)) return ToColumns{call, call[src], call[dst]}.run(ctx.unit);
    if (!makes_fractals(call)) return Move(call, call[src], call[dst]).run(ctx.unit);
    ToFractals(call, call[src], call[dst]).for_each_column([&](const Strided& from, const Strided& to) {
      ctx.unit.copy(span_of(call[dst], to), span_of(call[src], from));
    });
  }

  void check_for(Ptoas& ptoas) const override { ptoas.tells_signs_apart = false; }

 private:
  static bool makes_columns(const Call& call) {
    return call[src].type.layout == Layout::nd && call[dst].type.layout == Layout::zn;
  }
  static bool makes_fractals(const Call& call) {
    return call[src].type.layout == Layout::nd && call[dst].type.layout == Layout::nz;
  }
};

}  // namespace

void add_moves(Table& table) { add<TileMove>(table); }

}  // namespace tilesim::isa
