#include "report/memory_map.hpp"

namespace tilesim::report {
namespace {

constexpr Int bar_cells = 48;

Range extent_of(const MapEntry& tile) { return hull(tile.declared, tile.touched); }

std::string overlap_lines(const std::vector<MapEntry>& map) {
  constexpr int most_lines = 32;
  std::string text;
  int lines = 0;
  for (auto a = map.begin(); a != map.end(); ++a) {
    for (auto b = a + 1; b != map.end(); ++b) {
      const Range shared = common(extent_of(*a), extent_of(*b));
      if (!shared.empty() && ++lines <= most_lines)
        text += fmt::format("  overlap: {} and {} share {}\n", a->name, b->name, to_string(shared));
    }
  }
  return lines > most_lines ? text + fmt::format("  and {} more overlaps\n", lines - most_lines) : text;
}

std::string one_memory_text(const std::vector<MapEntry>& map, const Profile& profile, Space space) {
  Range all;
  std::size_t name_width = 10;
  for (const MapEntry& tile : map) {
    all = hull(all, extent_of(tile));
    name_width = std::max(name_width, tile.name.size());
  }
  std::string text = fmt::format(
      "{} of {}, {} bytes; the bars span {}. '#' is used, '-' only declared, '!' beyond the tile.\n",
      name_of(space), profile.name, profile.room(space).bytes, to_string(all));
  const auto add_line = [&](const std::string& name, Range declared, Range own, Range used,
                            const std::string& remark) {
    std::string bar(bar_cells, ' ');
    for (const auto& [range, mark] :
         {std::pair(declared, '-'), {used, '#'}, {common(used, {own.end, used.end}), '!'}}) {
      for (Int cell = (range.begin - all.begin) * bar_cells / all.size();
           !range.empty() && cell * all.size() < (range.end - all.begin) * bar_cells; ++cell)
        bar[cell] = mark;
    }
    text += fmt::format("  {:<{}} |{}| {}{}\n", name, name_width, bar, to_string(declared), remark);
  };
  for (const MapEntry& tile : map) {
    if (extent_of(tile).empty()) continue;
    const std::string real = tile.touched.empty()            ? ", unused"
                             : tile.touched == tile.declared ? ""
                                                             : ", really uses " + to_string(tile.touched);
    add_line(tile.name, tile.declared, tile.declared, tile.touched, fmt::format(" {}{}", tile.type, real));
    std::vector<std::pair<std::string, Range>> regions(tile.regions.begin(), tile.regions.end());
    std::ranges::sort(regions, {}, [](const auto& region) { return region.second.begin; });
    for (const auto& [name, bytes] : regions) add_line("  " + name, bytes, tile.declared, bytes, "");
  }
  return text + overlap_lines(map);
}

}  // namespace

std::string memory_map_text(const std::vector<MapEntry>& map, const Profile& profile) {
  std::string text;
  for (const Space space : tile_spaces) {
    std::vector<MapEntry> own;
    std::ranges::copy_if(map, std::back_inserter(own),
                         [&](const MapEntry& tile) { return tile.memory == name_of(space); });
    if (!own.empty() || (map.empty() && space == Space::ub)) text += one_memory_text(own, profile, space);
  }
  return text;
}

}  // namespace tilesim::report
