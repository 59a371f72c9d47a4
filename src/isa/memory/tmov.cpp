// TMOV: copies the bits of the region that is valid in both tiles.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tmov {
namespace {

enum Operands : std::size_t { src, dst };

Int common_rows(const Tile& a, const Tile& b) { return std::min(a.valid_rows, b.valid_rows); }
Int common_cols(const Tile& a, const Tile& b) { return std::min(a.valid_cols, b.valid_cols); }

void verify(const Call& call) {
  const Tile& from = call[src];
  const Tile& to = call[dst];
  require_same_size(call, from, to);
  refuse_if_boxed(call, from);
  refuse_if_boxed(call, to);
  refuse_if(call, from.is_dn() != to.is_dn(), "between ND and DN");
  if (!call.model.has_memory_unit()) return;
  rule(call, from.type.rows == to.type.rows && from.type.cols == to.type.cols,
       "{} ({}x{}) and {} ({}x{}) must have the same physical shape on {}", from, from.type.rows,
       from.type.cols, to, to.type.rows, to.type.cols, call.model.profile->name);
  if (!call.shapes_known) return;
  rule(call, !from.is_empty() && !to.is_empty(), "the valid regions must not be empty on {}",
       call.model.profile->name);
  const bool unbroken =
      common_cols(from, to) == to.type.cols && (to.type.cols == 1 || common_rows(from, to) == to.type.rows);
  refuse_if(call, call.model.is_device() && to.is_dn() && !unbroken,
            "of DN tiles whose valid elements are not one run");
}

/// DN tiles are moved as their ND transposes.
struct Plan {
  explicit Plan(const Call& call)
      : from(call[src].as_nd()),
        to(call[dst].as_nd()),
        rows(common_rows(from, to)),
        needed_bytes(common_cols(from, to) * to.elem_bytes()),
        moved_bytes(needed_bytes) {
    if (!call.model.runs_in_memory()) return;
    const bool whole_rows = !call[dst].is_dn() && to.type.valid_cols == to.type.cols;
    moved_bytes = whole_rows ? to.pitch_bytes() : up32(needed_bytes);
  }

  Tile from;
  Tile to;
  Int rows;
  Int needed_bytes;
  Int moved_bytes;
};

void footprint(const Call& call, Footprint& bytes) {
  const Plan plan(call);
  bytes.copies(call[src], plan.from.rows(plan.rows, plan.moved_bytes), call[dst],
               plan.to.rows(plan.rows, plan.moved_bytes), plan.needed_bytes);
  bytes.allow_in_place(call[src], call[dst]);
}

void body(const Call& call, Core& core) {
  const Plan plan(call);
  for_each_repeat(plan.rows, plan.moved_bytes / plan.to.elem_bytes(), plan.to.elem(),
                  [&](Int row, Int col, Int count) {
                    core.unit.vcopy(lanes(plan.to, row, col, count), lanes(plan.from, row, col, count));
                  });
}

}  // namespace
}  // namespace tmov

extern const Behaviour move = {
    .roles = {input("src"), output("dst")},
    .types = any_vector_type,
    .verify = tmov::verify,
    .footprint = tmov::footprint,
    .body = tmov::body,
};

}  // namespace tilesim::isa
