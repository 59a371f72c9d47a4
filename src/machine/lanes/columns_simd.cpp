// The search for each column's extreme, which keeps its working values in registers from row to row.
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/columns_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/vectors-inl.hpp"

#if TILESIM_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

/// T is the signed integer as wide as an element, and holds both keys and row numbers. The best element has
/// the largest key. A float's key is its signed magnitude plus the number of NaNs of one sign, which wraps
/// the positive NaNs round to the bottom, where the negative ones are.
template <typename T, bool is_floating>
class ColumnSearcher {
 public:
  HWY_FLATTEN static Bits run(const ColumnSearch& search, std::uint8_t* values, std::uint16_t* rows) {
    ColumnSearcher searcher(search);
    // Narrow rows are folded: several of them fill one strip.
    if (search.pitch < strip_bytes && strip_bytes % search.pitch == 0) {
      searcher.columns_in_parts<strip_vectors>(0, strip_bytes / search.pitch, values, rows);
    } else {
      Int col = 0;
      for (; col + strip_lanes <= search.cols; col += strip_lanes)
        searcher.columns<strip_vectors>(col, values, rows);
      for (; col < search.cols; col += lanes) searcher.columns<1>(col, values, rows);
    }
    return largest_bits(searcher.peak_);
  }

 private:
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  using U = std::make_unsigned_t<T>;
  static constexpr Int size = sizeof(T);
  static constexpr Int lanes = lanes_in<D>;
  static constexpr Int strip_vectors = 4;
  static constexpr Int strip_lanes = strip_vectors * lanes;
  static constexpr Int strip_bytes = strip_lanes * size;
  static constexpr T sign = std::numeric_limits<T>::min();
  static constexpr T all_but_sign = std::numeric_limits<T>::max();
  static constexpr Int most_steps = Int{1} << (8 * size);

  template <Int vectors>
  struct Best {
    std::array<T, vectors * lanes> keys;
    std::array<T, vectors * lanes> steps;
  };

  explicit ColumnSearcher(const ColumnSearch& search) : peak_(hn::Zero(D())), search_(search) {
    const bool is_min = search.direction == Direction::min;
    const bool is_biased = is_unsigned(search.elem) && search.order == ColumnSearch::Order::numeric;
    flip_ = is_floating ? (is_min ? sign : T{0}) : static_cast<T>((is_min ? -1 : 0) ^ (is_biased ? sign : 0));
    kept_ = search.order == ColumnSearch::Order::magnitude ? all_but_sign : T{-1};
    nans_ = static_cast<T>(format_of(search.elem).smallest_normal() - 1);
  }

  [[nodiscard]] HWY_INLINE V elements_of(V keys) const {
    if constexpr (is_floating) {
      const V number = hn::Sub(keys, hn::Set(D(), nans_));
      const V negative = hn::And(hn::Xor(number, hn::Set(D(), flip_)), hn::Set(D(), sign));
      return hn::IfThenZeroElse(hn::Eq(number, hn::Zero(D())), hn::Or(hn::Abs(number), negative));
    } else {
      return hn::Xor(keys, hn::Set(D(), flip_));
    }
  }

  /// The best key in each lane of `count` loads that lie `step_bytes` apart, and the first step that has it.
  /// Only unrolled loops let the arrays live in registers.
  template <Int vectors>
  HWY_NOINLINE HWY_FLATTEN Best<vectors> scan(const std::uint8_t* from, Int count, Int step_bytes) {
    constexpr Int steps_between_looks = 8;
    const V flip = hn::Set(D(), flip_);
    const V kept = hn::Set(D(), is_floating ? all_but_sign : kept_);
    const V nans = hn::Set(D(), nans_);
    V best[vectors];  // std::array would drop the vectors' alignment
    V at[vectors];
    V peak = peak_;
    V step = hn::Zero(D());
    const auto key_of = [&](V bits) HWY_ATTR {
      if constexpr (is_floating) {
        const V negative = hn::BroadcastSignBit(hn::Xor(bits, flip));
        return hn::Add(hn::Sub(hn::Xor(hn::And(bits, kept), negative), negative), nans);
      } else {
        return hn::Xor(hn::And(bits, kept), flip);
      }
    };
    const auto watch = [&](V bits) HWY_ATTR {
      if constexpr (size > 1) peak = unsigned_max(peak, hn::And(bits, kept));
      return bits;
    };
#pragma GCC unroll 4
    for (Int i = 0; i < vectors; ++i) {
      best[i] = key_of(watch(load(D(), from + i * lanes * size)));
      at[i] = step;
    }
    const auto advance = [&](Int steps, const auto& key_at) HWY_ATTR {
      for (count -= steps; steps > 0; --steps) {
        from += step_bytes;
        step = hn::Add(step, hn::Set(D(), 1));
#pragma GCC unroll 4
        for (Int i = 0; i < vectors; ++i) {
          const V key = key_at(watch(load(D(), from + i * lanes * size)));
          at[i] = hn::IfThenElse(hn::Gt(key, best[i]), step, at[i]);
          best[i] = hn::Max(key, best[i]);
        }
      }
    };
    const auto is_settled = [&]() HWY_ATTR {
      V least = best[0];
#pragma GCC unroll 4
      for (Int i = 1; i < vectors; ++i) least = hn::Min(least, best[i]);
      return hn::AllFalse(D(), hn::Lt(least, nans));
    };

    --count;
    if constexpr (is_floating) {
      while (count > 0 && !is_settled()) advance(std::min(count, steps_between_looks), key_of);
      // Once every best is on the sought side of zero, the other side loses in whatever order.
      advance(count, [offset = hn::Add(nans, flip)](V bits) HWY_ATTR { return hn::Add(bits, offset); });
    } else {
      advance(count, key_of);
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

  void store_elements(const T* keys, Int count, std::uint8_t* values) const {
    for (Int i = 0; i < count; i += lanes)
      store(elements_of(hn::LoadU(D(), keys + i)), D(), values + i * size, Whole());
  }

  /// The common case, which needs no merging: all rows in one scan.
  template <Int vectors>
  void columns(Int col, std::uint8_t* values, std::uint16_t* rows) {
    if (search_.rows > most_steps) return columns_in_parts<vectors>(col, 1, values, rows);
    const Best<vectors> best = scan<vectors>(search_.data + col * size, search_.rows, search_.pitch);
    store_elements(best.keys.data(), vectors * lanes, values + col * size);
    for (Int i = 0; i < vectors * lanes; ++i)
      rows[col + i] = static_cast<std::uint16_t>(static_cast<U>(best.steps[i]));
  }

  /// Merges several scans: each load spans `fold` rows, or there are more rows than a lane can count.
  template <Int vectors>
  HWY_NOINLINE void columns_in_parts(Int col, Int fold, std::uint8_t* values, std::uint16_t* rows) {
    const Int pitch = search_.pitch;
    const Int width = vectors * lanes / fold;
    const std::uint8_t* const top = search_.data + col * size;
    std::array<T, vectors * lanes> keys;
    std::array<std::uint16_t, vectors * lanes> found;
    keys.fill(sign);
    found.fill(std::numeric_limits<std::uint16_t>::max());
    // Takes the first `parts` rows of each load of a scan whose step 0 was `row`.
    const auto take = [&](const Best<vectors>& best, Int parts, Int row) HWY_ATTR {
      for (Int part = 0; part < parts; ++part) {
        for (Int i = 0; i < width; ++i) {
          const T key = best.keys[part * width + i];
          const auto at = static_cast<std::uint16_t>(static_cast<std::uint16_t>(row + part) +
                                                     static_cast<U>(best.steps[part * width + i]) *
                                                         static_cast<std::uint16_t>(fold));
          const bool wins = (key > keys[i]) | ((key == keys[i]) & (at < found[i]));
          keys[i] = wins ? key : keys[i];
          found[i] = wins ? at : found[i];
        }
      }
    };
    Int row = 0;
    while (row + fold <= search_.rows) {
      const Int steps = std::min((search_.rows - row) / fold, most_steps);
      take(scan<vectors>(top + row * pitch, steps, fold * pitch), fold, row);
      row += steps * fold;
    }
    if (row < search_.rows) take(scan<vectors>(top + row * pitch, 1, 0), search_.rows - row, row);
    store_elements(keys.data(), width, values + col * size);
    std::copy_n(found.begin(), width, rows + col);
  }

  V peak_;
  const ColumnSearch& search_;
  T flip_;
  T kept_;
  T nans_;
};

Bits search_columns(const ColumnSearch& search, std::uint8_t* values, std::uint16_t* rows) {
  const bool is_floating = is_float(search.elem) && search.order == ColumnSearch::Order::numeric;
  switch (size_of(search.elem)) {
    case 1: return ColumnSearcher<std::int8_t, false>::run(search, values, rows);
    case 2:
      return (is_floating ? ColumnSearcher<std::int16_t, true>::run
                          : ColumnSearcher<std::int16_t, false>::run)(search, values, rows);
    default:
      return (is_floating ? ColumnSearcher<std::int32_t, true>::run
                          : ColumnSearcher<std::int32_t, false>::run)(search, values, rows);
  }
}

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
