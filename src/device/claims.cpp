#include "device/claims.hpp"

#include "checks/cache_lines.hpp"

namespace tilesim::device {

bool Claims::take(int owner, std::size_t buffer, Range bytes, bool writes) {
  constexpr Int most_pieces = Int{1} << 18;
  constexpr int several = -1;
  const auto is_shared = [&](const RangeMap<int>& owners) {
    bool has_other = false;
    owners.visit(bytes, [&](Range /*part*/, int other) { has_other |= other != owner; });
    return has_other;
  };
  const std::scoped_lock lock(mutex_);
  const bool has_other_reader = is_shared(readers_[buffer]);
  if (is_shared(writers_[buffer]) || (writes && has_other_reader)) return false;
  RangeMap<int>& owners = (writes ? writers_ : readers_)[buffer];
  owners.assign(bytes, has_other_reader ? several : owner);
  return owners.piece_count() <= most_pieces;
}

bool Journal::enter(std::size_t index, const GlobalBuffer& buffer, Range bytes, bool writes) {
  if (written[index].covers(bytes)) return true;
  if (!claims_.take(owner_, index, bytes, writes)) return false;
  if (!writes) return true;
  written[index].assign(bytes);
  const Saved& saved = saved_.emplace_back(
      Saved{buffer.image().data() + bytes.begin, bytes.size(), bytes.begin >= before_.buffers[index].size()});
  if (!saved.was_zero) old_bytes_.insert(old_bytes_.end(), saved.place, saved.place + saved.size);
  return true;
}

bool Journal::enter(const Footprint& footprint, const GlobalMemory& memory) {
  bool is_free = true;
  for (const Access& access : footprint.accesses) {
    if (!access.is_global() || !memory.buffers[access.buffer].may_be_stored_to) continue;
    for_each_run(access, [&](Range run) {
      // A scalar store races with any other in its cache line.
      if (const Range lines = checks::lines_of(run); footprint.pipe == Pipe::s && access.writes())
        is_free =
            is_free && claims_.take(owner_, access.buffer,
                                    {lines.begin * checks::line_bytes, lines.end * checks::line_bytes}, true);
      is_free = is_free && enter(access.buffer, memory.buffers[access.buffer], run, access.writes());
    });
  }
  return is_free;
}

void Journal::undo() const {
  auto end = old_bytes_.end();
  for (auto saved = saved_.rbegin(); saved != saved_.rend(); ++saved) {
    saved->was_zero ? std::fill_n(saved->place, saved->size, 0)
                    : std::copy_n(end -= saved->size, saved->size, saved->place);
  }
}

}  // namespace tilesim::device
