// TEXPANDS: fills a tile with a scalar.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace texpands {
namespace {

enum Operands : std::size_t { scalar, dst };

void verify(const Call& call) {
  require_type(call, call[dst]);
  require_element(call, *call.operands[scalar].type, call[dst].elem());
  rule(call, call.model.is_device() || call.model.has_memory_unit() || call[dst].type.is_row_major(),
       "by the manual {} must be row_major on {}", call[dst], call.model.profile->name);
  refuse_if_boxed(call, call[dst]);
}

void compiler_rules(const Call& call) {
  if (!call.model.has_memory_unit()) return;
  compiler_rule(call, !call[dst].is_dn(), "takes only row_major tiles on A2/A3");
  compiler_rule(call, call[dst].elem_bytes() > 1, "takes no 8-bit types on A2/A3");
}

Strided filled_bytes(const Call& call) {
  const Tile tile = call[dst].as_nd();
  Strided bytes = tile.valid_bytes();
  if (!call.model.runs_in_memory()) return bytes;
  // With a static width, a2a3 takes the valid elements for one run. It fills 8-bit tiles in 16-bit lanes.
  if (tile.type.valid_cols != dynamic) bytes = {bytes.start, bytes.bytes * bytes.count};
  bytes.bytes = round_up(bytes.bytes, 2);
  return bytes;
}

void footprint(const Call& call, Footprint& bytes) { bytes.writes(call[dst], filled_bytes(call)); }

void body(const Call& call, Core& core) {
  const Tile& tile = call[dst];
  const Strided bytes = filled_bytes(call);
  for_each_repeat(
      bytes.count, bytes.bytes / tile.elem_bytes(), tile.elem(), [&](Int run, Int first, Int count) {
        core.unit.vdup({tile.role, tile.elem(), count, bytes.run(run).begin + first * tile.elem_bytes()},
                       call.operands[scalar].scalar);
      });
}

}  // namespace
}  // namespace texpands

extern const Behaviour expand_scalar = {
    .roles = {input("scalar", ir::Kind::number), output("dst")},
    .types = any_vector_type,
    .verify = texpands::verify,
    .compiler_rules = texpands::compiler_rules,
    .footprint = texpands::footprint,
    .body = texpands::body,
};

}  // namespace tilesim::isa
