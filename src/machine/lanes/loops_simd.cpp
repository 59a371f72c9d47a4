// The smallest loops, and the choice of an instruction set at run time.
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/loops_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/vectors-inl.hpp"

#if TILESIM_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

template <typename T>
HWY_FLATTEN Kinds kinds_as(const Task& task, Elem elem) {
  const hn::ScalableTag<T> d;
  const Rows source = task.a;
  const FloatFormat format = format_of(elem);
  const auto all_but_sign = hn::Set(d, std::numeric_limits<T>::max());
  auto largest = hn::Zero(d);
  auto least_inverted = hn::Zero(d);  // Negating a magnitude makes the least one but zero the largest.
  auto least_signed = all_but_sign;
  auto inverted = hn::Zero(d);
  sweep<lanes_in<decltype(d)>>(task.rows, task.cols, [&](Int row, Int col, auto count) HWY_ATTR {
    const auto bits = or_else(load(d, source.data + row * source.pitch + col * Int{sizeof(T)}), count,
                              splat(d, format.infinity() - 1));
    const auto size = hn::And(bits, all_but_sign);
    largest = hn::Max(largest, size);
    least_inverted = unsigned_max(least_inverted, hn::Neg(size));
    least_signed = hn::Min(least_signed, bits);
    inverted = unsigned_max(inverted, hn::Not(bits));
  });
  const auto has = [&](auto values, Bits bits) HWY_ATTR { return any(d, hn::Eq(values, splat(d, bits))); };
  const Bits least = low_bits(0 - largest_bits(least_inverted), 8 * sizeof(T));
  return (has(inverted, ~Bits{0}) ? kind::positive_zero : 0) |
         (has(least_signed, format.sign()) ? kind::negative_zero : 0) |
         (kind_of(elem, largest_bits(largest)) & (kind::not_finite | kind::nan)) |
         (kind_of(elem, least) & (kind::subnormal | kind::tiny));
}

Kinds kinds(const Task& task, Elem elem) {
  return (size_of(elem) == 2 ? kinds_as<std::int16_t> : kinds_as<std::int32_t>)(task, elem);
}

void find_places(const std::int32_t* ranks, std::int32_t* places) {
  constexpr std::int32_t count = 32;
#pragma GCC unroll 8
  for (std::int32_t first = 0; first < count; first += static_cast<std::int32_t>(lanes_in<DI>)) {
    const VI own = hn::LoadU(DI(), ranks + first);
    // Each earlier one counts unless it is lower.
    VI place = hn::Iota(DI(), first);
#pragma GCC unroll 32
    for (std::int32_t i = 0; i < count; ++i) {
      const VI other = hn::Set(DI(), ranks[i]);
      const auto is_later = hn::Lt(hn::Set(DI(), i), hn::Iota(DI(), first));
      if (i < first + lanes_in<DI>)
        place = hn::Add(place, hn::VecFromMask(DI(), i < first ? hn::Lt(other, own)
                                                               : hn::And(is_later, hn::Lt(other, own))));
      if (i >= first)
        place = hn::Sub(place, hn::VecFromMask(DI(), i >= first + lanes_in<DI>
                                                         ? hn::Gt(other, own)
                                                         : hn::AndNot(is_later, hn::Gt(other, own))));
    }
    hn::StoreU(place, DI(), places + first);
  }
}

void copy_runs(std::uint8_t* first_to, Int to_pitch, const std::uint8_t* first_from, Int from_pitch,
               Int count, Int bytes) {
  const hn::CappedTag<std::uint8_t, datablock_bytes> d;
  constexpr Int step = lanes_in<decltype(d)>;
  if (to_pitch == bytes && from_pitch == bytes) bytes *= std::exchange(count, 1);
  // A call of memmove pays off only for long runs.
  const bool use_vectors = bytes >= step && bytes <= 2 * repeat_bytes;
  for (Int run = 0; run < count; ++run) {
    std::uint8_t* const to = first_to + run * to_pitch;
    const std::uint8_t* const from = first_from + run * from_pitch;
    if (!use_vectors) {
      std::memmove(to, from, static_cast<std::size_t>(bytes));
      continue;
    }
    const auto last = hn::LoadU(d, from + bytes - step);
    for (Int at = 0; at + step < bytes; at += step) hn::StoreU(hn::LoadU(d, from + at), d, to + at);
    hn::StoreU(last, d, to + bytes - step);
  }
}

constexpr Loops loops = {HWY_TARGET == HWY_AVX3   ? "AVX-512"
                         : HWY_TARGET == HWY_AVX2 ? "AVX2"
                                                  : "NEON",
                         find_map,
                         find_convert,
                         compare_rows,
                         select_rows,
                         extremes,
                         sums,
                         find_places,
                         kinds,
                         search_columns,
                         copy_runs,
                         transpose,
                         multiply_rows,
                         settle,
                         close_rows,
                         spread};

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace tilesim::lanes {

Kinds kind_of(Elem elem, Bits x) {
  const FloatFormat format = format_of(elem);
  if (format.is_zero(x)) return x == 0 ? kind::positive_zero : kind::negative_zero;
  return (format.is_subnormal(x) ? kind::subnormal : 0) |
         (format.magnitude(x) < beyond_subnormals(format) ? kind::tiny : 0) |
         (format.is_finite(x) ? 0 : kind::not_finite) | (format.is_nan(x) ? kind::nan : 0);
}

const std::vector<const Loops*>& supported_loops() {
  static const std::vector<const Loops*> all = [] {
    std::vector<const Loops*> found;
#if HWY_TARGETS & HWY_AVX3
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
      found.push_back(&N_AVX3::loops);
#endif
#if HWY_TARGETS & HWY_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))
      found.push_back(&N_AVX2::loops);
#elif defined(__aarch64__) && TILESIM_HAS_VECTORS
    found.push_back(&HWY_NAMESPACE::loops);
#endif
    return found;
  }();
  return all;
}

}  // namespace tilesim::lanes
#endif
