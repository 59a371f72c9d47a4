// Conversions between element types: the scalar definition, and its vector loops.
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/convert_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/vectors-inl.hpp"

#if HWY_ONCE
namespace tilesim::lanes {
namespace {

/// A whole number as a sign and a magnitude, of which only the low 64 bits are kept.
struct Integer {
  bool negative;
  Bits size;
  bool is_huge;
};

Bits fitted_integer(Arithmetic& unit, Elem to, Integer value, bool clamps) {
  const Bits most = value.negative ? lowest(to) : highest(to);
  if (value.is_huge || value.size > most) {
    unit.raise(event::overflow);
    if (clamps) return most;
  }
  return low_bits(value.negative ? 0 - value.size : value.size, 8 * size_of(to));
}

Bits float_to_integer(Arithmetic& unit, FloatFormat from, Elem to, Bits x, const Conversion& conversion) {
  if (from.is_nan(x)) return 0;
  const bool negative = from.is_negative(x);
  if (!from.is_finite(x)) return negative ? lowest(to) : highest(to);
  const auto [significand, exponent] = unpack(from, round_to_whole(from, x, conversion.rounding));
  const Bits size = std::abs(exponent) >= 64 ? 0
                    : exponent < 0           ? significand >> -exponent
                                             : significand << exponent;
  return fitted_integer(unit, to, {negative, size, exponent > std::countl_zero(significand)},
                        conversion.clamps);
}

}  // namespace

Bits convert(Arithmetic& unit, Elem from, Elem to, Bits x, const Conversion& conversion) {
  if (is_coded(from) || is_coded(to)) return convert_code(unit, from, to, x, conversion);
  const Int value = is_unsigned(from) ? static_cast<Int>(x) : sign_extend(x, 8 * size_of(from));
  if (!is_float(to)) {
    if (is_float(from)) return float_to_integer(unit, format_of(from), to, x, conversion);
    const auto bits = static_cast<Bits>(value);
    return fitted_integer(unit, to, {value < 0, value < 0 ? 0 - bits : bits, false}, conversion.clamps);
  }

  const FloatFormat format = format_of(to);
  Bits result = !is_float(from) ? float_from_integer(format, value, conversion.rounding).bits
                : from == to    ? round_to_whole(format, x, conversion.rounding)
                                : tilesim::convert(format_of(from), format, x, conversion.rounding).bits;
  if (conversion.drops_zero_sign && format.is_zero(result)) result = 0;
  if (to != Elem::f32 && !format.is_finite(result)) unit.raise(event::not_finite);
  return unit.finish(to, result, to != Elem::f32 && conversion.saturates);
}

}  // namespace tilesim::lanes
#endif

#if TILESIM_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

HWY_INLINE VF made_whole(VF x, Rounding rounding) {
  switch (rounding) {
    case Rounding::down: return hn::Floor(x);
    case Rounding::up: return hn::Ceil(x);
    case Rounding::toward_zero: return hn::Trunc(x);
    // The largest f32 below a half: a half itself would carry the number just below it up to 1.
    case Rounding::ties_away: return hn::Trunc(hn::Add(x, hn::CopySign(hn::Set(DF(), 0x1.FFFFFEp-2F), x)));
    default: return hn::Round(x);
  }
}

HWY_INLINE VF rounded_to_bf16(VF x, Rounding rounding) {
  const VI bits = hn::BitCast(DI(), x);
  const VI all_lost = hn::Set(DI(), 0xFFFF);
  VI bias = hn::Zero(DI());
  if (rounding == Rounding::ties_to_even) return hn::IfThenElse(hn::IsNaN(x), x, nearest<Elem::bf16>(x));
  if (rounding == Rounding::ties_away) bias = hn::Set(DI(), 0x8000);
  if (rounding == Rounding::down) bias = hn::And(hn::BroadcastSignBit(bits), all_lost);
  if (rounding == Rounding::up) bias = hn::AndNot(hn::BroadcastSignBit(bits), all_lost);
  return hn::IfThenElse(hn::IsNaN(x), x, hn::BitCast(DF(), hn::AndNot(all_lost, hn::Add(bits, bias))));
}

HWY_INLINE VF rounded_to_f32(VI x, Rounding rounding) {
  const VF value = hn::ConvertTo(DF(), x);
  if (rounding == Rounding::ties_to_even) return value;
  // Both halves, and so the error, are exact in f32.
  const VI low = hn::And(x, hn::Set(DI(), 0xFFFF));
  const VF error = hn::Add(hn::Sub(hn::ConvertTo(DF(), hn::Sub(x, low)), value), hn::ConvertTo(DF(), low));
  const VI bits = hn::BitCast(DI(), value);
  const VF other = hn::BitCast(DF(), hn::Add(bits, step_toward(value, error)));
  return hn::IfThenElse(
      takes_neighbour(rounding, value, error, hn::Abs(hn::Sub(other, value)), is_even(bits)), other, value);
}

template <Elem to>
HWY_INLINE VI whole_to_integer(VF whole, bool clamps, MF& overflowed) {
  using Limits = std::numeric_limits<Stored<to>>;
  const MF above = hn::Ge(whole, hn::Set(DF(), static_cast<float>(Limits::max() + 1.0)));
  const MF below = hn::Lt(whole, hn::Set(DF(), static_cast<float>(Limits::min())));
  const MF finite = is_finite(whole);
  overflowed = hn::Or(overflowed, hn::And(hn::Or(above, below), finite));
  VF low = hn::IfThenElseZero(finite, whole);
  if (!clamps) {
    const VF wraps = hn::Floor(hn::Add(hn::Mul(low, hn::Set(DF(), 0x1p-32F)), hn::Set(DF(), 0.5F)));
    const VF rest = hn::NegMulAdd(wraps, hn::Set(DF(), 0x1p32F), low);
    // Within these bounds nothing wraps. From 2^55 on, the low 32 bits are zero.
    low = hn::IfThenElse(hn::Lt(hn::Abs(low), hn::Set(DF(), 0x1p31F)), low,
                         hn::IfThenElseZero(hn::Lt(hn::Abs(low), hn::Set(DF(), 0x1p55F)), rest));
  }
  const auto bounded = [&](MF side) HWY_ATTR {
    return hn::RebindMask(DI(), clamps ? side : hn::AndNot(finite, side));
  };
  return hn::IfThenElse(
      bounded(above), hn::Set(DI(), static_cast<std::int32_t>(Limits::max())),
      hn::IfThenElse(bounded(below), hn::Set(DI(), Limits::min()), hn::ConvertTo(DI(), low)));
}

template <Elem from, Elem to>
HWY_INLINE VI integer_to_integer(VI x, bool clamps, MF& overflowed) {
  using Limits = std::numeric_limits<Stored<to>>;
  const VI most = hn::Set(DI(), static_cast<std::int32_t>(std::min<Int>(Limits::max(), 0x7FFFFFFF)));
  const VI clamped = from == Elem::u32
                         ? hn::BitCast(DI(), hn::Min(hn::BitCast(DU(), x), hn::BitCast(DU(), most)))
                         : hn::Min(hn::Max(x, hn::Set(DI(), Limits::min())), most);
  overflowed = hn::Or(overflowed, hn::RebindMask(DF(), hn::Ne(clamped, x)));
  return clamps ? clamped : x;
}

template <Elem from, Elem to>
HWY_FLATTEN Events convert_rows(const Task& task, const Conversion& conversion, Events watched) {
  const Task own = task;
  const auto [rounding, clamps, saturates, drops_zero_sign] = conversion;
  Finisher<is_float(to) ? to : Elem::f32> finish(saturates);
  MF overflowed = hn::FirstN(DF(), 0);
  const auto step = [&, rounding = rounding, clamps = clamps, drops_zero_sign = drops_zero_sign](
                        Int row, Int col, auto count) HWY_ATTR {
    const std::uint8_t* const source = own.a.data + row * own.a.pitch + col * size_of(from);
    std::uint8_t* const target = own.dst.data + row * own.dst.pitch + col * size_of(to);
    VF x;
    if constexpr (is_float(from)) {
      x = or_else(load_floats<from>(source), count, hn::Zero(DF()));
    } else {
      const VI whole = or_else(load_integers<from>(source), count, hn::Zero(DI()));
      if constexpr (!is_float(to))
        return store_integers<to>(integer_to_integer<from, to>(whole, clamps, overflowed), target, count);
      // An integer that f32 rounds is far beyond f16 either way.
      x = rounded_to_f32(whole, from == Elem::i32 && to == Elem::f32 ? rounding : Rounding::ties_to_even);
    }
    if constexpr (is_float(to)) {
      if constexpr (from == to) x = made_whole(x, rounding);
      if (from == to && drops_zero_sign) x = hn::Add(x, hn::Zero(DF()));
      if (to == Elem::f16 && rounding != Rounding::ties_to_even) x = rounded_to_f16(x, rounding);
      if constexpr (to == Elem::bf16) {
        store_integers<Elem::u16>(hn::ShiftRight<16>(hn::BitCast(DI(), finish(rounded_to_bf16(x, rounding)))),
                                  target, count);
      } else {
        store_floats<to>(finish(x), target, count);
      }
    } else if constexpr (is_float(from)) {
      store_integers<to>(whole_to_integer<to>(made_whole(x, rounding), clamps, overflowed), target, count);
    }
  };
  sweep<lanes_in<DF>>(own.rows, own.cols, step);
  return finish.events() | (any(DF(), overflowed) ? event::overflow & watched : 0);
}

/// To or from i64, one element at a time. What could overflow, or round otherwise than the host does, goes to
/// the definition.
template <typename From, typename To>
Events convert_wide(const Task& task, const Conversion& conversion, Events watched) {
  constexpr Elem from = std::is_same_v<From, float> ? Elem::f32 : signed_of_size(sizeof(From));
  constexpr Elem to = std::is_same_v<To, float> ? Elem::f32 : signed_of_size(sizeof(To));
  const Task own = task;
  const Rounding rounding = conversion.rounding;
  Arithmetic unit({.watched = watched});
  sweep<1>(own.rows, own.cols, [&](Int row, Int col, auto /*count*/) HWY_ATTR {
    const std::uint8_t* const source = own.a.at(row, col * size_of(from));
    std::uint8_t* const target = own.dst.at(row, col * size_of(to));
    const auto x = load_as<From>(source);
    if constexpr (from == Elem::f32) {
      if (std::abs(x) < 0x1p62F)
        return store_as(target, static_cast<To>(hn::GetLane(made_whole(hn::Set(DF(), x), rounding))));
    } else if ((to == Elem::f32 && rounding == Rounding::ties_to_even) ||
               sign_extend(static_cast<Bits>(x), to == Elem::f32 ? 24 : 32) == x) {
      return store_as(target, static_cast<To>(x));
    }
    store_bits(target, size_of(to), convert(unit, from, to, load_bits(source, size_of(from)), conversion));
  });
  return unit.events;
}

/// The pairs that some profile converts, or passes through on its way.
constexpr bool has_loop(Elem from, Elem to) {
  using enum Elem;
  switch (from) {
    case f32: return ElemSet{f32, f16, bf16, i32, i16, i8, u8}.contains(to);
    case f16: return ElemSet{f32, i32, i16, i8, u8}.contains(to);
    case bf16: return ElemSet{f32, f16, i32}.contains(to);
    case i32: return ElemSet{f32, f16, i16, u16, i8, u8}.contains(to);
    case u32: return ElemSet{i16, u16, u8}.contains(to);
    case i16: return ElemSet{f32, f16, i32, u32, i8, u8}.contains(to);
    case i8: return ElemSet{f32, f16, i32, i16}.contains(to);
    case u8: return ElemSet{f16, u16}.contains(to);
    default: return false;
  }
}

ConvertLoop find_convert(Elem from, Elem to) {
  if (to == Elem::i64 && from == Elem::f32) return convert_wide<float, Int>;
  if (to == Elem::i64 && from == Elem::i32) return convert_wide<std::int32_t, Int>;
  if (from == Elem::i64 && to == Elem::f32) return convert_wide<Int, float>;
  if (from == Elem::i64 && to == Elem::i32) return convert_wide<Int, std::int32_t>;
  if (!has_loop(from, to)) return nullptr;
  return with_constant(from, [to](auto source) {
    return with_constant(to, [](auto target) -> ConvertLoop {
      if constexpr (has_loop(decltype(source)::value, target.value)) {
        return convert_rows<decltype(source)::value, target.value>;
      } else {
        return nullptr;
      }
    });
  });
}

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
