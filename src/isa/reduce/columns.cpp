// TCOLMAX and TCOLMIN: each column's extreme.
#include "isa/reduce/column_extremes.hpp"
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tcolmax {
namespace {

enum Operands : std::size_t { src, dst };

void verify(const Call& call) {
  require_type(call, call[src]);
  require_same_type(call, call[src], call[dst]);
  require_nd(call, call[src]);
  require_nd(call, call[dst]);
  if (!call.shapes_known) return;
  rule(call, call[dst].valid_cols == call[src].valid_cols,
       "{} must have as many valid columns as {}, {}, not {}", call[dst], call[src], call[src].valid_cols,
       call[dst].valid_cols);
}

void compiler_rules(const Call& call) {
  compiler_wants_same_spelling(call, src, dst);
  compiler_rule(call, call.model.has_memory_unit() || !call[src].is_empty(), "takes no empty source on A5");
}

/// a2a3 starts by copying row 0 in whole blocks.
Int first_copy_bytes(const Call& call) {
  return call.model.runs_in_memory() ? up32(call[src].valid_row_bytes()) : call[src].valid_row_bytes();
}

void footprint(const Call& call, Footprint& bytes) {
  if (call[src].is_empty()) return;
  const Int copied = first_copy_bytes(call);
  bytes.reads(call[src], call[src].valid_bytes());
  bytes.copies(call[src], call[src].rows(1, copied), call[dst], call[dst].rows(1, copied),
               call[src].valid_row_bytes());
  if (call[src].address == call[dst].address) bytes.allow_overlap(call[src], call[dst]);
}

void reduce_in_memory(const Call& call, VectorUnit& unit) {
  const Tile& source = call[src];
  for_each_repeat(1, first_copy_bytes(call) / source.elem_bytes(), source.elem(),
                  [&](Int, Int col, Int count) {
                    unit.vcopy(lanes(call[dst], 0, col, count), lanes(source, 0, col, count));
                  });
  for_each_repeat(source.valid_rows - 1, source.valid_cols, source.elem(), [&](Int row, Int col, Int count) {
    const Lanes result = lanes(call[dst], 0, col, count);
    unit.vextreme(call.direction(), result, result, lanes(source, row + 1, col, count));
  });
}

/// Rows are taken in pairs. That order shows only in saturating mode.
void reduce_in_registers(const Call& call, VectorUnit& unit) {
  const Tile& source = call[src];
  for_each_chunk(source.valid_cols, lanes_of(source.elem()), [&](Int col, Int count) {
    const Lanes result = VectorUnit::reg(0, "acc", source.elem(), count);
    const Lanes first = VectorUnit::reg(1, "first", source.elem(), count);
    const Lanes second = VectorUnit::reg(2, "second", source.elem(), count);
    unit.vcopy(result, lanes(source, 0, col, count));
    for (Int row = 1; row < source.valid_rows; row += 2) {
      unit.vcopy(first, lanes(source, row, col, count));
      if (row + 1 < source.valid_rows) {
        unit.vcopy(second, lanes(source, row + 1, col, count));
        unit.vextreme(call.direction(), first, first, second);
      }
      unit.vextreme(call.direction(), result, result, first);
    }
    unit.vcopy(lanes(call[dst], 0, col, count), result);
  });
}

void body(const Call& call, Core& core) {
  if (!call[src].is_empty())
    (call.model.runs_in_memory() ? reduce_in_memory : reduce_in_registers)(call, core.unit);
}

bool fast(const Call& call, FastCore& core) {
  if (call[src].is_empty()) return false;
  const Array values = Array::zeros(call[src].elem(), call[src].valid_cols);
  if (!plain_column_extremes(call, call[src], core, values, nullptr)) return false;
  const Int copied = first_copy_bytes(call);
  std::uint8_t* const to = core.ub.write(call[dst].rows(1, copied));
  std::memmove(to, core.ub.read(call[src].rows(1, copied)), static_cast<std::size_t>(copied));
  std::ranges::copy(values.bytes.view(), to);
  return true;
}

}  // namespace
}  // namespace tcolmax

extern const Behaviour column_reduce = {
    .roles = {input("src"), output("dst")},
    .types = arithmetic_types,
    .verify = tcolmax::verify,
    .compiler_rules = tcolmax::compiler_rules,
    .footprint = tcolmax::footprint,
    .body = tcolmax::body,
    .fast = tcolmax::fast,
};

}  // namespace tilesim::isa
