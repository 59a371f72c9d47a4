// TGATHER, TGATHERB and TSCATTER move the elements that indices, a pattern or a compare choose.
#include "isa/memory/tmov.hpp"
#include "isa/rearrange/indices.hpp"
#include "isa/rearrange/rearranging.hpp"

namespace tilesim::isa {
namespace gathers {
namespace {

std::string window_text(const Tile& tile) {
  const Strided runs = tile.window.merged();
  if (runs.count == 1) return to_string(runs.hull());
  return fmt::format("only {} bytes of each row from {} on, and an index counts {} elements for a row",
                     runs.bytes, runs.start, tile.type.cols);
}

void wants_every_column(const Ptoas& ptoas, std::size_t role) {
  ptoas.wants(at_least(ptoas[role].valid_cols, ptoas[role].cols),
              "wants every column of dst and idx to be valid");
}

void wants_room_to_scatter(const Ptoas& ptoas, const TileType& from, const TileType& to) {
  ptoas.wants(at_least(to.valid_rows, from.valid_rows) && at_least(to.valid_cols, from.valid_cols),
              "wants the valid region of dst to be no smaller than that of src");
}

/// An instruction whose indices give one address for each lane of a region.
class Indexed : public Rearranging {
 public:
  enum Operands : std::size_t { src, idx, tmp, dst };
  using Rearranging::Rearranging;

  void follow_indices(Context& ctx, Footprint& bytes) const override {
    const Call& call = ctx.call;
    const Tile& table = call[table_role()];
    if (indices(call).empty()) return;
    const Choice choice = choice_of(ctx);
    check_indices(ctx, choice);
    const Range reach = {table.address + choice.hull().begin, table.address + choice.hull().end};
    if (!table.window.holds(reach) || choice.index_bits > static_cast<Bits>(ctx.ub.size()))
      report_strays(ctx);
    bytes.listed(table_role() == src ? Use::read : Use::write, &table, choice.runs(table.address));
  }

  void fence_padding(Call& call) const override {
    Tile& table = call.operands[table_role()].tile;
    table.window = table.rows(table.valid_rows, round_up(table.valid_row_bytes(), moved_bytes(call)));
  }

 protected:
  [[nodiscard]] virtual std::size_t table_role() const { return src; }
  /// The indices that are used.
  [[nodiscard]] virtual Span indices(const Call& call) const = 0;
  [[nodiscard]] virtual Int moved_bytes(const Call& call) const { return call[dst].elem_bytes(); }
  [[nodiscard]] virtual Addressing addressing(const Call& call) const { return {moved_bytes(call)}; }
  virtual void check_indices(Context& /*ctx*/, const Choice& /*choice*/) const {}
  [[nodiscard]] Choice choice_of(Context& ctx) const {
    return {ctx.unit, indices(ctx.call), addressing(ctx.call), moved_bytes(ctx.call)};
  }

  void report_strays(Context& ctx) const {
    const Call& call = ctx.call;
    const Tile& table = call[table_role()];
    for_each_lane(ctx, [&](Int row, Int col, Int address) {
      const Range range = {address, address + moved_bytes(call)};
      const Bits index = ctx.unit.at(indices(call), row, col);
      const bool is_huge = index > static_cast<Bits>(ctx.ub.size());
      if ((table.window.holds(range) && !is_huge) || ctx.report.repeats(Id::stray_index)) return;
      ctx.report(
          Id::stray_index,
          fmt::format("{}: element [{}, {}] of {} points outside {}", name, row, col, call[idx], table),
          {fmt::format("it is {}{}, which reaches UB bytes {}; the tile has {}", index,
                       address - table.address < static_cast<Int>(index) ? " and wraps at 32 bits" : "",
                       to_string(range), window_text(table))});
    });
  }

  template <typename Visit>
  void for_each_lane(Context& ctx, const Visit& visit) const {
    const Span all = indices(ctx.call);
    const Addressing way = addressing(ctx.call);
    for (Int row = 0; row < all.rows; ++row) {
      for (Int col = 0; col < all.cols; ++col)
        visit(row, col, ctx.call[table_role()].address + way.offset(ctx.unit.at(all, row, col), col));
    }
  }

  /// Moves each chosen piece to or from its lane's place in `own`.
  void move_all(Context& ctx, const Tile& own) const {
    const Int size = moved_bytes(ctx.call);
    const Span all = indices(ctx.call);
    if (all.empty()) return;
    const VectorUnit::Setup& setup = ctx.unit.setup();
    if (setup.loops != nullptr && !setup.follows_bounds() && ctx.unit.mark_of(all) == 0) {
      const Choice choice = choice_of(ctx);
      if (Touches* const touches = ctx.ub.recorder) {
        const bool gathers = table_role() == src;
        for (const Range run : choice.runs(ctx.call[table_role()].address))
          (gathers ? touches->reads : touches->writes).assign(run);
        for_each_run(own.rows(all.rows, all.cols * size),
                     [&](Range run) { (gathers ? touches->writes : touches->reads).assign(run); });
      }
      for (std::uint8_t* const plane :
           {ctx.ub.image().data(), setup.follows_marks ? ctx.ub.marks() : nullptr}) {
        if (plane != nullptr)
          choice.move(plane + ctx.call[table_role()].address, plane + own.address, own.pitch_bytes(),
                      table_role() == src);
      }
      return;
    }
    // An overlap may change an index after it was checked.
    for_each_lane(ctx, [&](Int row, Int col, Int address) {
      require(address >= 0 && address + size <= ctx.ub.size(), Id::out_of_range, "{}: an index leaves the UB",
              name);
      const Int place = own.address + row * own.pitch_bytes() + col * size;
      const bool gathers = table_role() == src;
      ctx.unit.move(gathers ? place : address, gathers ? address : place, size,
                    ctx.unit.mark_of(all.part(row, col, 1, 1)));
    });
    // A device may have written any other element instead.
    const lanes::Mark open = table_role() == dst && ctx.follows_bounds() ? ctx.unit.mark_of(all) : 0;
    if (open != 0) for_each_run(ctx.call[dst].window, [&](Range run) { ctx.ub.set_mark(run, open); });
  }
};

class Gather final : public Indexed {
 public:
  Gather()
      : Indexed(
            {.name = "tgather",
             .forms = {{.summary = "Reads src at each flat index.", .mode = "index", .is_usual = true}},
             .roles = {any_shape(input("src")), integers(Elem::i32, input("idx")), tmp_role, output("dst")},
             .quirks = {"On the Kirin profiles, it writes nothing for 8-bit data by index."},
             .region = dst,
             .coded = float8_elems,
             .computes = false,
             .follows_indices = true},
            {wider_elems, vector_elems}) {}

  void verify(const Call& call, const Reporter& report) const override {
    verify_tiles(call);
    require_same_type(call, call[src], call[dst]);
    const Int size = call[dst].elem_bytes();
    const Elem index = call[idx].elem();
    rule(call, is_index_type(index, 4) || (!call.model.works_in_ub() && is_index_type(index, 2)),
         "{} cannot hold {}", call[idx], index);
    refuse_if(call, size != 2 && size_of(index) != (size == 1 ? 2 : 4), "of {} by {} indices",
              call[dst].elem(), index);
    expect_same_extents(call, report, call[dst], call[idx]);
    if (call.model.works_in_ub()) require_same_type(call, call[idx], call[tmp]);
    if (is_idle(call))
      report_quirk(call, report, "compiles but writes nothing for 8-bit data",
                   {"convert the data to f16 first"});
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Span all = indices(call);
    if (all.empty()) return;
    bytes.reads_region(call[idx], all.rows, all.cols);
    if (uses_tmp(call)) bytes.writes(call[tmp], bytes_of(offsets(call)));
    bytes.writes(call[dst], call[dst].valid_bytes());
    if (call[idx].elem_bytes() == call[dst].elem_bytes()) bytes.allow_in_place(call[idx], call[dst]);
  }

  void body(const Call& call, Context& ctx) const override {
    const Span all = indices(call).as(Elem::u32);
    if (uses_tmp(call)) ctx.unit.map(lanes::Op::add, offsets(call), all, all);
    move_all(ctx, call[dst]);
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    return {call[idx].type, call.model.works_in_ub()};
  }

  void check_for(Ptoas& ptoas) const override {
    check_gather_for(ptoas);
    for (const std::size_t role : {dst, idx}) wants_every_column(ptoas, role);
  }

  [[nodiscard]] Elem operand_elem(std::size_t role, Elem main, std::optional<Elem> given) const override {
    return Indexed::operand_elem(
        role, main, role == idx && size_of(main) == 1 && (!given || is_float(*given)) ? Elem::i16 : given);
  }

  void add_results(Standalone& alone) const override {
    alone.set_result(alone.like(alone.call[idx], alone.source().elem()));
  }

 private:
  static bool is_idle(const Call& call) {
    return !call.model.has(Trait::full_gather) && call.model.is_device() && call[dst].elem_bytes() == 1;
  }
  static bool uses_tmp(const Call& call) {
    return call.model.runs_in_memory() && call[dst].elem_bytes() == 2;
  }
  static Span offsets(const Call& call) {
    return {"tmp",
            Elem::u32,
            call[tmp].address,
            call[dst].valid_cols,
            call[dst].valid_rows,
            4 * call[dst].type.cols};
  }
  [[nodiscard]] Span indices(const Call& call) const override {
    return call[idx].span(is_idle(call) ? 0 : call[dst].valid_rows, call[dst].valid_cols);
  }
};

class GatherBlocks final : public Indexed {
 public:
  GatherBlocks()
      : Indexed({.name = "tgatherb",
                 .forms = {{"Reads a block of 32 bytes from src at each byte offset."}},
                 .roles = {any_shape(input("src")),
                           holding(Elem::u32, any_width(input("offsets"))),
                           {},
                           output("dst")},
                 .quirks = {"It moves 32 bytes for each offset, not one element."},
                 .typed = dst,
                 .region = dst,
                 .computes = false,
                 .follows_indices = true},
                any_vector_type) {}

  void verify(const Call& call, const Reporter& /*report*/) const override {
    verify_tiles(call);
    rule(call, is_index_type(call[idx].elem(), 4), "{} must hold 32-bit integers, not {}", call[idx],
         call[idx].elem());
    if (!call.shapes_known || call[dst].is_empty() || !call.model.is_device()) return;
    const Tile& to = call[dst];
    refuse_if(call, to.valid_row_bytes() % datablock_bytes != 0, "of rows that are not whole 32-byte blocks");
    refuse_if(call, call.model.works_in_ub() && to.valid_rows > 1 && to.valid_row_bytes() % repeat_bytes != 0,
              "of several rows that are not multiples of 256 bytes");
    refuse_if(call, call.model.has_short_registers() && to.valid_cols > call.lanes(to.elem()),
              "of rows longer than a register");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Span all = indices(call);
    if (all.empty()) return;
    bytes.reads_region(call[idx], all.rows, all.cols);
    bytes.writes(call[dst], call[dst].rows(all.rows, all.cols * moved_bytes(call)));
  }

  void body(const Call& call, Context& ctx) const override {
    if (call.model.is_device() && !call[dst].is_empty() && !ctx.report.has_made(Id::device_quirk, name)) {
      const Span offsets = indices(call);
      Notes notes;
      if (offsets.cols > 1)
        notes.push_back(fmt::format(
            "element [0, 1] of {}: the device takes byte {} of {}, the manual byte {}", call[dst],
            ctx.unit.at(offsets) + call[dst].elem_bytes(), call[src], ctx.unit.at(offsets, 0, 1)));
      ctx.report.note(
          Id::device_quirk,
          "tgatherb takes one offset for each 32-byte block, where the manual takes one for each element",
          notes, name);
    }
    move_all(ctx, call[dst]);
  }

  void check_for(Ptoas& ptoas) const override { ptoas.tells_signs_apart = false; }

  void add_results(Standalone& alone) const override {
    const Call& call = alone.call;
    const Int per_offset = call.model.is_device() ? datablock_bytes / call[src].elem_bytes() : 1;
    alone.set_result(nd_tile(call[src].elem(), {call[idx].valid_rows, call[idx].valid_cols * per_offset}));
  }

 private:
  [[nodiscard]] Int moved_bytes(const Call& call) const override {
    return call.model.is_device() ? datablock_bytes : call[dst].elem_bytes();
  }
  [[nodiscard]] Span indices(const Call& call) const override {
    return call[idx].span(call[dst].valid_rows, round_up(call[dst].valid_row_bytes() / moved_bytes(call),
                                                         call.model.runs_in_memory() ? 8 : 1));
  }
  [[nodiscard]] Addressing addressing(const Call& /*call*/) const override { return {}; }
  void check_indices(Context& ctx, const Choice& choice) const override {
    for (const std::int32_t offset : choice.offsets)
      refuse_if(ctx.call, ctx.call.model.is_device() && offset % datablock_bytes != 0,
                "with the offset {}, which is no multiple of 32,", static_cast<std::uint32_t>(offset));
  }
};

Span whole(const Tile& tile) { return tile.span(tile.type.rows, tile.type.cols); }

class Scatter final : public Indexed {
 public:
  Scatter()
      : Indexed(
            {.name = "tscatter",
             .forms = {{.summary = "Zeroes the result, and writes each element of src at its flat index.",
                        .mode = "index",
                        .is_usual = true}},
             .roles =
                 {any_shape(input("src")), holding(Elem::i32, input("idx")), {}, any_shape(output("dst"))},
             .quirks = {"By index, it counts elements from the start of dst, and zeroes all of dst first."},
             .region = idx,
             .computes = false,
             .follows_indices = true,
             .takes_shape = true},
            any_vector_type) {}

  void verify(const Call& call, const Reporter& report) const override {
    verify_tiles(call);
    require_same_type(call, call[src], call[dst]);
    rule(call, is_index_type(call[idx].elem(), call[src].elem_bytes() >= 4 ? 4 : 2),
         "{} data does not go with {} indices", call[src].elem(), call[idx].elem());
    if (call.shapes_known && !call[idx].is_empty() && !has_same_region(call[idx], call[src]))
      report_shape_mismatch(call, report, call[idx], call[src],
                            "the device does not read the valid region of src");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call.model.runs_in_memory()) bytes.runs_between_vector_flags();
    if (call.model.is_device()) bytes.writes(call[dst], bytes_of(whole(call[dst])));
    bytes.reads(call[idx], call[idx].valid_bytes());
    bytes.reads_region(call[src], call[idx].valid_rows, call[idx].valid_cols);
  }

  void body(const Call& call, Context& ctx) const override {
    if (call.model.is_device()) {
      note_flat_indices(ctx);
      ctx.unit.fill(whole(call[dst]), 0);
    }
    move_all(ctx, call[src]);
    if (!call.model.runs_in_registers() || !ctx.has_yet_to_report(Assumption::last_duplicate)) return;
    if (indices(call).empty()) return;
    const Choice choice = choice_of(ctx);
    Int bytes = 0;
    for (const Range run : choice.runs(0)) bytes += run.size();
    if (bytes < length(choice.offsets) * moved_bytes(call)) ctx.assume(Assumption::last_duplicate);
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.tells_signs_apart = false;
    ptoas.wants(same_valid(ptoas[src], ptoas[idx]) || !is_static(ptoas[src]) || !is_static(ptoas[idx]),
                "wants equal valid regions in src and idx");
    wants_room_to_scatter(ptoas, ptoas[src], ptoas[dst]);
  }

  [[nodiscard]] Elem operand_elem(std::size_t role, Elem main, std::optional<Elem> given) const override {
    const Int bytes = size_of(main) >= 4 ? 4 : 2;
    return role != idx                        ? main
           : given == unsigned_of_size(bytes) ? unsigned_of_size(bytes)
                                              : signed_of_size(bytes);
  }

  void add_results(Standalone& alone) const override {
    alone.set_result(
        alone.shaped(alone.source().elem(), alone.choices.valid.value_or(valid_shape(alone.source()))));
  }

 private:
  void note_flat_indices(Context& ctx) const {
    if (ctx.report.has_made(Id::device_quirk, name)) return;
    const Tile& to = ctx.call[dst];
    Notes notes;
    const Span all = indices(ctx.call);
    for (Int i = 0; i < all.rows * all.cols && notes.empty(); ++i) {
      const auto [row, col] = std::div(i, all.cols);
      const Bits index = ctx.unit.at(all, row, col);
      const std::string by_device = to.position_of(to.address + addressing(ctx.call).offset(index, col));
      if (const std::string by_manual = fmt::format("[{}, {}]", index, col); by_manual != by_device)
        notes.push_back(fmt::format("element [{}, {}]: the device puts it at {} of {}, the manual at {}", row,
                                    col, by_device, to, by_manual));
    }
    ctx.report.note(Id::device_quirk,
                    "tscatter zeroes all of dst and takes flat indices, where the manual takes row numbers",
                    notes, name);
  }

  [[nodiscard]] std::size_t table_role() const override { return dst; }
  [[nodiscard]] Span indices(const Call& call) const override { return call[idx].valid_span(); }
  [[nodiscard]] Addressing addressing(const Call& call) const override {
    const bool has_sign = call.model.works_in_ub() && call[idx].elem() == Elem::i16;
    return call.model.is_device() ? Addressing{moved_bytes(call), 0, has_sign}
                                  : Addressing{call[dst].pitch_bytes(), moved_bytes(call), has_sign};
  }
};

/// A pattern selects the positions `step * k + first`.
class Patterned : public Rearranging {
 public:
  enum Operands : std::size_t { src, dst };

  Patterned(std::string_view mnemonic, std::string summary, Role result, const TypesByUnit& listed)
      : Rearranging(
            {.name = mnemonic,
             .forms = {{std::move(summary), "pattern"}},
             .roles = {input("src"), result},
             .attributes = {{.name = "maskPattern",
                             .choices = {"P0101", "P1010", "P0001", "P0010", "P0100", "P1000", "P1111"},
                             .in_ir = "#pto.mask_pattern<{}>",
                             .stated = Stated::always,
                             .is_required = true},
                            {"axis", {"row", "col"}, "\"{}\"", Stated::always}},
             .computes = false,
             .has_attributes_inside = true},
            listed) {}

  void check_for(Ptoas& ptoas) const override {
    ptoas.tells_signs_apart = false;
    ptoas.wants(ptoas.states(1), "wants the axis", "add , \"row\" behind the source's type");
  }

 protected:
  static Int step(const Call& call) { return call.attributes[0] < 2 ? 2 : call.attributes[0] < 6 ? 4 : 1; }
  static Int first(const Call& call) {
    return (call.attributes[0] - (call.attributes[0] < 2 ? 0 : 2)) % step(call);
  }
  static bool goes_down(const Call& call) { return call.attributes[1] != 0; }
};

class GatherByPattern final : public Patterned {
 public:
  GatherByPattern()
      : Patterned("tgather", "Packs the columns that a pattern selects.", output("dst"),
                  {wider_elems, vector_elems}) {
    coded = float8_elems;
  }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    verify_tiles(call);
    require_same_size(call, call[src], call[dst]);
    refuse_if(call, goes_down(call) && !call.is_from_cpp, "along the axis col, which PTOAS drops,");
    refuse_if(call,
              call[src].elem_bytes() == 8 && call.model.is_device() && call.shapes_known &&
                  call[dst].type.cols != call[src].valid_cols,
              "of {} into a tile whose physical width is not the valid one of src", call[src].elem());
    rule(call,
         goes_down(call) || !call.model.works_in_ub() || !call.shapes_known ||
             call[dst].valid_cols == call[dst].type.cols,
         "all the columns of {} must be valid", call[dst]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (takes_rows(call)) {
      bytes.copies(call[src], bytes_of(chosen_rows(call)), call[dst],
                   call[dst].rows(call[src].valid_rows, call[src].valid_row_bytes()), 0);
      return;
    }
    const Span to = packed(call);
    if (to.empty()) return;
    const Int size = call[src].elem_bytes();
    bytes.peeks(call[src], call[src].valid_bytes());
    // The chosen elements, as few runs as may be. The peek stands for them in races.
    const Strided along = {call[src].address + first(call) * size, size, to.cols, step(call) * size};
    const Strided down = {along.start, size, to.rows, call[src].pitch_bytes()};
    const auto [longer, shorter] = to.cols >= to.rows ? std::pair(along, down) : std::pair(down, along);
    for (Int i = 0; i < shorter.count; ++i)
      bytes.reads(call[src], {shorter.run(i).begin, size, longer.count, longer.pitch}).may_race = false;
    bytes.writes(call[dst], bytes_of(to));
  }

  void body(const Call& call, Context& ctx) const override {
    if (takes_rows(call))
      return ctx.unit.copy(call[dst].span(call[src].valid_rows, call[src].valid_cols), chosen_rows(call));
    const Span to = packed(call);
    ctx.unit.copy(
        to,
        call[src].valid_span().columns(first(call), to.cols).with_step(step(call) * call[src].elem_bytes()));
  }

  void check_for(Ptoas& ptoas) const override {
    Patterned::check_for(ptoas);
    TileType spread = ptoas[dst];
    if (spread.valid_cols != dynamic) spread.valid_cols *= step(ptoas.call);
    ptoas.wants(may_be_same_valid(ptoas[src], spread),
                fmt::format("wants src to have the valid rows of dst, and exactly {} times its valid columns",
                            step(ptoas.call)));
    wants_every_column(ptoas, dst);
  }

  void spell(CppCall& cpp) const override {
    cpp.state_types({cpp[dst], cpp[src]},
                    {cpp.enumerator("MaskPattern", 0), "GatherAxis::GATHER_" + upper_case(cpp.attribute(1))});
  }

  /// The selected elements are packed, and a2a3 wants every column of the result to be valid.
  void add_results(Standalone& alone) const override {
    const Tile& source = alone.source();
    const Int count = packed(alone.call).cols;
    const Int block = datablock_bytes / source.elem_bytes();
    if (source.elem_bytes() == 8)
      return alone.set_result(
          nd_tile(source.elem(), {ceil_div(source.valid_rows, step(alone.call)), source.valid_cols}));
    alone.set_result(
        nd_tile(source.elem(), count > 0 && count % block == 0
                                   ? Shape{source.valid_rows, count}
                                   : Shape{1, round_up(std::max<Int>(source.valid_rows * count, 1), block)}));
  }

 private:
  /// Kirin ignores the axis. The others take as many rows as src has, and so read past it.
  static bool takes_rows(const Call& call) { return goes_down(call) && call.model.has(Trait::full_gather); }
  static Span chosen_rows(const Call& call) {
    return call[src]
        .valid_span()
        .row(first(call))
        .with_rows(call[src].valid_rows, step(call) * call[src].pitch_bytes());
  }
  static Span packed(const Call& call) {
    const Int cols = ceil_div(std::max<Int>(call[src].valid_cols - first(call), 0), step(call));
    return call[dst].span(1, cols).with_rows(call[src].valid_rows, cols * call[dst].elem_bytes());
  }
};

class ScatterByPattern final : public Patterned {
 public:
  ScatterByPattern()
      : Patterned("tscatter", "Spreads src over the places that a pattern selects, with zeros between.",
                  any_shape(output("dst")), any_vector_type) {}

  void verify(const Call& call, const Reporter& report) const override {
    const Tile& from = call[src];
    verify_tiles(call);
    require_same_type(call, from, call[dst]);
    if (step(call) == 1) return Move::verify(call, from, call[dst]);
    refuse_if(call, goes_down(call) && call.model.works_in_ub() && from.elem_bytes() == 1,
              "of 8-bit data along the axis col");
    refuse_if(call, goes_down(call) && from.elem_bytes() == 8 && call.model.is_device(),
              "of {} along the axis col", from.elem());
    refuse_if(call, goes_down(call) && call[dst].type.rows * call[dst].type.cols > 65535,
              "along the axis col with more than 65535 elements");
    if (!call.shapes_known || from.is_empty()) return;
    Tile spread = from;
    (goes_down(call) ? spread.valid_rows : spread.valid_cols) *= step(call);
    rule(call, spread.valid_rows <= call[dst].type.rows && spread.valid_cols <= call[dst].type.cols,
         "{} spreads to {}x{} elements, which {} does not have", from, spread.valid_rows, spread.valid_cols,
         call[dst]);
    if (!has_same_region(spread, call[dst]))
      report_shape_mismatch(call, report, spread, call[dst],
                            "the device does not read the valid region of dst");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (step(call) == 1) return Move(call, call[src], call[dst]).footprint(bytes);
    if (call.model.runs_in_memory() && !goes_down(call)) bytes.runs_between_vector_flags();
    bytes.reads(call[src], call[src].valid_bytes());
    bytes.writes(call[dst], bytes_of(zeroed(call)));
  }

  void body(const Call& call, Context& ctx) const override {
    if (step(call) == 1) return Move(call, call[src], call[dst]).run(ctx.unit);
    const Span from = call[src].valid_span();
    const Span to = call[dst].span(from.rows, from.cols);
    ctx.unit.fill(zeroed(call), 0);
    ctx.unit.copy(
        goes_down(call)
            ? to.part(first(call), 0, from.rows, from.cols).with_rows(from.rows, step(call) * to.pitch)
            : to.columns(first(call), from.cols).with_step(step(call) * size_of(to.elem)),
        from);
  }

  void check_for(Ptoas& ptoas) const override {
    Patterned::check_for(ptoas);
    wants_room_to_scatter(ptoas, ptoas[src], ptoas[dst]);
  }

  void spell(CppCall& cpp) const override {
    cpp.parameters = {cpp.enumerator("MaskPattern", 0),
                      "ScatterAxis::SCATTER_" + upper_case(cpp.attribute(1))};
  }

  void add_results(Standalone& alone) const override {
    const Tile& source = alone.source();
    const Shape times = goes_down(alone.call) ? Shape{step(alone.call), 1} : Shape{1, step(alone.call)};
    alone.set_result(nd_tile(source.elem(), {source.valid_rows * times.rows, source.valid_cols * times.cols},
                             {source.type.rows * times.rows, source.type.cols * times.cols}));
  }

 private:
  static Span zeroed(const Call& call) {
    const Tile& from = call[src];
    if (call.model.is_device()) return whole(call[dst]);
    return goes_down(call) ? call[dst].span(step(call) * from.valid_rows, from.valid_cols)
                           : call[dst].span(from.valid_rows, step(call) * from.valid_cols);
  }
};

}  // namespace
}  // namespace gathers

void add_gathers(Table& table) {
  add<gathers::GatherByPattern>(table);
  add<gathers::Gather>(table);
  add<gathers::GatherBlocks>(table);
  add<gathers::ScatterByPattern>(table);
  add<gathers::Scatter>(table);
}

}  // namespace tilesim::isa
