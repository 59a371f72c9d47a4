#include "numeric/comparison.hpp"

#include <cmath>

#include "base/text.hpp"
#include "numeric/codes.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::inline numeric {
namespace {

/// How many floats apart two finite ones are.
std::optional<Int> steps_between(Elem elem, Bits a, Bits b) {
  if (is_coded(elem) && !is_pair(elem)) {
    const auto [one, other] = std::pair(rank_of_code(elem, a), rank_of_code(elem, b));
    return one && other ? std::optional(std::abs(*one - *other)) : std::nullopt;
  }
  const FloatFormat format = format_of(elem);
  if (!is_float(elem) || !format.is_finite(a) || !format.is_finite(b)) return std::nullopt;
  return std::abs(format.key(a) - format.key(b));
}

/// With a constant type, the compiler leaves nothing of the choices in the loop.
template <typename Type>
Widths widths_as(Type type, const Ends& ends) {
  const Elem elem = type;
  const Int size = size_of(elem);
  const auto value = [&](Bits x) {
    return is_float(elem) ? to_double(format_of(elem), x) : static_cast<double>(order_key(elem, x));
  };
  const std::pair unbounded(lowest(elem), highest(elem));
  Widths found;
  for (Int at = 0; at < ends.low.bytes.size(); at += size) {
    const Bits low = load_bits(ends.low.bytes.data() + at, size);
    const Bits high = load_bits(ends.high.bytes.data() + at, size);
    if (low == high) continue;
    if (std::pair(low, high) == unbounded) {
      ++found.unbounded;
    } else if (const double width = value(high) - value(low); std::isfinite(width)) {
      found.widest = std::max(found.widest, width);
      found.most_steps = std::max(found.most_steps, order_key(elem, high) - order_key(elem, low));
    }
  }
  return found;
}

}  // namespace

bool Ends::holds(Int index, Bits x) const {
  const Elem elem = low.elem;
  if (low.at(index) == high.at(index) || size_of(elem) > 4) return x == low.at(index);
  return order_key(elem, low.at(index)) <= order_key(elem, x) &&
         order_key(elem, x) <= order_key(elem, high.at(index));
}

Widths Ends::widths() const {
  if (low.bytes.data() == high.bytes.data()) return {};
  return low.elem == Elem::f32 ? widths_as(std::integral_constant<Elem, Elem::f32>(), *this)
                               : widths_as(low.elem, *this);
}

bool accepts(const Tolerance& tolerance, Elem elem, Bits got, Bits want) {
  const auto& [rtol, atol, ulp] = tolerance;
  if (!rtol && !atol && !ulp) return false;
  const std::optional<Int> steps = steps_between(elem, got, want);
  const auto value = [&](Bits x) {
    return is_coded(elem) ? value_of_code(elem, x) : to_double(format_of(elem), x);
  };
  if (is_integer(elem) || is_pair(elem)) return false;
  if (!steps) return std::isnan(value(got)) && std::isnan(value(want));
  return *steps <= ulp.value_or(0) ||
         std::abs(value(got) - value(want)) <= atol.value_or(0) + rtol.value_or(0) * std::abs(value(want));
}

Comparison compare(std::string name, const Array& got, const Array& want, const Exception& ignores,
                   const Exception& tolerates, const Leeway& leeway,
                   const std::function<void(const Comparison::Difference&)>& on_mismatch) {
  constexpr std::size_t shown = 5;
  constexpr std::size_t most_stretches = 512;
  Comparison result = {std::move(name), got.elem, 0, got.count()};
  std::optional<Ends> ends;
  if (leeway.bounds != nullptr) {
    result.widths = ends.emplace(got.elem, *leeway.bounds).widths();
    result.assumptions = leeway.bounds->assumptions;
  }
  if (std::ranges::equal(got.bytes.view(), want.bytes.view())) return result;
  for (Int i = 0; i < result.compared; ++i) {
    const Comparison::Difference difference = {i, got.at(i), want.at(i)};
    if (difference.got == difference.want) continue;
    if (ignores && ignores(difference)) {
      ++result.ignored;
      continue;
    }
    const bool is_unbounded = ends && ends->is_unbounded(i);
    if (is_unbounded && !(leeway.has_tolerance && is_float(got.elem))) {
      ++result.ignored;
      ++result.unjudged;
      continue;
    }
    result.max_ulp =
        std::max(result.max_ulp, steps_between(got.elem, difference.got, difference.want).value_or(0));
    if ((ends && !is_unbounded && ends->holds(i, leeway.is_of_got ? difference.want : difference.got)) ||
        (tolerates && tolerates(difference))) {
      ++result.tolerated;
      continue;
    }
    ++result.mismatches;
    if (on_mismatch) on_mismatch(difference);
    if (result.first.size() < shown && ends)
      result.bounds_of_first.emplace_back(ends->low.at(i), ends->high.at(i));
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
    if (const auto [low, high] = comparison.widths ? comparison.bounds_of_first[i] : std::pair<Bits, Bits>();
        low != high)
      notes.back() += fmt::format("; the bounds are {} to {}", value_text(comparison.elem, low),
                                  value_text(comparison.elem, high));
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
  const bool may_need_room =
      is_float(comparison.elem) &&
      (comparison.widths ? std::ranges::any_of(comparison.bounds_of_first,
                                               [](auto ends) { return ends.first != ends.second; })
                         : comparison.approximate > 0);
  return with_remedy(diagnostic, !may_need_room              ? ""
                                 : comparison.widths         ? "reference"
                                 : comparison.tolerated == 0 ? "tolerance"
                                                             : "");
}

Diagnostic unjudged(const Comparison& comparison, const std::string& origin) {
  return diagnose(
      Id::approximate,
      fmt::format("{} differs from {} in {} that no bounds can judge", comparison.name, origin,
                  counted(comparison.unjudged, "element")),
      {"an unbounded element may be anything on a sound device, so it is ignored, and confirms nothing"});
}

std::string width_text(const Widths& widths) {
  // Bounds that reach across zero hold a huge number of floats, however narrow they are.
  constexpr Int most_telling = 10'000;
  return fmt::format(
      "at most {:.2g} wide{}", widths.widest,
      widths.most_steps > most_telling ? "" : ", and at most " + counted(widths.most_steps, "ulp"));
}

}  // namespace tilesim::inline numeric
