// Turns the vector form of a lane operation into a loop. It is included once for each instruction set.
#if defined(TILESIM_MAP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILESIM_MAP_INL
#undef TILESIM_MAP_INL
#else
#define TILESIM_MAP_INL
#endif

#include "machine/lanes/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

/// An operation has a `name`, its scalar definition, `define`, and the `rule` of its bounds. It may have any
/// of these vector forms:
///
/// - `bits(a, b)`, for every type;
/// - `integers(a, b)`, which wraps, with `overflows(a, b, result)` giving the sign bit where it did and
///   `bound(a, b)` the sign that the exact result has there;
/// - `widened<elem>(a, b)`, on integers extended to 32 bits;
/// - `wide(a, b, variant)`, on one pair of 64-bit integers. It is their definition too;
/// - `float_bits<elem>(a, b)`, on the bits of floats, giving the default NaN;
/// - `floats(a, b, context)`, in f32. The loop rounds the result to the type. It also watches the rounding
///   if there is `lost(a, b, result)`, and treats an operation that `is_function` as `function_result` does;
/// - beside that, for a function, `plain<elem>(a, b)`: a shorter way for ordinary operands. Its result counts
///   only if that is ordinary too.
template <Op op>
struct Lane;

using Slope = Rule::Slope;

template <Elem element>
struct Context {
  static constexpr Elem elem = element;
  Variant variant;
  VF factor;
  MF computed;  ///< Set by a function: where no special input fixes the result.
  MF quiet;     ///< Set by a function: where `has_quiet_nan` applies.
  MF flushed;
};

#if TILESIM_HAS_VECTORS

/// Stores `compute(a, b, count)` for each vector of the elements' own width.
template <typename T, typename Compute>
HWY_INLINE void map_own_width(const Task& task, const Compute& compute) {
  const hn::ScalableTag<T> d;
  const Rows dst = task.dst;
  const Rows a = task.a;
  const Rows b = task.b;
  sweep<lanes_in<decltype(d)>>(task.rows, task.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const Int at = col * Int{sizeof(T)};
    const auto operand = [&](const Rows& rows)
                             HWY_ATTR { return or_else(load(d, rows.at(row, at)), count, hn::Zero(d)); };
    store(compute(operand(a), operand(b)), d, dst.data + row * dst.pitch + at, count);
  });
}

template <typename L, typename T>
HWY_FLATTEN Events map_bits(const Task& task, const Mode& /*mode*/) {
  map_own_width<T>(task, [](auto a, auto b) HWY_ATTR { return L::bits(a, b); });
  return 0;
}

template <typename L, typename T>
HWY_FLATTEN Events map_integers(const Task& task, const Mode& mode) {
  const hn::ScalableTag<T> d;
  auto overflowed = hn::Zero(d);
  const bool clamps = mode.clamps_integers;
  const bool watches = clamps || (mode.watched & event::overflow) != 0;
  map_own_width<T>(task, [&](auto a, auto b) HWY_ATTR {
    auto result = L::integers(a, b);
    // Only a2a3 clamps, and it computes on just these two types.
    if constexpr (requires { L::overflows(a, b, result); } && std::is_signed_v<T> && sizeof(T) > 1) {
      if (!watches) return result;
      const auto over = hn::BroadcastSignBit(L::overflows(a, b, result));
      overflowed = hn::Or(overflowed, over);
      const auto bound =
          hn::Xor(hn::BroadcastSignBit(L::bound(a, b)), hn::Set(d, std::numeric_limits<T>::max()));
      if (clamps) result = hn::IfThenElse(hn::MaskFromVec(over), bound, result);
    }
    return result;
  });
  return largest_bits(overflowed) != 0 ? event::overflow & mode.watched : 0;
}

template <typename L, Elem elem>
HWY_FLATTEN Events map_widened(const Task& task, const Mode& /*mode*/) {
  const Task own = task;
  sweep<lanes_in<DI>>(own.rows, own.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const Int at = col * size_of(elem);
    store_integers<elem>(L::template widened<elem>(load_integers<elem>(own.a.at(row, at)),
                                                   load_integers<elem>(own.b.at(row, at))),
                         own.dst.at(row, at), count);
  });
  return 0;
}

/// The compiler vectorises what it can of this.
template <typename L, typename T>
HWY_FLATTEN Events map_wide(const Task& task, const Mode& mode) {
  constexpr Int size = sizeof(T);
  constexpr Int group = datablock_bytes / size;
  const Task own = task;
  const Variant variant = mode.variant;
  sweep<group>(own.rows, own.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    std::array<T, group> a;
    std::array<T, group> b;
    std::memcpy(a.data(), own.a.at(row, col * size), sizeof a);
    std::memcpy(b.data(), own.b.at(row, col * size), sizeof b);
    for (Int i = 0; i < group; ++i) a[i] = static_cast<T>(L::wide(a[i], b[i], variant));
    if constexpr (std::is_same_v<decltype(count), Whole>) {
      std::memcpy(own.dst.at(row, col * size), a.data(), sizeof a);
    } else {
      std::memcpy(own.dst.at(row, col * size), a.data(), count * size);
    }
  });
  return 0;
}

template <typename L, typename T>
constexpr MapLoop wide_loop_of() {
  if constexpr (requires(T x) { L::wide(x, x, Variant()); }) return map_wide<L, T>;
  return nullptr;
}

template <typename L, Elem elem>
HWY_FLATTEN Events map_float_bits(const Task& task, const Mode& mode) {
  const hn::ScalableTag<Signed<elem>> d;
  auto peak = hn::Zero(d);
  const bool saturates = elem == Elem::f16 && mode.saturates;
  map_own_width<Signed<elem>>(task, [&](auto a, auto b) HWY_ATTR {
    const auto result = L::template float_bits<elem>(a, b);
    peak = hn::Max(peak, hn::And(result, splat(d, format_of(elem).sign() - 1)));
    return saturates ? finished_bits<elem>(result, true) : result;
  });
  return events_of_peak(elem, largest_bits(peak));
}

/// Subnormals, judged as values of `elem`, become zeros.
template <Elem elem, typename AnyContext>
HWY_INLINE VF flush(VF x, MF where, AnyContext& context) {
  where = hn::And(where, is_subnormal<elem>(x));
  context.flushed = hn::Or(context.flushed, where);
  return hn::IfThenElse(where, hn::And(x, splat(DF(), f32_format.sign())), x);
}

/// `Arithmetic::function_input`.
template <Elem elem>
HWY_INLINE VF function_input(VF x, Context<elem>& context) {
  if (context.variant.flushes) return flush<elem>(x, hn::Eq(x, x), context);
  if (!context.variant.flushes_edge) return x;
  const auto edge = static_cast<float>(to_double(format_of(elem), format_of(elem).smallest_normal() - 1));
  return flush<elem>(x, hn::Eq(hn::Abs(x), hn::Set(DF(), edge)), context);
}

/// `Arithmetic::function_result`. Afterwards `computed` holds the approximate lanes.
template <Elem elem>
HWY_INLINE VF function_result(VF result, Context<elem>& context) {
  constexpr FloatFormat format = format_of(elem);
  result = nearest<elem>(result);
  if (context.variant.flushes) result = flush<elem>(result, hn::Eq(result, result), context);
  context.computed = hn::And(context.computed, hn::And(is_finite(result), hn::Ne(result, hn::Zero(DF()))));
  if (!context.variant.is_exact) return result;
  const VF size = hn::Abs(result);
  context.computed =
      hn::And(context.computed, context.variant.flushes
                                    ? hn::Or(hn::Eq(size, constant<elem>(format.smallest_normal())),
                                             hn::Eq(size, constant<elem>(format.infinity() - 1)))
                                    : is_subnormal<elem>(size));
  return result;
}

/// Raises the marks of the lanes in `where` to `mark`.
template <Elem elem, typename Count>
HWY_INLINE void raise_marks(std::uint8_t* marks, MF where, Mark mark, Count count) {
  const hn::Repartition<std::uint8_t, Narrow<elem>> d8;
  const VU wide = hn::And(hn::BitCast(DU(), hn::VecFromMask(DF(), where)), hn::Set(DU(), mark * 0x01010101U));
  hn::Vec<decltype(d8)> raised;
  if constexpr (size_of(elem) == 4) {
    raised = hn::BitCast(d8, wide);
  } else {
    raised = hn::BitCast(d8, hn::TruncateTo(Narrow<elem>(), wide));
  }
  store(hn::BitCast(Narrow<elem>(), hn::Max(raised, load(d8, marks))), Narrow<elem>(), marks, count);
}

template <typename L, Elem elem>
HWY_FLATTEN Events map_floats(const Task& task, const Mode& mode) {
  constexpr FloatFormat format = format_of(elem);
  const Task own = task;
  const Events watched = mode.watched;
  const MF none = hn::FirstN(DF(), 0);
  const VF one = hn::Set(DF(), 1.0F);
  Context<elem> context = {mode.variant,
                           hn::Set(DF(), static_cast<float>(to_double(format, mode.variant.factor))), none,
                           none, none};
  Finisher<elem> finish(elem == Elem::f16 && mode.saturates);
  MF inexact = none;
  MF subnormal = none;
  sweep<lanes_in<DF>>(own.rows, own.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const Int at = col * size_of(elem);
    const VF a = or_else(load_floats<elem>(own.a.at(row, at)), count, one);
    const VF b = or_else(load_floats<elem>(own.b.at(row, at)), count, one);
    if constexpr (requires { L::has_factor; }) {
      if (own.factors.data != nullptr)
        context.factor = or_else(load_floats<elem>(own.factors.at(row, at)), count, one);
    }
    if constexpr (requires { L::template plain<elem>(a, b); }) {
      if (HWY_LIKELY(!context.variant.is_exact &&
                     hn::AllTrue(DF(), hn::And(is_ordinary<elem>(a), is_ordinary<elem>(b))))) {
        const VF plain = L::template plain<elem>(a, b);
        if (HWY_LIKELY(hn::AllTrue(DF(), is_ordinary<elem>(plain)))) {
          if (own.marks != nullptr)
            raise_marks<elem>(own.marks + row * own.dst.pitch + at, hn::Not(none), own.mark, count);
          return store_floats<elem>(plain, own.dst.data + row * own.dst.pitch + at, count);
        }
      }
    }
    const VF own_result = L::floats(a, b, context);
    VF result = or_else(own_result, count, one);
    if constexpr (requires { L::lost(a, b, result); }) {
      if ((watched & event::inexact) != 0) {
        const auto lost = [](VF x, VF y, VF z) HWY_ATTR { return L::lost(x, y, z); };
        inexact = hn::Or(inexact, hn::And(L::computes(a), raises_inexact<elem>(a, b, own_result, lost)));
      }
      if (elem != Elem::f16 && (watched & event::subnormal) != 0) {
        const VU own_size = size_less_one(nearest<elem>(result));
        const VU least = hn::Min(hn::Min(size_less_one(a), size_less_one(b)), own_size);
        const Bits matters_below =
            L::is_product ? ~0U : (beyond_subnormals(format) << (23 - format.fraction_bits)) - 1;
        subnormal = hn::Or(
            subnormal, hn::And(L::computes(a),
                               hn::RebindMask(DF(), hn::And(hn::Lt(least, hn::Set(DU(), 0x7FFFFF)),
                                                            hn::Lt(own_size, splat(DU(), matters_below))))));
      }
    }
    result = finish(result);
    if constexpr (requires { L::is_function; }) {
      if (context.variant.has_quiet_nan)
        result = hn::IfThenElse(context.quiet, constant<elem>(format.quiet_nan()), result);
      if (own.marks != nullptr)
        raise_marks<elem>(own.marks + row * own.dst.pitch + at, context.computed, own.mark, count);
    }
    store_floats<elem>(result, own.dst.data + row * own.dst.pitch + at, count);
  });
  return (finish.events() & (elem == Elem::f16 ? ~0U : event::nan)) |
         (any(DF(), inexact) ? event::inexact : 0) | (any(DF(), subnormal) ? event::subnormal : 0) |
         (any(DF(), context.flushed) ? event::flushed : 0);
}

template <typename L, Elem elem>
constexpr MapLoop loop_of() {
  using Own = hn::Vec<hn::ScalableTag<Stored<elem>>>;
  // Where the sign makes no difference, both kinds of integer share a loop.
  using Integer = std::conditional_t < requires { L::ignores_sign; }
  , Signed<elem>, Stored < elem >> ;
  if constexpr (requires(Own v) { L::bits(v, v); }) {
    return map_bits<L, Signed<elem>>;
  } else if constexpr (!is_float(elem) && requires(Own v) { L::integers(v, v); }) {
    return map_integers<L, Integer>;
  } else if constexpr (!is_float(elem) && requires(VI v) { L::template widened<elem>(v, v); }) {
    return map_widened<L, elem>;
  } else if constexpr (is_float(elem) && requires(Own v) { L::template float_bits<elem>(v, v); }) {
    return map_float_bits<L, elem>;
  } else if constexpr (is_float(elem) && !(elem == Elem::bf16 && requires { L::is_function; }) &&
                       requires(VF v, Context<elem> & context) { L::floats(v, v, context); }) {
    return map_floats<L, elem>;
  } else {
    return nullptr;
  }
}

#endif

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
