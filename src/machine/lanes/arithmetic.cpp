#include "machine/lanes/arithmetic.hpp"

#include <algorithm>

namespace tilesim {
namespace {

/// Orders numbers from worst to best, with -0 below +0.
Int rank(Direction direction, Elem elem, Bits x) {
  const Int key = 2 * order_key(elem, x) - (is_float(elem) && format_of(elem).is_negative(x) ? 1 : 0);
  return direction == Direction::max ? key : -key;
}

}  // namespace

std::string_view describe(Assumption assumption) {
  constexpr std::array<std::string_view, assumption_count> facts = {
      "a NaN result has the bits 0x7FFF or 0x7FFFFFFF",
      "a kernel starts in the INF/NAN mode, not in the saturating one (see --saturate)",
      "register compares do not flush subnormals",
      "float adds on a2a3 round to nearest even and keep subnormals",
      "a reduce picks the first NaN, ranks +0 above -0, and keeps its lane when it saturates",
  };
  return facts[static_cast<std::size_t>(assumption)];
}

bool Arithmetic::assume(Assumption assumption) {
  leaned_on.set(static_cast<std::size_t>(assumption));
  return denied_ != assumption;
}

bool Arithmetic::saturates() { return model_.saturate || !assume(Assumption::float_mode); }

Bits Arithmetic::finish(Elem elem, Bits result) {
  const FloatFormat format = format_of(elem);
  if (!is_float(elem) || format.is_finite(result)) return result;
  const bool nan = format.is_nan(result);
  met_nan |= nan;
  // The largest finite value lies just below infinity.
  if (elem == Elem::f16 && saturates()) return nan ? 0 : result - 1;
  if (!nan) return result;
  return assume(Assumption::nan_bits) ? format.sign() - 1 : format.quiet_nan();
}

Bits Arithmetic::extreme(Direction direction, Elem elem, Bits a, Bits b) {
  if (is_nan(elem, a) || is_nan(elem, b)) return finish(elem, format_of(elem).quiet_nan());
  return finish(elem, rank(direction, elem, b) > rank(direction, elem, a) ? b : a);
}

Bits Arithmetic::add_floats(Elem elem, Bits a, Bits b) {
  const FloatFormat format = format_of(elem);
  const Rounded sum = tilesim::add(format, a, b);
  const bool in_doubt =
      model_.has_memory_unit() && format.is_finite(sum.bits) &&
      (sum.inexact || format.is_subnormal(a) || format.is_subnormal(b) || format.is_subnormal(sum.bits));
  return finish(elem, in_doubt && !assume(Assumption::add_rounding) ? sum.bits ^ 1U : sum.bits);
}

Pick Arithmetic::reduce(Direction direction, Elem elem, std::span<const std::uint32_t> lanes) {
  auto best = std::ranges::find_if(lanes, [&](Bits x) { return is_nan(elem, x); });
  const bool has_nan = best != lanes.end();
  if (!has_nan) best = std::ranges::max_element(lanes, {}, [&](Bits x) { return rank(direction, elem, x); });
  const Pick pick = {finish(elem, *best), best - lanes.begin()};

  const auto first_equal =
      std::ranges::find_if(lanes, [&](Bits x) { return order_key(elem, x) == order_key(elem, *best); });
  if (!has_nan && first_equal != best && !assume(Assumption::reduce_lane)) {
    return {model_.has_memory_unit() ? *first_equal : pick.value, first_equal - lanes.begin()};
  }
  const bool lane_in_doubt =
      (has_nan && model_.has_memory_unit()) || (model_.saturate && elem == Elem::f16 && pick.value != *best);
  if (lane_in_doubt && !assume(Assumption::reduce_lane)) return {pick.value, (pick.lane + 1) % length(lanes)};
  return pick;
}

}  // namespace tilesim
