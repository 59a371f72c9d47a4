// The vector loops of `Arithmetic::reduce` and `Arithmetic::tree`.
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/reduce_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/vectors-inl.hpp"

#if TILESIM_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

/// Maps elements to signed integers, the best the largest. -0 is below +0, and every NaN is above the rest.
template <Elem elem, typename D>
class Keys {
 public:
  using V = hn::Vec<D>;
  using T = hn::TFromD<D>;
  static constexpr T all_but_sign = std::numeric_limits<T>::max();
  /// The NaNs of one sign. Subtracting their number wraps those at the bottom round to the top.
  static constexpr T nans = is_float(elem) ? format_of(elem).smallest_normal() - 1 : 0;
  static constexpr T first_nan = is_float(elem) ? format_of(elem).infinity() - nans + 1 : all_but_sign;

  explicit Keys(Direction direction)
      : flip_(static_cast<T>((direction == Direction::min ? -1 : 0) ^
                             (is_unsigned(elem) && size_of(elem) > 1 ? ~all_but_sign : 0))),
        flips_(hn::Set(D(), flip_)) {}

  [[nodiscard]] HWY_INLINE V at(const std::uint8_t* from) const {
    if constexpr (size_of(elem) == 1) {
      return hn::Xor(hn::PromoteTo(D(), load(hn::Rebind<Stored<elem>, D>(), from)), flips_);
    } else if constexpr (is_float(elem)) {
      return hn::Sub(hn::Xor(in_order(load(D(), from)), flips_), hn::Set(D(), nans));
    } else {
      return hn::Xor(load(D(), from), flips_);
    }
  }

  [[nodiscard]] HWY_INLINE V bits_of(V keys) const {
    return is_float(elem) ? in_order(hn::Xor(hn::Add(keys, hn::Set(D(), nans)), flips_))
                          : hn::Xor(keys, flips_);
  }

 private:
  static HWY_INLINE V in_order(V bits) {
    return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), hn::Set(D(), all_but_sign)));
  }

  T flip_;
  V flips_;
};

/// Turns the keys of the winners into their elements.
template <Elem elem, typename D>
HWY_INLINE Events finish_extremes(const Keys<elem, D>& keys, const std::uint8_t* best, Int total,
                                  std::uint8_t* values, bool saturates) {
  auto peak = hn::Zero(D());
  sweep<lanes_in<D>>(1, total, [&](Int /*row*/, Int i, auto count) HWY_ATTR {
    auto bits = or_else(keys.bits_of(load(D(), best + i * Int{sizeof(hn::TFromD<D>)})), count, hn::Zero(D()));
    if constexpr (is_float(elem)) {
      peak = hn::Max(peak, hn::And(bits, hn::Set(D(), keys.all_but_sign)));
      bits = finished_bits<elem>(bits, saturates);
    }
    if constexpr (size_of(elem) == 1) {
      const hn::Rebind<Stored<elem>, D> bytes;
      store(hn::DemoteTo(bytes, bits), bytes, values + i, Whole());
    } else {
      store(bits, D(), values + i * size_of(elem), Whole());
    }
  });
  return events_of_peak(elem, largest_bits(peak));
}

/// Combines neighbours, then the neighbours of those results, until one is left of each group of `width`
/// lanes. `first(row, col, count)` gives the lanes. The results are packed at the start of `work`.
template <typename D, typename First, typename Combine>
HWY_INLINE void combine_neighbours(D d, const Reduction& reduction, Int width, const First& first,
                                   const Combine& combine) {
  constexpr Int lanes = lanes_in<D>;
  auto* const work = reinterpret_cast<hn::TFromD<D>*>(reduction.work);
  const auto halve = [&](hn::Vec<D> low, hn::Vec<D> high) HWY_ATTR {
    return combine(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
  };
  const Int cols = reduction.task.cols;
  const Int padded = round_up(cols, width);
  Int total = 0;
  for (Int row = 0, rows = reduction.task.rows; row < rows; ++row, total += padded / 2) {
    Int col = 0;
    for (; col + 2 * lanes <= cols; col += 2 * lanes)
      hn::StoreU(halve(first(row, col, Whole()), first(row, col + lanes, Whole())), d,
                 work + total + col / 2);
    for (; col < padded; col += 2 * lanes) {
      const auto part = [&](Int from) HWY_ATTR {
        return first(row, std::min(from, cols), std::clamp<Int>(cols - from, 0, lanes));
      };
      hn::StoreU(halve(part(col), part(col + lanes)), d, work + total + col / 2);
    }
  }
  for (width /= 2; width > 1; width /= 2, total /= 2) {
    hn::StoreU(hn::Zero(d), d, work + total);
    hn::StoreU(hn::Zero(d), d, work + total + lanes);
    for (Int i = 0; i < total; i += 2 * lanes)
      hn::StoreU(halve(hn::LoadU(d, work + i), hn::LoadU(d, work + i + lanes)), d, work + i / 2);
  }
}

template <Elem elem>
HWY_FLATTEN Events extremes_of(const Reduction& reduction, Direction direction, bool saturates) {
  using T = std::conditional_t<size_of(elem) == 4, std::int32_t, std::int16_t>;
  using D = hn::ScalableTag<T>;
  constexpr Int lanes = lanes_in<D>;
  const Keys<elem, D> keys(direction);
  const Rows source = reduction.task.a;
  const Int cols = reduction.task.cols;
  const Int group = reduction.group;
  const auto key_at = [&](Int row, Int col, auto count) HWY_ATTR {
    return or_else(keys.at(source.data + row * source.pitch + col * size_of(elem)), count,
                   hn::Set(D(), std::numeric_limits<T>::min()));
  };
  const Int total = reduction.task.rows * ceil_div(cols, group);
  // Small groups would spend all their time in looking across a vector.
  if (size_of(elem) == 4 && reduction.lanes == nullptr && group > 1 && group <= 2 * lanes &&
      std::has_single_bit(static_cast<Bits>(group))) {
    if constexpr (size_of(elem) == 4)
      combine_neighbours(D(), reduction, group, key_at,
                         [](auto a, auto b) HWY_ATTR { return hn::Max(a, b); });
    return finish_extremes(keys, reduction.work, total, reduction.values, saturates);
  }

  auto* best = reinterpret_cast<T*>(reduction.work);
  std::uint16_t* found = reduction.lanes;
  const auto reduce_group = [&](Int row, Int first, auto vectors, auto count_at) HWY_ATTR {
    auto top = key_at(row, first, count_at(0));
    const Int end = vectors;  // g++ ignores the pragma if the condition calls a conversion.
#pragma GCC unroll 8
    for (Int i = 1; i < end; ++i) top = hn::Max(top, key_at(row, first + i * lanes, count_at(i)));
    top = hn::MaxOfLanes(D(), top);
    *best++ = hn::GetLane(top);
    if (found == nullptr) return;
    const auto bar = hn::Min(top, hn::Set(D(), keys.first_nan));
    Int lane = 0;
    // A word of lanes at a time, from the last, so that no branch depends on the data.
    for (Int word = (vectors - 1) / (64 / lanes) * (64 / lanes); word >= 0; word -= 64 / lanes) {
      Bits losers = 0;
#pragma GCC unroll 8
      for (Int i = 0; i < 64 / lanes; ++i) {
        losers |=
            (word + i < vectors
                 ? bits_of(D(), hn::Lt(key_at(row, first + (word + i) * lanes, count_at(word + i)), bar))
                 : low_bits(~Bits{0}, lanes))
            << (i * lanes);
      }
      lane = ~losers != 0 ? word * lanes + std::countr_one(losers) : lane;
    }
    *found++ = static_cast<std::uint16_t>(lane);
  };
  constexpr Int whole_repeat = repeat_bytes / size_of(elem);
  for (Int row = 0, rows = reduction.task.rows; row < rows; ++row) {
    for (Int first = 0; first < cols; first += group) {
      const Int count = std::min(group, cols - first);
      if (count == whole_repeat) {
        reduce_group(row, first, std::integral_constant<Int, whole_repeat / lanes>(),
                     [](Int) { return Whole(); });
      } else {
        reduce_group(row, first, ceil_div(count, lanes),
                     [count](Int i) { return std::min(count - i * lanes, Int{lanes}); });
      }
    }
  }
  return finish_extremes(keys, reduction.work, total, reduction.values, saturates);
}

Events extremes(const Reduction& reduction, Direction direction, const Mode& mode) {
  return with_constant(reduction.elem, [&](auto type) {
    return extremes_of<type.value>(reduction, direction, mode.saturates);
  });
}

/// Lanes past the valid ones are +0. Where whole levels of the tree would only add those, they are left out.
Int tree_width(const Reduction& reduction) {
  return std::clamp<Int>(static_cast<Int>(std::bit_ceil(static_cast<Bits>(reduction.task.cols))), 2,
                         reduction.group);
}

template <Elem elem, bool is_careful>
HWY_FLATTEN Events float_sums(const Reduction& reduction, const Mode& mode) {
  const Rows source = reduction.task.a;
  Finisher<elem> finish(elem == Elem::f16 && mode.saturates);
  MF inexact = hn::FirstN(DF(), 0);
  const Int width = tree_width(reduction);
  combine_neighbours(
      DF(), reduction, width,
      [&](Int row, Int col, auto count) HWY_ATTR {
        return or_else(load_floats<elem>(source.data + row * source.pitch + col * size_of(elem)), count,
                       hn::Zero(DF()));
      },
      [&](VF a, VF b) HWY_ATTR {
        const VF sum = hn::Add(a, b);
        if constexpr (!is_careful) return nearest<elem>(sum);
        inexact = hn::Or(inexact, raises_inexact<elem>(a, b, sum, sum_is_rounded));
        return nearest<elem>(finish(sum));
      });
  // Without saturation, an infinity or a NaN in any node reaches the root.
  const VF padding = hn::Set(DF(), width < reduction.group ? 0.0F : -0.0F);
  sweep<lanes_in<DF>>(1, reduction.task.rows * ceil_div(reduction.task.cols, width),
                      [&](Int /*row*/, Int i, auto count) HWY_ATTR {
                        const VF sum =
                            hn::Add(or_else(load(DF(), reduction.work + 4 * i), count, padding), padding);
                        store_floats<elem>(finish(sum), reduction.values + i * size_of(elem), Whole());
                      });
  return finish.events() | (any(DF(), inexact) ? event::inexact & mode.watched : 0);
}

template <Elem elem>
HWY_FLATTEN Events integer_sums(const Reduction& reduction) {
  const Rows source = reduction.task.a;
  const Int width = tree_width(reduction);
  combine_neighbours(
      DI(), reduction, width,
      [&](Int row, Int col, auto count) HWY_ATTR {
        return or_else(load_integers<elem>(source.data + row * source.pitch + col * size_of(elem)), count,
                       hn::Zero(DI()));
      },
      [](VI a, VI b) HWY_ATTR { return hn::Add(a, b); });
  for (Int i = 0; i < reduction.task.rows * ceil_div(reduction.task.cols, width); i += lanes_in<DI>)
    store_integers<elem>(load(DI(), reduction.work + 4 * i), reduction.values + i * size_of(elem), Whole());
  return 0;
}

Events sums(const Reduction& reduction, const Mode& mode) {
  const bool watches = (mode.watched & event::inexact) != 0;
  switch (reduction.elem) {
    case Elem::f32:
      return (watches ? float_sums<Elem::f32, true> : float_sums<Elem::f32, false>)(reduction, mode);
    case Elem::f16:
      return (watches || mode.saturates ? float_sums<Elem::f16, true>
                                        : float_sums<Elem::f16, false>)(reduction, mode);
    case Elem::i16: return integer_sums<Elem::i16>(reduction);
    default: return integer_sums<Elem::i32>(reduction);
  }
}

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
