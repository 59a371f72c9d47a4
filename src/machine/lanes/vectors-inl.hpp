// What the vector loops share. It is included once for each instruction set.
#if defined(TILESIM_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_VECTORS_INL
#undef TILESIM_VECTORS_INL
#else
#define TILESIM_VECTORS_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

MapLoop find_map(Op op, Elem elem);
ConvertLoop find_convert(Elem from, Elem to);
Events compare_rows(const Task& task, Elem elem, Comparison comparison, Events watched);
void select_rows(const Task& task, Int elem_bytes);
Events extremes(const Reduction& reduction, Direction direction, const Mode& mode);
Events sums(const Reduction& reduction, const Mode& mode);
Bits search_columns(const ColumnSearch& search, std::uint8_t* values, std::uint16_t* rows);
void transpose(std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch, Int count,
               Int length, Int elem_bytes);
void multiply_rows(const Product& product);
Shade settle(const Shadowed& rows);
void close_rows(const Closing& closing);
Spread spread(const Shadowed& rows);

template <Elem elem>
using Signed = hwy::SignedFromSize<size_of(elem)>;
/// The integer that holds an element: in its own order, or for a float as signed bits.
template <Elem elem>
using Stored = std::conditional_t<is_unsigned(elem), hwy::UnsignedFromSize<size_of(elem)>, Signed<elem>>;

using DF = hn::ScalableTag<float>;
using DI = hn::ScalableTag<std::int32_t>;
using DU = hn::ScalableTag<std::uint32_t>;
using VF = hn::Vec<DF>;
using VI = hn::Vec<DI>;
using VU = hn::Vec<DU>;
using MF = hn::Mask<DF>;

template <typename D>
inline constexpr Int lanes_in = static_cast<Int>(hn::MaxLanes(D()));

/// Calls `visit(std::integral_constant<Elem, ...>())`, for a type of up to 32 bits.
template <typename Visit>
HWY_INLINE auto with_constant(Elem elem, const Visit& visit) {
  using enum Elem;
  switch (is_coded(elem) ? u8 : elem) {
    case i8: return visit(std::integral_constant<Elem, i8>());
    case u8: return visit(std::integral_constant<Elem, u8>());
    case i16: return visit(std::integral_constant<Elem, i16>());
    case u16: return visit(std::integral_constant<Elem, u16>());
    case i32: return visit(std::integral_constant<Elem, i32>());
    case u32: return visit(std::integral_constant<Elem, u32>());
    case f16: return visit(std::integral_constant<Elem, f16>());
    case bf16: return visit(std::integral_constant<Elem, bf16>());
    default: return visit(std::integral_constant<Elem, f32>());
  }
}

/// How many lanes of a vector count: all, or as an `Int` the first few.
struct Whole {};

/// Calls `step(row, col, count)` for each vector of each row.
template <Int lanes, typename Step>
HWY_INLINE void sweep(Int rows, Int cols, const Step& step) {
  for (Int row = 0; row < rows; ++row) {
    Int col = 0;
    for (; col + lanes <= cols; col += lanes) step(row, col, Whole());
    if (col < cols) step(row, col, cols - col);
  }
}

template <typename D>
HWY_INLINE hn::Vec<D> load(D d, const std::uint8_t* from) {
  return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
}

/// The lanes that do not count get a value that raises no event.
template <typename V>
HWY_INLINE V or_else(V v, Whole /*count*/, V /*filler*/) {
  return v;
}

template <typename V>
HWY_INLINE V or_else(V v, Int count, V filler) {
  return hn::IfThenElse(hn::FirstN(hn::DFromV<V>(), count), v, filler);
}

template <typename D, typename Count>
HWY_INLINE void store(hn::Vec<D> v, D d, std::uint8_t* to, Count count) {
  if constexpr (!std::is_same_v<Count, Whole>) v = hn::IfThenElse(hn::FirstN(d, count), v, load(d, to));
  hn::StoreU(v, d, reinterpret_cast<hn::TFromD<D>*>(to));
}

/// Every lane holds the low bits of `bits`.
template <typename D>
HWY_INLINE hn::Vec<D> splat(D d, Bits bits) {
  const hn::RebindToUnsigned<D> du;
  return hn::BitCast(d, hn::Set(du, static_cast<hn::TFromD<decltype(du)>>(bits)));
}

template <typename D>
HWY_INLINE bool any(D d, hn::Mask<D> mask) {
  return !hn::AllFalse(d, mask);
}

template <typename D>
HWY_INLINE Bits bits_of(D d, hn::Mask<D> mask) {
  // For 16-bit lanes Highway would use pext, over which AMD's older cores take hundreds of cycles.
  if constexpr (HWY_TARGET == HWY_AVX2 && sizeof(hn::TFromD<D>) == 2) {
    const hn::Rebind<std::int8_t, D> bytes;
    return bits_of(bytes, hn::MaskFromVec(hn::DemoteTo(
                              bytes, hn::BitCast(hn::RebindToSigned<D>(), hn::VecFromMask(d, mask)))));
  } else {
    Bits bits = 0;
    hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
    return bits;
  }
}

template <typename V>
HWY_INLINE V unsigned_max(V a, V b) {
  const hn::RebindToUnsigned<hn::DFromV<V>> du;
  return hn::BitCast(hn::DFromV<V>(), hn::Max(hn::BitCast(du, a), hn::BitCast(du, b)));
}

/// The largest lane, as unsigned bits.
template <typename V>
HWY_INLINE Bits largest_bits(V v) {
  const hn::RebindToUnsigned<hn::DFromV<V>> du;
  std::array<hn::TFromD<decltype(du)>, hn::MaxLanes(du)> lanes;
  hn::StoreU(hn::BitCast(du, v), du, lanes.data());
  hn::TFromD<decltype(du)> largest = 0;
  for (const auto lane : lanes) largest = std::max(largest, lane);
  return largest;
}

/// The events of results whose largest magnitude was `peak`.
inline Events events_of_peak(Elem elem, Bits peak) {
  return (is_nan(elem, peak) ? event::nan : 0) |
         (elem == Elem::f16 && !f16_format.is_finite(peak) ? event::not_finite : 0);
}

/// `Arithmetic::finish`, on the bits of floats.
template <Elem elem, typename V>
HWY_INLINE V finished_bits(V bits, bool saturates) {
  constexpr FloatFormat format = format_of(elem);
  const hn::DFromV<V> d;
  const V size = hn::And(bits, splat(d, format.sign() - 1));
  const auto nan = hn::Gt(size, splat(d, format.infinity()));
  if (elem != Elem::f16 || !saturates) return hn::IfThenElse(nan, splat(d, format.sign() - 1), bits);
  return hn::IfThenZeroElse(nan,
                            hn::Add(bits, hn::VecFromMask(d, hn::Eq(size, splat(d, format.infinity())))));
}

#if TILESIM_HAS_VECTORS

// Elements of any width, as many as a vector has 32-bit lanes.

template <Elem elem>
using Narrow = hn::Rebind<hwy::UnsignedFromSize<size_of(elem)>, DF>;

template <Elem elem>
HWY_INLINE VI load_integers(const std::uint8_t* from) {
  if constexpr (size_of(elem) == 4) {
    return load(DI(), from);
  } else {
    return hn::PromoteTo(DI(), load(hn::Rebind<Stored<elem>, DF>(), from));
  }
}

/// Keeps the low bits.
template <Elem elem, typename Count>
HWY_INLINE void store_integers(VI values, std::uint8_t* to, Count count) {
  if constexpr (size_of(elem) == 4) {
    store(values, DI(), to, count);
  } else {
    store(hn::TruncateTo(Narrow<elem>(), hn::BitCast(DU(), values)), Narrow<elem>(), to, count);
  }
}

using DH = hn::Rebind<hwy::float16_t, DF>;

template <Elem elem>
HWY_INLINE VF load_floats(const std::uint8_t* from) {
  if constexpr (elem == Elem::f32) {
    return load(DF(), from);
  } else if constexpr (elem == Elem::f16) {
    return hn::PromoteTo(DF(), hn::BitCast(DH(), load(Narrow<elem>(), from)));
  } else {
    return hn::BitCast(DF(), hn::ShiftLeft<16>(load_integers<Elem::u16>(from)));
  }
}

/// The nearest value of the element type, ties to even.
template <Elem elem>
HWY_INLINE VF nearest(VF x) {
  if constexpr (elem == Elem::f32) {
    return x;
  } else if constexpr (elem == Elem::f16) {
    return hn::PromoteTo(DF(), hn::DemoteTo(DH(), x));
  } else {
    const VU bits = hn::BitCast(DU(), x);
    const VU odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(DU(), 1));
    return hn::BitCast(
        DF(), hn::And(hn::Add(hn::Add(bits, hn::Set(DU(), 0x7FFF)), odd), hn::Set(DU(), 0xFFFF0000)));
  }
}

/// Rounds to the nearest. A NaN must have no bits that the type lacks.
template <Elem elem, typename Count>
HWY_INLINE void store_floats(VF x, std::uint8_t* to, Count count) {
  if constexpr (elem == Elem::f32) {
    store(x, DF(), to, count);
  } else if constexpr (elem == Elem::f16) {
    store(hn::BitCast(Narrow<elem>(), hn::DemoteTo(DH(), x)), Narrow<elem>(), to, count);
  } else {
    store_integers<Elem::u16>(hn::ShiftRight<16>(hn::BitCast(DI(), nearest<elem>(x))), to, count);
  }
}

/// The f32 that has the value, or the NaN payload, of an element.
template <Elem elem>
HWY_INLINE VF constant(Bits bits) {
  constexpr FloatFormat format = format_of(elem);
  constexpr int shift = f32_format.fraction_bits - format.fraction_bits;
  constexpr Bits rebias = Bits{f32_format.bias() - format.bias()} << f32_format.fraction_bits;
  return splat(DF(),
               format.is_finite(bits) ? (bits << shift) + rebias : bits << shift | f32_format.infinity());
}

template <Elem elem>
HWY_INLINE MF is_subnormal(VF x) {
  return hn::And(hn::Lt(hn::Abs(x), constant<elem>(format_of(elem).smallest_normal())),
                 hn::Ne(x, hn::Zero(DF())));
}

/// The bits of the magnitude, less one, so that a zero's are the largest of all.
HWY_INLINE VU size_less_one(VF x) { return hn::Sub(hn::BitCast(DU(), hn::Abs(x)), hn::Set(DU(), 1)); }

/// Far from zero and from infinity: no special rule applies to it, or to a quotient of two.
template <Elem elem>
HWY_INLINE MF is_ordinary(VF x) {
  return hn::And(hn::Ge(hn::Abs(x), hn::Set(DF(), elem == Elem::f16 ? 0x1p-14F : 0x1p-62F)),
                 hn::Lt(hn::Abs(x), hn::Set(DF(), elem == Elem::f16 ? 65504.0F : 0x1p62F)));
}

HWY_INLINE MF is_finite(VF x) { return hn::Lt(hn::Abs(x), splat(DF(), f32_format.infinity())); }

/// `Arithmetic::finish`, on results that are yet to be rounded to the element type.
template <Elem elem>
class Finisher {
 public:
  explicit Finisher(bool saturates) : peak_(hn::Zero(DI())), saturates_(elem != Elem::f32 && saturates) {}

  HWY_INLINE VF operator()(VF x) {
    constexpr FloatFormat format = format_of(elem);
    peak_ = hn::Max(peak_, hn::BitCast(DI(), hn::Abs(x)));
    const MF nan = hn::IsNaN(x);
    if (!saturates_) return hn::IfThenElse(nan, constant<elem>(format.sign() - 1), x);
    const VF largest = constant<elem>(format.infinity() - 1);
    return hn::Min(hn::Max(hn::IfThenZeroElse(nan, x), hn::Neg(largest)), largest);
  }

  /// `not_finite` is raised for both 16-bit types.
  [[nodiscard]] Events events() const {
    const VF peak = hn::BitCast(DF(), peak_);
    if (any(DF(), hn::IsNaN(peak))) return event::nan | (elem != Elem::f32 ? event::not_finite : 0);
    return elem != Elem::f32 && !hn::AllTrue(DF(), is_finite(nearest<elem>(peak))) ? event::not_finite : 0;
  }

 private:
  VI peak_;
  bool saturates_;
};

/// Where rounding leaves the nearest value for its neighbour on the exact value's side. `error` is the exact
/// value less the nearest, and `gap` the distance between the two candidates.
HWY_INLINE MF takes_neighbour(Rounding rounding, VF nearest_value, VF error, VF gap, MF nearest_is_even) {
  const VF zero = hn::Zero(DF());
  const VF outward = hn::Xor(error, hn::And(nearest_value, splat(DF(), f32_format.sign())));
  switch (rounding) {
    case Rounding::down: return hn::Lt(error, zero);
    case Rounding::up: return hn::Gt(error, zero);
    case Rounding::toward_zero: return hn::Lt(outward, zero);
    case Rounding::odd: return hn::And(hn::Gt(hn::Abs(error), zero), nearest_is_even);
    default: return hn::Eq(hn::Add(outward, outward), gap);
  }
}

/// The step from the bits of the nearest value toward the exact one.
HWY_INLINE VI step_toward(VF nearest_value, VF error) {
  return hn::Or(hn::BroadcastSignBit(hn::BitCast(DI(), hn::Xor(nearest_value, error))), hn::Set(DI(), 1));
}

HWY_INLINE MF is_even(VI bits) {
  return hn::RebindMask(DF(), hn::Eq(hn::And(bits, hn::Set(DI(), 1)), hn::Zero(DI())));
}

HWY_INLINE VF rounded_to_f16(VF x, Rounding rounding) {
  const auto halves = hn::DemoteTo(DH(), x);
  const VF value = hn::PromoteTo(DF(), halves);
  if (rounding == Rounding::ties_to_even) return value;
  const VF error = hn::Sub(x, value);
  const VI bits = hn::PromoteTo(DI(), hn::BitCast(Narrow<Elem::f16>(), halves));
  const VU other_bits = hn::BitCast(DU(), hn::Add(bits, step_toward(value, error)));
  const VF other = hn::PromoteTo(DF(), hn::BitCast(DH(), hn::TruncateTo(Narrow<Elem::f16>(), other_bits)));
  return hn::IfThenElse(
      takes_neighbour(rounding, value, error, hn::Abs(hn::Sub(other, value)), is_even(bits)), other, value);
}

using DD = hn::ScalableTag<double>;
using VD = hn::Vec<DD>;

/// Rounded toward zero, and 0 for a divisor of 0. No f64 quotient of such integers rounds to the next whole
/// number.
template <Elem elem>
HWY_INLINE VI integer_quotient(VI a, VI b) {
  const hn::Half<DI> half;
  const auto widened = [](auto x) HWY_ATTR {
    const VD value = hn::PromoteTo(DD(), x);
    return elem != Elem::u32
               ? value
               : hn::Add(value, hn::IfThenElseZero(hn::Lt(value, hn::Zero(DD())), hn::Set(DD(), 0x1p32)));
  };
  // Adding 1.5 * 2^52 leaves the number in the low bits.
  const auto quotient = [&](auto x, auto y) HWY_ATTR {
    return hn::BitCast(DI(), hn::Add(hn::Trunc(hn::Div(widened(x), widened(y))), hn::Set(DD(), 0x1.8p52)));
  };
  return hn::IfThenZeroElse(hn::Eq(b, hn::Zero(DI())),
                            hn::ConcatEven(DI(), quotient(hn::UpperHalf(half, a), hn::UpperHalf(half, b)),
                                           quotient(hn::LowerHalf(half, a), hn::LowerHalf(half, b))));
}

/// `compute(a, b)`, for a product, a quotient or a root. Intel's cores take a hundred cycles over one that
/// has a subnormal operand or result, so lanes that could are computed in f64, which rounds to the same f32.
template <Elem elem, bool divides, typename Compute>
HWY_INLINE VF without_subnormal_steps(VF a, VF b, const Compute& compute) {
  if constexpr (elem == Elem::f16) return compute(a, b);
  const VU least = hn::Min(size_less_one(a), size_less_one(b));
  MF is_far = hn::RebindMask(DF(), hn::Lt(least, size_less_one(hn::Set(DF(), 0x1p-63F))));
  if constexpr (divides) is_far = hn::Or(is_far, hn::Gt(hn::Abs(b), hn::Set(DF(), 0x1p63F)));
  if (HWY_LIKELY(!any(DF(), is_far))) return compute(a, b);
  const hn::Half<DF> half;
  const auto wide = [&](auto x, auto y) HWY_ATTR {
    return hn::DemoteTo(half, compute(hn::PromoteTo(DD(), x), hn::PromoteTo(DD(), y)));
  };
  return hn::Combine(DF(), wide(hn::UpperHalf(half, a), hn::UpperHalf(half, b)),
                     wide(hn::LowerHalf(half, a), hn::LowerHalf(half, b)));
}

/// Whether `sum` is not exactly `a + b`.
HWY_INLINE MF sum_is_rounded(VF a, VF b, VF sum) {
  return hn::Or(hn::Ne(hn::Sub(sum, a), b), hn::Ne(hn::Sub(sum, b), a));
}

/// The lanes of an add or a multiply that raise `event::inexact`. `rounded(a, b, result)` says where f32
/// itself rounded.
template <Elem elem, typename Rounded>
HWY_INLINE MF raises_inexact(VF a, VF b, VF result, const Rounded& rounded) {
  const VF kept = nearest<elem>(result);
  MF lost;
  if constexpr (elem == Elem::f16) {
    const VU least = hn::Min(hn::Min(size_less_one(a), size_less_one(b)), size_less_one(kept));
    const VU normal = size_less_one(constant<elem>(f16_format.smallest_normal()));
    lost = hn::Or(hn::Or(rounded(a, b, result), hn::Ne(kept, result)),
                  hn::RebindMask(DF(), hn::Lt(least, normal)));
  } else {
    // The small lanes do not count, and would be slow to compute on.
    const MF small = hn::Lt(hn::Abs(kept), constant<elem>(beyond_subnormals(format_of(elem))));
    lost = rounded(hn::IfThenZeroElse(small, a), hn::IfThenZeroElse(small, b),
                   hn::IfThenZeroElse(small, result));
    if constexpr (elem != Elem::f32) lost = hn::Or(lost, hn::AndNot(small, hn::Ne(kept, result)));
  }
  return hn::And(lost, is_finite(kept));
}

#endif

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
