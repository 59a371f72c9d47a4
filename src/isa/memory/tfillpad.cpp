// TFILLPAD copies the source's valid region, and fills what lies around it with the destination's pad.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace {

class PadFill final : public Instruction {
 public:
  enum Operands : std::size_t { src, dst };

  PadFill()
      : Instruction({.name = "tfillpad",
                     .forms = {{"Copies src, and fills the rest of the result with a pad value."}},
                     .roles = {input("src"), any_width(output("dst"))},
                     .attributes = {{"padValue",
                                     {"null 0", "zero 1", "max 2", "min 3"},
                                     "#pto<pad_value {}>",
                                     Stated::never,
                                     -1}},
                     .quirks = {"It pads down to the destination's valid height, not to its physical one.",
                                "On a2a3, it leaves the rest of a row's last 32 bytes unpadded if both tiles "
                                "have the same `pad` field."},
                     .region = dst,
                     .coded = code_elems,
                     .takes_shape = true}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return {TypesByUnit{vector_elems, vector_elems}.on(model).taken};
  }

  void verify(const Call& call, const Reporter& report) const override {
    const Tile& from = call[src];
    const Tile& to = call[dst];
    warn_of_coded_pad(call, report, to);
    require_same_size(call, from, to);
    if (!call.model.works_in_ub()) require_same_type(call, from, to);
    refuse_unless_nd(call, from);
    refuse_unless_nd(call, to);
    rule(call, to.type.rows >= from.type.rows && to.type.cols >= from.type.cols,
         "{} ({}x{}) must be at least as large as {} ({}x{})", to, to.type.rows, to.type.cols, from,
         from.type.rows, from.type.cols);
    rule(call, to.type.pad != Pad::null, "{} must have a pad other than 0 (null)", to);
    if (call.attributes[0] >= 0 && static_cast<Pad>(call.attributes[0]) != to.type.pad)
      refuse(call, "with a padValue other than the pad of dst", "give the pad in the type of dst alone");
    if (!call.shapes_known || !call.model.is_device()) return;
    if (call.model.works_in_ub()) {
      refuse_if(call,
                from.valid_rows > 510 && from.type.pad != to.type.pad && from.elem_bytes() > 1 &&
                    !to.is_empty() && from.valid_row_bytes() % datablock_bytes != 0,
                "on more than 510 rows that end inside a datablock, where a repeat count overflows,");
    } else {
      rule(call, to.valid_rows >= from.valid_rows,
           "{} must have at least the {} valid rows of {}, not {}: a count would wrap", to, from.valid_rows,
           from, to.valid_rows);
    }
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    const Plan plan(call);
    bytes.copies(call[src], bytes_of(plan.copied(call[src])), call[dst], bytes_of(plan.copied(call[dst])),
                 call[src].valid_row_bytes());
    for (const Span& part : plan.padded(call[dst])) bytes.writes(call[dst], bytes_of(part));
    bytes.uses_scalar_flag = call.model.runs_in_memory() && call[src].elem_bytes() == 1 &&
                             call[src].type.pad != call[dst].type.pad;
  }

  void body(const Call& call, Context& ctx) const override {
    const Plan plan(call);
    ctx.unit.copy(plan.copied(call[dst]), plan.copied(call[src]));
    for (const Span& part : plan.padded(call[dst])) ctx.unit.fill(part, call[dst].type.pad_bits());
    if (plan.rows > 0 && plan.first_pad_col != call[src].valid_cols)
      ctx.suspect("with equal pad fields, the source's last datablock is copied, not padded");
  }

  void check_for(Ptoas& ptoas) const override { ptoas.tells_signs_apart = false; }

  void spell(CppCall& cpp) const override {
    if (!same_shape(cpp.call[src].type, cpp.call[dst].type)) cpp.parameters = {"TFillPadMode::Expand"};
  }

  /// PTOAS takes the pad from the type.
  void add_results(Standalone& alone) const override {
    Tile tile =
        alone.shaped(alone.source().elem(), alone.choices.valid.value_or(physical_shape(alone.source())));
    const Int pad = std::exchange(alone.call.attributes[0], -1);
    tile.type.pad = pad < 0 ? Pad::zero : static_cast<Pad>(pad);
    alone.set_result(tile);
  }

 private:
  struct Plan {
    explicit Plan(const Call& call) {
      const Tile& from = call[src];
      const Tile& to = call[dst];
      if (call.model.runs_in_memory() && to.is_empty()) return;
      rows = from.valid_rows;
      pad_rows = std::max<Int>(0, (call.model.is_device() ? to.valid_rows : to.type.rows) - rows);
      // a2a3 copies whole datablocks, and pads the last one only if the two pad fields differ.
      first_pad_col = from.type.pad == to.type.pad
                          ? copied_bytes(call, from.valid_row_bytes()) / from.elem_bytes()
                          : from.valid_cols;
      in_place =
          from.address == to.address && from.type.rows == to.type.rows && from.type.cols == to.type.cols;
    }

    [[nodiscard]] Span copied(const Tile& tile) const {
      return tile.span(in_place ? 0 : rows, first_pad_col);
    }
    [[nodiscard]] std::array<Span, 2> padded(const Tile& to) const {
      const Span all = to.span(rows, to.type.cols);
      return {all.columns(first_pad_col, all.cols - first_pad_col), all.part(rows, 0, pad_rows, all.cols)};
    }

    Int rows = 0;
    Int pad_rows = 0;
    Int first_pad_col = 0;
    bool in_place = false;
  };
};

}  // namespace

void add_pad_fill(Table& table) { add<PadFill>(table); }

}  // namespace tilesim::isa
