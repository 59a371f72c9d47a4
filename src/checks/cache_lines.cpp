#include "checks/cache_lines.hpp"
#include "checks/neighbours.hpp"

namespace tilesim::checks {

void CacheLines::report_sharing(const GlobalBuffer& buffer, Int cache_line, const Store& scalar,
                                const Store& other, bool is_of_tile, const Reporter& report) {
  if (report.repeats(Id::sync_race, cores_topic)) return;
  const Int elements = line_bytes / std::max(size_of(buffer.elem()), scalar.bytes.bytes);
  report(Id::sync_race,
         fmt::format("the cache line at bytes {} of %{} gets a scalar store from {} at line {}, and {} "
                     "from {} at line {}",
                     to_string(Range{cache_line * line_bytes, (cache_line + 1) * line_bytes}), buffer.name,
                     scalar.core.name(), scalar.line, is_of_tile ? "a tile store" : "another",
                     other.core.name(), other.line),
         {"a core writes a dirty 64-byte line back whole, at a time of its own, so either store may be lost; "
          "no flag, barrier or cache flush prevents that",
          is_of_tile
              ? fmt::format("set the element in the tile before that is stored, or keep the two kinds of "
                            "store to separate groups of {} elements",
                            elements)
              : fmt::format("give each core its own groups of {} elements, or store the values from a tile",
                            elements)},
         cores_topic);
}

void CacheLines::check(const Footprint& footprint, CoreId core, const GlobalMemory& memory,
                       const Reporter& report) {
  for (const Access& access : footprint.accesses) {
    if (!access.is_global() || !access.writes()) continue;
    const GlobalBuffer& buffer = memory.buffers[access.buffer];
    Stores& stores = buffers_[access.buffer];
    const Store own = {access.bytes.merged(), core, report.where.line};
    const auto check_scalar_store = [&](Int line) {
      Store& first = stores.of_scalars.try_emplace(line, own).first->second;
      const Bits mask = mask_in(line, access.bytes.hull());
      if (first.core == core) first.mask |= mask;
      // `Neighbours` judges whether the two vector cores store the same.
      if (first.core != core && !(core.is_sibling_of(first.core) && (mask & ~first.mask) == 0))
        report_sharing(buffer, line, first, own, false, report);
      if (stores.tile_lines.find({line, line + 1}) != line || report.has_made(Id::sync_race, cores_topic))
        return;
      const Store& of_tile = *std::ranges::find_if(stores.of_tiles, [&](const Store& store) {
        return !common(store.bytes, Strided{line * line_bytes, line_bytes}).empty();
      });
      report_sharing(buffer, line, own, of_tile, true, report);
    };
    bool is_first = false;
    for_each_run(access, [&](Range run) {
      const Range lines = lines_of(run);
      if (footprint.pipe == Pipe::s) {
        for (Int line = lines.begin; line < lines.end; ++line) check_scalar_store(line);
        return;
      }
      is_first |= stores.tile_lines.add(lines);
      if (const auto scalar = stores.of_scalars.lower_bound(lines.begin);
          scalar != stores.of_scalars.end() && scalar->first < lines.end)
        report_sharing(buffer, scalar->first, scalar->second, own, true, report);
    });
    if (is_first) stores.of_tiles.push_back(own);
  }
}

}  // namespace tilesim::checks
