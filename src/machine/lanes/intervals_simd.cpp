// The vector loops around the bounds of floats. Between them, an operation's own loop works on the ends.
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/intervals_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/vectors-inl.hpp"

#if TILESIM_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

/// Turns the bits of floats into their ranks, and back.
template <typename V>
HWY_INLINE V ranked(V x) {
  return hn::Xor(x,
                 hn::And(hn::BroadcastSignBit(x), hn::Set(hn::DFromV<V>(), hwy::LimitsMax<hn::TFromV<V>>())));
}

template <typename T>
HWY_FLATTEN Shade settle_as(const Shadowed& given) {
  const hn::ScalableTag<T> d;
  const Shadowed rows = given;
  const auto zero = hn::Zero(d);
  const auto own = splat(d, in_every_byte(static_cast<Mark>(form_of(rows.elem))));
  const auto forms_of = [&](auto marks)
                            HWY_ATTR { return hn::And(marks, splat(d, in_every_byte(form_bits))); };
  auto marked = zero;
  auto others = zero;
  sweep<lanes_in<decltype(d)>>(rows.rows, rows.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const auto marks = load(d, rows.marks + row * rows.data.pitch + col * Int{sizeof(T)});
    marked = hn::Or(marked, or_else(marks, count, zero));
    others = hn::Or(others, or_else(hn::Xor(forms_of(marks), own), count, zero));
  });
  if (!any(d, hn::Ne(marked, zero))) return Shade::exact;
  if (!any(d, hn::Ne(others, zero))) return Shade::bounded;
  bool has_other_type = false;
  sweep<lanes_in<decltype(d)>>(rows.rows, rows.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const Int at = row * rows.data.pitch + col * Int{sizeof(T)};
    const auto marks = or_else(load(d, rows.marks + at), count, own);
    const auto has_none = hn::Eq(forms_of(marks), zero);
    has_other_type |= any(d, hn::AndNot(has_none, hn::Ne(forms_of(marks), own)));
    const auto fill = [&](std::uint8_t* end, T of_unbounded) HWY_ATTR {
      const auto value =
          hn::IfThenElse(hn::Eq(marks, zero), load(d, rows.data.data + at), hn::Set(d, of_unbounded));
      store(hn::IfThenElse(has_none, value, load(d, end)), d, end, count);
    };
    fill(rows.low + at, -1);
    fill(rows.high + at, hwy::LimitsMax<T>());
  });
  return has_other_type ? Shade::of_another_type : Shade::bounded;
}

Shade settle(const Shadowed& rows) {
  return size_of(rows.elem) == 2 ? settle_as<std::int16_t>(rows) : settle_as<std::int32_t>(rows);
}

/// `widened` of intervals.cpp, for one end as a rank.
template <bool is_low, typename V>
HWY_INLINE V widened_end(V rank, const Closing& closing, FloatFormat format) {
  const hn::DFromV<V> d;
  const Variant& variant = closing.variant;
  const V negative = hn::BroadcastSignBit(rank);
  const V size = hn::Xor(rank, negative);
  const V infinity = splat(d, format.infinity());
  const V normal = splat(d, format.smallest_normal());
  const V step = hn::Set(d, static_cast<hn::TFromV<V>>(is_low ? -variant.steps : variant.steps));
  V moved =
      hn::Min(hn::Max(hn::Add(size, hn::Sub(hn::Xor(step, negative), negative)), hn::Zero(d)), infinity);
  if (variant.flushes) moved = hn::IfThenZeroElse(hn::Lt(moved, normal), moved);
  auto moves = hn::And(hn::Gt(size, hn::Zero(d)), hn::Lt(size, infinity));
  if (variant.is_exact)
    moves = hn::AndNot(hn::And(hn::Gt(size, normal), hn::Ne(size, splat(d, format.infinity() - 1))), moves);
  const V result = hn::IfThenElse(moves, hn::Xor(moved, negative), rank);
  if (closing.error != Rule::Error::steps_from_zero) return result;
  const V least = variant.flushes ? normal : hn::Set(d, 1);
  return hn::IfThenElse(hn::Eq(size, hn::Zero(d)), is_low ? hn::Not(least) : least, result);
}

template <typename T>
HWY_FLATTEN void close_as(const Closing& given) {
  const hn::ScalableTag<T> d;
  const Closing closing = given;
  const Shadowed& result = closing.result;
  const FloatFormat format = format_of(result.elem);
  const auto infinity = splat(d, format.infinity());
  const auto most = splat(d, format.infinity() - (closing.saturates ? 1 : 0));
  const auto form = splat(d, in_every_byte(static_cast<Mark>(form_of(result.elem))));
  sweep<lanes_in<decltype(d)>>(result.rows, result.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const Int offset = col * Int{sizeof(T)};
    auto low = ranked(load(d, closing.ends[0].at(row, offset)));
    auto high = low;
    for (const Rows& end : closing.ends.subspan(1)) {
      const auto rank = ranked(load(d, end.at(row, offset)));
      low = hn::Min(low, rank);
      high = hn::Max(high, rank);
    }
    if (closing.error != Rule::Error::none) {
      low = widened_end<true>(low, closing, format);
      high = widened_end<false>(high, closing, format);
    }
    const auto below = hn::Not(low);
    auto is_open = hn::Or(hn::Gt(hn::Max(below, high), infinity), hn::Eq(hn::Min(below, high), infinity));
    if (closing.crossing.data != nullptr)
      is_open = hn::Or(is_open, hn::Lt(load(d, closing.crossing.at(row, offset)), hn::Zero(d)));
    const Int at = row * result.data.pitch + offset;
    const auto put = [&](auto rank, std::uint8_t* end, T of_unbounded) HWY_ATTR {
      store(hn::IfThenElse(is_open, hn::Set(d, of_unbounded),
                           ranked(hn::Min(hn::Max(rank, hn::Not(most)), most))),
            d, end, count);
    };
    put(low, result.low + at, -1);
    put(high, result.high + at, hwy::LimitsMax<T>());
    const auto marks = load(d, result.marks + at);
    store(hn::IfThenZeroElse(hn::Eq(marks, hn::Zero(d)),
                             hn::Or(hn::AndNot(splat(d, in_every_byte(form_bits)), marks), form)),
          d, result.marks + at, count);
  });
}

void close_rows(const Closing& closing) {
  size_of(closing.result.elem) == 2 ? close_as<std::int16_t>(closing) : close_as<std::int32_t>(closing);
}

template <Elem elem>
HWY_FLATTEN Spread spread_as(const Shadowed& given) {
  const Shadowed rows = given;
  const VI zero = hn::Zero(DI());
  constexpr Elem of_marks = unsigned_of_size(size_of(elem));
  const VI own = splat(DI(), low_bits(in_every_byte(static_cast<Mark>(form_of(elem))), 8 * size_of(elem)));
  VF widest = hn::Zero(DF());
  VF largest = widest;
  MF has_unbounded = hn::FirstN(DF(), 0);
  sweep<lanes_in<DF>>(rows.rows, rows.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const Int at = row * rows.data.pitch + col * size_of(elem);
    const VI marks = or_else(load_integers<of_marks>(rows.marks + at), count, zero);
    const VF low = load_floats<elem>(rows.low + at);
    const VF high = load_floats<elem>(rows.high + at);
    const MF is_bounded =
        hn::And(hn::RebindMask(DF(), hn::Eq(hn::And(marks, splat(DI(), in_every_byte(form_bits))), own)),
                hn::Le(low, high));
    has_unbounded = hn::Or(has_unbounded, hn::AndNot(is_bounded, hn::RebindMask(DF(), hn::Ne(marks, zero))));
    const VF width = hn::Sub(high, low);
    const MF counts = hn::And(is_bounded, is_finite(width));
    widest = hn::Max(widest, hn::IfThenElseZero(counts, width));
    largest = hn::Max(largest, hn::IfThenElseZero(counts, hn::Max(hn::Neg(low), high)));
  });
  return {hn::GetLane(hn::MaxOfLanes(DF(), widest)), hn::GetLane(hn::MaxOfLanes(DF(), largest)),
          any(DF(), has_unbounded)};
}

Spread spread(const Shadowed& rows) {
  return rows.elem == Elem::f32   ? spread_as<Elem::f32>(rows)
         : rows.elem == Elem::f16 ? spread_as<Elem::f16>(rows)
                                  : spread_as<Elem::bf16>(rows);
}

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
