// TFILLPAD: copies the source's valid region, and fills what lies around it with the destination's pad.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tfillpad {
namespace {

enum Operands : std::size_t { src, dst };

void verify(const Call& call) {
  const Tile& from = call[src];
  const Tile& to = call[dst];
  require_same_size(call, from, to);
  refuse_unless_nd(call, from);
  refuse_unless_nd(call, to);
  rule(call, to.type.rows >= from.type.rows && to.type.cols >= from.type.cols,
       "{} ({}x{}) must be at least as large as {} ({}x{})", to, to.type.rows, to.type.cols, from,
       from.type.rows, from.type.cols);
  rule(call, to.type.pad != Pad::null, "{} must have a pad other than 0 (null)", to);
  if (!call.shapes_known || !call.model.is_device()) return;
  if (call.model.has_memory_unit()) {
    refuse_if(call,
              from.valid_rows > 510 && from.type.pad != to.type.pad && from.elem_bytes() > 1 &&
                  from.valid_row_bytes() % datablock_bytes != 0,
              "on more than 510 rows that end inside a block, where a repeat count overflows,");
  } else {
    rule(call, to.valid_rows >= from.valid_rows,
         "{} must have at least the {} valid rows of {}, not {}: a count would wrap", to, from.valid_rows,
         from, to.valid_rows);
  }
}

struct Plan {
  explicit Plan(const Call& call) {
    const Tile& from = call[src];
    const Tile& to = call[dst];
    if (call.model.runs_in_memory() && to.is_empty()) return;
    // a2a3 copies whole blocks, and pads the last one only if the two pad fields differ.
    const bool keeps_block = call.model.runs_in_memory() && from.type.pad == to.type.pad;
    rows = from.valid_rows;
    pad_rows = std::max<Int>(0, (call.model.is_device() ? to.valid_rows : to.type.rows) - rows);
    first_pad_col = keeps_block ? up32(from.valid_row_bytes()) / from.elem_bytes() : from.valid_cols;
    in_place = from.address == to.address && from.type.rows == to.type.rows && from.type.cols == to.type.cols;
  }

  Int rows = 0;
  Int pad_rows = 0;
  Int first_pad_col = 0;
  bool in_place = false;
};

void footprint(const Call& call, Footprint& bytes) {
  const Tile& to = call[dst];
  const Plan plan(call);
  const Int copied = plan.first_pad_col * to.elem_bytes();
  if (!plan.in_place)
    bytes.copies(call[src], call[src].rows(plan.rows, copied), to, to.rows(plan.rows, copied),
                 call[src].valid_row_bytes());
  bytes.writes(to, {to.address + copied, to.pitch_bytes() - copied, plan.rows, to.pitch_bytes()});
  bytes.writes(to, to.rows(plan.pad_rows, to.pitch_bytes(), plan.rows));
}

void body(const Call& call, Core& core) {
  const Tile& to = call[dst];
  const Plan plan(call);
  const auto pad = [&](Int first_row, Int rows, Int first_col) {
    for_each_repeat(rows, to.type.cols - first_col, to.elem(), [&](Int row, Int col, Int count) {
      core.unit.vdup(lanes(to, first_row + row, first_col + col, count), to.type.pad_bits());
    });
  };
  for_each_repeat(plan.in_place ? 0 : plan.rows, plan.first_pad_col, to.elem(),
                  [&](Int row, Int col, Int count) {
                    core.unit.vcopy(lanes(to, row, col, count), lanes(call[src], row, col, count));
                  });
  pad(0, plan.rows, plan.first_pad_col);
  pad(plan.rows, plan.pad_rows, 0);
  if (plan.first_pad_col != call[src].valid_cols)
    core.possible_quirk = "with equal pad fields, the source's last block is copied, not padded";
}

}  // namespace
}  // namespace tfillpad

extern const Behaviour fill_pad = {
    .roles = {input("src"), output("dst")},
    .types = any_vector_type,
    .verify = tfillpad::verify,
    .footprint = tfillpad::footprint,
    .body = tfillpad::body,
};

}  // namespace tilesim::isa
