// MGATHER and MSCATTER move rows or elements between a tile and the entries of a table in global memory.
#include "base/limits.hpp"
#include "isa/memory/runs.hpp"
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tables {
namespace {

enum Attributes : std::size_t { coalesce, out_of_bounds, atomic_op, conflict };
enum class Bounds : Int { undefined, clamp, wrap, leave_out };
enum class Atomic : Int { none, add, max, min };

/// One row or element of the tile, and where its entry lies in the buffer, if it has one.
struct Entry {
  Int in_ub = 0;
  std::optional<Int> in_buffer;
  Int bytes = 0;
  Span index;
  bool is_stray = false;
};

class TableAccess : public Instruction {
 public:
  TableAccess(Declaration declaration, std::size_t table)
      : Instruction(std::move(declaration)), table_(table) {
    quirks = {
        "On a5, it keeps a cache in the UB above 128 KiB, or with a larger launch above 216 KiB. No tile of "
        "the kernel may lie there.",
        "It ignores the strides of its table when it moves elements, and on a5 also when it moves rows."};
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return model.has(Trait::tables) ? Types{vector_elems, wide_elems} : Types{};
  }

  void verify(const Call& call, const Reporter& report) const override {
    const Tile& data = call[typed];
    const View& view = call.view(table_);
    view.require_no_overhang();
    require_type(call, data);
    rule(call, view.elem == data.elem(), "the table must have the element type of {}, {}, not {}", data,
         data.elem(), view.elem);
    rule(call, is_index_type(call[idx].elem(), 4), "{} must hold 32-bit integers, not {}", call[idx],
         call[idx].elem());
    refuse_unless_nd(call, data);
    refuse_if(call, view.layout.value_or(Layout::nd) != Layout::nd, "with a table that is not ND");
    if (!by_rows(call)) {
      refuse_unless_nd(call, call[idx]);
      expect_same_extents(call, report, data, call[idx]);
    }
    if (!call.shapes_known) return;
    refuse_rows_without_columns(call, data);
    if (ignores_strides(call) && !data.is_empty())
      report_quirk(call, report,
                   "ignores the strides of its table, and takes the entries to lie side by side",
                   {"give it a view without gaps, such as the whole of the table"});
    if (!by_rows(call) || data.is_empty()) return;
    const Tile line = call.model.works_in_ub() ? call[idx] : call[idx].as_nd();
    refuse_if(call, line.valid_rows != 1 || line.valid_cols != data.valid_rows,
              "unless {} is one unbroken line of {} indices", call[idx], data.valid_rows);
    rule(call, call.model.works_in_ub() || !view.has_shape() || view.shape[4] == data.valid_cols,
         "the table's rows must have the {} valid columns of {}", data.valid_cols, data);
  }

  void follow_indices(Context& ctx, Footprint& bytes) const override {
    const Call& call = ctx.call;
    std::vector<Range> chosen;
    for_each_entry(ctx, [&](const Entry& entry) {
      if (entry.in_buffer) chosen.push_back({*entry.in_buffer, *entry.in_buffer + entry.bytes});
      if (!entry.is_stray || ctx.report.repeats(Id::stray_index)) return;
      ctx.report(Id::stray_index,
                 fmt::format("{}: the index {} in {} lies outside the table", name, ctx.unit.at(entry.index),
                             call[idx]),
                 {fmt::format("it has {} entries; {} can clamp or wrap such an index", entries(call),
                              attributes[out_of_bounds].name)});
    });
    bytes.listed(gathers() ? Use::read : Use::write, nullptr, std::move(chosen), call.view(table_).buffer)
        .is_atomic = call.attributes[atomic_op] != 0 && !is_scalar_loop(call);
  }

 protected:
  static constexpr std::size_t idx = 1;

  static bool by_rows(const Call& call) { return call.attributes[coalesce] == 0; }
  static bool is_scalar_loop(const Call& call) { return call.model.works_in_ub() && !by_rows(call); }
  [[nodiscard]] bool gathers() const { return table_ == 0; }
  [[nodiscard]] GlobalBuffer& buffer_of(Context& ctx) const { return ctx.buffer_of(ctx.call.view(table_)); }

  [[nodiscard]] bool ignores_strides(const Call& call) const {
    const View& view = call.view(table_);
    if (!view.has_strides() || !call.model.is_device()) return false;
    if (!by_rows(call)) return !view.is_dense();
    return call.model.runs_in_registers() && view.shape[3] > 1 && view.strides[3] != view.shape[4];
  }

  void add_indices_and_pipes(const Call& call, Footprint& bytes) const {
    const Tile& data = call[typed];
    if (by_rows(call)) {
      bytes.reads(call[idx], {call[idx].address, 4 * data.valid_rows}).is_on_scalar_pipe =
          call.model.works_in_ub();
    } else {
      bytes.reads_region(call[idx], data.valid_rows, data.valid_cols);
    }
    bytes.runs_as_threads = uses_threads && call.model.runs_in_registers();
    const PipeSet others = pipe_set(Pipe::v) | pipe_set(gathers() ? Pipe::mte3 : Pipe::mte2);
    if (is_scalar_loop(call)) {
      bytes.pipe = Pipe::s;
      bytes.waits_for = bytes.holds_back = others | pipe_set(Pipe::mte2) | pipe_set(Pipe::mte3);
    } else if (call.model.works_in_ub()) {
      bytes.pipe = gathers() ? Pipe::mte2 : Pipe::mte3;
      bytes.waits_for = others;
      bytes.holds_back = gathers() ? others : others | pipe_set(Pipe::s);
    } else if (!by_rows(call) && data.type.valid_rows == 1 && data.type.valid_cols == 1) {
      bytes.runs_between_vector_flags();
    }
  }

  [[nodiscard]] Int entries(const Call& call) const {
    const Extents& shape = call.view(table_).shape;
    const Int outer = shape[0] * shape[1] * shape[2];
    return !by_rows(call)             ? outer * shape[3] * shape[4]
           : call.model.works_in_ub() ? outer * shape[3]
                                      : shape[3];
  }

  template <typename Visit>
  void for_each_entry(Context& ctx, const Visit& visit) const {
    const Call& call = ctx.call;
    const Tile& data = call[typed];
    const View& view = call.view(table_);
    const Int size = data.elem_bytes();
    const Int count = entries(call);
    const Int step = size * (!by_rows(call)                   ? 1
                             : call.model.runs_in_registers() ? data.valid_cols
                                                              : view.strides[3]);
    const auto bounds = static_cast<Bounds>(call.attributes[out_of_bounds]);
    const bool drops_strays = !gathers() && call.model.runs_in_registers() &&
                              call.attributes[atomic_op] == 0 && call.attributes[conflict] == 0;
    const Span indices = by_rows(call) ? call[idx].span(1, 1).with_rows(data.valid_rows, 4)
                                       : call[idx].span(data.valid_rows, data.valid_cols);
    refuse_if(call, count == 0 && !data.is_empty(), "with an empty table");
    ctx.unit.effort.by_definition += effort_of_choice * indices.rows * indices.cols;
    for (Int i = 0; i < indices.rows * indices.cols && !data.is_empty(); ++i) {
      const Int row = i / indices.cols;
      const Int col = i % indices.cols;
      const auto given = static_cast<Int>(ctx.unit.at(indices, row, col));
      const Int index = bounds == Bounds::clamp  ? std::min(given, count - 1)
                        : bounds == Bounds::wrap ? given % count
                                                 : given;
      const bool has_entry = index < count || (bounds == Bounds::undefined && !drops_strays);
      require(!has_entry || step == 0 || index <= limits::global_memory_bytes / step, Id::out_of_range,
              "{}: the index {} leaves global memory", name, index);
      visit(Entry{data.address + row * data.pitch_bytes() + col * size,
                  has_entry ? std::optional(view.offset_bytes.value_or(0) + index * step) : std::nullopt,
                  by_rows(call) ? data.valid_row_bytes() : size, indices.part(row, col, 1, 1),
                  index >= count && bounds == Bounds::undefined});
    }
  }

 private:
  std::size_t table_;
};

Attribute coalesce_attribute() { return {"coalesce", {"row", "elem"}, "#pto<coalesce {}>", Stated::always}; }

class TableGather final : public TableAccess {
 public:
  TableGather()
      : TableAccess(
            {.name = "mgather",
             .forms = {{"Reads rows or elements of a table in global memory, by index."}},
             .roles = {input("table", Kind::view), integers(Elem::i32, input("idx")), output("dst")},
             .attributes = {coalesce_attribute(),
                            {"gatherOob", {"undefined", "clamp", "wrap", "zero"}, "#pto<gather_oob {}>"}},
             .typed = 2,
             .region = 2,
             .coded = float8_elems,
             .computes = false,
             .follows_indices = true,
             .uses_threads = true},
            0) {}

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call[typed].is_empty()) return;
    add_indices_and_pipes(call, bytes);
    bytes.writes(call[typed], call[typed].valid_bytes());
    // Each index is read before its own element is written.
    if (!by_rows(call) && call[idx].elem_bytes() == call[typed].elem_bytes())
      bytes.allow_in_place(call[idx], call[typed]);
  }

  void follow_indices(Context& ctx, Footprint& bytes) const override {
    TableAccess::follow_indices(ctx, bytes);
    if (!pads(ctx.call)) return;
    for_each_entry(ctx, [&](const Entry& entry) {
      if (entry.in_buffer)
        bytes.writes(ctx.call[typed], {entry.in_ub + entry.bytes, up32(entry.bytes) - entry.bytes});
    });
  }

  void body(const Call& call, Context& ctx) const override {
    std::vector<Entry> all;
    for_each_entry(ctx, [&](const Entry& entry) { all.push_back(entry); });
    for (const Entry& entry : all) {
      const Strided place = {entry.in_ub, entry.bytes};
      const lanes::Mark mark = ctx.unit.mark_of(entry.index);
      entry.in_buffer ? copy_runs(ctx, ctx.ub, place, buffer_of(ctx), {*entry.in_buffer, entry.bytes})
                      : ctx.unit.fill(span_of(call[typed], place), 0);
      if (entry.in_buffer && pads(call)) pad_last_datablocks(ctx, call[typed], place, Pad::null);
      ctx.unit.raise_marks(span_of(call[typed], place), mark);
      if (mark != 0 && pads(call)) ctx.ub.set_mark({place.hull().end, place.start + up32(place.bytes)}, mark);
    }
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.tells_signs_apart = false;
    ptoas.wants(ptoas.states(coalesce), "wants the attribute coalesce");
  }

  void spell(CppCall& cpp) const override {
    cpp.parameters = {cpp.enumerator("Coalesce", coalesce), cpp.enumerator("GatherOOB", out_of_bounds)};
  }

  void add_results(Standalone& alone) const override {
    const View& table = alone.call.view(0);
    const Tile& indices = alone.call[idx];
    alone.set_result(alone.shaped(
        table.elem, by_rows(alone.call) ? Shape{indices.valid_cols, table.shape[4]} : valid_shape(indices)));
  }

 private:
  static bool pads(const Call& call) { return call.model.runs_in_memory() && by_rows(call); }
};

class TableScatter final : public TableAccess {
 public:
  TableScatter()
      : TableAccess(
            {.name = "mscatter",
             .forms = {{"Writes rows or elements of src into a table in global memory, by index."}},
             .roles = {input("src"), integers(Elem::i32, input("idx")), output("table", Kind::view)},
             .attributes = {coalesce_attribute(),
                            {"scatterOob", {"undefined", "clamp", "wrap", "skip"}, "#pto<scatter_oob {}>"},
                            {"scatterAtomicOp", {"none", "add", "max", "min"}, "#pto<scatter_atomic_op {}>"},
                            {"scatterConflict", {"last", "default"}, "#pto<scatter_conflict {}>"}},
             .coded = float8_elems,
             .computes = false,
             .follows_indices = true,
             .uses_threads = true},
            2) {}

  void verify(const Call& call, const Reporter& report) const override {
    TableAccess::verify(call, report);
    const ElemSet added = ElemSet{Elem::i32, Elem::f16, Elem::bf16, Elem::f32} |
                          (call.model.works_in_ub() ? ElemSet{Elem::i8, Elem::i16} : ElemSet{Elem::u32});
    const ElemSet compared = call.model.works_in_ub() ? ElemSet{} : ElemSet{Elem::i32, Elem::u32, Elem::f32};
    rule(call,
         atomic(call) == Atomic::none ||
             (atomic(call) == Atomic::add ? added : compared).contains(call[typed].elem()),
         "{} has no such atomic operation on {}", call.model.profile->name, call[typed].elem());
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    if (call[typed].is_empty()) return;
    add_indices_and_pipes(call, bytes);
    const bool may_leave_out = call.attributes[out_of_bounds] == static_cast<Int>(Bounds::leave_out) ||
                               call.model.runs_in_registers();
    may_leave_out ? bytes.peeks(call[typed], call[typed].valid_bytes())
                  : bytes.reads(call[typed], call[typed].valid_bytes());
  }

  void follow_indices(Context& ctx, Footprint& bytes) const override {
    TableAccess::follow_indices(ctx, bytes);
    std::vector<Range> stored;
    for_each_entry(ctx, [&](const Entry& entry) {
      if (entry.in_buffer) stored.push_back({entry.in_ub, entry.in_ub + entry.bytes});
    });
    bytes.listed(Use::read, &ctx.call[typed], std::move(stored));
  }

  void body(const Call& call, Context& ctx) const override {
    RangeSet stored;
    for_each_entry(ctx, [&](const Entry& entry) {
      if (!entry.in_buffer) return;
      const Strided to = {*entry.in_buffer, entry.bytes};
      const Strided from = {entry.in_ub, entry.bytes};
      if (call.model.runs_in_registers() && (call.attributes[conflict] != 0 || atomic(call) == Atomic::add)) {
        if (stored.touches(to.hull())) ctx.assume(Assumption::last_duplicate);
        stored.assign(to.hull());
      }
      atomic(call) == Atomic::none ? copy_runs(ctx, buffer_of(ctx), to, ctx.ub, from)
                                   : combine(ctx, to, from);
      if (const lanes::Mark mark = ctx.unit.mark_of(entry.index); mark != 0)
        buffer_of(ctx).set_mark(to.hull(), std::max(mark, buffer_of(ctx).highest_mark(to.hull())));
    });
    if (!ctx.follows_bounds()) return;
    for_each_entry(ctx, [&](const Entry& entry) { buffer_of(ctx).go_astray(ctx.unit.mark_of(entry.index)); });
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.tells_signs_apart = false;
    ptoas.wants(ptoas.states(coalesce) || ptoas.attributes.empty(),
                "wants coalesce beside any other attribute");
    ptoas.wants(!ptoas.is_for_a3() || !ptoas.states(conflict), "has no scatterConflict on A2/A3");
    ptoas.wants(atomic(ptoas.call) != Atomic::add || size_of(ptoas.main().elem) == 4 ||
                    ptoas.main().elem == Elem::f16,
                "adds only 32-bit types and f16");
  }

  void spell(CppCall& cpp) const override {
    cpp.parameters = {cpp.enumerator("Coalesce", coalesce), cpp.enumerator("ScatterAtomicOp", atomic_op),
                      cpp.enumerator("ScatterOOB", out_of_bounds)};
    if (cpp.call.attributes[conflict] != 0)
      cpp.parameters.push_back(cpp.enumerator("ScatterConflict", conflict));
  }

 private:
  void combine(Context& ctx, const Strided& to, const Strided& from) const {
    const Call& call = ctx.call;
    const Elem elem = call[typed].elem();
    refuse_if(call,
              atomic(call) != Atomic::add && elem == Elem::f32 &&
                  (ctx.unit.kinds(span_of(call[typed], from)) & lanes::kind::nan) != 0,
              "with an atomic max or min of NaN");
    combine_runs(ctx,
                 atomic(call) == Atomic::add   ? lanes::Op::add
                 : atomic(call) == Atomic::max ? lanes::Op::max
                                               : lanes::Op::min,
                 elem, buffer_of(ctx), to, from, call.model.runs_in_registers());
  }

  static Atomic atomic(const Call& call) { return static_cast<Atomic>(call.attributes[atomic_op]); }
};

}  // namespace
}  // namespace tables

void add_table_accesses(Table& table) {
  add<tables::TableGather>(table);
  add<tables::TableScatter>(table);
}

}  // namespace tilesim::isa
