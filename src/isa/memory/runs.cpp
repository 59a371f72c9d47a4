#include "isa/memory/runs.hpp"

#include "isa/rules.hpp"

namespace tilesim::isa {
void copy_runs(Context& ctx, Memory& to, const Strided& in_to, Memory& from, const Strided& in_from) {
  std::uint8_t* const target = to.write(in_to);
  const std::uint8_t* const source = from.read(in_from);
  if (const lanes::Loops* loops = ctx.unit.setup().loops) {
    loops->copy_runs(target, in_to.pitch, source, in_from.pitch, in_to.count, in_to.bytes);
  } else {
    for (Int run = 0; run < in_to.count; ++run)
      std::copy_n(source + run * in_from.pitch, in_to.bytes, target + run * in_to.pitch);
  }
  if (!ctx.unit.setup().follows_marks) return;
  const Strided runs =
      in_from.pitch == in_to.bytes && in_to.pitch == in_to.bytes ? in_from.merged() : in_from;
  const bool has_bounds = ctx.unit.setup().has_bounds;
  for (Int i = 0; i < runs.count; ++i) {
    const Range run = runs.run(i);
    const Int shift = in_to.run(i).begin - run.begin;
    bool has_forms = false;
    from.visit_marks(run, [&](Range part, lanes::Mark mark) {
      if (has_bounds) mark = lanes::after_move(mark, lanes::piece_of(shift | part.begin | part.end));
      to.set_mark({part.begin + shift, part.end + shift}, mark);
      has_forms |= has_bounds && lanes::form_in(mark) != lanes::Form::none;
    });
    for (const Plane end : ends_of_bounds) {
      if (has_forms) std::copy_n(from.end(end) + run.begin, run.size(), to.end(end) + run.begin + shift);
    }
  }
}

void combine_runs(Context& ctx, lanes::Op op, Elem elem, GlobalBuffer& buffer, const Strided& in_buffer,
                  const Strided& in_ub, bool has_no_order) {
  const Int size = size_of(elem);
  const Span addends = {"src", elem, in_ub.start, in_ub.bytes / size, in_ub.count, in_ub.pitch};
  lanes::Arithmetic adder(
      {.saturates = ctx.call.model.saturate, .watched = lanes::event::inexact | lanes::event::overflow});
  ctx.unit.effort.by_definition += effort_of_choice * addends.rows * addends.cols;
  for (Int row = 0; row < addends.rows; ++row) {
    for (Int col = 0; col < addends.cols; ++col) {
      const Int at = in_buffer.run(row).begin + col * size;
      std::uint8_t* const sum = buffer.image().data() + at;
      const lanes::Interval bounds =
          ctx.follows_bounds() ? ctx.unit.bound_atomic(op, elem, buffer, at,
                                                       ctx.unit.bounds_at(addends, row, col), has_no_order)
                               : lanes::Interval();
      store_bits(sum, size,
                 lanes::definition_of(op).compute(adder, elem, load_bits(sum, size),
                                                  ctx.unit.at(addends, row, col)));
      lanes::Mark mark = ctx.unit.mark_of(addends.part(row, col, 1, 1));
      if (ctx.follows_bounds()) {
        mark = std::max(
            {mark, buffer.highest_mark({at, at + size}), bounds.is_point() ? mark : ctx.unit.setup().mark});
        buffer.set_shadow({at, at + size}, shadow_of(elem, mark, bounds));
      } else if (mark != 0) {
        buffer.set_mark({at, at + size}, mark);
      }
    }
  }
  if (adder.events != 0) ctx.assume(Assumption::atomic_add);
}

void pad_last_datablocks(Context& ctx, const Tile& tile, const Strided& bursts, Pad pad) {
  const Int size = tile.elem_bytes();
  const Int padded = up32(bursts.bytes);
  for (Int i = 0; i < bursts.count && padded > bursts.bytes; ++i) {
    const Int address = bursts.run(i).begin;
    std::uint8_t* const burst = ctx.ub.write({address, padded});
    const Bits value = pad == Pad::null ? load_bits(burst, size) : tile.type.pad_bits();
    for (Int at = bursts.bytes; at < padded; at += size) store_bits(burst + at, size, value);
    if (ctx.unit.setup().follows_marks)
      std::fill_n(ctx.ub.marks() + address + bursts.bytes, padded - bursts.bytes,
                  pad == Pad::null ? ctx.ub.marks()[address] : 0);
    if (!ctx.follows_bounds() || pad != Pad::null || ctx.ub.marks()[address] == 0) continue;
    const Span first = ctx.unit.as_scalar({{}, tile.elem(), address});
    for (Int at = bursts.bytes; at < padded; at += size)
      ctx.ub.set_shadow({address + at, address + at + size}, first.shadow);
  }
}

}  // namespace tilesim::isa
