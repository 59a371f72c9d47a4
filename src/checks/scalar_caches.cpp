#include "checks/scalar_caches.hpp"

#include "checks/cache_lines.hpp"

namespace tilesim::checks {

void ScalarCaches::check(const Footprint& footprint, CoreId core, const Pipes& pipes,
                         const GlobalMemory& memory, const Spelling& spelling, const Reporter& report) {
  const bool is_scalar = footprint.pipe == Pipe::s;
  for (const Access& access : footprint.accesses) {
    if (!access.is_global() || (!is_scalar && lines_.empty()) ||
        !memory.buffers[access.buffer].may_be_stored_to)
      continue;
    const auto complain = [&](Range bytes, std::pair<CoreId, int> writer, std::string_view why,
                              std::string_view where) {
      if (report.has_made(Id::sync_race, cores_topic)) return;
      report(Id::sync_race,
             fmt::format("{} reads bytes {} of %{} at line {}, and may miss what {} stored there at line {}",
                         core.name(), to_string(bytes), memory.buffers[access.buffer].name, report.where.line,
                         writer.first.name(), writer.second),
             {std::string(why), fmt::format("put {} {}", spelling.flush(), where)}, cores_topic);
    };
    const auto meet_copy = [&](Int line, Range run, CoreId holder, Copy& copy) {
      const Bits mask = mask_in(line, run);
      if (holder == core) {
        if (is_scalar && !access.writes() && (copy.stale & mask) != 0)
          complain(run, copy.writer, "its own cache still holds that line from before",
                   "between the wait and this");
      } else if (access.writes()) {
        if (copy.is_cached) copy.stale |= mask, copy.writer = {core, report.where.line};
      } else if ((copy.stored & mask) != 0 &&
                 (copy.flushed_at == 0 || pipes.scalar_ops_done(footprint.pipe, holder) < copy.flushed_at)) {
        complain(run, {holder, copy.store_line},
                 "a scalar store stays in its core's cache until that is flushed",
                 "behind that store, before its core's set or barrier");
      }
    };
    for_each_run(access, [&](Range run) {
      const Range lines = lines_of(run);
      for (auto at = lines_.lower_bound({access.buffer, lines.begin});
           at != lines_.end() && at->first < Line(access.buffer, lines.end); ++at) {
        // A core that has stored these bytes itself reads its own.
        const auto own = at->second.find(core);
        const bool reads_own = !access.writes() && own != at->second.end() &&
                               (mask_in(at->first.second, run) & ~own->second.stored) == 0;
        for (auto& [holder, copy] : at->second) {
          if (!reads_own || (holder != core && !core.is_sibling_of(holder)))
            meet_copy(at->first.second, run, holder, copy);
        }
      }
      for (Int line = lines.begin; is_scalar && line < lines.end; ++line) {
        Copy& own = lines_[{access.buffer, line}][core];
        if (!std::exchange(own.is_cached, true)) cached_[core].emplace(access.buffer, line);
        if (!access.writes()) continue;
        own.stored = (own.flushed_at == 0 ? own.stored : 0) | mask_in(line, run);
        own.stale &= ~own.stored;
        std::tie(own.store_line, own.flushed_at) = std::pair(report.where.line, 0);
      }
    });
  }
}

void ScalarCaches::flush(CoreId core, const View* view, Int tick) {
  std::set<Line>& cached = cached_[core];
  const auto [first, last] = view == nullptr || !view->offset_bytes
                                 ? std::pair(cached.begin(), cached.end())
                                 : cached.equal_range({view->buffer, *view->offset_bytes / line_bytes});
  for (auto line = first; line != last; ++line) {
    Copy& copy = lines_[*line][core];
    copy = {copy.stored, copy.store_line, copy.flushed_at == 0 ? tick : copy.flushed_at};
  }
  cached.erase(first, last);
}

void ScalarCaches::retire(int block) {
  std::erase_if(cached_, [&](const auto& of_core) { return of_core.first.block == block; });
  for (auto line = lines_.begin(); line != lines_.end();) {
    std::erase_if(line->second, [&](const auto& copy) { return copy.first.block == block; });
    line = line->second.empty() ? lines_.erase(line) : std::next(line);
  }
}

}  // namespace tilesim::checks
