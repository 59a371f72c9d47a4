// The vector loops of compare and select. A mask has one bit for each lane.
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/masks_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/vectors-inl.hpp"

#if TILESIM_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

/// The lanes that share a word of the mask.
constexpr Int word_lanes = 64;

/// Every type compares as integers: floats by a key that makes the zeros equal.
template <Elem elem, bool tests_equality>
HWY_FLATTEN Events compare_as(const Task& task, bool inverts, bool nan_holds, Events watched) {
  constexpr FloatFormat format = format_of(elem);
  const hn::ScalableTag<Signed<elem>> d;
  using V = hn::Vec<decltype(d)>;
  const Task own = task;
  const V all_but_sign = splat(d, (Bits{1} << (8 * size_of(elem) - 1)) - 1);
  V peak = hn::Zero(d);
  auto close = hn::FirstN(d, 0);
  const bool watches = (watched & event::close_call) != 0;
  const auto holds = [&](Int row, Int col, auto count) HWY_ATTR {
    V a = or_else(load(d, own.a.at(row, col * size_of(elem))), count, hn::Zero(d));
    V b = or_else(load(d, own.b.at(row, col * size_of(elem))), count, hn::Zero(d));
    auto nan = hn::FirstN(d, 0);
    if constexpr (is_float(elem)) {
      const V larger = hn::Max(hn::And(a, all_but_sign), hn::And(b, all_but_sign));
      peak = hn::Max(peak, larger);
      nan = hn::Gt(larger, splat(d, format.infinity()));
      a = hn::Sub(hn::Xor(hn::And(a, all_but_sign), hn::BroadcastSignBit(a)), hn::BroadcastSignBit(a));
      b = hn::Sub(hn::Xor(hn::And(b, all_but_sign), hn::BroadcastSignBit(b)), hn::BroadcastSignBit(b));
      if (watches)
        close = hn::Or(close, hn::AndNot(hn::Eq(a, b), hn::Lt(larger, splat(d, format.smallest_normal()))));
    } else if constexpr (is_unsigned(elem)) {
      a = hn::Xor(a, all_but_sign);
      b = hn::Xor(b, all_but_sign);
      std::swap(a, b);
    }
    const auto plain = tests_equality ? hn::Eq(a, b) : hn::Gt(a, b);
    // The caller inverts the bits afterwards, those of NaN included.
    return bits_of(d, nan_holds != inverts ? hn::Or(nan, plain) : hn::AndNot(nan, plain));
  };
  const Bits flip = inverts ? ~Bits{0} : 0;
  sweep<word_lanes>(own.rows, own.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    Bits word = 0;
    if constexpr (std::is_same_v<decltype(count), Whole>) {
#pragma GCC unroll 4
      for (Int lane = 0; lane < word_lanes; lane += lanes_in<decltype(d)>)
        word |= holds(row, col + lane, count) << lane;
      store_as(own.dst.at(row, col / 8), word ^ flip);
    } else {
      for (Int lane = 0; lane < count; lane += lanes_in<decltype(d)>)
        word |= holds(row, col + lane, count - lane) << lane;
      word = low_bits(word ^ flip, count);
      for (Int lane = 0; lane < count; lane += 8)
        *own.dst.at(row, (col + lane) / 8) = static_cast<std::uint8_t>(word >> lane);
    }
  });
  return (is_nan(elem, largest_bits(peak)) ? event::unordered : 0) | (any(d, close) ? event::close_call : 0);
}

Events compare_rows(const Task& task, Elem elem, Comparison comparison, Events watched) {
  using enum Comparison;
  Task turned = task;
  if (comparison == lt || comparison == ge) std::swap(turned.a, turned.b);
  const bool inverts = comparison == ne || comparison == le || comparison == ge;
  const auto compare = [&](auto type) {
    return (comparison <= ne ? compare_as<type.value, true>
                             : compare_as<type.value, false>)(turned, inverts, comparison == ne, watched);
  };
  return elem == Elem::i64   ? compare(std::integral_constant<Elem, Elem::i64>())
         : elem == Elem::u64 ? compare(std::integral_constant<Elem, Elem::u64>())
                             : with_constant(elem, compare);
}

template <typename T>
HWY_FLATTEN void select_as(const Task& task) {
  const hn::ScalableTag<T> d;
  const Task own = task;
  sweep<lanes_in<decltype(d)>>(own.rows, own.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const Bits word = load_as<Bits>(own.mask.data + row * own.mask.pitch + (col >> 3)) >>
                      (lanes_in<decltype(d)> < 8 ? col % 8 : 0);
    const Int at = col * Int{sizeof(T)};
    const auto mask = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&word));
    store(hn::IfThenElse(mask, load(d, own.a.at(row, at)), load(d, own.b.at(row, at))), d,
          own.dst.data + row * own.dst.pitch + at, count);
  });
}

void select_rows(const Task& task, Int elem_bytes) {
  (elem_bytes == 1   ? select_as<std::uint8_t>
   : elem_bytes == 2 ? select_as<std::uint16_t>
   : elem_bytes == 4 ? select_as<std::uint32_t>
                     : select_as<std::uint64_t>)(task);
}

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
