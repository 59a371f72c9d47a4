// TMAX and TMIN: the extreme of two tiles, element by element.
#include "isa/rules.hpp"

namespace tilesim::isa {
namespace tmax {
namespace {

enum Operands : std::size_t { a, b, dst };

void verify(const Call& call) {
  require_type(call, call[a]);
  for (const std::size_t role : {a, b, dst}) {
    require_same_type(call, call[a], call[role]);
    rule(call, call[role].type.is_row_major(), "{} must be row_major", call[role]);
    refuse_if_boxed(call, call[role]);
  }
  if (!call.shapes_known) return;
  for (const std::size_t role : {a, b, dst}) {
    require_same_valid_region(call, call[dst], call[role]);
    refuse_if(
        call,
        call.model.runs_in_memory() && call[role].type.rows > 1 && call[role].valid_row_bytes() >= 65536,
        "on several rows of 64 KiB or more, where a counter overflows,");
  }
}

void compiler_rules(const Call& call) {
  compiler_wants_same_spelling(call, a, dst);
  compiler_wants_same_spelling(call, b, dst);
  compiler_rule(call, call.direction() == Direction::min || call[a].elem() != Elem::bf16, "has no bf16 tmax");
}

void footprint(const Call& call, Footprint& bytes) {
  for (const std::size_t source : {a, b}) {
    bytes.reads(call[source], call[source].valid_bytes());
    bytes.allow_in_place(call[source], call[dst]);
  }
  bytes.writes(call[dst], call[dst].valid_bytes());
}

void body(const Call& call, Core& core) {
  for_each_repeat(call[dst].valid_rows, call[dst].valid_cols, call[dst].elem(),
                  [&](Int row, Int col, Int count) {
                    core.unit.vextreme(call.direction(), lanes(call[dst], row, col, count),
                                       lanes(call[a], row, col, count), lanes(call[b], row, col, count));
                  });
}

}  // namespace
}  // namespace tmax

extern const Behaviour elementwise_extreme = {
    .roles = {input("a"), input("b"), output("dst")},
    .types = arithmetic_types,
    .verify = tmax::verify,
    .compiler_rules = tmax::compiler_rules,
    .footprint = tmax::footprint,
    .body = tmax::body,
};

}  // namespace tilesim::isa
