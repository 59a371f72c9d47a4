// The instructions that fill a tile and read none.
#include "isa/broadcast/fills.hpp"

namespace tilesim::isa {

Strided filled_bytes(const Call& call, const Tile& tile) {
  const Tile rows = tile.as_nd();
  Strided bytes = rows.valid_bytes();
  if (!call.model.runs_in_memory()) return bytes;
  // With a static width, a2a3 takes the valid elements for one run. It fills 8-bit tiles in 16-bit lanes.
  if (rows.type.valid_cols != dynamic) bytes = {bytes.start, bytes.bytes * bytes.count};
  bytes.bytes = round_up(bytes.bytes, 2);
  return bytes;
}

namespace {

/// TEXPANDS: every element gets one scalar.
class ScalarFill final : public Instruction {
 public:
  enum Operands : std::size_t { scalar, dst };

  ScalarFill()
      : Instruction({.name = "texpands",
                     .forms = {{"Fills the result with a scalar."}},
                     .roles = {input("scalar", Kind::scalar), output("dst")},
                     .quirks = {writes_byte_pairs, fills_one_run},
                     .typed = dst,
                     .region = dst,
                     .computes = false,
                     .takes_shape = true}) {}

  [[nodiscard]] Types listed_types(const Model& model) const override {
    return TypesByUnit{vector_elems, vector_elems}.on(model);
  }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    require_type(call, call[dst]);
    require_element(call, call.operands[scalar].elem, call[dst].elem());
    rule(call, call.model.is_device() || call.model.works_in_ub() || call[dst].type.is_row_major(),
         "by the manual {} must be row_major on {}", call[dst], call.model.profile->name);
    refuse_if_boxed(call, call[dst]);
  }

  void footprint(const Call& call, Footprint& bytes) const override {
    bytes.writes(call[dst], filled_bytes(call, call[dst]));
  }

  void body(const Call& call, Context& ctx) const override {
    ctx.unit.copy(span_of(call[dst], filled_bytes(call, call[dst])), call.scalar(scalar, call[dst].elem()));
  }

  void check_for(Ptoas& ptoas) const override {
    ptoas.refuses(narrow_elems, {});
    ptoas.wants_signless_tile();
    ptoas.wants(!ptoas.is_for_a3() || ptoas[dst].is_row_major(), "takes only row_major tiles on A2/A3");
  }
};

}  // namespace

void add_fills(Table& table) { add<ScalarFill>(table); }

}  // namespace tilesim::isa
