// The lane operations whose results are exact: each one's scalar definition, with its vector forms beside it.
#if defined(TILESIM_ARITHMETIC_OPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_ARITHMETIC_OPS_INL
#undef TILESIM_ARITHMETIC_OPS_INL
#else
#define TILESIM_ARITHMETIC_OPS_INL
#endif

#include "machine/lanes/map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

template <>
struct Lane<Op::move> {
  static constexpr std::string_view name = "vcopy";
  static constexpr Rule rule = {Slope::together};
  static Bits define(Arithmetic& /*unit*/, Elem /*elem*/, Bits a, Bits /*b*/) { return a; }
  static auto wide(auto a, auto /*b*/, const Variant& /*variant*/) { return a; }
  static auto bits(auto a, auto /*b*/) -> decltype(a) { return a; }
};

/// What the operations that round have in common.
struct Rounds {
  static constexpr bool ignores_sign = true;
  static constexpr bool is_product = false;
  static MF computes(VF /*a*/) { return hn::FirstN(DF(), lanes_in<DF>); }
};

template <>
struct Lane<Op::add> : Rounds {
  static constexpr std::string_view name = "vadd";
  static constexpr Rule rule = {.slope = Slope::together,
                                .unwrapped = [](double a, double b) { return a + b; }};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) { return unit.add(elem, a, b); }
  static Bits wide(Bits a, Bits b, const Variant& /*variant*/) { return a + b; }
  static VF floats(VF a, VF b, auto& /*context*/) { return hn::Add(a, b); }
  static MF lost(auto a, auto b, auto sum) { return sum_is_rounded(a, b, sum); }
  static auto integers(auto a, auto b) -> decltype(a) { return hn::Add(a, b); }
  static auto overflows(auto a, auto b, auto sum) -> decltype(a) {
    return hn::And(hn::Xor(a, sum), hn::Xor(b, sum));
  }
  static auto bound(auto a, auto /*b*/) { return a; }
};

template <>
struct Lane<Op::subtract> : Rounds {
  static constexpr std::string_view name = "vsub";
  static constexpr Rule rule = {.slope = Slope::opposed,
                                .unwrapped = [](double a, double b) { return a - b; }};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) { return unit.subtract(elem, a, b); }
  static Bits wide(Bits a, Bits b, const Variant& /*variant*/) { return a - b; }
  static VF floats(VF a, VF b, auto& /*context*/) { return hn::Sub(a, b); }
  static MF lost(auto a, auto b, auto rest) { return sum_is_rounded(a, hn::Neg(b), rest); }
  static auto integers(auto a, auto b) -> decltype(a) { return hn::Sub(a, b); }
  static auto overflows(auto a, auto b, auto rest) -> decltype(a) {
    return hn::And(hn::Xor(a, b), hn::Xor(a, rest));
  }
  static auto bound(auto a, auto /*b*/) { return a; }
};

template <typename V>
concept AtLeast16Bits = sizeof(hn::TFromV<V>) > 1;

template <>
struct Lane<Op::multiply> : Rounds {
  static constexpr std::string_view name = "vmul";
  static constexpr Rule rule = {.slope = Slope::either,
                                .unwrapped = [](double a, double b) { return a * b; }};
  static constexpr bool is_product = true;
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) { return unit.multiply(elem, a, b); }
  static Bits wide(Bits a, Bits b, const Variant& /*variant*/) { return a * b; }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VF floats(VF a, VF b, Context<elem>& /*context*/) {
    return without_subnormal_steps<elem, false>(a, b, [](auto x, auto y) HWY_ATTR { return hn::Mul(x, y); });
  }
#endif
  static MF lost(VF a, VF b, VF product) { return hn::Ne(hn::MulSub(a, b, product), hn::Zero(DF())); }
  static auto integers(AtLeast16Bits auto a, auto b) -> decltype(a) { return hn::Mul(a, b); }
  static auto overflows(auto a, auto b, auto product) -> decltype(a) {
    const hn::DFromV<decltype(a)> d;
    if constexpr (sizeof(hn::TFromD<decltype(d)>) == 2) {
      return hn::VecFromMask(d, hn::Ne(hn::MulHigh(a, b), hn::BroadcastSignBit(product)));
    } else {
      // Wrapping moves a product by at least 2^32, which f32 is precise enough to see.
      const VF error =
          hn::MulSub(hn::ConvertTo(DF(), a), hn::ConvertTo(DF(), b), hn::ConvertTo(DF(), product));
      return hn::BitCast(d, hn::Sub(hn::Set(DF(), 0x1p30F), hn::Abs(error)));
    }
  }
  static auto bound(auto a, auto b) { return hn::Xor(a, b); }
};

template <Direction direction>
struct Extreme {
  static constexpr bool is_max = direction == Direction::max;
  static constexpr std::string_view name = is_max ? "vmax" : "vmin";
  static constexpr Rule rule = {Slope::together};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    return unit.extreme(direction, elem, a, b);
  }
  static auto wide(auto a, auto b, const Variant& /*variant*/) {
    return is_max ? std::max(a, b) : std::min(a, b);
  }
  static auto integers(auto a, auto b) -> decltype(a) { return is_max ? hn::Max(a, b) : hn::Min(a, b); }
  template <Elem elem, typename V>
  static V float_bits(V a, V b) {
    const hn::DFromV<V> d;
    const V all_but_sign = splat(d, format_of(elem).sign() - 1);
    const auto nan = hn::Gt(hn::Max(hn::And(a, all_but_sign), hn::And(b, all_but_sign)),
                            splat(d, format_of(elem).infinity()));
    // As integers, two negative floats are in the reverse order.
    const V other = hn::And(hn::Xor(a, b), hn::BroadcastSignBit(hn::And(a, b)));
    return hn::IfThenElse(nan, all_but_sign, hn::Xor(integers(a, b), other));
  }
};

template <>
struct Lane<Op::max> : Extreme<Direction::max> {};

template <>
struct Lane<Op::min> : Extreme<Direction::min> {};

template <>
struct Lane<Op::abs> {
  static constexpr std::string_view name = "vabs";
  static constexpr Rule rule = {.slope = Slope::folded,
                                .unwrapped = [](double a, double /*b*/) { return a < 0 ? -a : a; }};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits /*b*/) {
    if (is_float(elem)) return unit.finish(elem, format_of(elem).magnitude(a));
    return low_bits(static_cast<Bits>(std::abs(order_key(elem, a))), 8 * size_of(elem));
  }
  template <typename V>
  requires std::is_signed_v<hn::TFromV<V>>
  static V integers(V a, V /*b*/) { return hn::Abs(a); }
  template <Elem elem, typename V>
  static V float_bits(V a, V /*b*/) {
    return finished_bits<elem>(hn::And(a, splat(hn::DFromV<V>(), format_of(elem).sign() - 1)), false);
  }
};

template <>
struct Lane<Op::relu> {
  static constexpr std::string_view name = "vrelu";
  static constexpr Rule rule = {Slope::together};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits /*b*/) {
    return unit.extreme(Direction::max, elem, a, 0);
  }
  static auto integers(auto a, auto /*b*/) -> decltype(a) { return hn::Max(a, hn::Xor(a, a)); }
  template <Elem elem, typename V>
  static V float_bits(V a, V /*b*/) {
    return Lane<Op::max>::float_bits<elem>(a, hn::Xor(a, a));
  }
};

/// `a` if its sign bit is clear, else `a * b`.
template <>
struct Lane<Op::leaky> {
  static constexpr std::string_view name = "vlrelu";
  static constexpr Rule rule = {Slope::folded};
  static constexpr bool is_product = true;
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    return format_of(elem).is_negative(a) ? unit.multiply(elem, a, b) : unit.finish(elem, a);
  }
  static MF computes(VF a) { return hn::RebindMask(DF(), hn::Lt(hn::BitCast(DI(), a), hn::Zero(DI()))); }
#if TILESIM_HAS_VECTORS
  static VF floats(VF a, VF b, auto& context) {
    return hn::IfThenElse(computes(a), Lane<Op::multiply>::floats(a, b, context), a);
  }
#endif
  static MF lost(VF a, VF b, VF product) { return Lane<Op::multiply>::lost(a, b, product); }
};

/// `a * factor + b`, rounded once.
template <>
struct Lane<Op::axpy> {
  static constexpr std::string_view name = "vaxpy";
  static constexpr bool has_factor = true;
  static constexpr Rule rule = {Slope::either};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    return unit.finish(elem, multiply_add(format_of(elem), a, unit.mode.variant.factor, b).bits);
  }
  template <Elem elem>
  requires(elem != Elem::bf16) static VF floats(VF a, VF b, Context<elem>& context) {
    const VF sum = hn::MulAdd(a, context.factor, b);
    if constexpr (elem == Elem::f32) return sum;
    // The product is exact in f32. Rounding the sum to odd there makes the second rounding harmless.
    const VF product = hn::Mul(a, context.factor);
    const VF share = hn::Sub(sum, product);
    const VF error = hn::Add(hn::Sub(product, hn::Sub(sum, share)), hn::Sub(b, share));
    const VI bits = hn::BitCast(DI(), sum);
    const VI truncated = hn::Add(bits, hn::BroadcastSignBit(hn::Xor(bits, hn::BitCast(DI(), error))));
    return hn::IfThenElse(hn::Gt(hn::Abs(error), hn::Zero(DF())),
                          hn::BitCast(DF(), hn::Or(truncated, hn::Set(DI(), 1))), sum);
  }
};

template <>
struct Lane<Op::bit_and> {
  static constexpr std::string_view name = "vand";
  static constexpr Rule rule = {Slope::bitwise};
  static Bits define(Arithmetic& /*unit*/, Elem /*elem*/, Bits a, Bits b) { return a & b; }
  static auto bits(auto a, auto b) -> decltype(a) { return hn::And(a, b); }
};

template <>
struct Lane<Op::bit_or> {
  static constexpr std::string_view name = "vor";
  static constexpr Rule rule = {Slope::bitwise};
  static Bits define(Arithmetic& /*unit*/, Elem /*elem*/, Bits a, Bits b) { return a | b; }
  static auto bits(auto a, auto b) -> decltype(a) { return hn::Or(a, b); }
};

template <>
struct Lane<Op::bit_xor> {
  static constexpr std::string_view name = "vxor";
  static constexpr Rule rule = {Slope::bitwise};
  static Bits define(Arithmetic& /*unit*/, Elem /*elem*/, Bits a, Bits b) { return a ^ b; }
  static auto bits(auto a, auto b) -> decltype(a) { return hn::Xor(a, b); }
};

template <>
struct Lane<Op::bit_not> {
  static constexpr std::string_view name = "vnot";
  static constexpr Rule rule = {Slope::bitwise};
  static Bits define(Arithmetic& /*unit*/, Elem elem, Bits a, Bits /*b*/) {
    return low_bits(~a, 8 * size_of(elem));
  }
  static auto bits(auto a, auto /*b*/) -> decltype(a) { return hn::Not(a); }
};

/// A count of the width or more shifts everything out.
template <bool to_the_left>
struct Shift {
  static constexpr std::string_view name = to_the_left ? "vshl" : "vshr";
  static constexpr Rule rule = {
      .slope = Slope::either, .unwrapped = [](double a, double b) {
        return b < 0 || b > 32 ? 0x1p64
                               : a * (to_the_left ? static_cast<double>(Bits{1} << static_cast<int>(b)) : 0);
      }};
  static Bits define(Arithmetic& /*unit*/, Elem elem, Bits a, Bits b) {
    const Bits count = std::min<Bits>(b, 32);
    return low_bits(to_the_left ? a << count : static_cast<Bits>(order_key(elem, a) >> count),
                    8 * size_of(elem));
  }
  /// Here the count is taken modulo 64.
  static auto wide(auto a, Bits b, const Variant& variant) {
    const Bits count = b % 64;
    const auto bits = static_cast<Bits>(a);
    if constexpr (!to_the_left) return a >> count;
    const bool smears = variant.smears && count < 32 && (bits >> 31U & 1U) != 0;
    return static_cast<decltype(a)>(bits << count | (smears ? ~Bits{0} << (32 + count) : 0));
  }
  template <Elem elem>
  static VI widened(VI a, VI b) {
    const VU count = hn::Min(hn::BitCast(DU(), b), hn::Set(DU(), 31));
    if constexpr (!to_the_left && !is_unsigned(elem)) return hn::Shr(a, hn::BitCast(DI(), count));
    const VU shifted =
        to_the_left ? hn::Shl(hn::BitCast(DU(), a), count) : hn::Shr(hn::BitCast(DU(), a), count);
    return hn::BitCast(DI(), hn::IfThenElseZero(hn::Eq(count, hn::BitCast(DU(), b)), shifted));
  }
};

template <>
struct Lane<Op::shift_left> : Shift<true> {};

template <>
struct Lane<Op::shift_right> : Shift<false> {};

/// It has the sign of the dividend. A zero divisor gives 0.
template <>
struct Lane<Op::integer_remainder> {
  static constexpr std::string_view name = "vmod";
  static constexpr Rule rule = {Slope::none};
  static Bits define(Arithmetic& unit, Elem elem, Bits a, Bits b) {
    return low_bits(static_cast<Bits>(wide(order_key(elem, a), order_key(elem, b), unit.mode.variant)),
                    8 * size_of(elem));
  }
  template <typename T>
  static T wide(T a, T b, const Variant& /*variant*/) {
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? 0 : a % b;
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VI widened(VI a, VI b) {
    return hn::IfThenZeroElse(hn::Eq(b, hn::Zero(DI())),
                              hn::Sub(a, hn::Mul(integer_quotient<elem>(a, b), b)));
  }
#endif
};

/// Of integers. They multiply out and wrap, and a negative exponent gives 0 unless the base is 1 or -1.
template <>
struct Lane<Op::power> {
  static constexpr std::string_view name = "vpow";
  static constexpr Rule rule = {Slope::none};
  static Bits define(Arithmetic& /*unit*/, Elem elem, Bits a, Bits b) {
    if (order_key(elem, b) < 0 && std::abs(order_key(elem, a)) != 1) return 0;
    Bits result = 1;
    for (; b != 0; b >>= 1U, a *= a) result *= (b & 1U) != 0 ? a : 1;
    return low_bits(result, 8 * size_of(elem));
  }
#if TILESIM_HAS_VECTORS
  template <Elem elem>
  static VI widened(VI a, VI b) {
    const VI one = hn::Set(DI(), 1);
    const auto is_negative = is_unsigned(elem) ? hn::FirstN(DI(), 0) : hn::Lt(b, hn::Zero(DI()));
    VI result = hn::IfThenZeroElse(hn::And(is_negative, hn::Ne(hn::Abs(a), one)), one);
    for (b = hn::IfThenElse(is_negative, hn::And(b, one), b); any(DI(), hn::Ne(b, hn::Zero(DI())));
         a = hn::Mul(a, a)) {
      result = hn::Mul(result, hn::IfThenElse(hn::TestBit(b, one), a, one));
      b = hn::BitCast(DI(), hn::ShiftRight<1>(hn::BitCast(DU(), b)));
    }
    return result;
  }
#endif
};

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
