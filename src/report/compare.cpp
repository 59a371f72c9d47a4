#include "report/compare.hpp"

#include <cmath>

#include "base/ranges.hpp"
#include "base/text.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::harness {

namespace {

/// How many floats apart two finite ones are.
std::optional<Int> steps_between(Elem elem, Bits a, Bits b) {
  const FloatFormat format = format_of(elem);
  if (!is_float(elem) || !format.is_finite(a) || !format.is_finite(b)) return std::nullopt;
  return std::abs(format.key(a) - format.key(b));
}

}  // namespace

bool Tolerance::accepts(Elem elem, Bits got, Bits want) const {
  if (!rtol && !atol && !ulp) return false;
  const std::optional<Int> steps = steps_between(elem, got, want);
  if (!steps) return is_nan(elem, got) && is_nan(elem, want);
  const double wanted = to_double(format_of(elem), want);
  return *steps <= ulp.value_or(0) || std::abs(to_double(format_of(elem), got) - wanted) <=
                                          atol.value_or(0) + rtol.value_or(0) * std::abs(wanted);
}

Comparison compare(std::string name, const Array& got, const Array& want, const Exception& ignores,
                   const Exception& tolerates) {
  constexpr std::size_t shown = 5;
  constexpr std::size_t most_stretches = 512;
  Comparison result = {std::move(name), got.elem, 0, got.count()};
  if (std::ranges::equal(got.bytes.view(), want.bytes.view())) return result;
  for (Int i = 0; i < result.compared; ++i) {
    const Comparison::Difference difference = {i, got.at(i), want.at(i)};
    if (difference.got == difference.want) continue;
    if (ignores && ignores(difference)) {
      ++result.ignored;
      continue;
    }
    result.max_ulp =
        std::max(result.max_ulp, steps_between(got.elem, difference.got, difference.want).value_or(0));
    if (tolerates && tolerates(difference)) {
      ++result.tolerated;
      continue;
    }
    ++result.mismatches;
    if (result.first.size() < shown) result.first.push_back(difference);
    if (!result.stretches.empty() && result.stretches.back().end == i) {
      ++result.stretches.back().end;
    } else if (result.stretches.size() < most_stretches) {
      result.stretches.push_back({i, i + 1});
    }
  }
  return result;
}

Array golden_for(const Output& output, std::string_view name, const Data& golden, const std::string& origin) {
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

Diagnostic mismatch(const Comparison& comparison, const std::string& origin) {
  Notes notes;
  for (std::size_t i = 0; i < comparison.first.size(); ++i) {
    const auto& [index, got, want] = comparison.first[i];
    const std::string position =
        comparison.cols == 0 ? std::to_string(index)
                             : fmt::format("{}, {}", index / comparison.cols, index % comparison.cols);
    const Moment* const writer = comparison.writers.empty() ? nullptr : comparison.writers[i].get();
    if (writer == nullptr && !comparison.writers.empty()) {
      notes.push_back(fmt::format("[{}]: never stored, so it is still {}; want {}", position,
                                  value_and_hex(comparison.elem, got), value_and_hex(comparison.elem, want)));
      continue;
    }
    const std::optional<Int> steps = steps_between(comparison.elem, got, want);
    notes.push_back(fmt::format("[{}]: got {}, want {}{}", position, value_and_hex(comparison.elem, got),
                                value_and_hex(comparison.elem, want),
                                steps ? ", " + counted(*steps, "step") + " apart" : ""));
    if (writer != nullptr && (i == 0 || comparison.writers[i - 1].get() != writer))
      notes.back() += fmt::format("; written by {} at line {} ({})", writer->op, writer->line,
                                  to_string(writer->iteration));
  }
  if (comparison.never_stored > 0)
    notes.push_back(fmt::format("{} of the {} were never stored", comparison.never_stored,
                                counted(comparison.compared, "element")));
  const Diagnostic diagnostic =
      diagnose(Id::mismatch,
               fmt::format("{} differs from {} in {} of {}", comparison.name, origin, comparison.mismatches,
                           counted(comparison.compared, "element")),
               notes);
  return with_remedy(diagnostic,
                     comparison.approximate > 0 && comparison.tolerated == 0 && is_float(comparison.elem)
                         ? "tolerance"
                         : "");
}

Diagnostic ub_mismatch(const Comparison& comparison, const Blob& ub, const Blob& image,
                       const std::vector<MapEntry>& map, const std::string& origin) {
  constexpr std::size_t most_tiles = 16;
  Diagnostic diagnostic = mismatch(comparison, origin);
  std::vector<std::string> tiles;
  std::vector<bool> in_a_tile(ub.size());
  for (const MapEntry& tile : map) {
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

}  // namespace tilesim::harness
