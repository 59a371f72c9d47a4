// TROWMAX and TROWMIN: each row's extreme.
#include "isa/reduce/row_rules.hpp"

namespace tilesim::isa {
namespace trowmax {
namespace {

enum Operands : std::size_t { src, tmp, dst };

ElemSet types(const Model& model) {
  if (model.has_memory_unit()) return arithmetic_types(model);
  return {Elem::i8, Elem::u8, Elem::i16, Elem::i32, Elem::f16, Elem::f32};
}

enum class Path { registers, integers, passes, one_repeat, nothing, through_tmp };

constexpr Int passes_elements = 8192;

/// The first that fits.
Path path_of(const Call& call) {
  const Tile& source = call[src];
  const TileType& type = source.type;
  if (!call.model.runs_in_memory()) return Path::registers;
  if (!is_float(type.elem)) return Path::integers;
  const bool has_own_passes = type.elem == Elem::f32 && type.rows * type.cols == passes_elements &&
                              type.rows >= 8 && type.rows <= 64 && type.valid_rows == type.rows &&
                              type.valid_cols == type.cols;
  if (has_own_passes && call[dst].is_dn() && call[dst].type.valid_cols == 1) return Path::passes;
  if (source.valid_row_bytes() <= repeat_bytes) return Path::one_repeat;
  if (source.valid_row_bytes() < 2 * repeat_bytes && call[tmp].pitch_bytes() < repeat_bytes)
    return Path::nothing;
  return Path::through_tmp;
}

void verify(const Call& call) {
  const Tile& source = call[src];
  require_type(call, source);
  require_same_type(call, source, call[dst]);
  if (call.model.has_memory_unit()) require_same_type(call, source, call[tmp]);
  verify_row_destination(call, source, call[dst]);
  if (!call.shapes_known || !call.model.is_device()) return;
  refuse_if(call, source.elem_bytes() == 1 && source.valid_cols % 2 == 1,
            "on an odd number of 8-bit columns");
  if (path_of(call) != Path::through_tmp) return;
  refuse_if(call, call[tmp].pitch_bytes() < repeat_bytes && source.valid_rows > 1,
            "with a tmp whose rows are under 256 bytes, so that they collide,");
  refuse_unless_nd(call, call[tmp]);
}

void compiler_rules(const Call& call) {
  compiler_rule(call, call[src].elem_bytes() > 1, "takes no 8-bit types");
  compiler_wants_same_spelling(call, src, dst);
  compiler_wants_one_column(call, call[dst]);
}

void footprint(const Call& call, Footprint& bytes) {
  const Path path = path_of(call);
  if (path == Path::nothing) return;
  bytes.reads(call[src], call[src].valid_bytes());
  writes_row_results(bytes, call[src], call[dst]);
  if (path == Path::integers) bytes.writes(call[tmp], {call[tmp].address, datablock_bytes});
  if (path == Path::passes)
    bytes.writes(call[tmp], {call[tmp].address, passes_elements / 8 * size_of(Elem::f32)});
  if (path == Path::through_tmp) bytes.writes(call[tmp], call[tmp].rows(call[src].valid_rows, repeat_bytes));
}

/// The four f32 shapes: passes that each pack their output at the start of tmp.
void reduce_in_passes(const Call& call, VectorUnit& unit) {
  Int count = passes_elements;
  const auto group = [&](const Tile& to, const Tile& from) {
    count /= 8;
    for (Int i = 0; i < count; ++i)
      unit.vdup(lanes(to, 0, i, 1), unit.vreduce(call.direction(), lanes(from, 0, 8 * i, 8)).value);
  };
  const auto fold = [&] {
    count /= 2;
    for (Int i = 0; i < count; i += 8) {
      unit.vextreme(call.direction(), lanes(call[tmp], 0, i, 8), lanes(call[tmp], 0, 2 * i, 8),
                    lanes(call[tmp], 0, 2 * i + 8, 8));
    }
  };
  const Int rows = call[src].valid_rows;
  group(call[tmp], call[src]);
  if (rows <= 16) group(call[tmp], call[tmp]);
  while (count > 8 * rows) fold();
  group(call[dst], call[tmp]);
}

Bits reduce_integers(const Call& call, VectorUnit& unit, Int row) {
  const Lanes block = lanes(call[tmp], 0, 0, datablock_bytes / call[src].elem_bytes());
  unit.vdup(block, worst(call.direction(), block.elem));
  for_each_chunk(call[src].valid_cols, block.count, [&](Int col, Int count) {
    unit.vextreme(call.direction(), block.part(0, count), block.part(0, count),
                  lanes(call[src], row, col, count));
  });
  return unit.vreduce(call.direction(), block).value;
}

/// The order of the chunks shows only in saturating mode.
Bits reduce_through_tmp(const Call& call, VectorUnit& unit, Int row) {
  const Int chunk = lanes_of(call[src].elem());
  const Int full_chunks = call[src].valid_cols / chunk;
  const Lanes best = lanes(call[tmp], row, 0, chunk);
  const auto take_in = [&](Int k, Int count) {
    if (count > 0)
      unit.vextreme(call.direction(), best.part(0, count), best.part(0, count),
                    lanes(call[src], row, k * chunk, count));
  };
  unit.vcopy(best, lanes(call[src], row, 0, chunk));
  if (full_chunks > 1) take_in(1, chunk);
  take_in(full_chunks, call[src].valid_cols % chunk);
  for (Int k = 2; k < full_chunks; ++k) take_in(k, chunk);
  return unit.vreduce(call.direction(), best).value;
}

Bits reduce_in_registers(const Call& call, VectorUnit& unit, Int row) {
  const Elem elem = call[src].elem();
  const Lanes best = VectorUnit::reg(0, "best", elem, 1);
  const Lanes next = VectorUnit::reg(1, "new", elem, 1);
  unit.vdup(best, worst(call.direction(), elem));
  for_each_chunk(call[src].valid_cols, lanes_of(elem), [&](Int col, Int count) {
    unit.vdup(next, unit.vreduce(call.direction(), lanes(call[src], row, col, count)).value);
    unit.vextreme(call.direction(), best, best, next);
  });
  return unit.read(best)[0];
}

Bits reduce_one_repeat(const Call& call, VectorUnit& unit, Int row) {
  return unit.vreduce(call.direction(), lanes(call[src], row, 0, call[src].valid_cols)).value;
}

void body(const Call& call, Core& core) {
  const auto each_row = [&](Bits (*reduce)(const Call&, VectorUnit&, Int)) {
    for (Int row = 0; row < call[src].valid_rows; ++row)
      core.unit.vdup(lanes(call[dst], row, 0, 1), reduce(call, core.unit, row));
  };
  switch (path_of(call)) {
    case Path::registers: return each_row(reduce_in_registers);
    case Path::integers: return each_row(reduce_integers);
    case Path::passes: return reduce_in_passes(call, core.unit);
    case Path::one_repeat: return each_row(reduce_one_repeat);
    case Path::through_tmp: return each_row(reduce_through_tmp);
    case Path::nothing: return;
  }
}

}  // namespace
}  // namespace trowmax

extern const Behaviour row_reduce = {
    .roles = {input("src"), optional(input("tmp")), output("dst")},
    .types = trowmax::types,
    .verify = trowmax::verify,
    .compiler_rules = trowmax::compiler_rules,
    .footprint = trowmax::footprint,
    .body = trowmax::body,
};

}  // namespace tilesim::isa
