// TMOV copies bits.
#include "isa/memory/tmov.hpp"

namespace tilesim::isa {

Move::Move(const Call& call, const Tile& src, const Tile& dst) : src_(src), dst_(dst) {
  const Tile from = src.as_nd();
  const Tile to = dst.as_nd();
  needed_bytes_ = std::min(from.valid_cols, to.valid_cols) * to.elem_bytes();
  const Int rows = needed_bytes_ == 0 ? 0 : std::min(from.valid_rows, to.valid_rows);
  const bool whole_rows = call.model.runs_in_memory() && !dst.is_dn() && to.type.valid_cols == to.type.cols;
  const Int moved_bytes = whole_rows ? to.pitch_bytes() : copied_bytes(call, needed_bytes_);
  from_ = from.rows(rows, moved_bytes);
  to_ = to.rows(rows, moved_bytes);
}

void Move::verify(const Call& call, const Tile& src, const Tile& dst) {
  require_same_size(call, src, dst);
  refuse_if_boxed(call, src);
  refuse_if_boxed(call, dst);
  if (src.is_dn() != dst.is_dn()) refuse_unless_nd(call, src.is_dn() ? src : dst);
  if (!call.model.is_a2a3()) return;
  rule(call, src.type.rows == dst.type.rows && src.type.cols == dst.type.cols,
       "{} ({}x{}) and {} ({}x{}) must have the same physical shape on {}", src, src.type.rows, src.type.cols,
       dst, dst.type.rows, dst.type.cols, call.model.profile->name);
  if (!call.shapes_known || src.is_empty() || dst.is_empty()) return;
  const bool is_one_run = std::min(src.valid_cols, dst.valid_cols) == dst.type.cols &&
                          (dst.type.cols == 1 || std::min(src.valid_rows, dst.valid_rows) == dst.type.rows);
  if (call.model.is_device() && !is_one_run) refuse_unless_nd(call, dst);
}

void Move::footprint(Footprint& bytes) const {
  bytes.copies(src_, from_, dst_, to_, needed_bytes_);
  bytes.allow_in_place(src_, dst_);
}

namespace {

class TileMove final : public Instruction {
 public:
  enum Operands : std::size_t { src, dst };

  TileMove()
      : Instruction({.name = "tmov",
                     .roles = {input("src"), output("dst")},
                     .region = dst,
                     .computes = false,
                     .has_further_operands = true}) {}

  [[nodiscard]] Types types(const Model& model) const override {
    return {TypesByHeaders{vector_elems, vector_elems}.on(model).taken,
            model.is_a2a3() ? wide_elems : ElemSet{}};
  }

  void verify(const Call& call, const Reporter& /*report*/) const override {
    Move::verify(call, call[src], call[dst]);
  }
  void footprint(const Call& call, Footprint& bytes) const override {
    Move(call, call[src], call[dst]).footprint(bytes);
  }
  void body(const Call& call, Core& core) const override { Move(call, call[src], call[dst]).run(core.unit); }
};

}  // namespace

void add_moves(Table& table) { add<TileMove>(table); }

}  // namespace tilesim::isa
