#include "device/hazards/contents.hpp"

#include <utility>

#include "base/text.hpp"
#include "device/hazards/overlaps.hpp"

namespace tilesim::hazards {
namespace {

std::string byte_count(const std::vector<Range>& ranges) {
  Int total = 0;
  for (const Range range : ranges) total += range.size();
  return counted(total, "byte");
}

std::string first_gap(const Tile& tile, Range gap) {
  std::string text = "the first are UB bytes " + to_string(gap);
  if (tile.type.is_boxed()) return text;
  const Int offset = gap.begin - tile.address;
  const Int line = offset / tile.as_nd().pitch_bytes();
  const Int within = offset % tile.as_nd().pitch_bytes() / tile.elem_bytes();
  return text + fmt::format(", from element [{}, {}] of {}", tile.is_dn() ? within : line,
                            tile.is_dn() ? line : within, declared(tile));
}

/// Where bytes of `from` arrive when its runs are copied to `to`.
template <typename Visit>
void for_each_image(Range bytes, const Strided& from, const Strided& to, const Visit& visit) {
  for (Int run = from.count > 1 ? (bytes.begin - from.start) / from.pitch : 0;
       run < from.count && from.run(run).begin < bytes.end; ++run) {
    const Range part = common(bytes, from.run(run));
    const Int shift = to.run(run).begin - from.run(run).begin;
    if (!part.empty()) visit(Range{part.begin + shift, part.end + shift});
  }
}

}  // namespace

void Contents::set(Range range, bool written) {
  written_.set(range, written);
  overruns_.erase(range);
}

std::vector<Range> Contents::unwritten(const Strided& bytes) const {
  std::vector<Range> gaps;
  written_.for_each(bytes, false, [&](Range gap) { gaps.push_back(gap); });
  return gaps;
}

void Contents::check_clobbered(const Tile& tile, const Strided& bytes) {
  if (!overruns_.touches(bytes.hull())) return;
  bool reported = false;
  for_each_run(bytes, [&](Range run) {
    overruns_.visit(run, [&](Range part, const Overrun& by) {
      if (std::exchange(reported, true)) return;
      Tile victim = tile;
      victim.role = {};
      findings_.add(
          diagnose(
              Id::tile_clobber, fmt::format("{} writes past {}, onto {}", by.op, by.writer, declared(victim)),
              {fmt::format("UB bytes {} of {} are overwritten, and are read later", to_string(part), victim),
               fmt::format("declare {} as large as what is written, or move {}", by.writer, victim)},
              by.where),
          tile.name);
    });
  });
  for_each_run(bytes, [&](Range run) { overruns_.erase(run); });
}

void Contents::check_store(const Footprint& footprint, const Access& carry, Where where,
                           GlobalMemory& memory) {
  check_clobbered(*carry.tile, carry.bytes);
  const std::vector<Range> gaps = unwritten(carry.bytes);
  // Without data, where the store goes may not be known.
  if (carry.carried_to < footprint.accesses.size()) {
    const Access& store = footprint.accesses[carry.carried_to];
    RangeSet& undefined = memory.buffers[store.buffer].undefined;
    if (!undefined.empty()) for_each_run(store.bytes, [&](Range run) { undefined.erase(run); });
    for (const Range gap : gaps)
      for_each_image(gap, carry.bytes, store.bytes, [&](Range image) { undefined.assign(image); });
  }
  if (gaps.empty()) return;
  findings_.add(diagnose(
      Id::undefined_output,
      fmt::format("{} copies {} of {} that nothing has written", footprint.op, byte_count(gaps), *carry.tile),
      {first_gap(*carry.tile, gaps.front()),
       "a board leaves stale data there; store only the valid region, or fill the tile first"},
      where));
}

void Contents::apply_write(const Footprint& footprint, const Access& write, Where where) {
  const std::vector<Range> outside = overrun(write);
  if (outside.empty()) {
    const Range all = write.bytes.hull();
    if (written_.find(all, false) < all.end || overruns_.touches(all))
      for_each_run(write.bytes, [&](Range run) { set(run, true); });
    return;
  }
  // An overrun spoils data, but gives unwritten bytes none.
  RangeSet inside;
  for_each_run(write.bytes, [&](Range run) { inside.assign(run); });
  const Overrun mark = {where, footprint.op, fmt::format("{}", *write.tile)};
  for (const Range bytes : outside) {
    inside.erase(bytes);
    if (presumes_inputs) overruns_.assign(bytes, mark);
    written_.for_each(as_strided(bytes), true, [&](Range spoilt) { overruns_.assign(spoilt, mark); });
  }
  for (const Range bytes : inside.ranges()) set(bytes, true);
  // A clobbered operand has been reported already.
  for (const Access& other : footprint.accesses) {
    if (other.tile == nullptr || other.tile == write.tile) continue;
    for (const Range bytes : outside) overruns_.erase(common(bytes, other.tile->window.hull()));
  }
}

void Contents::presume_inputs(const Footprint& footprint) {
  for (const Access& access : footprint.accesses) {
    if (access.tile == nullptr || access.writes()) continue;
    const Range storage = common(access.tile->storage, {0, written_.size()});
    if (written_.find(storage, true) == storage.end) written_.set(storage, true);
  }
}

void Contents::apply(const Footprint& footprint, Where where, GlobalMemory& memory) {
  if (presumes_inputs) presume_inputs(footprint);
  std::vector<Range> carried_gaps;
  const Tile* reported = nullptr;
  for (const Access& access : footprint.accesses) {
    if (access.tile == nullptr) {
      if (access.writes() && footprint.pipe == Pipe::s)
        memory.buffers[access.buffer].undefined.erase(access.bytes.hull());
    } else if (access.use == Use::carry && footprint.pipe == Pipe::mte3) {
      check_store(footprint, access, where, memory);
    } else if (access.use == Use::carry) {
      for (const Range gap : unwritten(access.bytes)) {
        for_each_image(gap, access.bytes, footprint.accesses[access.carried_to].bytes,
                       [&](Range image) { carried_gaps.push_back(image); });
      }
    } else if (access.use == Use::read) {
      check_clobbered(*access.tile, access.bytes);
      const std::vector<Range> gaps = unwritten(access.bytes);
      if (gaps.empty() || std::exchange(reported, access.tile) == access.tile) continue;
      findings_.add(
          diagnose(
              Id::uninit_read,
              fmt::format("{} reads {} of {} that nothing has written", footprint.op, byte_count(gaps),
                          *access.tile),
              {first_gap(*access.tile, gaps.front()),
               fmt::format("load or fill it first, shrink its valid region, or bind it with --in {}=FILE",
                           access.tile->name)},
              where),
          access.tile->role);
    }
  }
  for (const Access& access : footprint.accesses) {
    if (access.tile != nullptr && access.writes()) apply_write(footprint, access, where);
  }
  for (const Range gap : carried_gaps) written_.set(gap, false);
}

std::vector<Range> Contents::check_output(const Tile& tile, const Strided& bytes) {
  check_clobbered(tile, bytes);
  return unwritten(bytes);
}

}  // namespace tilesim::hazards
