// TLOAD and TSTORE.
#include "base/text.hpp"
#include "isa/memory/bursts.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::isa {
namespace {

ElemSet transfer_types(const Model& /*model*/) { return all_elems; }

using CopyRuns = decltype(simd::Kernels::copy_runs);

void copy_each_run(std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch, Int count,
                   Int bytes) {
  for (Int run = 0; run < count; ++run) std::copy_n(from + run * from_pitch, bytes, to + run * to_pitch);
}

void log_bursts(const Core& core, const Tile& tile, const View& view, bool is_load) {
  if (core.log == nullptr) return;
  const Strided runs = Bursts(tile, view).in_ub;
  const Array first = {tile.elem(), core.ub.image().part(runs.start, runs.bytes)};
  std::string values;
  for (Int i = 0; i < std::min<Int>(first.count(), 8); ++i)
    values += " " + value_text(first.elem, first.at(i));
  (*core.log)(fmt::format("  {} of {} bytes: UB@{} {} %{}@{} ={}{}", counted(runs.count, "burst"), runs.bytes,
                          runs.start, is_load ? "<-" : "->", core.memory.buffers[view.buffer].name,
                          view.offset_bytes.value_or(0), values, first.count() > 8 ? " ..." : ""));
}

namespace tload {

enum Operands : std::size_t { src, dst };

void verify(const Call& call) { verify_transfer(call, call[dst], *call.operands[src].view, true); }

void footprint(const Call& call, Footprint& bytes) {
  const View& view = *call.operands[src].view;
  const Bursts bursts(call[dst], view);
  report_transfer(call, call[dst], view, bursts);
  bytes.writes(call[dst],
               {bursts.in_ub.start, up32(bursts.in_ub.bytes), bursts.in_ub.count, bursts.in_ub.pitch});
  if (view.is_located())
    bursts.for_each_group(
        [&](const Strided&, const Strided& from) { bytes.global(Use::read, view.buffer, from); });
}

/// The rest of each burst's last block gets the pad; with a null pad, the burst's first element.
void pad_last_blocks(const Tile& tile, const Strided& runs, Ub& ub) {
  const Int size = tile.elem_bytes();
  const Int padded = up32(runs.bytes);
  for (Int i = 0; i < runs.count && padded > runs.bytes; ++i) {
    std::uint8_t* const burst = ub.write({runs.run(i).begin, padded});
    const Bits pad = tile.type.pad == Pad::null ? load_bits(burst, size) : tile.type.pad_bits();
    for (Int at = runs.bytes; at < padded; at += size) store_bits(burst + at, size, pad);
  }
}

void move_bursts(const Call& call, Ub& ub, const GlobalMemory& memory, CopyRuns copy) {
  const View& view = *call.operands[src].view;
  const std::uint8_t* const data = memory.buffers[view.buffer].contents().bytes.data();
  const Bursts bursts(call[dst], view);
  bursts.for_each_group([&](const Strided& to, const Strided& from) {
    copy(ub.write(to), to.pitch, data + from.start, from.pitch, to.count, to.bytes);
  });
  pad_last_blocks(call[dst], bursts.in_ub, ub);
}

void body(const Call& call, Core& core) {
  move_bursts(call, core.ub, core.memory, copy_each_run);
  log_bursts(core, call[dst], *call.operands[src].view, true);
}

bool fast(const Call& call, FastCore& core) {
  move_bursts(call, core.ub, core.memory, core.kernels.copy_runs);
  return true;
}

}  // namespace tload

namespace tstore {

enum Operands : std::size_t { src, dst };

void verify(const Call& call) { verify_transfer(call, call[src], *call.operands[dst].view, false); }

void footprint(const Call& call, Footprint& bytes) {
  const View& view = *call.operands[dst].view;
  const Bursts bursts(call[src], view);
  report_transfer(call, call[src], view, bursts);
  if (!view.is_located()) return bytes.carries(call[src], bursts.in_ub);
  bursts.for_each_group([&](const Strided& from, const Strided& to) {
    bytes.carries(call[src], from);
    bytes.global(Use::write, view.buffer, to);
  });
}

void move_bursts(const Call& call, const Ub& ub, GlobalMemory& memory, CopyRuns copy) {
  const View& view = *call.operands[dst].view;
  std::uint8_t* const data = memory.buffers[view.buffer].contents().bytes.data();
  Bursts(call[src], view).for_each_group([&](const Strided& from, const Strided& to) {
    copy(data + to.start, to.pitch, ub.read(from), from.pitch, to.count, to.bytes);
  });
}

void body(const Call& call, Core& core) {
  move_bursts(call, core.ub, core.memory, copy_each_run);
  log_bursts(core, call[src], *call.operands[dst].view, false);
}

bool fast(const Call& call, FastCore& core) {
  move_bursts(call, core.ub, core.memory, core.kernels.copy_runs);
  return true;
}

}  // namespace tstore
}  // namespace

extern const Behaviour load = {
    .roles = {input("src", ir::Kind::partition), output("dst")},
    .pipe = Pipe::mte2,
    .is_companion = false,
    .types = transfer_types,
    .verify = tload::verify,
    .footprint = tload::footprint,
    .body = tload::body,
    .fast = tload::fast,
};

extern const Behaviour store = {
    .roles = {input("src"), output("dst", ir::Kind::partition)},
    .pipe = Pipe::mte3,
    .is_companion = false,
    .types = transfer_types,
    .verify = tstore::verify,
    .footprint = tstore::footprint,
    .body = tstore::body,
    .fast = tstore::fast,
};

}  // namespace tilesim::isa
