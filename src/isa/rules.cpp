#include "isa/rules.hpp"

#include "base/text.hpp"

namespace tilesim::isa {

void refuse(const Call& call, const std::string& what, std::string way_round) {
  fail(Id::unsupported,
       fmt::format("{} {} is not modelled on {}", call.name(), what, call.model.profile->name),
       {std::move(way_round)});
}

Types TypesByUnit::on(const Model& model) const {
  if (model.works_in_ub()) return {a2a3, refused_on_a2a3};
  const auto present = [&](ElemSet types) {
    return model.profile->bf16 == Support::no ? types.without(Elem::bf16) : types;
  };
  const bool compiles_wide = model.has(Trait::computes_i64) && others.contains(Elem::i32);
  return {present(others), present(refused_on_others) | (compiles_wide ? wide_elems : ElemSet{})};
}

void require_type(const Call& call, const Tile& tile) {
  const Types types = call.instruction->types(call.model);
  if (types.taken.contains(tile.elem())) [[likely]]
    return;
  const std::string taken = "it takes " + join(types.taken.names());
  if (types.refused.contains(tile.elem())) refuse(call, fmt::format("of {}", tile.elem()), taken);
  rule(call, !types.taken.members().empty(), "{} has no such instruction", call.model.profile->name);
  fail(Id::illegal_operand,
       fmt::format("{}: {} has the element type {}, which {} does not take{}", call.name(), tile, tile.elem(),
                   call.model.profile->name, call.model.is_device() ? "" : " by the manual"),
       {taken});
}

void require_same_type(const Call& call, const Tile& a, const Tile& b) {
  rule(call, a.elem() == b.elem(), "{} must have the element type of {}, {}, not {}", b, a, a.elem(),
       b.elem());
}

void require_same_size(const Call& call, const Tile& a, const Tile& b) {
  require_type(call, a);
  require_type(call, b);
  rule(call, a.elem_bytes() == b.elem_bytes(), "{} ({}) and {} ({}) must have the same element size", a,
       a.elem(), b, b.elem());
}

void require_nd(const Call& call, const Tile& tile) {
  rule(call, !tile.type.is_boxed(), "{} must not be fractal (slayout=none_box), but its layout is {}", tile,
       name_of(tile.type.layout));
  rule(call, !tile.is_dn(), "{} must have the layout ND (row_major), not DN (col_major)", tile);
}

void refuse_if_boxed(const Call& call, const Tile& tile) {
  refuse_if(call, tile.type.is_boxed(), "with {} in the fractal layout {}", tile, name_of(tile.type.layout));
}

void refuse_unless_nd(const Call& call, const Tile& tile) {
  refuse_if_boxed(call, tile);
  if (!tile.is_dn()) return;
  refuse(call, fmt::format("with {} in the layout DN", tile),
         fmt::format("{} views the same bytes as the row-major tile {}",
                     call.is_from_cpp ? "TRESHAPE" : "pto.treshape", to_string(tile.as_nd().type)));
}

void refuse_overlap(const Call& call, const Tile& a, const Tile& b) {
  if (!common(a.window, b.window).empty())
    refuse(call, fmt::format("with {} on the bytes of {}", b, a), "move one of the two tiles");
}

void require_element(const Call& call, Elem scalar, Elem elem) {
  // MLIR's integer constants have no sign, so the width is all that can agree.
  rule(call, is_float(elem) ? scalar == elem : is_index_type(scalar, size_of(elem)),
       "the scalar must have the element type, {}, not {}", elem, scalar);
}

void report_shape_mismatch(const Call& call, const Reporter& report, const Tile& main, const Tile& other,
                           std::string_view outcome) {
  if (report.repeats(Id::shape_mismatch)) return;
  report(Id::shape_mismatch,
         fmt::format("{} works on the {}x{} valid elements of {}, but {} has {}x{}", call.name(),
                     main.valid_rows, main.valid_cols, main, other, other.valid_rows, other.valid_cols),
         {fmt::format("only the vendor's debug build refuses this; {}", outcome),
          "give the tiles valid extents that agree"});
}

void expect_same_extents(const Call& call, const Reporter& report, const Tile& main, const Tile& other,
                         Axes axes) {
  if (main.is_empty()) return;
  const auto expect = [&](Int Tile::*extent, Int TileType::*declared, std::string_view what) {
    if (main.*extent == other.*extent || main.*extent == dynamic || other.*extent == dynamic) return;
    rule(call, main.type.*declared == dynamic || other.type.*declared == dynamic,
         "{} must have as many valid {} as {}, {}, not {}", other, what, main, main.*extent, other.*extent);
    if (call.shapes_known) report_shape_mismatch(call, report, main, other);
  };
  if (axes != Axes::cols) expect(&Tile::valid_rows, &TileType::valid_rows, "rows");
  if (axes != Axes::rows) expect(&Tile::valid_cols, &TileType::valid_cols, "columns");
}

void refuse_rows_without_columns(const Call& call, const Tile& tile) {
  if (tile.valid_cols == 0 && tile.valid_rows > 0 && call.model.is_device())
    refuse(call, fmt::format("with valid rows but no valid columns in {}", tile),
           "make its valid height 0 too; the instruction then does nothing");
}

void report_quirk(const Call& call, const Reporter& report, std::string_view what, Notes notes) {
  if (!report.repeats(Id::device_quirk, what))
    report(Id::device_quirk, fmt::format("{} on {} {}", call.name(), call.model.profile->name, what),
           std::move(notes), what);
}

void warn_of_coded_pad(const Call& call, const Reporter& report, const Tile& tile) {
  if (is_coded(tile.elem()) && (tile.type.pad == Pad::max || tile.type.pad == Pad::min))
    report_quirk(call, report, "takes the pads max and min of an 8- or 4-bit type for the byte 0",
                 {"use the pad zero, or a custom one"});
}

}  // namespace tilesim::isa
