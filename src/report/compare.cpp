#include "report/compare.hpp"

#include "base/ranges.hpp"
#include "base/space.hpp"
#include "base/text.hpp"

namespace tilesim::report {

Array golden_for(const Output& output, std::string_view name, const data::Data& golden,
                 const std::string& origin) {
  const Int count = golden.array.count();
  const Int wanted = array_of(output).count();
  const auto fail_size = [&](const std::string& rule) {
    const std::string size =
        golden.shape ? fmt::format("{}x{}", golden.shape->rows, golden.shape->cols) : std::to_string(count);
    fail(Id::bad_input, fmt::format("the golden for %{} has the wrong size: {} has {} elements of {}, but {}",
                                    name, origin, size, golden.array.elem, rule));
  };
  if (!output.shape) {
    if (count != wanted) fail_size(fmt::format("the output has {}", wanted));
    return golden.array;
  }

  const Shape valid = *output.shape;
  const Shape physical = output.port.physical;
  require(wanted > 0, Id::bad_input, "%{} has no valid element to compare", name);
  if (golden.fits(valid)) return golden.array;
  if (valid.rows == 1 && golden.is_flat() && count > wanted && count <= physical.cols) {
    for (Int i = wanted; i < count; ++i) {
      require(golden.array.at(i) == 0, Id::bad_input,
              "element {} of {} lies past the {} valid columns of %{}, so it must be zero", i, origin, wanted,
              name);
    }
  } else if (!golden.fits(physical)) {
    fail_size(fmt::format("the tile is {}x{}, with {}x{} valid", physical.rows, physical.cols, valid.rows,
                          valid.cols));
  }
  Array region = Array::zeros(golden.array.elem, wanted);
  for (Int i = 0; i < wanted; ++i)
    region.set(i, golden.array.at(i / valid.cols * physical.cols + i % valid.cols));
  return region;
}

Int never_stored_in(const Output& output) {
  std::vector<Range> stored;
  stored.reserve(output.writers.size());
  for (const auto& [bytes, writer] : output.writers) stored.push_back(bytes);
  return array_of(output).count() - elements_in(stored, size_of(elem_of(output.port)));
}

void add_writers(Comparison& comparison, const Output& output) {
  for (const Comparison::Difference& difference : comparison.first) {
    const Int byte = difference.index * size_of(comparison.elem);
    const auto found =
        std::ranges::upper_bound(output.writers, byte, {}, [](const auto& part) { return part.first.end; });
    comparison.writers.push_back(found != output.writers.end() && found->first.begin <= byte ? found->second
                                                                                             : nullptr);
  }
  comparison.never_stored = never_stored_in(output);
}

Diagnostic ub_mismatch(const Comparison& comparison, const Blob& ub, const Blob& image,
                       const std::vector<MapEntry>& map, const std::string& origin) {
  constexpr std::size_t most_tiles = 16;
  Diagnostic diagnostic = mismatch(comparison, origin);
  std::vector<std::string> tiles;
  std::vector<bool> in_a_tile(ub.size());
  for (const MapEntry& tile : map) {
    if (tile.memory != name_of(Space::ub)) continue;
    const Range bytes = common(hull(tile.declared, tile.touched), {0, ub.size()});
    Int count = 0;
    for (Int at = bytes.begin; at < bytes.end; ++at) {
      in_a_tile[at] = true;
      count += ub.data()[at] != image.data()[at] ? 1 : 0;
    }
    if (count > 0 && tiles.size() < most_tiles) tiles.push_back(fmt::format("{} in {}", count, tile.name));
  }
  Int elsewhere = 0;
  for (Int at = 0; at < ub.size(); ++at)
    elsewhere += !in_a_tile[at] && ub.data()[at] != image.data()[at] ? 1 : 0;
  if (elsewhere > 0) tiles.push_back(fmt::format("{} outside every tile", elsewhere));
  diagnostic.message = fmt::format("the UB differs from {} in {}: {}", origin,
                                   counted(comparison.mismatches, "byte"), join(tiles));
  return diagnostic;
}

}  // namespace tilesim::report
