// What a core does for the bounds beside its units: it follows places and paths that they leave open.
#include "device/core.hpp"

namespace tilesim::device {

void Core::finish_bounds(const isa::Call& call, Issued& issued) {
  launch_.premises.merge(unit_.premises);
  const std::vector<isa::Role>& roles = call.instruction->roles;
  lanes::Mark open = stray_mark_;
  lanes::Mark open_index = 0;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    const bool is_a_place = roles[i].kind == isa::Kind::index || roles[i].kind == isa::Kind::view ||
                            roles[i].kind == isa::Kind::pointer;
    const lanes::Mark mark =
        call.has(i) && is_a_place ? with_form(call.operands[i].shadow.mark, lanes::Form::none) : 0;
    open = std::max(open, mark);
    if (roles[i].kind == isa::Kind::index) open_index = std::max(open_index, mark);
  }
  if (open != 0) issued.shadow = {open};
  for (const Access& access : footprint_.accesses) {
    if (!access.writes()) continue;
    if (open != 0) for_each_run(access, [&](Range run) { memories.of(access).set_mark(run, open); });
    if (open_index != 0 && !access.is_global())
      memories.of(access).set_mark(access.tile->storage, open_index);
    if (!access.is_global() || access.is_atomic) continue;
    AtomicSums& sums = launch_.memory.buffers[access.buffer].sums;
    if (!sums.empty()) for_each_run(access, [&](Range run) { sums.forget(run); });
  }
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (!call.has(i) || !roles[i].is_out ||
        (roles[i].kind != isa::Kind::view && roles[i].kind != isa::Kind::pointer))
      continue;
    GlobalBuffer& buffer = launch_.memory.buffers[call.view(i).buffer];
    buffer.go_astray(open);
    buffer.mark_if_astray();
  }
  launch_.widening.after(call, footprint_, memories, options_.instruments.loops);
}

Bounds Core::bounds_of(const Tile& tile, Shape shape) {
  const Int bytes = shape.rows * shape.cols * tile.elem_bytes();
  const Blob both = Blob::zeros(2 * bytes);
  const Array low = {tile.elem(), both.part(0, bytes)};
  const Array high = {tile.elem(), both.part(bytes, bytes)};
  for_each_piece(matrix_of(tile, shape), [&](const Strided& from, Int offset) {
    memories[tile.space()].read_bounds(tile.elem(), from.hull(), low.bytes.data() + offset,
                                       high.bytes.data() + offset);
  });
  for (Int i = 0; stray_mark_ != 0 && i < low.count(); ++i)
    low.set(i, lowest(low.elem)), high.set(i, highest(low.elem));
  return published(low, high, {{0, bytes}});
}

}  // namespace tilesim::device
