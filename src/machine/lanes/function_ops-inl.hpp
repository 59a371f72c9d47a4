// The lane operations whose bits the vendor does not publish. Each gives the correctly rounded value, and
// marks it as approximate.
#if defined(TILESIM_FUNCTION_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_FUNCTION_OPS_INL
#undef TILESIM_FUNCTION_OPS_INL
#else
#define TILESIM_FUNCTION_OPS_INL
#endif

#include "machine/lanes/arithmetic_ops-inl.hpp"
#include "numeric/functions.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

struct Function {
  static constexpr bool is_function = true;
};

/// Integers are exact, and truncate toward zero.
template <>
struct Lane<Op::divide> : Function {
  static constexpr std::string_view name = "vdiv";
  static constexpr Rule rule = {.slope = Slope::either,
                                .error = Rule::Error::steps,
                                .pole = Rule::Pole::second,
                                .unwrapped = [](double a, double b) { return a / b; }};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    if (!is_float(elem))
      return b == 0 ? 0
                    : low_bits(static_cast<Bits>(order_key(elem, a) / order_key(elem, b)), 8 * size_of(elem));
    const Bits quotient =
        divide(format_of(elem), unit.function_input(elem, a), unit.function_input(elem, b)).bits;
    const Bits result = unit.function_result(elem, quotient, true);
    return unit.mode.variant.has_quiet_nan && (is_nan(elem, a) || is_nan(elem, b))
               ? format_of(elem).quiet_nan()
               : result;
  }
  template <typename T>
  static T wide(T a, T b, const Variant& /*variant*/) {
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(0 - static_cast<Bits>(a));
    return b == 0 ? 0 : a / b;
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VI widened(VI a, VI b) {
    return integer_quotient<elem>(a, b);
  }
  template <Elem elem>
  static VF floats(VF a, VF b, Context<elem>& context) {
    context.computed = hn::Eq(a, a);
    context.quiet = hn::Or(hn::IsNaN(a), hn::IsNaN(b));
    return function_result(
        without_subnormal_steps<elem, true>(function_input(a, context), function_input(b, context),
                                            [](auto x, auto y) HWY_ATTR { return hn::Div(x, y); }),
        context);
  }
  template <Elem elem>
  static HWY_INLINE VF plain(VF a, VF b) {
    return hn::Div(a, b);
  }
#endif
};

template <>
struct Lane<Op::square_root> : Function {
  static constexpr std::string_view name = "vsqrt";
  static constexpr Rule rule = {Slope::together, Rule::Error::steps};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits /*b*/) {
    return unit.function_result(elem, square_root(format_of(elem), unit.function_input(elem, a)).bits, true);
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VF floats(VF a, VF /*b*/, Context<elem>& context) {
    context.computed = hn::Eq(a, a);
    a = function_input(a, context);
    return function_result(
        without_subnormal_steps<elem, false>(a, a, [](auto x, auto) HWY_ATTR { return hn::Sqrt(x); }),
        context);
  }
  template <Elem elem>
  static HWY_INLINE VF plain(VF a, VF /*b*/) {
    return hn::Sqrt(a);
  }
#endif
};

template <>
struct Lane<Op::root_estimate> : Function {
  static constexpr std::string_view name = "vrsqrt";
  static constexpr Rule rule = {Slope::together, Rule::Error::estimate, Rule::Pole::first};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits /*b*/) {
    return unit.function_result(elem, reciprocal_root_estimate(format_of(elem), unit.function_input(elem, a)),
                                true);
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VF floats(VF a, VF /*b*/, Context<elem>& context) {
    a = function_input(a, context);
    const MF is_small = hn::Lt(a, hn::Set(DF(), 1.0F));
    a = Lane<Op::multiply>::floats(a, hn::IfThenElse(is_small, hn::Set(DF(), 0x1p32F), hn::Set(DF(), 1.0F)),
                                   context);
    const VU scaled = hn::BitCast(DU(), a);
    const VF middle =
        hn::BitCast(DF(), hn::Or(hn::And(scaled, hn::Set(DU(), 0xFFFF0000)), hn::Set(DU(), 0x8000)));
    context.computed = hn::And(hn::Gt(a, hn::Zero(DF())), hn::Lt(a, splat(DF(), f32_format.infinity())));
    const VF root = hn::Div(hn::IfThenElse(is_small, hn::Set(DF(), 0x1p16F), hn::Set(DF(), 1.0F)),
                            hn::Sqrt(hn::IfThenElse(context.computed, middle, a)));
    const VU rounded =
        hn::And(hn::Add(hn::BitCast(DU(), root), hn::Set(DU(), 0x4000)), hn::Set(DU(), 0xFFFF8000));
    return function_result(hn::IfThenElse(context.computed, hn::BitCast(DF(), rounded), root), context);
  }
#endif
};

#if TILESIM_HAS_VECTORS

using DQ = hn::ScalableTag<std::uint64_t>;

/// The coefficients are given from the highest power down. Even and odd terms, and all the vectors, take each
/// step together, since a step must wait for the one before it.
template <typename V, std::size_t ways, std::size_t count>
HWY_INLINE std::array<V, ways> polynomial(const std::array<V, ways>& x,
                                          const std::array<hn::TFromV<V>, count>& coefficients) {
  const auto term = [&](std::size_t i) HWY_ATTR { return hn::Set(hn::DFromV<V>(), coefficients[i]); };
  std::array<V, ways> squares;
  std::array<std::array<V, ways>, 2> sums;
#pragma GCC unroll 2
  for (std::size_t way = 0; way < ways; ++way)
    squares[way] = hn::Mul(x[way], x[way]), sums[0][way] = term(0), sums[1][way] = term(1);
#pragma GCC unroll 24
  for (std::size_t step = 2 * ways; step < count * ways; ++step) {
    V& sum = sums[step / ways % 2][step % ways];
    sum = hn::MulAdd(sum, squares[step % ways], term(step / ways));
  }
#pragma GCC unroll 2
  for (std::size_t way = 0; way < ways; ++way)
    squares[way] = hn::MulAdd(sums[count % 2][way], x[way], sums[1 - count % 2][way]);
  return squares;
}

using Halves = std::array<VD, 2>;

template <typename Step, typename... Operands>
HWY_INLINE Halves on_both(const Step& step, const Operands&... operands) {
  return {step(operands[0]...), step(operands[1]...)};
}

/// An f32 that is good to eight of its steps; or 0, where that leaves open how it rounds to f16.
HWY_INLINE VF unless_near_f16_tie(VF y) {
  const VI from_tie = hn::And(hn::Add(hn::BitCast(DI(), y), hn::Set(DI(), 0x1008)), hn::Set(DI(), 0x1FFF));
  return hn::IfThenElseZero(hn::RebindMask(DF(), hn::Gt(from_tie, hn::Set(DI(), 16))), y);
}

HWY_NOINLINE inline VF settled(VF x, VF result, MF in_doubt, Bits (*definition)(FloatFormat, Bits)) {
  std::array<std::uint32_t, lanes_in<DF>> inputs;
  std::array<std::uint32_t, lanes_in<DF>> results;
  hn::StoreU(hn::BitCast(DU(), x), DU(), inputs.data());
  hn::StoreU(hn::BitCast(DU(), result), DU(), results.data());
  for (Bits lanes = bits_of(DF(), in_doubt); lanes != 0; lanes &= lanes - 1)
    results[std::countr_zero(lanes)] =
        static_cast<std::uint32_t>(definition(f32_format, inputs[std::countr_zero(lanes)]));
  return hn::BitCast(DF(), hn::LoadU(DU(), results.data()));
}

/// Rounds `approximate(x)`, which is good to 2^-41. The one f32 in 30,000 that lies too close to a tie goes
/// to the definition. No f16 does; it is rounded to odd here, so that its second rounding is harmless.
template <Elem elem, typename Approximate>
HWY_INLINE VF through_doubles(VF x, const Approximate& approximate, Bits (*definition)(FloatFormat, Bits)) {
  const hn::Half<DF> half;
  const Halves wide = approximate(
      Halves{hn::PromoteTo(DD(), hn::LowerHalf(half, x)), hn::PromoteTo(DD(), hn::UpperHalf(half, x))});
  const auto narrowed = [&](const auto& adjust) HWY_ATTR {
    return hn::Combine(DF(), hn::DemoteTo(half, adjust(wide[1])), hn::DemoteTo(half, adjust(wide[0])));
  };
  if constexpr (elem == Elem::f16) {
    const VF truncated = narrowed([](VD y) HWY_ATTR { return hn::And(y, splat(DD(), ~Bits{0} << 29U)); });
    return hn::Or(hn::Min(truncated, hn::Set(DF(), 0x1p20F)), splat(DF(), 1));
  } else {
    const VF above = narrowed([](VD y) HWY_ATTR { return hn::Mul(y, hn::Set(DD(), 1 + 0x1p-40)); });
    const MF in_doubt =
        hn::Ne(above, narrowed([](VD y) HWY_ATTR { return hn::Mul(y, hn::Set(DD(), 1 - 0x1p-40)); }));
    return HWY_UNLIKELY(any(DF(), in_doubt)) ? settled(x, above, in_doubt, definition) : above;
  }
}

/// x = n ln 2 + r, and a Taylor series for e^r. Adding 1.5 * 2^52 leaves n in the low bits.
HWY_INLINE Halves approximate_exp(const Halves& x) {
  constexpr std::array series = {1 / 3628800., 1 / 362880., 1 / 40320., 1 / 5040., 1 / 720., 1 / 120.,
                                 1 / 24.,      1 / 6.,      0.5,        1.,        1.};
  const VD shifter = hn::Set(DD(), 0x1.8p52);
  const Halves shifted =
      on_both([&](VD v) HWY_ATTR { return hn::MulAdd(v, hn::Set(DD(), 0x1.71547652B82FEp0), shifter); }, x);
  const Halves rest = on_both(
      [&](VD v, VD n)
          HWY_ATTR { return hn::NegMulAdd(hn::Sub(n, shifter), hn::Set(DD(), 0x1.62E42FEFA39EFp-1), v); },
      x, shifted);
  return on_both(
      [](VD sum, VD n) HWY_ATTR {
        return hn::BitCast(DD(), hn::Add(hn::BitCast(DQ(), sum), hn::ShiftLeft<52>(hn::BitCast(DQ(), n))));
      },
      polynomial(rest, series), shifted);
}

/// x = m 2^n with m within a factor of sqrt 2 of 1, and ln m = 2 atanh((m - 1) / (m + 1)).
HWY_INLINE Halves approximate_ln(const Halves& x) {
  constexpr std::array series = {2 / 15., 2 / 13., 2 / 11., 2 / 9., 2 / 7., 2 / 5., 2 / 3., 2.};
  constexpr Bits root_of_half = 0x3FE6A09E667F3BCD;
  const auto moved = [](VD v) HWY_ATTR {
    return hn::Add(hn::BitCast(DQ(), v), hn::Set(DQ(), std::bit_cast<Bits>(1.0) - root_of_half));
  };
  const Halves z = on_both(
      [&](VD v) HWY_ATTR {
        const VD m =
            hn::BitCast(DD(), hn::Add(hn::And(moved(v), hn::Set(DQ(), f64_format.smallest_normal() - 1)),
                                      hn::Set(DQ(), root_of_half)));
        return hn::Div(hn::Sub(m, hn::Set(DD(), 1.0)), hn::Add(m, hn::Set(DD(), 1.0)));
      },
      x);
  return on_both(
      [&](VD v, VD ratio, VD sum) HWY_ATTR {
        const VD twos =
            hn::Sub(hn::Or(hn::BitCast(DD(), hn::ShiftRight<52>(moved(v))), hn::Set(DD(), 0x1p52)),
                    hn::Set(DD(), 0x1p52 + 1023));
        return hn::MulAdd(twos, hn::Set(DD(), 0x1.62E42FEFA39EFp-1), hn::Mul(ratio, sum));
      },
      x, z, polynomial(Halves{hn::Mul(z[0], z[0]), hn::Mul(z[1], z[1])}, series));
}

/// The same two in f32, for f16.
HWY_INLINE VF rough_exp(VF x) {
  constexpr std::array series = {1 / 720.F, 1 / 120.F, 1 / 24.F, 1 / 6.F, 0.5F, 1.F, 1.F};
  const VF shifted = hn::MulAdd(x, hn::Set(DF(), 0x1.715476p0F), hn::Set(DF(), 0x1.8p23F));
  const VF rest = hn::NegMulAdd(hn::Sub(shifted, hn::Set(DF(), 0x1.8p23F)), hn::Set(DF(), 0x1.62E43p-1F), x);
  return hn::BitCast(DF(), hn::Add(hn::BitCast(DU(), polynomial(std::array{rest}, series)[0]),
                                   hn::ShiftLeft<23>(hn::BitCast(DU(), shifted))));
}

HWY_INLINE VF rough_ln(VF x) {
  constexpr std::array series = {2 / 7.F, 2 / 5.F, 2 / 3.F, 2.F};
  const VI twos = hn::ShiftRight<23>(hn::Sub(hn::BitCast(DI(), x), hn::Set(DI(), 0x3F3504F3)));
  const VF m = hn::BitCast(DF(), hn::Sub(hn::BitCast(DI(), x), hn::ShiftLeft<23>(twos)));
  const VF z = hn::Div(hn::Sub(m, hn::Set(DF(), 1.0F)), hn::Add(m, hn::Set(DF(), 1.0F)));
  return hn::MulAdd(hn::ConvertTo(DF(), twos), hn::Set(DF(), 0x1.62E43p-1F),
                    hn::Mul(z, polynomial(std::array{hn::Mul(z, z)}, series)[0]));
}

#endif

template <>
struct Lane<Op::exp> : Function {
  static constexpr std::string_view name = "vexp";
  static constexpr Rule rule = {Slope::together, Rule::Error::steps};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits /*b*/) {
    a = unit.function_input(elem, a);
    return unit.function_result(elem, exponential(format_of(elem), a), !format_of(elem).is_zero(a));
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VF floats(VF a, VF /*b*/, Context<elem>& context) {
    a = function_input(a, context);
    context.computed = hn::Ne(a, hn::Zero(DF()));
    // Beyond these bounds every result is zero or infinite.
    const VF x =
        hn::Min(hn::Max(hn::IfThenZeroElse(hn::IsNaN(a), a), hn::Set(DF(), -110.0F)), hn::Set(DF(), 90.0F));
    return function_result(
        hn::IfThenElse(hn::IsNaN(a), a, through_doubles<elem>(x, approximate_exp, exponential)), context);
  }
  template <Elem elem>
  static HWY_INLINE VF plain(VF a, VF /*b*/) {
    a = hn::Min(hn::Max(a, hn::Set(DF(), -80.0F)), hn::Set(DF(), 80.0F));
    return elem == Elem::f16 ? unless_near_f16_tie(rough_exp(a))
                             : through_doubles<elem>(a, approximate_exp, exponential);
  }
#endif
};

template <>
struct Lane<Op::ln> : Function {
  static constexpr std::string_view name = "vln";
  static constexpr Rule rule = {Slope::together, Rule::Error::steps_from_zero};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits /*b*/) {
    const Bits result =
        unit.function_result(elem, logarithm(format_of(elem), unit.function_input(elem, a)), true);
    unit.is_approximate |= a == float_from_integer(format_of(elem), 1).bits;
    return result;
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VF floats(VF a, VF /*b*/, Context<elem>& context) {
    a = function_input(a, context);
    const VF infinity = splat(DF(), f32_format.infinity());
    const MF in_domain = context.computed = hn::And(hn::Gt(a, hn::Zero(DF())), hn::Lt(a, infinity));
    const VF special =
        hn::IfThenElse(hn::Eq(a, hn::Zero(DF())), hn::Neg(infinity),
                       hn::IfThenElse(hn::Eq(a, infinity), infinity, splat(DF(), f32_format.quiet_nan())));
    const VF x = hn::IfThenElse(in_domain, a, hn::Set(DF(), 1.0F));
    // No logarithm is subnormal or overflows, so there is nothing left for `function_result`.
    return hn::IfThenElse(in_domain, through_doubles<elem>(x, approximate_ln, logarithm), special);
  }
  template <Elem elem>
  static HWY_INLINE VF plain(VF a, VF /*b*/) {
    if (any(DF(), hn::Lt(a, hn::Zero(DF())))) return hn::Zero(DF());
    return elem == Elem::f16 ? unless_near_f16_tie(rough_ln(a))
                             : through_doubles<elem>(a, approximate_ln, logarithm);
  }
#endif
};

/// `|a|` to the power of `b`.
template <>
struct Lane<Op::real_power> : Function {
  static constexpr std::string_view name = "vpow_precise";
  static constexpr Rule rule = {Slope::either, Rule::Error::steps, Rule::Pole::first};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    return unit.function_result(elem, power(format_of(elem), a, b), true);
  }
};

/// `a - q * b` in f32, with the quotient made whole by `rounding`; f16 then narrows toward zero. The result
/// is approximate where a quotient that is one step off would give another q.
template <Rounding rounding>
struct Remainder : Function {
  static constexpr std::string_view name = rounding == Rounding::down ? "vrem" : "vfmod";
  static constexpr FloatFormat wide = f32_format;
  static Bits widened_input(Elem elem, Bits x) { return tilesim::convert(format_of(elem), wide, x).bits; }
  static Bits whole_quotient(Arithmetic& unit, Bits x, Bits y) {
    const Bits quotient = unit.function_input(
        Elem::f32, divide(wide, unit.function_input(Elem::f32, x), unit.function_input(Elem::f32, y)).bits);
    const Bits whole = round_to_whole(wide, quotient, rounding);
    unit.is_approximate = wide.is_finite(quotient) && !wide.is_zero(quotient) &&
                          wide.key(round_to_whole(wide, quotient + 1, rounding)) !=
                              wide.key(round_to_whole(wide, quotient - 1, rounding));
    return unit.mode.variant.drops_zero_sign && wide.is_zero(whole) ? 0 : whole;
  }
  static std::optional<Int> piece(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    const Bits whole = whole_quotient(unit, widened_input(elem, a), widened_input(elem, b));
    return unit.is_approximate ? std::nullopt : std::optional(wide.key(whole));
  }
  static constexpr Rule rule = {.slope = Slope::either, .pole = Rule::Pole::second, .piece = piece};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    const Bits x = widened_input(elem, a);
    const Bits y = widened_input(elem, b);
    const Bits whole = whole_quotient(unit, x, y);
    const Bits rest = add(wide, x, multiply(wide, whole, y).bits ^ wide.sign()).bits;
    const Bits result =
        unit.finish(elem, tilesim::convert(wide, format_of(elem), rest, Rounding::toward_zero).bits);
    return unit.mode.variant.has_quiet_nan && wide.magnitude(x) == wide.infinity()
               ? format_of(elem).quiet_nan()
               : result;
  }
#if TILESIM_HAS_VECTORS
  static VF made_whole(VF x) { return rounding == Rounding::down ? hn::Floor(x) : hn::Trunc(x); }

  template <Elem elem>
  static VF floats(VF a, VF b, Context<elem>& context) {
    const auto input = [&](VF x) HWY_ATTR {
      return context.variant.flushes ? flush<Elem::f32>(x, hn::Eq(x, x), context) : x;
    };
    const auto stepped = [](VF x, std::int32_t steps) HWY_ATTR {
      return hn::BitCast(DF(), hn::Add(hn::BitCast(DI(), x), hn::Set(DI(), steps)));
    };
    const VF quotient = input(hn::Div(input(a), input(b)));
    VF whole = made_whole(quotient);
    if (context.variant.drops_zero_sign) whole = hn::Add(whole, hn::Zero(DF()));
    context.computed = hn::And(hn::And(is_finite(quotient), hn::Ne(quotient, hn::Zero(DF()))),
                               hn::Ne(made_whole(stepped(quotient, 1)), made_whole(stepped(quotient, -1))));
    context.quiet = hn::Eq(hn::Abs(a), splat(DF(), f32_format.infinity()));
    const VF rest = hn::Sub(a, hn::Mul(whole, b));
    if constexpr (elem == Elem::f32) return rest;
    return rounded_to_f16(rest, Rounding::toward_zero);
  }
#endif
};

template <>
struct Lane<Op::floored_remainder> : Remainder<Rounding::down> {};

template <>
struct Lane<Op::truncated_remainder> : Remainder<Rounding::toward_zero> {};

template <>
struct Lane<Op::exact_remainder> {
  static constexpr std::string_view name = "vfmod_exact";
  static constexpr Rule rule = {Slope::none};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    const FloatFormat format = format_of(elem);
    if (unit.mode.variant.has_quiet_nan && format.magnitude(b) == format.infinity())
      return format.magnitude(a) == format.infinity() ? format.quiet_nan() : a;
    return unit.finish(elem, truncated_remainder(format, a, b));
  }
};

/// Gives the remainder `a` the sign of the divisor `b`: `a + b` if their product is below zero.
template <>
struct Lane<Op::match_sign> : Function {
  static constexpr std::string_view name = "vrem_fix";
  static std::optional<Int> piece(Arithmetic& /*unit*/, Elem elem, Bits a, Bits b) {
    const Bits product = multiply(format_of(elem), a, b).bits;
    return !is_nan(elem, product) && order_key(elem, product) < 0 ? 1 : 0;
  }
  static constexpr Rule rule = {.slope = Slope::either, .piece = piece};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    const FloatFormat format = format_of(elem);
    const Bits result = unit.finish(elem, piece(unit, elem, a, b) == 1 ? add(format, a, b).bits : a);
    return unit.mode.variant.has_quiet_nan && a == format.quiet_nan() ? a : result;
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VF floats(VF a, VF b, Context<elem>& context) {
    const VI quiet_nan = hn::BitCast(DI(), constant<elem>(format_of(elem).quiet_nan()));
    context.quiet = hn::RebindMask(DF(), hn::Eq(hn::BitCast(DI(), a), quiet_nan));
    return hn::IfThenElse(hn::Lt(nearest<elem>(hn::Mul(a, b)), hn::Zero(DF())), hn::Add(a, b), a);
  }
#endif
};

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
