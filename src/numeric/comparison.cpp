#include "numeric/comparison.hpp"

#include <cmath>

#include "base/text.hpp"
#include "numeric/floats.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::inline numeric {
namespace {

/// How many floats apart two finite ones are.
std::optional<Int> steps_between(Elem elem, Bits a, Bits b) {
  const FloatFormat format = format_of(elem);
  if (!is_float(elem) || !format.is_finite(a) || !format.is_finite(b)) return std::nullopt;
  return std::abs(format.key(a) - format.key(b));
}

}  // namespace

bool accepts(const Tolerance& tolerance, Elem elem, Bits got, Bits want) {
  const auto& [rtol, atol, ulp] = tolerance;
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
                                steps ? ", " + counted(*steps, "ulp") + " apart" : ""));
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

}  // namespace tilesim::inline numeric
