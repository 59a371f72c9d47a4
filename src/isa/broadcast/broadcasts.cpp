// The broadcasts of a column along rows, and of a row down columns: alone, and as an operand of arithmetic.
#include "isa/elementwise/functions.hpp"

namespace tilesim::isa {
namespace broadcasts {
namespace {

using lanes::Op;

/// TROWEXPAND and TCOLEXPAND.
class Spread final : public Instruction {
 public:
  enum Operands : std::size_t { src, dst };

  Spread(std::string_view mnemonic, bool along_rows)
      : Instruction(
            {.name = mnemonic,
             .forms = {along_rows ? Form{.summary = "Repeats each row's one value across that row.",
                                         .columns = {src}}
                                  : Form{"Repeats one row down the result."}},
             .roles = {input("src"), output("dst")},
             .quirks =
                 along_rows
                     ? std::vector{writes_byte_pairs}
                     : std::vector<std::string_view>{copies_whole_blocks,
                                                     "On a2a3, it writes nothing if its source is empty."},
             .region = dst,
             .computes = false,
             .takes_shape = true}),
        along_rows_(along_rows) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return TypesByUnit{vector_elems, vector_elems}.on(model);
  }

  void verify(const Call& call, const Reporter& report) const override {
    require_type(call, call[src]);
    require_same_type(call, call[src], call[dst]);
    require_nd(call, call[dst]);
    if (!along_rows_ || !call[src].is_dn() || call[src].type.cols != 1) require_nd(call, call[src]);
    if (spreads_one_row(call)) return;
    if (is_idle(call) && call.shapes_known && !call[dst].is_empty())
      report_shape_mismatch(call, report, call[dst], call[src], nothing_is_written);
    expect_same_extents(call, is_idle(call) ? Reporter{} : report, call[dst], call[src],
                        along_rows_ ? Axes::rows : Axes::cols);
    if (along_rows_ && call.shapes_known) refuse_rows_without_columns(call, call[dst]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Span result = written(call);
    if (result.empty()) return;
    bytes.uses_scalar_flag = along_rows_ && call.model.runs_in_memory();
    if (spreads_one_row(call)) {
      bytes.reads(call[src], call[src].valid_bytes());
      bytes.writes(call[dst], bytes_of(result));
      return;
    }
    bytes.reads_region(call[src], along_rows_ ? result.rows : 1, along_rows_ ? 1 : result.cols);
    bytes.allow_in_place(call[src], call[dst]);
    // In place, the padding of row 0 is copied onto itself.
    const bool keeps_first_row = !along_rows_ && call[src].address == call[dst].address;
    if (!keeps_first_row) return void(bytes.writes(call[dst], bytes_of(result)));
    const Int valid_cols = call[dst].valid_cols;
    bytes.writes(call[dst], bytes_of(result.part(0, 0, 1, valid_cols)));
    bytes.writes(call[dst], bytes_of(result.part(0, valid_cols, 1, result.cols - valid_cols)))
        .changes_nothing = true;
    bytes.writes(call[dst], bytes_of(result.part(1, 0, result.rows - 1, result.cols)));
  }

  void body(const Call& call, Context& ctx) const override {
    const Span result = written(call);
    const Span source =
        call[src]
            .span(result.rows, result.cols)
            .with_rows(result.rows, spreads_one_row(call) ? call[src].elem_bytes() : call[src].pitch_bytes());
    ctx.unit.copy(result, along_rows_ ? source.repeating(1) : source.with_rows(result.rows, 0));
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.wants(
        !along_rows_ || may_equal(ptoas[src].valid_rows, ptoas[dst].valid_rows) || ptoas[dst].valid_rows == 0,
        "wants src and dst to have the same valid rows");
  }

 private:
  /// a2a3 also turns one row of N elements into N rows of one datablock each.
  [[nodiscard]] bool spreads_one_row(const Call& call) const {
    const auto is_all_valid = [](const TileType& type) {
      return type.layout == Layout::nd && type.valid_rows == type.rows && type.valid_cols == type.cols;
    };
    const TileType& from = call[src].type;
    const TileType& to = call[dst].type;
    return along_rows_ && call.model.works_in_ub() && size_of(to.elem) > 1 && is_all_valid(from) &&
           is_all_valid(to) && from.rows == 1 && to.rows == from.cols && to.pitch_bytes() == datablock_bytes;
  }
  [[nodiscard]] bool is_idle(const Call& call) const {
    return !along_rows_ && call.model.runs_in_memory() && call[src].is_empty();
  }

  [[nodiscard]] Span written(const Call& call) const {
    const Tile& to = call[dst];
    if (!call.model.runs_in_memory()) return to.valid_span();
    const Int bytes = round_up(to.valid_row_bytes(), along_rows_ ? 2 : datablock_bytes);
    return to.span(is_idle(call) ? 0 : to.valid_rows, bytes / to.elem_bytes());
  }

  bool along_rows_;
};

struct Row {
  std::string_view along_rows;
  std::string_view down_columns;
  std::string_view formula;
  Op op;  ///< `exp` stands for exp(a - b).
  TypesByUnit types;
};

/// `a OP b`, where one of the two is *full* and the other is broadcast.
class Combine : public Instruction {
 public:
  enum Operands : std::size_t { a, b, tmp, dst };

  Combine(const Row& row, bool along_rows)
      : Instruction({.name = along_rows ? row.along_rows : row.down_columns,
                     .forms = forms_of(row.formula, along_rows),
                     .roles = {input("a"), input("b"), along_rows ? tmp_role : Role{}, output("dst")},
                     .attributes = row.op == Op::divide ? std::vector{precision_attribute("Div")}
                                                        : std::vector<Attribute>{},
                     .region = dst,
                     .lane = row.op,
                     .may_be_approximate = lanes::definition_of(row.op).may_be_approximate,
                     .either_source_leads = true}),
        row_(row) {
    if (may_be_approximate) quirks.push_back(flushes_quirk);
  }

  [[nodiscard]] Types listed_types(const Model& model) const override {
    const Types all = row_.types.on(model);
    return row_.op == Op::divide && model.has(Trait::reduced_divide) ? Types{float_elems, vector_elems} : all;
  }

  [[nodiscard]] std::optional<Bound> bound(const Call& call) const override {
    return row_.op == Op::divide ? division_bound(call, call[dst].elem(), division(call))
                                 : primitive_bound(call, false);
  }

  void check_for(Ptoas& ptoas) const override {
    if (!may_be_approximate) ptoas.refuses({Elem::bf16});
  }

 protected:
  void verify_types(const Call& call) const {
    require_type(call, call[a]);
    require_same_type(call, call[a], call[b]);
    require_same_type(call, call[a], call[dst]);
    require_nd(call, call[dst]);
    verify_division(call, call[dst].elem(), division(call));
  }

  static Division division(const Call& call) {
    return is_precise(call) ? Division::rescaled : Division::plain;
  }

  /// Of EXPDIF, only the first `whole_rows` get their second step.
  void combine(Context& ctx, const Span& result, bool a_is_full, const Span& full, const Span& other,
               Int whole_rows) const {
    const Span& left = a_is_full ? full : other;
    const Span& right = a_is_full ? other : full;
    if (row_.op == Op::divide) return divide(ctx, result, left, right, division(ctx.call));
    ctx.unit.map(row_.op == Op::exp ? Op::subtract : row_.op, result, left, right);
    const Span differences = result.with_rows(whole_rows, result.pitch);
    if (row_.op == Op::exp) ctx.unit.map(Op::exp, differences, differences, plain_variant(ctx.call));
  }

 private:
  static std::vector<Form> forms_of(std::string_view formula, bool along_rows) {
    const auto where = [&](std::string_view part) {
      return fmt::format("Gives {}, where one operand has {}.", formula, part);
    };
    if (!along_rows) return {{where("one value for each column")}};
    return {{.summary = where("one value for each row"), .mode = "column", .columns = {a, b}},
            {where("32 bytes for each row, which repeat"), "block"}};
  }

  Row row_;
};

class CombineDownColumns final : public Combine {
 public:
  explicit CombineDownColumns(const Row& row) : Combine(row, false) {
    quirks.emplace_back(
        "On a2a3, it computes only as many rows as its height modulo 256, if its valid width is a constant "
        "and fills the tile.");
  }

  void verify(const Call& call, const Reporter& report) const override {
    verify_types(call);
    require_nd(call, call[a]);
    require_nd(call, call[b]);
    if (!call.shapes_known || call[dst].is_empty()) return;
    const Tile& full = call[a_is_full(call) ? a : b];
    expect_same_extents(call, report, call[dst], full);
    expect_same_extents(call, report, call[dst], call[a_is_full(call) ? b : a], Axes::cols);
    refuse_if(call,
              counts_in_a_byte(call) && call[dst].valid_rows > 1 &&
                  std::max(full.pitch_bytes(), call[dst].pitch_bytes()) >= 8192,
              "on several rows of a static whole width, with a pitch of 8192 bytes or more,");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Span result = written(call);
    if (result.empty()) return;
    const Tile& full = call[a_is_full(call) ? a : b];
    bytes.reads_region(full, result.rows, result.cols);
    bytes.reads_region(call[a_is_full(call) ? b : a], 1, result.cols);
    bytes.writes(call[dst], bytes_of(result));
    bytes.allow_in_place(full, call[dst]);
    if (call[dst].valid_rows == 1) bytes.allow_in_place(call[b], call[dst]);
  }

  void body(const Call& call, Context& ctx) const override {
    const Span result = written(call);
    if (result.empty()) return;
    const bool first = a_is_full(call);
    combine(ctx, result, first, call[first ? a : b].span(result.rows, result.cols),
            call[first ? b : a].span(1, result.cols).with_rows(result.rows, 0), result.rows);
  }

  void check_for(Ptoas& ptoas) const override {
    Combine::check_for(ptoas);
    ptoas.wants(same_shape(ptoas[a], ptoas[dst]),
                "wants the full operand first, with the physical shape of dst");
  }

 private:
  static bool a_is_full(const Call& call) { return has_same_region(call[a], call[dst]); }
  static bool counts_in_a_byte(const Call& call) {
    return call.model.runs_in_memory() && call[dst].type.valid_cols == call[dst].type.cols;
  }
  static Span written(const Call& call) {
    return call[dst].span(counts_in_a_byte(call) ? call[dst].valid_rows % 256 : call[dst].valid_rows,
                          call[dst].valid_cols);
  }
};

class CombineAlongRows final : public Combine {
 public:
  explicit CombineAlongRows(const Row& row) : Combine(row, true) {
    quirks.emplace_back(
        "It takes the pitch of its broadcast blocks for 32 bytes. On the register profiles it reads a full "
        "operand that is narrower than a register at the pitch of the result, if that is valid over a "
        "constant whole width. On a2a3, from 256 rows on, it also computes the rows up to the next multiple "
        "of 8 if that is a multiple of 240.");
  }

  void verify(const Call& call, const Reporter& report) const override {
    verify_types(call);
    refuse_if_boxed(call, call[a]);
    refuse_if_boxed(call, call[b]);
    if (!call.shapes_known) return;
    refuse_rows_without_columns(call, call[dst]);
    if (call[dst].is_empty()) return;
    const Plan plan(call);
    require_nd(call, plan.full);
    expect_same_extents(call, report, call[dst], plan.full);
    expect_same_extents(call, report, call[dst], plan.other, Axes::rows);
    refuse_if(call, plan.other.is_dn() && plan.other.type.cols > 1,
              "with a col_major operand of several columns");
    if (plan.other.valid_cols != (plan.other.is_dn() ? 1 : plan.width))
      rule(call, false, "{} must be row_major with {} valid columns, or one column, as in {}", plan.other,
           plan.width, to_string(column_like(plan.other.type)));
    if (!call.model.works_in_ub() || plan.other.is_dn()) return;
    rule(call, !call.has(tmp), "a row_major {} goes with no tmp", plan.other);
    refuse_if(
        call,
        call.model.is_device() && call[dst].valid_rows > 255 && plan.other.pitch_bytes() > datablock_bytes,
        "of more than 255 blocks with a pitch above 32 bytes");
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Tile& to = call[dst];
    if (to.is_empty()) return;
    const Plan plan(call);
    const Span result = plan.result();
    const Span source = plan.source();
    source.pitch == plan.full.pitch_bytes() ? bytes.reads_region(plan.full, result.rows, result.cols)
                                            : bytes.reads_astray(plan.full, bytes_of(source));
    if (plan.other.is_dn()) {
      bytes.reads_region(plan.other, plan.uses_scratch() ? round_up(to.valid_rows, 8) : to.valid_rows, 1);
    } else {
      const Strided blocks = bytes_of(plan.blocks().columns(0, std::min(plan.width, result.cols)));
      blocks.pitch == plan.other.pitch_bytes()
          ? bytes.reads_region(plan.other, result.rows, std::min(plan.width, result.cols))
          : bytes.reads_astray(plan.other, blocks);
    }
    if (plan.uses_scratch())
      bytes
          .writes(plan.scratch(), {plan.scratch().address,
                                   std::min(plan.batch(), round_up(to.valid_rows, 8)) * datablock_bytes})
          .may_race = call.has(tmp);
    bytes.writes(to, bytes_of(result));
    bytes.allow_in_place(plan.full, to);

    // Rows go in ascending order, so a short one may land on those that have been read.
    if (result.cols <= call.lanes(result.elem) && result.pitch <= source.pitch &&
        result.address + result.cols * to.elem_bytes() <=
            source.address + (result.address == source.address ? result.pitch : 0))
      bytes.allow_overlap(plan.full, to);
  }

  void body(const Call& call, Context& ctx) const override {
    if (call[dst].is_empty()) return;
    const Plan plan(call);
    const Span result = plan.result();
    const Span column = plan.other.span(round_up(result.rows, 8), 1).repeating(1);
    if (plan.source().pitch != plan.full.pitch_bytes())
      ctx.suspect("with a static whole width below one register, the full operand is read at dst's pitch");
    if (!plan.other.is_dn() && plan.other.pitch_bytes() != datablock_bytes)
      ctx.suspect("the device takes the pitch of the broadcast blocks for 32 bytes");
    if (!plan.uses_scratch())
      return combine(ctx, result, plan.a_is_full, plan.source(),
                     plan.other.is_dn() ? column : plan.blocks().repeating(plan.width), result.rows);
    for_each_chunk(column.rows, plan.batch(), [&](Int row, Int count) {
      const Span blocks = {"scratch",  result.elem, plan.scratch().address,
                           plan.width, count,       datablock_bytes};
      const Int rows = std::min(count, result.rows - row);
      ctx.unit.copy(blocks, column.part(row, 0, count, 1));
      combine(ctx, result.part(row, 0, rows, result.cols), plan.a_is_full,
              plan.source().part(row, 0, rows, result.cols), blocks.repeating(plan.width),
              std::min(rows, call[dst].valid_rows - row));
    });
  }

  [[nodiscard]] Tmp tmp_rule(const Call& call) const override {
    const bool has_column = call[a].is_dn() || call[b].is_dn();
    return {.type = one_row(call[a].elem(), 8192),
            .is_added = has_column && call.model.works_in_ub() && lane != Op::exp,
            .is_usual =
                has_column && (call.model.works_in_ub() || (lane == Op::divide && call.attributes[0] != 0)),
            .omitted = has_column ? Tmp::Omitted::by_choice : Tmp::Omitted::by_rule};
  }

  void check_for(Ptoas& ptoas) const override {
    Combine::check_for(ptoas);
    ptoas.wants(!ptoas.omits_tmp || lane != Op::divide || ptoas.call.attributes[0] == 0,
                "wants a tmp at high precision");
    const Int rows = ptoas[dst].valid_rows;
    if (lane != Op::exp)
      ptoas.wants_tmp_bytes(rows == dynamic ? 8192
                            : rows >= 256   ? 7680
                                            : round_up(rows, 8) * datablock_bytes);
    ptoas.wants(lane != Op::add ||
                    (ptoas[a].layout == Layout::nd &&
                     (!is_static(ptoas[a]) || !is_static(ptoas[dst]) || same_valid(ptoas[a], ptoas[dst]))),
                "wants the full operand first");
  }

 private:
  struct Plan {
    explicit Plan(const Call& of_call)
        : call(of_call),
          a_is_full(takes_a(call)),
          full(call[a_is_full ? a : b]),
          other(call[a_is_full ? b : a]),
          width(datablock_bytes / full.elem_bytes()) {}

    static bool takes_a(const Call& call) {
      const bool may_swap =
          call.model.runs_in_memory() && !call.has(tmp) && has_same_region(call[b], call[dst]);
      return has_same_region(call[a], call[dst]) &&
             !(may_swap && call[b].pitch_bytes() > call[a].pitch_bytes());
    }

    /// a2a3 first spreads each element of a column over a datablock.
    [[nodiscard]] bool uses_scratch() const { return call.model.runs_in_memory() && other.is_dn(); }
    [[nodiscard]] const Tile& scratch() const { return call.has(tmp) ? call[tmp] : hidden_scratch(); }
    [[nodiscard]] Int batch() const { return call[dst].valid_rows < 256 ? 256 : 240; }

    [[nodiscard]] Span result() const {
      const Int padded = round_up(call[dst].valid_rows, 8);
      return call[dst].span(
          uses_scratch() && batch() == 240 && padded % 240 == 0 ? padded : call[dst].valid_rows,
          call[dst].valid_cols);
    }
    [[nodiscard]] Span source() const {
      const Span to = result();
      const bool is_packed = call.model.runs_in_registers() &&
                             call[dst].type.valid_cols == call[dst].type.cols &&
                             to.cols < call.lanes(to.elem);
      return full.span(to.rows, to.cols).with_rows(to.rows, is_packed ? to.pitch : full.pitch_bytes());
    }
    [[nodiscard]] Span blocks() const {
      return other.span(1, width).with_rows(call[dst].valid_rows,
                                            call.model.is_device() ? datablock_bytes : other.pitch_bytes());
    }

    const Call& call;
    bool a_is_full;
    const Tile& full;
    const Tile& other;
    Int width;
  };
};

}  // namespace
}  // namespace broadcasts

void add_broadcasts(Table& table) {
  using lanes::Op;
  add<broadcasts::Spread>(table, "trowexpand", true);
  add<broadcasts::Spread>(table, "tcolexpand", false);
  constexpr auto rows = std::to_array<broadcasts::Row>({
      {"trowexpandadd", "tcolexpandadd", "a + b", Op::add, {base_elems, vector_elems}},
      {"trowexpandsub", "tcolexpandsub", "a - b", Op::subtract, {base_elems, vector_elems}},
      {"trowexpandmul", "tcolexpandmul", "a * b", Op::multiply, {base_elems, wider_elems, {}, narrow_elems}},
      {"trowexpandmax", "tcolexpandmax", "max(a, b)", Op::max, {base_elems, vector_elems}},
      {"trowexpandmin", "tcolexpandmin", "min(a, b)", Op::min, {base_elems, vector_elems}},
      {"trowexpanddiv",
       "tcolexpanddiv",
       "a / b",
       Op::divide,
       {float_elems, wider_elems.without(Elem::bf16), {}, vector_elems}},
      {"trowexpandexpdif", "tcolexpandexpdif", "exp(a - b)", Op::exp, {float_elems, float_elems}},
  });
  for (const broadcasts::Row& row : rows) add<broadcasts::CombineAlongRows>(table, row);
  for (const broadcasts::Row& row : rows) add<broadcasts::CombineDownColumns>(table, row);
}

}  // namespace tilesim::isa
