#include "isa/memory/global.hpp"

#include "isa/rules.hpp"

namespace tilesim::isa {
namespace {

void copy_runs(const Context& ctx, std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch,
               const Strided& shape) {
  if (const lanes::Loops* loops = ctx.unit.setup().loops)
    return loops->copy_runs(to, to_pitch, from, from_pitch, shape.count, shape.bytes);
  for (Int run = 0; run < shape.count; ++run)
    std::copy_n(from + run * from_pitch, shape.bytes, to + run * to_pitch);
}

/// The end of the stretch of equal marks that starts at `first`.
const lanes::Mark* end_of_stretch(const lanes::Mark* first, const lanes::Mark* last) {
  constexpr Int leap = 256;
  while (last - first > leap && std::memcmp(first, first + 1, leap) == 0) first += leap;
  return std::find_if(first, last, [&](lanes::Mark mark) { return mark != *first; });
}

}  // namespace

void load_runs(Context& ctx, const Strided& in_ub, const Buffer& buffer, const Strided& in_buffer) {
  copy_runs(ctx, ctx.ub.write(in_ub), in_ub.pitch, buffer.contents().bytes.data() + in_buffer.start,
            in_buffer.pitch, in_ub);
  for (Int i = 0; i < in_ub.count && ctx.unit.setup().follows_marks; ++i) {
    lanes::Mark* const marks = ctx.ub.marks() + in_ub.run(i).begin;
    std::fill_n(marks, in_ub.bytes, 0);
    buffer.approximate.visit(in_buffer.run(i), [&](Range part, lanes::Mark mark) {
      std::fill_n(marks + (part.begin - in_buffer.run(i).begin), part.size(), mark);
    });
  }
}

void store_runs(Context& ctx, Buffer& buffer, const Strided& in_buffer, const Strided& in_ub) {
  copy_runs(ctx, buffer.contents().bytes.data() + in_buffer.start, in_buffer.pitch, ctx.ub.read(in_ub),
            in_ub.pitch, in_ub);
  if (!ctx.unit.setup().follows_marks) return;
  const bool is_one_run = in_ub.pitch == in_ub.bytes && in_buffer.pitch == in_ub.bytes;
  const Strided from = is_one_run ? in_ub.merged() : in_ub;
  for (Int i = 0; i < from.count; ++i) {
    const lanes::Mark* const marks = ctx.ub.marks() + from.run(i).begin;
    for (Int at = 0, end = 0; at < from.bytes; at = end) {
      end = end_of_stretch(marks + at, marks + from.bytes) - marks;
      const Range stretch = {in_buffer.run(i).begin + at, in_buffer.run(i).begin + end};
      marks[at] == 0 ? buffer.approximate.erase(stretch) : buffer.approximate.assign(stretch, marks[at]);
    }
  }
}

void combine_runs(Context& ctx, lanes::Op op, Elem elem, Buffer& buffer, const Strided& in_buffer,
                  const Strided& in_ub) {
  const Int size = size_of(elem);
  const Span addends = {"src", elem, in_ub.start, in_ub.bytes / size, in_ub.count, in_ub.pitch};
  lanes::Arithmetic adder(
      {.saturates = ctx.call.model.saturate, .watched = lanes::event::inexact | lanes::event::overflow});
  ctx.unit.effort.by_definition += effort_of_choice * addends.rows * addends.cols;
  for (Int row = 0; row < addends.rows; ++row) {
    for (Int col = 0; col < addends.cols; ++col) {
      const Int at = in_buffer.run(row).begin + col * size;
      std::uint8_t* const sum = buffer.contents().bytes.data() + at;
      store_bits(sum, size,
                 lanes::definition_of(op).compute(adder, elem, load_bits(sum, size),
                                                  ctx.unit.at(addends, row, col)));
      if (const lanes::Mark mark = ctx.unit.mark_of(addends.part(row, col, 1, 1)); mark != 0)
        buffer.approximate.assign({at, at + size}, mark);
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
  }
}

lanes::Mark highest_mark(const Buffer& buffer, Range bytes) {
  lanes::Mark highest = 0;
  buffer.approximate.visit(bytes,
                           [&](Range /*part*/, lanes::Mark mark) { highest = std::max(highest, mark); });
  return highest;
}

}  // namespace tilesim::isa
