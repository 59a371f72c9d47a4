// The vector loops of the cube unit: a transposition, and the product that product.cpp defines.
//
// A is widened to f64 once, and B one panel of columns at a time. Four rows of a panel are then summed in
// registers. A fused multiply-add gives the definition's bits, since each product is exact.
#include "base/tile_type.hpp"
#include "machine/lanes/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "machine/lanes/product_simd.cpp"
#include <hwy/foreach_target.h>

#include "machine/lanes/vectors-inl.hpp"

#if TILESIM_HAS_VECTORS
HWY_BEFORE_NAMESPACE();
namespace tilesim::lanes::HWY_NAMESPACE {

/// Within each 16 bytes, the vectors are the rows of a square. They become its columns.
template <typename D, std::size_t count>
HWY_INLINE void transpose_squares(D d, hn::Vec<D> (&rows)[count]) {
#pragma GCC unroll 4
  for (std::size_t done = 1; done < count; done *= 2) {
    hn::Vec<D> mixed[count];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(d, rows[i], rows[i + count / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[i + count / 2]);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count; ++i) rows[i] = mixed[i];
  }
}

template <typename T>
HWY_FLATTEN void transpose_as(std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch,
                              Int count, Int length) {
  const hn::Full128<T> d;
  constexpr Int size = sizeof(T);
  constexpr Int side = 16 / size;
  for (Int run = 0; run < count; run += side) {
    for (Int first = 0; first < length; first += side) {
      hn::Vec<decltype(d)> square[side];
#pragma GCC unroll 16
      for (Int i = 0; i < side; ++i) square[i] = load(d, from + (run + i) * from_pitch + first * size);
      transpose_squares(d, square);
#pragma GCC unroll 16
      for (Int i = 0; i < side; ++i) store(square[i], d, to + (first + i) * to_pitch + run * size, Whole());
    }
  }
}

void transpose(std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch, Int count,
               Int length, Int elem_bytes) {
  (elem_bytes == 1   ? transpose_as<std::uint8_t>
   : elem_bytes == 2 ? transpose_as<std::uint16_t>
                     : transpose_as<std::uint32_t>)(to, to_pitch, from, from_pitch, count, length);
}

using DD = hn::ScalableTag<double>;
using VD = hn::Vec<DD>;
using HalfF = hn::Rebind<float, DD>;
using HalfI = hn::Rebind<std::int32_t, DD>;

inline constexpr Int half_panel = lanes_in<DD>;
inline constexpr Int panel_cols = 2 * half_panel;
inline constexpr Int rows_at_once = 4;
inline constexpr Int sums_at_once =
    2 * rows_at_once;  ///< Sum i is of row i / 2, and of half i % 2 of the panel.

HWY_INLINE void store_doubles(VF x, double* to) {
  hn::StoreU(hn::PromoteTo(DD(), hn::LowerHalf(HalfF(), x)), DD(), to);
  hn::StoreU(hn::PromoteTo(DD(), hn::UpperHalf(HalfF(), x)), DD(), to + half_panel);
}

/// What decides whether the sums of some values are exact, for each lane.
template <Elem elem>
class Survey {
 public:
  HWY_INLINE Survey()
      : lowest_less_one_(hn::Set(DU(), ~0U)), least_less_one_(lowest_less_one_), largest_(hn::Zero(DU())) {}

  HWY_INLINE void add(VF x) {
    const VF size = hn::Abs(x);
    const VU bits = hn::BitCast(DU(), size);
    const VU less_one = hn::Sub(bits, hn::Set(DU(), 1));
    // Taking the lowest bit off a power of two would change its exponent.
    const auto is_power = hn::Eq(hn::ShiftLeft<9>(bits), hn::Zero(DU()));
    const VF lowest = hn::Sub(size, hn::BitCast(DF(), hn::IfThenZeroElse(is_power, hn::And(bits, less_one))));
    lowest_less_one_ = hn::Min(lowest_less_one_, size_less_one(lowest));
    least_less_one_ = hn::Min(least_less_one_, less_one);
    largest_ = hn::Max(largest_, bits);
  }

  [[nodiscard]] HWY_INLINE VF largest() const { return hn::BitCast(DF(), largest_); }
  /// Each value is a multiple of this power of two. It is infinite if all are zero, and 0 if one is
  /// subnormal, infinite or NaN.
  [[nodiscard]] HWY_INLINE VF unit() const {
    const VF least = hn::BitCast(DF(), hn::Add(least_less_one_, hn::Set(DU(), 1)));
    const VF lowest = hn::BitCast(DF(), hn::Add(lowest_less_one_, hn::Set(DU(), 1)));
    return hn::IfThenElseZero(
        hn::AndNot(is_subnormal<elem>(least), is_finite(largest())),
        hn::IfThenElse(hn::Eq(least, hn::Zero(DF())), splat(DF(), f32_format.infinity()), lowest));
  }

 private:
  VU lowest_less_one_;
  VU least_less_one_;
  VU largest_;
};

/// Stands for the unit of values that are all zero. Unlike infinity, it can be multiplied by 0.
inline constexpr double no_unit = 0x1p400;

/// The operands as f64, with what their surveys found.
struct Widened {
  explicit Widened(const Product& product) : pitch(round_up(product.depth, datablock_bytes) + half_panel) {
    const Int rows = round_up(product.rows, rows_at_once);
    constexpr Int cache_line = 8;
    product.work->resize(
        std::max<Int>(length(*product.work), cache_line + pitch * (rows + panel_cols) + 2 * rows));
    b = product.work->data() + -(reinterpret_cast<std::uintptr_t>(product.work->data()) / 8) % cache_line;
    a = b + pitch * panel_cols;
    row_units = a + pitch * rows;
    row_sizes = row_units + rows;
  }

  Int pitch;  ///< Of the rows of `a`.
  double* a;
  double* b;  ///< One panel, row by row.
  double* row_units;
  double* row_sizes;  ///< At least the sum of each row's magnitudes.
  double col_units[panel_cols] = {};
  double col_largest[panel_cols] = {};
};

template <Elem elem>
HWY_FLATTEN void widen_rows(const Product& product, Widened& wide) {
  for (Int row = 0; row < product.rows; ++row) {
    Survey<elem> survey;
    VF sizes = hn::Zero(DF());
    sweep<panel_cols>(1, product.depth, [&](Int /*line*/, Int k, auto count) HWY_ATTR {
      const std::uint8_t* const from = product.a + (row * product.depth + k) * size_of(elem);
      if constexpr (is_float(elem)) {
        const VF x = or_else(load_floats<elem>(from), count, hn::Zero(DF()));
        store_doubles(x, wide.a + row * wide.pitch + k);
        if (product.marks == nullptr) return;
        survey.add(x);
        sizes = hn::Add(sizes, hn::Abs(x));
      } else {
        store_doubles(hn::ConvertTo(DF(), load_integers<elem>(from)), wide.a + row * wide.pitch + k);
      }
    });
    if (product.marks == nullptr) continue;
    wide.row_units[row] = std::min<double>(hn::GetLane(hn::MinOfLanes(DF(), survey.unit())), no_unit);
    // The margin covers the rounding of 4095 additions.
    wide.row_sizes[row] = double{hn::GetLane(hn::SumOfLanes(DF(), sizes))} * (1 + 0x1p-10);
  }
}

/// Each 16 bytes of the vector come from `step` further on.
template <typename D>
HWY_INLINE hn::Vec<D> load_apart(D d, const std::uint8_t* from, Int step) {
  if constexpr (lanes_in<D> == 4) {
    return load(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_apart(half, from + lanes_in<D> / 8 * step, step),
                       load_apart(half, from, step));
  }
}

/// One of the elements in each 32 bits.
template <Elem elem>
HWY_INLINE VF element_of(VU words, int position) {
  if constexpr (elem == Elem::f32) {
    return hn::BitCast(DF(), words);
  } else if constexpr (elem == Elem::i8) {
    return hn::ConvertTo(DF(),
                         hn::ShiftRight<24>(hn::BitCast(DI(), hn::ShiftLeftSame(words, 24 - 8 * position))));
  } else if constexpr (elem == Elem::bf16) {
    return hn::BitCast(DF(),
                       position == 0 ? hn::ShiftLeft<16>(words) : hn::And(words, hn::Set(DU(), 0xFFFF0000)));
  } else {
    const VI bits = hn::BitCast(DI(), hn::ShiftRight<16>(position == 0 ? hn::ShiftLeft<16>(words) : words));
    return hn::PromoteTo(DF(), hn::BitCast(DH(), hn::DemoteTo(Narrow<elem>(), bits)));
  }
}

template <Elem elem, bool surveys>
HWY_FLATTEN void widen_panel(const Product& product, Int first_col, Widened& wide) {
  constexpr Int per_word = 4 / size_of(elem);
  const Int depth = product.depth;
  double* const panel = wide.b;
  Survey<elem> survey;
  // Each step takes 16 bytes of each column.
  for (Int step = 0; step * 4 * per_word < depth; ++step) {
    const std::uint8_t* const from =
        product.b + step / 2 * product.b_strip_bytes + first_col * datablock_bytes + step % 2 * 16;
    VU words[4];
#pragma GCC unroll 4
    for (Int i = 0; i < 4; ++i) words[i] = load_apart(DU(), from + i * datablock_bytes, 4 * datablock_bytes);
    transpose_squares(DU(), words);
#pragma GCC unroll 16
    for (Int i = 0; i < 4 * per_word; ++i) {
      const Int k = step * 4 * per_word + i;
      const VF x = element_of<elem>(words[i / per_word], static_cast<int>(i % per_word));
      store_doubles(x, panel + k * panel_cols);
      if (surveys && k < depth) survey.add(x);
    }
  }
  if (!surveys) return;
  store_doubles(survey.unit(), wide.col_units);
  store_doubles(survey.largest(), wide.col_largest);
}

/// Four rows of one panel.
struct Block {
  [[nodiscard]] HWY_INLINE Int offset(Int sum) const {
    return at + sum / 2 * 4 * box_lines + sum % 2 * 4 * half_panel;
  }
  /// How many lanes of a sum belong to the result.
  [[nodiscard]] HWY_INLINE Int count(Int sum) const {
    return sum / 2 < rows ? std::max<Int>(cols - sum % 2 * half_panel, 0) : 0;
  }

  Int first_row;
  Int rows;
  Int cols;
  Int at;  ///< In the result.
};

template <bool of_sizes>
HWY_INLINE void add_products(const Widened& wide, Int first_row, Range ks, VD (&sums)[sums_at_once]) {
  const auto taken = [](VD x) HWY_ATTR { return of_sizes ? hn::Abs(x) : x; };
  const double* const a = wide.a + first_row * wide.pitch;
#pragma GCC unroll 2
  for (Int k = ks.begin; k < ks.end; ++k) {
    const VD left = taken(hn::Load(DD(), wide.b + k * panel_cols));
    const VD right = taken(hn::Load(DD(), wide.b + k * panel_cols + half_panel));
#pragma GCC unroll 4
    for (Int row = 0; row < rows_at_once; ++row) {
      const VD factor = taken(hn::Set(DD(), a[row * wide.pitch + k]));
      sums[2 * row] = hn::MulAdd(factor, left, sums[2 * row]);
      sums[2 * row + 1] = hn::MulAdd(factor, right, sums[2 * row + 1]);
    }
  }
}

template <bool is_integer>
HWY_FLATTEN void add_block(const Product& product, const Widened& wide, const Block& block) {
  using D = std::conditional_t<is_integer, HalfI, HalfF>;
  hn::Vec<D> totals[sums_at_once];
#pragma GCC unroll 8
  for (Int i = 0; i < sums_at_once; ++i) totals[i] = load(D(), product.c + block.offset(i));
  const Int group = is_integer ? product.depth : product.group;
  for (Int k = 0; k < product.depth; k += group) {
    VD sums[sums_at_once];
#pragma GCC unroll 8
    for (VD& sum : sums) sum = hn::Zero(DD());
    add_products<false>(wide, block.first_row, {k, std::min(k + group, product.depth)}, sums);
#pragma GCC unroll 8
    for (Int i = 0; i < sums_at_once; ++i)
      totals[i] = hn::DemoteTo(D(), hn::Add(sums[i], hn::PromoteTo(DD(), totals[i])));
  }
  const bool is_whole = block.rows == rows_at_once && block.cols == panel_cols;
#pragma GCC unroll 8
  for (Int i = 0; i < sums_at_once; ++i) {
    std::uint8_t* const to = product.c + block.offset(i);
    is_whole ? store(totals[i], D(), to, Whole()) : store(totals[i], D(), to, block.count(i));
  }
}

/// Call before the block is added. An element is exact if the sum of its terms' sizes stays below a limit. A
/// cheap bound shows that for most exact elements, and the first few terms pass the limit of most others.
HWY_FLATTEN void mark_block(const Product& product, const Widened& wide, const Block& block) {
  const DD d;
  VD limits[sums_at_once];
  VD sizes[sums_at_once];
  auto is_open = hn::FirstN(d, 0);
  for (Int row = 0; row < rows_at_once; ++row) {
    Survey<Elem::f32> start;
    start.add(load(DF(), product.c + block.offset(2 * row)));
    double start_units[panel_cols];
    double start_sizes[panel_cols];
    store_doubles(start.unit(), start_units);
    store_doubles(start.largest(), start_sizes);
    for (Int i = 2 * row, col = 0; col < panel_cols; ++i, col += half_panel) {
      const VD of_products = hn::Mul(hn::Set(d, wide.row_units[block.first_row + row]),
                                     hn::Min(hn::LoadU(d, wide.col_units + col), hn::Set(d, no_unit)));
      const VD unit = hn::Min(hn::Min(of_products, hn::LoadU(d, start_units + col)), hn::Set(d, 0x1p103));
      limits[i] =
          hn::IfThenElseZero(hn::And(hn::Ge(unit, hn::Set(d, 0x1p-126)), hn::FirstN(d, block.count(i))),
                             hn::Mul(unit, hn::Set(d, 0x1p24)));
      sizes[i] = hn::LoadU(d, start_sizes + col);
      const VD most = hn::MulAdd(hn::Set(d, wide.row_sizes[block.first_row + row]),
                                 hn::LoadU(d, wide.col_largest + col), sizes[i]);
      is_open = hn::Or(is_open, hn::AndNot(hn::Lt(most, limits[i]), hn::Lt(sizes[i], limits[i])));
    }
  }
  constexpr Int stretch = 8;
  for (Int k = 0; k < product.depth && any(d, is_open); k += stretch) {
    add_products<true>(wide, block.first_row, {k, std::min(k + stretch, product.depth)}, sizes);
    is_open = hn::FirstN(d, 0);
#pragma GCC unroll 8
    for (Int i = 0; i < sums_at_once; ++i) is_open = hn::Or(is_open, hn::Lt(sizes[i], limits[i]));
  }
  const HalfI di;
  const auto mark = splat(di, Bits{product.mark} * 0x01010101U);
  for (Int i = 0; i < sums_at_once; ++i) {
    std::uint8_t* const to = product.marks + block.offset(i);
    const auto is_inexact = hn::DemoteTo(di, hn::IfThenZeroElse(hn::Lt(sizes[i], limits[i]), hn::Set(d, -1)));
    const auto old = load(di, to);
    store(hn::IfThenElse(hn::Eq(old, hn::Zero(di)), hn::And(is_inexact, mark), old), di, to, block.count(i));
  }
}

template <Elem elem>
void multiply_as(const Product& product) {
  Widened wide(product);
  widen_rows<elem>(product, wide);
  for (Int col = 0; col < product.cols; col += panel_cols) {
    (product.marks != nullptr ? widen_panel<elem, is_float(elem)> : widen_panel<elem, false>)(product, col,
                                                                                              wide);
    for (Int row = 0; row < product.rows; row += rows_at_once) {
      const Block block = {row, std::min(rows_at_once, product.rows - row),
                           std::min(panel_cols, product.cols - col),
                           col / box_lines * product.c_strip_bytes + (row * box_lines + col % box_lines) * 4};
      if (product.marks != nullptr) mark_block(product, wide, block);
      add_block<!is_float(elem)>(product, wide, block);
    }
  }
}

void multiply_rows(const Product& product) {
  (product.elem == Elem::i8     ? multiply_as<Elem::i8>
   : product.elem == Elem::f16  ? multiply_as<Elem::f16>
   : product.elem == Elem::bf16 ? multiply_as<Elem::bf16>
                                : multiply_as<Elem::f32>)(product);
}

}  // namespace tilesim::lanes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
