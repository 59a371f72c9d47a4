// TCOLARGMAX and TCOLARGMIN: for each column, the first row that holds its extreme.
#include "isa/reduce/tcolargmax.hpp"

#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tcolargmax {
namespace {

ElemSet types(const Model& model) {
  if (model.has_memory_unit()) return {Elem::u16, Elem::u32, Elem::f16, Elem::f32};
  return model.is_device() ? any_vector_type(model) : vector_elems.without(Elem::bf16);
}

void verify_destination_shape(const Call& call, const Tile& dst) {
  rule(call, dst.valid_rows == 1 || dst.valid_rows == dynamic, "{} must have 1 valid row, not {}", dst,
       dst.valid_rows);
  rule(call,
       dst.valid_cols == call[src].valid_cols || dst.valid_cols == dynamic || call[src].valid_cols == dynamic,
       "{} must have as many valid columns as {}, {}, not {}", dst, call[src], call[src].valid_cols,
       dst.valid_cols);
}

void verify(const Call& call) {
  const Tile& source = call[src];
  const Int size = source.elem_bytes();
  rule(call, !source.type.is_boxed(), "{} must not be fractal (slayout=none_box), but its layout is {}",
       source, name_of(source.type.layout));
  require_nd(call, call[idx]);
  rule(call, !call.has(val) || size > 1, "value+index mode takes no 8-bit source, and {} is {}", source,
       source.elem());
  require_type(call, source);
  if (call.has(val)) {
    require_nd(call, call[val]);
    require_same_type(call, source, call[val]);
    rule(call, is_index_type(call[idx].elem(), size),
         "in value+index mode the index width must be the source's: {} must be i{} or u{}, not {}", call[idx],
         8 * size, 8 * size, call[idx].elem());
    verify_destination_shape(call, call[val]);
  } else {
    rule(call, is_index_type(call[idx].elem(), 4),
         "in index-only mode the index width must be 32 bits: {} must be i32 or u32, not {}", call[idx],
         call[idx].elem());
  }
  if (call.model.has_memory_unit()) require_same_type(call, source, call[tmp]);
  rule(call, !source.is_empty(),
       "{} must have at least one valid row and one valid column, but has no valid {}", source,
       source.valid_rows == 0 ? "rows" : "columns");
  verify_destination_shape(call, call[idx]);

  if (!source.is_dn() || !call.model.is_device()) return;
  require(source.valid_rows <= 1 || source.pitch_bytes() % datablock_bytes == 0, Id::misaligned,
          "{}: the device steps through the DN tile {} as if it were ND, so row 1 starts {} bytes in, off a "
          "32-byte boundary",
          call.name(), source, source.pitch_bytes());
}

void compiler_rules(const Call& call) {
  compiler_rule(call, !call.has(val), "has no value+index form");
  compiler_rule(call, !call[src].is_dn(), "takes only a row_major source");
  if (!call.has(tmp) || call.tmp_was_omitted) return;
  const TileType& source = call.operands[src].type->tile;
  const TileType& scratch = call.operands[tmp].type->tile;
  compiler_rule(call, scratch.is_row_major(), "takes only a row_major tmp");
  if (!call.model.has_memory_unit() ||
      (scratch.valid_rows == source.valid_rows && scratch.valid_cols == source.valid_cols))
    return;

  const Int per_block = datablock_bytes / size_of(source.elem);
  const Int chunks = ceil_div(source.valid_cols, lanes_of(source.elem));
  const Int wanted =
      source.valid_cols == dynamic ? 0 : round_up(2 * chunks, per_block) + round_up(chunks, per_block);
  compiler_rule(
      call, scratch.valid_rows != 0 && (scratch.valid_cols >= wanted || scratch.valid_cols == dynamic),
      fmt::format(
          "wants a tmp with the source's valid shape, or with a valid row and at least {} valid columns",
          wanted));
}

void footprint(const Call& call, Footprint& bytes) {
  const Tile& source = call[src];
  if (source.is_dn() && call.model.is_device()) {
    call.report(Id::dn_misread, fmt::format("{} reads the DN tile {} as if it were ND", call.name(), source),
                {fmt::format("the device looks for element (r, c) at r*{} + c, but it lies at c*{} + r",
                             source.type.cols, source.type.rows),
                 "declare the source row_major; --semantics manual gives the documented result"});
  }
  bytes.reads(source, call.model.is_device() ? source.valid_bytes() : source.as_nd().valid_bytes());
  bytes.writes(call[idx], call[idx].valid_bytes());
  if (call.has(val)) bytes.writes(call[val], call[val].valid_bytes());
  if (!call.model.has_memory_unit()) return;

  const Regions regions(call);
  const Int count = std::min(source.valid_cols, lanes_of(source.elem()));
  const auto uses = [&](const Lanes& region) {
    bytes.writes(call[tmp], region.bytes().merged(), region.name);
  };
  uses(regions.counter(count));
  if (regions.best_is_in_tmp()) uses(regions.best(count));
  if (regions.widens()) uses(regions.index(0, count));
}

void note_rows(const VectorUnit& unit, const Lanes& index, Rows& found) {
  const VectorUnit::Values rows = unit.read(index);
  for (Int lane = 0; lane < index.count; ++lane) found.push_back(static_cast<std::uint16_t>(rows[lane]));
}

/// s16 to f16 in place, then to s32 in repeats of 64 lanes. f16 has 11 significant bits, so rows above 2048
/// round.
void widen(const Call& call, VectorUnit& unit, const Lanes& index, Int col) {
  unit.vconv(index.as(Elem::f16), index);
  for_each_chunk(index.count, lanes_of(Elem::i32), [&](Int first, Int count) {
    unit.vconv(lanes(call[idx], 0, col + first, count).as(Elem::i32), index.as(Elem::f16).part(first, count));
  });
}

/// The a2a3 sequence for one chunk of columns.
void reduce_in_memory(const Call& call, VectorUnit& unit, Int col, Int count, Rows& found) {
  const Regions regions(call);
  const Lanes counter = regions.counter(count);
  const Lanes best = regions.best(count);
  const Lanes index = regions.index(col, count);
  const auto row = [&](Int r) { return lanes(call[src], r, col, count).as(regions.float_elem()); };

  unit.vdup(counter, 0);
  unit.vdup(index, 0);
  unit.vcopy(best, row(0));
  for (Int r = 1; r < call[src].valid_rows; ++r) {
    unit.vadds(counter, counter, 1);
    const Mask keep = unit.vcmp_holds(call.direction(), best, row(r));
    unit.vsel(index, keep, index, counter);
    unit.vextreme(call.direction(), best, best, row(r));
  }
  note_rows(unit, index, found);
  if (regions.widens()) widen(call, unit, index, col);
  if (call.has(val)) unit.vcopy(lanes(call[val], 0, col, count), best);
}

/// The sequence of the other profiles. It is the manual's too, once rows are read through the tile's layout
/// and, on a2a3, the working values are left in tmp.
void reduce_in_registers(const Call& call, VectorUnit& unit, Int col, Int count, Rows& found) {
  const Tile& source = call[src];
  const Elem row_elem = source.elem_bytes() == 4 ? Elem::i32 : Elem::i16;
  const Lanes best = VectorUnit::reg(0, "best", source.elem(), count);
  const Lanes next = VectorUnit::reg(1, "new", source.elem(), count);
  const Lanes index = VectorUnit::reg(2, "index", row_elem, count);
  const Lanes counter = VectorUnit::reg(3, "row", row_elem, count);
  const auto row = [&](Int r) {
    if (call.model.is_device() || !source.is_dn()) return lanes(source, r, col, count);
    return Lanes{source.role, source.elem(), count, source.address + source.type.offset_bytes(r, col),
                 source.type.offset_bytes(0, 1)};
  };

  unit.vcopy(best, row(0));
  unit.vdup(index, 0);
  for (Int r = 1; r < source.valid_rows; ++r) {
    unit.vcopy(next, row(r));
    const Mask take = unit.vcmp_beats(call.direction(), next, best);
    unit.vdup(counter, static_cast<Bits>(r));
    unit.vsel(index, take, counter, index);
    unit.vsel(best, take, next, best);
  }
  note_rows(unit, index, found);
  if (call.model.has_memory_unit()) {
    const Regions regions(call);
    unit.vdup(regions.counter(count), static_cast<Bits>(source.valid_rows - 1));
    if (regions.best_is_in_tmp()) unit.vcopy(regions.best(count), best);
    unit.vcopy(regions.index(col, count), index);
    if (regions.widens()) widen(call, unit, regions.index(col, count), col);
  } else {
    unit.vcopy(lanes(call[idx], 0, col, count), index);
  }
  if (call.has(val)) unit.vcopy(lanes(call[val], 0, col, count), best);
}

void body(const Call& call, Core& core) {
  const bool reports = call.report.findings != nullptr;
  const std::vector<Textbook> textbook = reports ? consult_textbook(call, core.ub) : std::vector<Textbook>{};
  Rows found;
  for_each_chunk(call[src].valid_cols, lanes_of(call[src].elem()), [&](Int col, Int count) {
    (call.model.runs_in_memory() ? reduce_in_memory : reduce_in_registers)(call, core.unit, col, count,
                                                                           found);
  });
  if (!reports) return;
  report_departures(call, textbook, found, core.ub);
  report_rounding(call, found);
}

}  // namespace
}  // namespace tcolargmax

extern const Behaviour column_arg_reduce = {
    .roles = {input("src"), optional(input("tmp")), optional(output("val")), output("idx")},
    .is_companion = false,
    .types = tcolargmax::types,
    .verify = tcolargmax::verify,
    .compiler_rules = tcolargmax::compiler_rules,
    .footprint = tcolargmax::footprint,
    .body = tcolargmax::body,
    .fast = tcolargmax::fast,
};

}  // namespace tilesim::isa
