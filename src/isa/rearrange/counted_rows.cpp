// TCONCAT with counts: each row takes as many elements of each source as a tile says.
#include "isa/rearrange/rearranging.hpp"

namespace tilesim::isa {
namespace counted_rows {
namespace {

class Concatenate final : public Rearranging {
 public:
  enum Operands : std::size_t { a, b, a_counts, b_counts, dst, counts };

  Concatenate()
      : Rearranging(
            {.name = "tconcatidx",
             .forms = {{"Joins the start of each row of a to the start of that row of b. The counts say how "
                        "much of each, in bytes of their own type.",
                        "rows",
                        false,
                        {a_counts, b_counts}},
                       {"Does the same, and gives the count of each joined row.",
                        "rows-counts",
                        true,
                        {a_counts, b_counts}}},
             .roles = {any_shape(input("a")), any_shape(input("b")),
                       integers(Elem::i32, any_shape(input("aCounts"))),
                       integers(Elem::i32, any_shape(input("bCounts"))), output("dst"),
                       line(any_shape(optional(output("counts"))))},
             .quirks =
                 {"It divides each count by the size of its type, where the manual of PTOAS counts elements.",
                  writes_byte_pairs},
             .region = dst,
             .computes = false,
             .follows_indices = true,
             .takes_shape = true},
            {vector_elems, wider_elems, {}, narrow_elems}) {}

  void verify(const Call& call, const Reporter& /*report*/) const override {
    require_type(call, call[a]);
    for (const std::size_t role : {a, b, dst}) {
      require_same_type(call, call[a], call[role]);
      refuse_unless_nd(call, call[role]);
    }
    for (const std::size_t role : {a_counts, b_counts, counts}) {
      if (!call.has(role)) continue;
      rule(call, integer_elems.contains(call[role].elem()),
           "{} must hold integers of at most 32 bits, not {}", call[role], call[role].elem());
      require_same_type(call, call[a_counts], call[role]);
      if (!call[role].is_dn() || call[role].type.cols != 1) require_nd(call, call[role]);
    }
    refuse_if(call,
              call.model.runs_in_registers() && call[dst].elem_bytes() == 2 &&
                  call[dst].type.rows * call[dst].type.cols > 65536,
              "into more than 65536 16-bit elements");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    for (const std::size_t role : {a_counts, b_counts}) bytes.reads(call[role], bytes_of(column(call, role)));
    if (call.has(counts)) bytes.writes(call[counts], bytes_of(column(call, counts)));
    if (!call.model.runs_in_memory()) return;
    bytes.uses_scalar_flag = true;
    bytes.waits_for = pipe_set(Pipe::mte2);
  }

  void follow_indices(Context& ctx, Footprint& bytes) const override {
    std::array<std::vector<Range>, 2> read;
    std::vector<Range> written;
    for (const Piece& piece : pieces_of(ctx)) {
      if (piece.to.empty()) continue;
      read[piece.role].push_back(bytes_of(piece.from.columns(0, piece.count)).hull());
      written.push_back(bytes_of(piece.to).hull());
      if (piece.to.cols > piece.count)
        bytes.peeks(ctx.call[piece.role], bytes_of(piece.from.columns(piece.count, 1)));
    }
    for (const std::size_t role : {a, b}) bytes.listed(Use::read, &ctx.call[role], std::move(read[role]));
    bytes.listed(Use::write, &ctx.call[dst], std::move(written));
  }

  void body(const Call& call, Context& ctx) const override {
    const std::vector<Piece> pieces = pieces_of(ctx);
    for (Int row = 0; row < call[dst].valid_rows; ++row) {
      const lanes::Mark mark = std::max(ctx.unit.mark_of(column(call, a_counts).row(row)),
                                        ctx.unit.mark_of(column(call, b_counts).row(row)));
      const auto own = std::span(pieces).subspan(2 * row, 2);
      for (const Piece& piece : own) {
        require(bytes_of(piece.from).hull().end <= ctx.ub.size() &&
                    bytes_of(piece.to).hull().end <= ctx.ub.size(),
                Id::out_of_range, "{}: a count leaves the UB", name);
        ctx.unit.copy(piece.to, piece.from);
        ctx.unit.raise_marks(piece.to, mark);
      }
      // A device may have written more of the row.
      if (mark != 0 && ctx.follows_bounds()) ctx.ub.set_mark(call[dst].valid_bytes().run(row), mark);
      if (!call.has(counts)) continue;
      const auto sum = static_cast<Bits>((own[a].count + own[b].count) * call[counts].elem_bytes());
      refuse_if(call, sum > highest(call[counts].elem()), "with a count of {}, which does not fit {},", sum,
                call[counts].elem());
      ctx.unit.put(column(call, counts), row, 0, sum, mark);
    }
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants(!ptoas.call.has(counts), "has no form that gives the counts");
  }

  void spell(CppCall& cpp) const override {
    cpp.name = "TCONCAT";
    cpp.arguments = cpp.given({dst, a, b, counts, a_counts, b_counts});
  }

  void add_results(Standalone& alone) const override {
    const Call& call = alone.call;
    const Shape shape =
        alone.choices.valid.value_or(Shape{call[a].valid_rows, call[a].valid_cols + call[b].valid_cols});
    for (const std::size_t role : {a, b, a_counts, b_counts})
      require(call[role].valid_rows >= shape.rows, Id::bad_input, "{}: {} needs {} rows", name,
              roles[role].name, shape.rows);
    alone.set_result(alone.shaped(call[a].elem(), shape));
    if (alone.form.with_values) alone.set_tile(counts, column_tile(call[a_counts].elem(), shape.rows));
  }

 private:
  struct Piece {
    std::size_t role;
    Int count;
    Span from;
    Span to;
  };

  static Span column(const Call& call, std::size_t role) { return call[role].span(call[dst].valid_rows, 1); }

  /// Two for each row.
  static std::vector<Piece> pieces_of(Context& ctx) {
    const Call& call = ctx.call;
    const Tile& to = call[dst];
    std::vector<Piece> pieces;
    for (Int row = 0; row < to.valid_rows; ++row) {
      Int col = 0;
      for (const auto& [role, of_counts] : {std::pair(a, a_counts), std::pair(b, b_counts)}) {
        const Int given = order_key(call[of_counts].elem(), ctx.unit.at(column(call, of_counts), row));
        refuse_if(call, given < 0, "with the count {} in row {}", given, row);
        const Int count = std::min(given / call[of_counts].elem_bytes(), to.valid_cols - col);
        const bool repeats = call.model.runs_in_memory() && col * to.elem_bytes() % datablock_bytes == 0;
        refuse_if(call, repeats && (count == 0 || count > call.lanes(to.elem())),
                  "with {} elements of {} in row {}, where a repeat count goes wrong,", count, call[role],
                  row);
        const Int moved = round_up(count, repeats && to.elem_bytes() == 1 ? 2 : 1);
        pieces.push_back(
            {role, count, call[role].span(1, moved).row(row), to.span(1, 1).part(row, col, 1, moved)});
        col += count;
      }
    }
    return pieces;
  }
};

}  // namespace
}  // namespace counted_rows

void add_counted_rows(Table& table) { add<counted_rows::Concatenate>(table); }

}  // namespace tilesim::isa
