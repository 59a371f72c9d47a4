// TEXTRACT, TINSERT, TCONCAT and TTRANS move rectangles.
#include "isa/rearrange/rearranging.hpp"

namespace tilesim::isa {
namespace windows {
namespace {

/// TEXTRACT and TINSERT: a small tile, and a window of its valid shape in a large one.
class Window final : public Rearranging {
 public:
  enum Operands : std::size_t { src, row, col, dst };

  Window(std::string_view mnemonic, bool extracts)
      : Rearranging({.name = mnemonic,
                     .forms = {{extracts ? "Copies the window of src that starts at row and col."
                                         : "Copies src into dst, at row and col."}},
                     .roles = {extracts ? any_shape(input("src")) : input("src"),
                               holding(Elem::i64, input("row", Kind::index)),
                               holding(Elem::i64, input("col", Kind::index)),
                               extracts ? output("dst") : any_shape(output("dst"))},
                     .region = extracts ? dst : src,
                     .coded = code_elems | float4_elems,
                     .computes = false,
                     .counts_bytes_in_cpp = true,
                     .inserts = !extracts,
                     .reads_its_output = !extracts,

                     .takes_shape = extracts,
                     .has_further_operands = true},
                    any_vector_type) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    const Types all = Rearranging::listed_types(model);
    if (model.has(Trait::windows_in_blocks) || (!model.is_device() && region == dst)) return all;
    return {all.taken.without(Elem::u8).without(Elem::i16).without(Elem::u16).without(Elem::u32),
            all.refused};
  }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    if (call.is_from_cpp && is_pair(call[src].elem()) && region != dst)
      refuse(call, fmt::format("of {} in C++", call[src].elem()),
             "move the bytes through uint8_t tiles at the same addresses");
    if (is_between_fractals(call)) return verify_fractals(call);
    verify_tiles(call);
    require_same_type(call, call[src], call[dst]);
    const Tile& small = call[region];
    const Tile& large = call[region == dst ? src : dst];
    const bool in_blocks = call.model.has(Trait::windows_in_blocks) && call.model.is_device();
    rule(call, small.type.rows <= large.type.rows && small.type.cols <= large.type.cols,
         "{} must be physically no larger than {}", small, large);
    rule(call, call.model.is_device() || !call.model.works_in_ub() || region == dst,
         "by the manual a2a3 inserts no Vec tile into another");
    if (!is_single(call)) {
      rule(call, !in_blocks || call.model.works_in_ub() || region == dst || small.type.valid_cols != dynamic,
           "{} must have a static valid width", small);
      rule(call,
           !in_blocks || small.elem_bytes() > 1 ||
               (small.type.valid_cols != dynamic && small.type.valid_cols % 2 == 0),
           "the 8-bit {} must have a static, even valid width", small);
    }
    if (!call.shapes_known) return;
    require_window(call);
    rule(call,
         !call.model.runs_in_memory() || is_single(call) ||
             offset(call, col) * small.elem_bytes() % datablock_bytes == 0,
         "column {} does not start on a 32-byte boundary", offset(call, col));
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (is_between_fractals(call))
      return for_each_strip(call, [&](const Strided& from, const Strided& to) {
        bytes.carries(call[src], from), bytes.writes(call[dst], to);
      });
    const Span from = part_of(call, src);
    const Span to = part_of(call, dst);
    if (from.empty()) return;
    if (is_single(call)) bytes.runs_between_vector_flags();
    bytes.carries(call[src], bytes_of(from));
    bytes.writes(call[dst], bytes_of(to));
    if (from.address == to.address && (from.pitch == to.pitch || from.rows == 1))
      bytes.allow_overlap(call[src], call[dst]);
  }

  void body(const Call& call, Context& ctx) const override {
    if (!is_between_fractals(call)) return ctx.unit.copy(part_of(call, dst), part_of(call, src));
    for_each_strip(call, [&](const Strided& from, const Strided& to) {
      ctx.unit.copy(span_of(call[dst], to), span_of(call[src], from));
    });
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.refuses(short_elems | word_elems, region == dst ? short_elems | word_elems : short_elems);
    if (region == dst) ptoas.wants_extract_to_fit();
  }

  void add_results(Standalone& alone) const override {
    const Call& call = alone.call;
    const auto rest = [&](Int extent, std::size_t role) {
      return std::max<Int>(extent - std::max<Int>(call.integer(role), 0), 1);
    };
    const Shape valid = region == dst ? alone.choices.valid.value_or(Shape{rest(call[src].valid_rows, row),
                                                                           rest(call[src].valid_cols, col)})
                                      : alone.chosen_shape();
    // The device would write into the padding, which the caller knows nothing of.
    require(region == dst || call.integer(col) <= valid.cols - call[src].valid_cols, Id::bad_input,
            "tinsert: from column {} on, src overhangs dst", call.integer(col));
    alone.set_result(alone.shaped(call[src].elem(), valid));
  }

 private:
  static Int offset(const Call& call, std::size_t role) {
    return static_cast<Int>(low_bits(call.operands[role].scalar, 16));
  }
  static bool is_between_fractals(const Call& call) {
    return call[src].type.layout == Layout::nz && call[dst].type.layout == Layout::nz;
  }
  void verify_fractals(const Call& call) const {
    const Tile& small = call[region];
    const Tile& large = call[region == dst ? src : dst];
    refuse_if(call, !call.model.has(Trait::shuffles), "between NZ tiles");
    require_type(call, call[src]);
    require_same_type(call, call[src], call[dst]);
    refuse_if(call, small.type.compact != Compact::no || large.type.compact != Compact::no,
              "of a compact NZ tile");
    if (!call.shapes_known) return;
    refuse_if(call, small.valid_rows == 1 && small.valid_cols == 1, "of one element between NZ tiles");
    require_window(call);
    rule(call, offset(call, col) * small.elem_bytes() % datablock_bytes == 0,
         "column {} does not start on a 32-byte boundary", offset(call, col));
  }
  void require_window(const Call& call) const {
    const Tile& small = call[region];
    const Tile& large = call[region == dst ? src : dst];
    rule(call,
         offset(call, row) + small.valid_rows <= large.type.rows &&
             offset(call, col) + small.valid_cols <= large.type.cols,
         "{}x{} elements at [{}, {}] do not lie within {}", small.valid_rows, small.valid_cols,
         offset(call, row), offset(call, col), large);
  }
  /// Calls `visit(from, to)` with a run for each column of boxes.
  template <typename Visit>
  void for_each_strip(const Call& call, const Visit& visit) const {
    const auto strips = [&](std::size_t role) {
      const Tile& tile = call[role];
      return Strided{role == region ? tile.address : tile.matrix().at(offset(call, row), offset(call, col)),
                     call[region].valid_rows * datablock_bytes,
                     ceil_div(call[region].valid_row_bytes(), datablock_bytes),
                     tile.type.rows * datablock_bytes};
    };
    if (!call[region].is_empty()) visit(strips(src), strips(dst));
  }
  [[nodiscard]] bool is_single(const Call& call) const {
    return call[region].type.valid_rows == 1 && call[region].type.valid_cols == 1;
  }
  [[nodiscard]] Span part_of(const Call& call, std::size_t role) const {
    const Span small = call[region].valid_span();
    return role == region
               ? small
               : call[role].span(1, 1).part(offset(call, row), offset(call, col), small.rows, small.cols);
  }
};

class Concatenate final : public Rearranging {
 public:
  enum Operands : std::size_t { a, b, dst };

  Concatenate()
      : Rearranging({.name = "tconcat",
                     .forms = {{"Joins each row of a to the same row of b."}},
                     .roles = {input("a"), input("b"), any_width(output("dst"))},
                     .quirks = {copies_whole_blocks},
                     .region = dst,
                     .computes = false},
                    {vector_elems, wider_elems, {}, narrow_elems}) {}

  void verify(const Call& call, const Reporter& report) const override {
    verify_tiles(call);
    for (const std::size_t role : {a, b}) {
      require_same_type(call, call[dst], call[role]);
      expect_same_extents(call, report, call[dst], call[role], Axes::rows);
    }
    if (!call.shapes_known || call[dst].is_empty()) return;
    refuse_if(call, call[a].valid_cols == 0 || call[b].valid_cols == 0, "with a source of no columns");
    const Int both = call[a].valid_cols + call[b].valid_cols;
    rule(call, both <= call[dst].type.cols, "{} does not have the {} columns of its sources", call[dst],
         both);
    if (!call.model.works_in_ub() && both != call[dst].valid_cols && !report.repeats(Id::shape_mismatch)) {
      report(Id::shape_mismatch,
             fmt::format("tconcat writes the {} valid columns of its sources, but {} has {}", both, call[dst],
                         call[dst].valid_cols),
             {"only the vendor's debug build refuses this; the device does not read the valid width of dst",
              fmt::format("give dst {} valid columns", both)});
    }
    refuse_if(call,
              call.model.runs_in_registers() && call[dst].elem_bytes() == 2 &&
                  call[dst].type.rows * call[dst].type.cols > 65536,
              "into more than 65536 16-bit elements");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call[dst].is_empty()) return;
    for (const std::size_t role : {a, b}) {
      const Span to = place_of(call, role);
      bytes.carries(call[role], bytes_of(call[role].span(to.rows, to.cols)));
      bytes.writes(call[dst], bytes_of(to));
    }
    if (!call.model.runs_in_memory() || call[a].valid_row_bytes() % datablock_bytes == 0) return;
    bytes.runs_between_vector_flags();
    bytes.waits_for |= pipe_set(Pipe::mte2);
  }

  void body(const Call& call, Context& ctx) const override {
    if (call[dst].is_empty()) return;
    for (const std::size_t role : {a, b})
      ctx.unit.copy(place_of(call, role), call[role].span(call[dst].valid_rows, place_of(call, role).cols));
  }

  void add_results(Standalone& alone) const override {
    const Call& call = alone.call;
    alone.set_result(
        alone.shaped(call[a].elem(), {call[a].valid_rows, call[a].valid_cols + call[b].valid_cols}));
  }

 private:
  static Span place_of(const Call& call, std::size_t role) {
    const bool in_blocks = role == a || call[a].valid_row_bytes() % datablock_bytes == 0;
    const Int cols = in_blocks ? copied_bytes(call, call[role].valid_row_bytes()) / call[role].elem_bytes()
                               : call[role].valid_cols;
    return call[dst].valid_span().columns(role == a ? 0 : call[a].valid_cols, cols);
  }
};

class Transpose final : public Rearranging {
 public:
  enum Operands : std::size_t { src, tmp, dst };

  Transpose()
      : Rearranging({.name = "ttrans",
                     .forms = {{"Transposes src."}},
                     .roles = {input("src"), tmp_role, any_shape(output("dst"))},
                     .quirks = {copies_whole_blocks},
                     .coded = code_elems,
                     .computes = false},
                    any_vector_type) {}

  void verify(const Call& call, const Reporter& /*report*/) const override {
    const Tile& from = call[src];
    verify_tiles(call);
    require_same_size(call, from, call[dst]);
    const TileType& indexed = from.type.rows < from.type.cols ? call[dst].type : from.type;
    rule(call,
         !call.model.runs_in_registers() || from.elem_bytes() == 4 || indexed.rows * indexed.cols <= 65536,
         "8- and 16-bit tiles may have at most 65536 elements here");
    if (!call.shapes_known) return;
    refuse_if(call, from.is_empty(), "of an empty region");
    refuse_if(call, uses_tmp(call) && (from.valid_rows > 255 * step(call) || from.valid_row_bytes() > 8160),
              "of more than 255 boxes in one direction");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Tile& from = call[src];
    bytes.reads_region(from, from.valid_rows, uses_tmp(call) ? turned(call).rows : from.valid_cols);
    bytes.writes(call[dst], bytes_of(written(call)));
    if (is_scalar_loop(call)) {
      bytes.model_overlap(from, call[dst]);
      bytes.runs_between_vector_flags();
    }
    if (!uses_tmp(call)) return;
    if (turned(call).cols > from.valid_rows)
      bytes.peeks(hidden_scratch(), {0, up32(from.valid_row_bytes())}).may_race = false;
    bytes.writes(call[tmp], bytes_of(turned(call)));
    bytes.allow_overlap(from, call[dst]);
    for (const std::size_t role : {src, tmp, dst}) bytes.allow_overlap(hidden_scratch(), call[role]);
  }

  void body(const Call& call, Context& ctx) const override {
    const Span from = call[src].valid_span();
    if (is_scalar_loop(call) && ctx.operands_overlap) {
      const Span to = written(call).transposed();
      for (Int row = 0; row < from.rows; ++row) {
        for (Int col = 0; col < from.cols; ++col)
          ctx.unit.move(to.address_of(row, col), from.address_of(row, col), size_of(from.elem));
      }
      return;
    }
    if (!uses_tmp(call)) {
      const Span held = ctx.unit.reg("rows", from.elem, from.cols, from.rows);
      ctx.unit.copy(held, from);
      return ctx.unit.copy(written(call), held.transposed());
    }
    // The rows that fill up the last box come from UB address 0.
    const Span boxes = turned(call);
    const Span held = ctx.unit.reg("rows", from.elem, boxes.rows, boxes.cols);
    ctx.unit.copy(held.part(0, 0, from.rows, held.cols), from);
    ctx.unit.copy(held.part(from.rows, 0, held.rows - from.rows, held.cols),
                  {"ub", from.elem, 0, held.cols, held.rows, 0});
    ctx.unit.copy(boxes, held.transposed());
    ctx.unit.copy(written(call), boxes);
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants(ptoas[dst].elem == ptoas[src].elem, "wants equal element types");
  }

  void add_results(Standalone& alone) const override {
    const Tile& from = alone.source();
    alone.set_result(
        nd_tile(from.elem(), {from.valid_cols, from.valid_rows}, {from.type.cols, from.type.rows}));
  }

 private:
  static Int step(const Call& call) { return call[src].elem_bytes() == 1 ? 32 : 16; }
  static bool uses_tmp(const Call& call) {
    return call.model.runs_in_memory() && call[dst].type.cols % step(call) == 0;
  }

  static bool is_scalar_loop(const Call& call) { return call.model.runs_in_memory() && !uses_tmp(call); }
  static Span turned(const Call& call) {
    const Tile& from = call[src];
    const Int cols = round_up(from.valid_rows, step(call));
    return {"tmp",
            from.elem(),
            call[tmp].address,
            cols,
            up32(from.valid_row_bytes()) / from.elem_bytes(),
            cols * from.elem_bytes()};
  }

  static Span written(const Call& call) {
    const Tile& from = call[src];
    return call[dst].span(
        from.valid_cols, round_up(from.valid_rows, uses_tmp(call) ? datablock_bytes / from.elem_bytes() : 1));
  }
};

}  // namespace
}  // namespace windows

void add_windows(Table& table) {
  add<windows::Window>(table, "textract", true);
  add<windows::Window>(table, "tinsert", false);
  add<windows::Concatenate>(table);
  add<windows::Transpose>(table);
}

}  // namespace tilesim::isa
