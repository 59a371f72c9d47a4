#include "machine/lanes/arithmetic.hpp"

#include <algorithm>

namespace tilesim::lanes {
namespace {

__extension__ using Key = __int128;

/// `order_key`, for 64 bits too.
Key key_of(Elem elem, Bits x) { return elem == Elem::u64 ? Key{x} : Key{order_key(elem, x)}; }

/// Orders numbers from worst to best, with -0 below +0.
Key rank(Direction direction, Elem elem, Bits x) {
  const Key key = 2 * key_of(elem, x) - (is_float(elem) && format_of(elem).is_negative(x) ? 1 : 0);
  return direction == Direction::max ? key : -key;
}

}  // namespace

Bits Arithmetic::finish(Elem elem, Bits result, bool saturates) {
  const FloatFormat format = format_of(elem);
  if (format.is_finite(result)) return result;
  const bool nan = format.is_nan(result);
  if (nan) raise(event::nan);
  // The largest finite value lies just below infinity.
  if (saturates) return nan ? 0 : result - 1;
  if (!nan) return result;
  return denied_ == Assumption::nan_bits ? format.quiet_nan() : format.sign() - 1;
}

Bits Arithmetic::finish(Elem elem, Bits result) {
  if (elem == Elem::f16 && !f16_format.is_finite(result)) raise(event::not_finite);
  return is_float(elem) ? finish(elem, result, elem == Elem::f16 && mode.saturates) : result;
}

Bits Arithmetic::fitted(Elem elem, Int exact) {
  const Bits wrapped = low_bits(static_cast<Bits>(exact), 8 * size_of(elem));
  // Only a2a3 may clamp, and it computes on no other integers than these.
  if (order_key(elem, wrapped) == exact || (elem != Elem::i16 && elem != Elem::i32)) return wrapped;
  raise(event::overflow);
  if (!mode.clamps_integers) return wrapped;
  return exact < 0 ? lowest(elem) : highest(elem);
}

template <typename Compute>
Bits Arithmetic::rounded(Elem elem, Bits a, Bits b, bool is_product, const Compute& compute) {
  const FloatFormat format = format_of(elem);
  if (denied_ == Assumption::subnormals_kept)
    return finish(elem, format.flushed(compute(format.flushed(a), format.flushed(b)).bits));
  const auto [bits, inexact] = compute(a, b);
  const bool has_subnormal = format.is_subnormal(a) || format.is_subnormal(b) || format.is_subnormal(bits);
  const bool is_tiny = format.magnitude(bits) < beyond_subnormals(format);
  if (elem == Elem::f16) {
    if ((inexact || has_subnormal) && format.is_finite(bits)) raise(event::inexact);
  } else {
    if (inexact && !is_tiny && format.is_finite(bits)) raise(event::inexact);
    if (has_subnormal && !format.is_zero(bits) && (is_product || is_tiny)) raise(event::subnormal);
  }
  return finish(elem, bits);
}

Bits Arithmetic::add(Elem elem, Bits a, Bits b) {
  if (size_of(elem) == 8) return a + b;
  if (!is_float(elem)) return fitted(elem, order_key(elem, a) + order_key(elem, b));
  return rounded(elem, a, b, false, [&](Bits x, Bits y) { return tilesim::add(format_of(elem), x, y); });
}

Bits Arithmetic::subtract(Elem elem, Bits a, Bits b) {
  if (!is_float(elem)) return fitted(elem, order_key(elem, a) - order_key(elem, b));
  return add(elem, a, b ^ format_of(elem).sign());
}

Bits Arithmetic::multiply(Elem elem, Bits a, Bits b) {
  // Only the product of two u32 can pass 63 bits, and no profile clamps that.
  if (elem == Elem::u32) return low_bits(a * b, 32);
  if (!is_float(elem)) return fitted(elem, order_key(elem, a) * order_key(elem, b));
  return rounded(elem, a, b, true, [&](Bits x, Bits y) { return tilesim::multiply(format_of(elem), x, y); });
}

Bits Arithmetic::extreme(Direction direction, Elem elem, Bits a, Bits b) {
  if (is_nan(elem, a) || is_nan(elem, b)) return finish(elem, format_of(elem).quiet_nan());
  return finish(elem, rank(direction, elem, b) > rank(direction, elem, a) ? b : a);
}

bool Arithmetic::compare(Comparison comparison, Elem elem, Bits a, Bits b) {
  if (is_nan(elem, a) || is_nan(elem, b)) {
    raise(event::unordered);
    return comparison == Comparison::ne;
  }
  Key lead = key_of(elem, a) - key_of(elem, b);
  const FloatFormat format = format_of(elem);
  if (is_float(elem) && lead != 0 && format.magnitude(a | b) < format.smallest_normal()) {
    raise(event::close_call);
    if (denied_ == Assumption::subnormal_compare) lead = 0;
  }
  switch (comparison) {
    case Comparison::eq: return lead == 0;
    case Comparison::ne: return lead != 0;
    case Comparison::lt: return lead < 0;
    case Comparison::le: return lead <= 0;
    case Comparison::gt: return lead > 0;
    default: return lead >= 0;
  }
}

Pick Arithmetic::reduce(Direction direction, Elem elem, std::span<const Bits> lanes) {
  auto best = std::ranges::find_if(lanes, [&](Bits x) { return is_nan(elem, x); });
  const bool has_nan = best != lanes.end();
  if (!has_nan) best = std::ranges::max_element(lanes, {}, [&](Bits x) { return rank(direction, elem, x); });
  const Pick pick = {finish(elem, *best), best - lanes.begin()};
  if (!denied_) return pick;

  const bool saturated = mode.saturates && pick.value != *best && elem == Elem::f16;
  if ((has_nan && denied_ == Assumption::reduce_nan_lane) ||
      (saturated && denied_ == Assumption::reduce_lane))
    return {pick.value, (pick.lane + 1) % length(lanes)};
  const auto first_equal =
      std::ranges::find_if(lanes, [&](Bits x) { return order_key(elem, x) == order_key(elem, *best); });
  if (has_nan || first_equal == best) return pick;
  return {pick.value, denied_ == Assumption::reduce_lane ? first_equal - lanes.begin() : pick.lane};
}

Bits Arithmetic::tree(Elem elem, std::span<Bits> lanes) {
  for (std::size_t count = lanes.size() / 2; count > 0; count /= 2) {
    for (std::size_t i = 0; i < count; ++i) lanes[i] = add(elem, lanes[2 * i], lanes[2 * i + 1]);
  }
  return lanes[0];
}

Bits Arithmetic::function_input(Elem elem, Bits x) {
  const FloatFormat format = format_of(elem);
  const bool is_edge = format.magnitude(x) == format.smallest_normal() - 1;
  if (!format.is_subnormal(x) || !(mode.variant.flushes || (mode.variant.flushes_edge && is_edge))) return x;
  raise(event::flushed);
  return format.flushed(x);
}

Bits Arithmetic::function_result(Elem elem, Bits result, bool is_computed) {
  const FloatFormat format = format_of(elem);
  if (mode.variant.flushes && format.is_subnormal(result)) {
    raise(event::flushed);
    result = format.flushed(result);
  }
  const Bits size = format.magnitude(result);
  // An exact routine is in doubt only at the ends of the range, where it rescales.
  const bool is_at_an_end = mode.variant.flushes
                                ? size == format.smallest_normal() || size == format.infinity() - 1
                                : format.is_subnormal(size);
  is_approximate =
      is_computed && size != 0 && format.is_finite(size) && (!mode.variant.is_exact || is_at_an_end);
  return finish(elem, result);
}

}  // namespace tilesim::lanes
