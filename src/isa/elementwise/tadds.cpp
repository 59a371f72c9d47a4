// TADDS: adds a scalar to each element.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tadds {
namespace {

enum Operands : std::size_t { src, scalar, dst };

/// The device ignores the layout. That works for DN only if the valid elements are one unbroken run.
bool is_unbroken_dn(const Tile& tile) {
  return tile.is_dn() && tile.type.valid_cols == tile.type.cols &&
         (tile.type.cols == 1 || tile.valid_rows == tile.type.rows);
}

void verify(const Call& call) {
  const Tile& from = call[src];
  const Tile& to = call[dst];
  require_type(call, from);
  require_same_type(call, from, to);
  require_element(call, *call.operands[scalar].type, to.elem());
  for (const Tile* tile : {&from, &to}) {
    rule(call, call.model.is_device() || tile->type.is_row_major(), "by the manual {} must be row_major",
         *tile);
    refuse_if_boxed(call, *tile);
  }
  if (!call.shapes_known) return;
  require_same_valid_region(call, from, to);
  refuse_if(call, (from.is_dn() || to.is_dn()) && !(is_unbroken_dn(from) && is_unbroken_dn(to)),
            "with a DN tile, unless both are DN and their valid elements form one run,");
  rule(call, !call.model.has_memory_unit() || !to.is_empty(), "the valid region must not be empty on {}",
       call.model.profile->name);
  if (!call.model.runs_in_memory()) return;
  refuse_if(call, to.valid_row_bytes() >= 65536 && std::max(from.type.rows, to.type.rows) > 1,
            "on several rows of 64 KiB or more, where a counter overflows,");
  refuse_if(call,
            to.valid_row_bytes() > repeat_bytes && from.pitch_bytes() != to.pitch_bytes() &&
                std::max(from.pitch_bytes(), to.pitch_bytes()) >= 8192,
            "with two different pitches, one of 8192 bytes or more, where a counter overflows,");
}

void compiler_rules(const Call& call) { compiler_wants_same_spelling(call, src, dst); }

void footprint(const Call& call, Footprint& bytes) {
  bytes.reads(call[src], call[src].as_nd().valid_bytes());
  bytes.writes(call[dst], call[dst].as_nd().valid_bytes());
  if (call[src].address == call[dst].address && call[src].pitch_bytes() == call[dst].pitch_bytes())
    bytes.allow_overlap(call[src], call[dst]);
}

void body(const Call& call, Core& core) {
  const Tile from = call[src].as_nd();
  const Tile to = call[dst].as_nd();
  for_each_repeat(to.valid_rows, to.valid_cols, to.elem(), [&](Int row, Int col, Int count) {
    core.unit.vadds(lanes(to, row, col, count), lanes(from, row, col, count), call.operands[scalar].scalar);
  });
}

}  // namespace
}  // namespace tadds

extern const Behaviour add_scalar = {
    .roles = {input("src"), input("scalar", ir::Kind::number), output("dst")},
    .types = arithmetic_types,
    .verify = tadds::verify,
    .compiler_rules = tadds::compiler_rules,
    .footprint = tadds::footprint,
    .body = tadds::body,
};

}  // namespace tilesim::isa
