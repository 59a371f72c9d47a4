#include "machine/lanes/kernels.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>
#include <utility>

#include "numeric/floats.hpp"

// Vectors wider than a block would gain nothing, and those of run-time size cannot be kept in an array.
#define HWY_DISABLED_TARGETS \
  ((HWY_AVX2 - 1) | HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#ifndef __x86_64__
#define HWY_COMPILE_ONLY_STATIC
#endif
// Only Highway's headers are used: its shared library spends milliseconds on a timer whenever it is loaded.
#define HWY_IS_DEBUG_BUILD 0
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilesim::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// At most one UB block, so that no load passes a row's last block.
template <typename T>
using Block = hn::CappedTag<T, datablock_bytes / sizeof(T)>;

enum class Order { signed_integer, unsigned_integer, floating };

/// One column reduction. T is the signed integer as wide as an element, and holds both keys and row numbers.
template <typename T, Order order, bool seek_max, bool with_rows>
class Reduction {
 public:
  static Bits run(const Matrix& matrix, std::uint8_t* values, std::uint16_t* rows) {
    Reduction reduction(matrix);
    // Narrow rows are folded: several of them fill one strip.
    const Int pitch = matrix.pitch_bytes;
    if (pitch < strip_bytes && strip_bytes % pitch == 0) {
      reduction.template columns_in_parts<strip_vectors>(0, strip_bytes / pitch, values, rows);
    } else {
      const Int end = up32(matrix.cols * size) / size;
      Int col = 0;
      for (; col + strip_lanes <= end; col += strip_lanes)
        reduction.template columns<strip_vectors>(col, values, rows);
      for (; col < matrix.cols; col += lanes) reduction.template columns<1>(col, values, rows);
    }
    std::array<T, lanes> peaks;
    hn::StoreU(reduction.peak_, D(), peaks.data());
    const T peak = *std::max_element(peaks.begin(), peaks.end());
    return order == Order::floating ? static_cast<Bits>(peak) : bits_of(peak);
  }

 private:
  using D = Block<T>;
  using V = hn::Vec<D>;
  using U = std::make_unsigned_t<T>;
  static constexpr Int size = sizeof(T);
  static constexpr Int lanes = hn::MaxLanes(D());
  static constexpr Int strip_vectors = 4;
  static constexpr Int strip_lanes = strip_vectors * lanes;
  static constexpr Int strip_bytes = strip_lanes * size;
  static constexpr T sign = std::numeric_limits<T>::min();
  static constexpr T magnitude_mask = std::numeric_limits<T>::max();
  static constexpr Int most_steps = Int{1} << (8 * size);

  template <Int vectors>
  struct Best {
    std::array<T, vectors * lanes> keys;
    std::array<T, vectors * lanes> steps;
  };

  explicit Reduction(const Matrix& matrix) : peak_(hn::Set(D(), sign)), matrix_(matrix) {}

  static HWY_INLINE V unsigned_max(V a, V b) {
    const hn::RebindToUnsigned<D> du;
    return hn::BitCast(D(), hn::Max(hn::BitCast(du, a), hn::BitCast(du, b)));
  }

  /// Undoes `key_of`.
  static U bits_of(T key) {
    if (order == Order::floating) return static_cast<U>(key < 0 ? key ^ magnitude_mask : key);
    return static_cast<U>(order == Order::unsigned_integer ? key ^ sign : key);
  }

  static HWY_INLINE V key_of(const std::uint8_t* from, V& peak) {
    const V bits = hn::LoadU(D(), reinterpret_cast<const T*>(from));
    if constexpr (order == Order::floating) {
      const V magnitude = hn::And(bits, hn::Set(D(), magnitude_mask));
      peak = hn::Max(peak, magnitude);
      return hn::Xor(magnitude, hn::BroadcastSignBit(bits));
    } else if constexpr (order == Order::unsigned_integer) {
      const V key = hn::Xor(bits, hn::Set(D(), sign));
      if constexpr (size > 1) peak = hn::Max(peak, key);
      return key;
    } else {
      return bits;
    }
  }

  /// Once a float's best is on the sought side of zero, all that lies on the other side loses, in whatever
  /// order. The key then needs no conversion, and only that other side must be watched: the best is the
  /// largest of its own.
  static HWY_INLINE V settled_key_of(const std::uint8_t* from, V& losers) {
    const V bits = hn::LoadU(D(), reinterpret_cast<const T*>(from));
    losers = seek_max ? unsigned_max(losers, bits) : hn::Max(losers, bits);
    return seek_max ? bits : hn::Xor(bits, hn::Set(D(), magnitude_mask));
  }

  /// The best key in each lane of `count` loads that lie `step_bytes` apart, and the first step that has it.
  /// Only unrolled loops let the arrays live in registers.
  template <Int vectors>
  HWY_NOINLINE HWY_FLATTEN Best<vectors> scan(const std::uint8_t* from, Int count, Int step_bytes) {
    constexpr Int steps_between_looks = 8;
    V best[vectors];  // std::array would drop the vectors' alignment
    V at[vectors];
    V peak = peak_;
    V step = hn::Zero(D());
#pragma GCC unroll 4
    for (Int i = 0; i < vectors; ++i) {
      best[i] = key_of(from + i * lanes * size, peak);
      at[i] = step;
    }
    const auto advance = [&](Int steps, const auto& key_at, V& watched) HWY_ATTR {
      for (count -= steps; steps > 0; --steps) {
        from += step_bytes;
        step = hn::Add(step, hn::Set(D(), 1));
#pragma GCC unroll 4
        for (Int i = 0; i < vectors; ++i) {
          const V key = key_at(from + i * lanes * size, watched);
          if constexpr (with_rows)
            at[i] = hn::IfThenElse(seek_max ? hn::Gt(key, best[i]) : hn::Lt(key, best[i]), step, at[i]);
          best[i] = seek_max ? hn::Max(key, best[i]) : hn::Min(key, best[i]);
        }
      }
    };
    const auto is_settled = [&]() HWY_ATTR {
      V last = best[0];
#pragma GCC unroll 4
      for (Int i = 1; i < vectors; ++i) last = seek_max ? hn::Min(last, best[i]) : hn::Max(last, best[i]);
      const auto negative = hn::Lt(last, hn::Zero(D()));
      return seek_max ? hn::AllFalse(D(), negative) : hn::AllTrue(D(), negative);
    };

    --count;
    if constexpr (order == Order::floating) {
      while (count > 0 && !is_settled()) advance(std::min(count, steps_between_looks), key_of, peak);
      V losers = hn::Zero(D());
      advance(count, settled_key_of, losers);
      peak = hn::Max(peak, hn::And(losers, hn::Set(D(), magnitude_mask)));
#pragma GCC unroll 4
      for (Int i = 0; i < vectors; ++i) peak = hn::Max(peak, hn::Xor(best[i], hn::BroadcastSignBit(best[i])));
    } else {
      advance(count, key_of, peak);
    }
    peak_ = peak;
    Best<vectors> result;
#pragma GCC unroll 4
    for (Int i = 0; i < vectors; ++i) {
      hn::StoreU(best[i], D(), &result.keys[i * lanes]);
      hn::StoreU(at[i], D(), &result.steps[i * lanes]);
    }
    return result;
  }

  /// The common case, which needs no merging: all rows in one scan.
  template <Int vectors>
  void columns(Int col, std::uint8_t* values, std::uint16_t* rows) {
    if (matrix_.rows > most_steps) return columns_in_parts<vectors>(col, 1, values, rows);
    const Best<vectors> best = scan<vectors>(matrix_.data + col * size, matrix_.rows, matrix_.pitch_bytes);
    const auto finish = [&](Int count) HWY_ATTR {
      for (Int i = 0; i < count; ++i) store_as(values + (col + i) * size, bits_of(best.keys[i]));
      for (Int i = 0; i < count && with_rows; ++i)
        rows[col + i] = static_cast<std::uint16_t>(static_cast<U>(best.steps[i]));
    };
    col + vectors* lanes <= matrix_.cols ? finish(vectors * lanes) : finish(matrix_.cols - col);
  }

  /// Merges several scans: each load spans `fold` rows, or there are more rows than a lane can count.
  template <Int vectors>
  HWY_NOINLINE void columns_in_parts(Int col, Int fold, std::uint8_t* values, std::uint16_t* rows) {
    const Int pitch = matrix_.pitch_bytes;
    const Int width = vectors * lanes / fold;
    const Int count = std::min(width, matrix_.cols - col);
    const std::uint8_t* const top = matrix_.data + col * size;
    std::array<T, vectors * lanes> keys;
    std::array<std::uint16_t, vectors * lanes> found;
    keys.fill(seek_max ? sign : magnitude_mask);
    found.fill(std::numeric_limits<std::uint16_t>::max());
    // Takes `taken` lanes of a scan whose step 0 was `row`.
    const auto take = [&](const T* new_keys, const T* steps, Int first, Int taken, Int row) HWY_ATTR {
      for (Int i = 0; i < taken; ++i) {
        const auto at = static_cast<std::uint16_t>(
            static_cast<std::uint16_t>(row) + static_cast<U>(steps[i]) * static_cast<std::uint16_t>(fold));
        const T old = keys[first + i];
        const bool wins = (seek_max ? new_keys[i] > old : new_keys[i] < old) |
                          ((new_keys[i] == old) & (at < found[first + i]));
        keys[first + i] = wins ? new_keys[i] : old;
        found[first + i] = wins ? at : found[first + i];
      }
    };

    // The last row may end before its pitch does, so a folded load must not include it unless it is whole.
    const Int whole_rows = fold > 1 && up32(matrix_.cols * size) < pitch ? matrix_.rows - 1 : matrix_.rows;
    Int row = 0;
    while (row + fold <= whole_rows) {
      const Int steps = std::min((whole_rows - row) / fold, most_steps);
      const Best<vectors> best = scan<vectors>(top + row * pitch, steps, fold * pitch);
      for (Int part = 0; part < fold; ++part)
        take(&best.keys[part * width], &best.steps[part * width], 0, width, row + part);
      row += steps * fold;
    }
    for (; row < matrix_.rows; ++row) {
      for (Int first = 0; first < count; first += lanes) {
        const Best<1> best = scan<1>(top + row * pitch + first * size, 1, 0);
        take(best.keys.data(), best.steps.data(), first, lanes, row);
      }
    }
    for (Int i = 0; i < count; ++i) store_as(values + (col + i) * size, bits_of(keys[i]));
    if constexpr (with_rows) std::copy_n(found.begin(), count, rows + col);
  }

  V peak_;
  const Matrix& matrix_;
};

template <typename T, Order order>
Bits reduce_in_order(const Matrix& matrix, Direction direction, std::uint8_t* values, std::uint16_t* rows) {
  const bool max = direction == Direction::max;
  if (rows == nullptr)
    return (max ? Reduction<T, order, true, false>::run : Reduction<T, order, false, false>::run)(
        matrix, values, rows);
  return (max ? Reduction<T, order, true, true>::run : Reduction<T, order, false, true>::run)(matrix, values,
                                                                                              rows);
}

Bits column_extremes(const Matrix& matrix, Direction direction, std::uint8_t* values, std::uint16_t* rows) {
  using enum Order;
  switch (matrix.elem) {
    case Elem::i8: return reduce_in_order<std::int8_t, signed_integer>(matrix, direction, values, rows);
    case Elem::u8: return reduce_in_order<std::int8_t, unsigned_integer>(matrix, direction, values, rows);
    case Elem::i16: return reduce_in_order<std::int16_t, signed_integer>(matrix, direction, values, rows);
    case Elem::u16: return reduce_in_order<std::int16_t, unsigned_integer>(matrix, direction, values, rows);
    case Elem::i32: return reduce_in_order<std::int32_t, signed_integer>(matrix, direction, values, rows);
    case Elem::u32: return reduce_in_order<std::int32_t, unsigned_integer>(matrix, direction, values, rows);
    case Elem::f32: return reduce_in_order<std::int32_t, floating>(matrix, direction, values, rows);
    default: return reduce_in_order<std::int16_t, floating>(matrix, direction, values, rows);
  }
}

template <typename T>
bool has_tiny(const Matrix& matrix) {
  const Block<T> d;
  const auto smallest_normal = hn::Set(d, static_cast<T>(format_of(matrix.elem).smallest_normal()));
  auto tiny = hn::Zero(d);
  for (Int row = 0; row < matrix.rows; ++row) {
    for (Int at = 0; at < matrix.cols * Int{sizeof(T)}; at += hn::MaxLanes(d) * sizeof(T)) {
      const auto bits = hn::LoadU(d, reinterpret_cast<const T*>(matrix.data + row * matrix.pitch_bytes + at));
      const auto magnitude = hn::And(bits, hn::Set(d, std::numeric_limits<T>::max()));
      tiny = hn::Or(tiny, hn::IfThenElseZero(hn::Lt(magnitude, smallest_normal), bits));
    }
  }
  return !hn::AllTrue(d, hn::Eq(tiny, hn::Zero(d)));
}

bool has_tiny_values(const Matrix& matrix) {
  return matrix.elem == Elem::f32 ? has_tiny<std::int32_t>(matrix) : has_tiny<std::int16_t>(matrix);
}

void copy_runs(std::uint8_t* first_to, Int to_pitch, const std::uint8_t* first_from, Int from_pitch,
               Int count, Int bytes) {
  const Block<std::uint8_t> d;
  constexpr Int step = hn::MaxLanes(Block<std::uint8_t>());
  if (to_pitch == bytes && from_pitch == bytes) bytes *= std::exchange(count, 1);
  // A call of memcpy pays off only for long runs.
  const bool use_vectors = bytes >= step && bytes <= 2 * repeat_bytes;
  for (Int run = 0; run < count; ++run) {
    std::uint8_t* const to = first_to + run * to_pitch;
    const std::uint8_t* const from = first_from + run * from_pitch;
    if (!use_vectors) {
      std::memcpy(to, from, static_cast<std::size_t>(bytes));
      continue;
    }
    for (Int at = 0; at + step < bytes; at += step) hn::StoreU(hn::LoadU(d, from + at), d, to + at);
    hn::StoreU(hn::LoadU(d, from + bytes - step), d, to + bytes - step);
  }
}

constexpr Kernels kernels = {HWY_TARGET, column_extremes, has_tiny_values, copy_runs};

}  // namespace tilesim::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilesim::simd {

std::string Kernels::name() const { return hwy::TargetName(target); }

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> found;
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) found.push_back(&N_AVX2::kernels);
#endif
#if HWY_TARGETS & HWY_SSE4
  if (__builtin_cpu_supports("sse4.2")) found.push_back(&N_SSE4::kernels);
#endif
  found.push_back(&HWY_STATIC_DISPATCH(kernels));
  return found;
}

}  // namespace tilesim::simd
#endif
