#include "machine/lanes/intervals.hpp"

#include <cmath>

#include "machine/lanes/loops.hpp"

namespace tilesim::lanes {
namespace {

bool is_below(Elem elem, Bits a, Bits b) { return rank_of(elem, a) < rank_of(elem, b); }

bool holds(Elem elem, Interval ends, Bits x) {
  return !is_below(elem, x, ends.low) && !is_below(elem, ends.high, x);
}

/// Where a result is not known exactly, a NaN leaves it unbounded even if no other value is possible.
Interval finished(Elem elem, Interval ends, bool saturates) {
  if (is_nan(elem, ends.low) || (ends = closed(elem, ends)) == unbounded(elem)) return unbounded(elem);
  if (!saturates || !is_float(elem)) return ends;
  Arithmetic unit({});
  return {unit.finish(elem, ends.low, true), unit.finish(elem, ends.high, true)};
}

Interval widened(Rule::Error error, const Variant& variant, FloatFormat format, Interval ends) {
  if (error == Rule::Error::estimate) {
    const auto times = [&](Bits x, Bits in_128) {
      return multiply(format, x, round_to(format, false, in_128, -7, Rounding::ties_to_even).bits).bits;
    };
    return {times(ends.low, 127), times(ends.high, 129)};
  }
  Interval wide = stepped(format, ends, variant.steps, variant.flushes);
  for (Bits Interval::*const end : {&Interval::low, &Interval::high}) {
    const Bits size = format.magnitude(ends.*end);
    if (variant.is_exact && size > format.smallest_normal() && size != format.infinity() - 1)
      wide.*end = ends.*end;
    if (size == 0 && error == Rule::Error::steps_from_zero)
      wide.*end =
          (end == &Interval::low ? format.sign() : 0) | (variant.flushes ? format.smallest_normal() : 1);
  }
  return wide;
}

/// Whether the operands keep clear of the places at which any operation of this rule and variant jumps.
bool is_smooth(const Rule& rule, const Variant& variant, Elem elem, Interval a, Interval b) {
  const Interval pole = rule.pole == Rule::Pole::first ? a : b;
  if (rule.pole != Rule::Pole::none &&
      ((rank_of(elem, pole.low) < 0) != (rank_of(elem, pole.high) < 0) || (!is_float(elem) && pole.low == 0)))
    return false;
  const Bits edge = format_of(elem).smallest_normal() - 1;
  if (variant.flushes_edge && (holds(elem, a, edge) || holds(elem, a, edge | format_of(elem).sign())))
    return false;
  if (is_float(elem) || rule.unwrapped == nullptr) return true;
  const auto value = [&](Bits x) { return static_cast<double>(order_key(elem, x)); };
  for (const Bits x : {a.low, a.high}) {
    for (const Bits y : {b.low, b.high}) {
      const double exact = rule.unwrapped(value(x), value(y));
      if (exact < value(lowest(elem)) || exact > value(highest(elem))) return false;
    }
  }
  return true;
}

/// The results at the places where the slope puts the extremes, or nothing if those lie in several pieces.
std::optional<Interval> extremes(const Definition& definition, Arithmetic& unit, Elem elem, Interval a,
                                 Interval b) {
  using enum Rule::Slope;
  const Rule& rule = definition.rule;
  std::optional<Interval> found;
  std::optional<Int> piece;
  bool jumps = false;
  const auto at = [&](Bits x, Bits y) {
    if (rule.piece != nullptr) {
      const std::optional<Int> own = rule.piece(unit, elem, x, y);
      jumps |= !own || own != piece.value_or(*own);
      piece = own;
    }
    const Bits result = definition.compute(unit, elem, x, y);
    found = hull(elem, found.value_or(Interval{result, result}), {result, result});
  };
  if (rule.slope != opposed) at(a.low, b.low), at(a.high, b.high);
  if (rule.slope != together) at(a.low, b.high), at(a.high, b.low);
  if (const Bits zero = is_float(elem) ? format_of(elem).sign() : 0;
      rule.slope == folded && holds(elem, a, zero))
    at(zero, b.low), at(zero, b.high);
  return jumps ? std::nullopt : found;
}

}  // namespace

Interval hull(Elem elem, Interval a, Interval b) {
  return {is_below(elem, b.low, a.low) ? b.low : a.low, is_below(elem, a.high, b.high) ? b.high : a.high};
}

Interval closed(Elem elem, Interval ends) {
  if (ends.is_point()) return ends;
  const bool is_open = is_below(elem, ends.high, ends.low) || is_nan(elem, ends.low) ||
                       is_nan(elem, ends.high) || ends == Interval{lowest(elem), highest(elem)};
  return is_open ? unbounded(elem) : ends;
}

Interval stepped(FloatFormat format, Interval ends, Int steps, bool flushes) {
  const auto moved = [&](Bits x, bool is_low) {
    if (format.is_zero(x) || !format.is_finite(x)) return x;
    const Int size =
        static_cast<Int>(format.magnitude(x)) + (is_low == format.is_negative(x) ? steps : -steps);
    const Bits result =
        (x & format.sign()) | std::min(static_cast<Bits>(std::max<Int>(size, 0)), format.infinity());
    return flushes ? format.flushed(result) : result;
  };
  return {moved(ends.low, true), moved(ends.high, false)};
}

Interval Planes::as(Elem elem) const {
  if (marks == 0) return {data, data};
  const Int width = 8 * size_of(elem);
  const Bits forms = marks & in_every_byte(form_bits);
  const auto own = static_cast<Mark>(form_of(elem));
  if (form_of(elem) == Form::none) return unbounded(elem);
  if (forms == low_bits(in_every_byte(own), width)) return closed(elem, ends);
  // Floats and integers of one width agree on what lies between two ends of one sign.
  if (forms != low_bits(in_every_byte(own ^ 1U), width) || (ends.low ^ ends.high) >> (width - 1) != 0 ||
      (is_float(elem) && ends.low > ends.high))
    return unbounded(elem);
  return closed(elem, hull(elem, {ends.low, ends.low}, {ends.high, ends.high}));
}

Interval Planes::as_bits(Int bytes) const {
  Bits open = 0;
  for (Int at = 0; at < 8 * bytes; at += 8) {
    const auto mark = static_cast<Mark>(marks >> at);
    if (mark != 0) open |= (form_in(mark) == Form::bits ? ends.low ^ ends.high : ~Bits{0}) & Bits{0xFF} << at;
  }
  return {data & ~open, data | open};
}

Shadow shadow_of(Elem elem, Mark mark, Interval bounds) {
  if (!is_float(elem) && bounds.is_point()) return {};
  return {with_form(mark, bounds == unbounded(elem) ? Form::none : form_of(elem)),
          static_cast<std::uint32_t>(bounds.low), static_cast<std::uint32_t>(bounds.high)};
}

Interval bound(Op op, const Mode& mode, Elem elem, Interval a, Interval b) {
  const Definition& definition = definition_of(op);
  const Rule& rule = definition.rule;
  const Variant& variant = mode.variant;
  const Interval factor = Planes(elem, variant.factor, variant.of_factor).as(elem);
  const bool are_known = a.is_point() && b.is_point() && factor.is_point();
  if (a == unbounded(elem) || b == unbounded(elem) || factor == unbounded(elem)) return unbounded(elem);
  if (!are_known && (rule.slope == Rule::Slope::none || !is_smooth(rule, variant, elem, a, b)))
    return unbounded(elem);
  // Saturation would hide a NaN, so it comes last.
  Arithmetic unit({.clamps_integers = mode.clamps_integers, .variant = variant});
  unit.mode.variant.factor = factor.low;
  std::optional<Interval> ends = extremes(definition, unit, elem, a, b);
  if (ends && !factor.is_point()) {
    unit.mode.variant.factor = factor.high;
    ends = hull(elem, *ends, extremes(definition, unit, elem, a, b).value_or(unbounded(elem)));
  }
  if (!ends) return unbounded(elem);
  if (rule.error != Rule::Error::none && is_float(elem))
    ends = widened(rule.error, variant, format_of(elem), *ends);
  return finished(elem, *ends, mode.saturates && elem == Elem::f16);
}

Interval bound(const Conversion& conversion, Elem from, Elem to, Interval x) {
  if (x == unbounded(from)) return unbounded(to);
  Arithmetic unit({.watched = event::overflow});
  Conversion plain = conversion;
  plain.saturates = false;
  const Interval ends = {convert(unit, from, to, x.low, plain), convert(unit, from, to, x.high, plain)};
  // Codes are not in the order of their values, so one is either known or unbounded.
  if (is_coded(from) || is_coded(to)) {
    const Interval own = {convert(unit, from, to, x.low, conversion),
                          convert(unit, from, to, x.high, conversion)};
    const bool jumps = is_coded(from) || (unit.events != 0 && format_of(from).is_negative(x.low ^ x.high));
    return x.is_point() || (own.is_point() && !jumps) ? own : unbounded(to);
  }
  // An infinity goes to an integer's end, but the values before it may wrap.
  const bool may_wrap = !is_float(to) && !conversion.clamps &&
                        ((unit.events & event::overflow) != 0 ||
                         (is_float(from) && (x.low == lowest(from) || x.high == highest(from))));
  if (!x.is_point() && (may_wrap || (size_of(to) > 4 && !ends.is_point()))) return unbounded(to);
  return finished(to, ends, conversion.saturates && to != Elem::f32);
}

Interval bound(Op op, const Mode& mode, Elem elem, std::span<Interval> lanes) {
  for (std::size_t count = lanes.size(); count > 1; count = (count + 1) / 2) {
    for (std::size_t i = 0; i < count; i += 2)
      lanes[i / 2] = i + 1 < count ? bound(op, mode, elem, lanes[i], lanes[i + 1]) : lanes[i];
  }
  // A lone lane has yet to saturate.
  return finished(elem, lanes[0], mode.saturates && elem == Elem::f16);
}

std::optional<bool> decide(Comparison comparison, Elem elem, Interval a, Interval b) {
  Arithmetic unit({});
  const auto is_a_nan = [&](Interval x) { return x.is_point() && is_nan(elem, x.low); };
  if (is_a_nan(a) || is_a_nan(b)) return comparison == Comparison::ne;
  if (a == unbounded(elem) || b == unbounded(elem)) return std::nullopt;
  // The two extremes of a - b. Only between them can the two be equal without being so at either.
  const bool at_least = unit.compare(comparison, elem, a.low, b.high);
  const bool crosses =
      unit.compare(Comparison::lt, elem, a.low, b.high) && unit.compare(Comparison::gt, elem, a.high, b.low);
  return !crosses && at_least == unit.compare(comparison, elem, a.high, b.low) ? std::optional(at_least)
                                                                               : std::nullopt;
}

Spread spread_of(const Shadowed& rows) {
  const Int size = size_of(rows.elem);
  const auto value = [&](Bits x) { return static_cast<float>(to_double(format_of(rows.elem), x)); };
  Spread spread;
  for (Int i = 0; i < rows.rows * rows.cols; ++i) {
    const Int at = i / rows.cols * rows.data.pitch + i % rows.cols * size;
    const Bits marks = load_bits(rows.marks + at, size);
    if (marks == 0) continue;
    const Interval ends =
        Planes(0, marks, {load_bits(rows.low + at, size), load_bits(rows.high + at, size)}).as(rows.elem);
    spread.has_unbounded |= is_nan(rows.elem, ends.low);
    if (const float width = value(ends.high) - value(ends.low); std::isfinite(width))
      spread = {std::max(spread.widest, width),
                std::max({spread.largest, -value(ends.low), value(ends.high)}), spread.has_unbounded};
  }
  return spread;
}

Interval either(Elem elem, Interval a, Interval b) {
  const bool are_apart =
      order_key(elem, a.high) < order_key(elem, b.low) || order_key(elem, b.high) < order_key(elem, a.low);
  return are_apart ? unbounded(elem) : closed(elem, hull(elem, a, b));
}

}  // namespace tilesim::lanes
