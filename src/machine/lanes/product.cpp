// The scalar definition of a matrix product. Each product of two elements is exact in f64.
#include <cmath>

#include "base/tile_type.hpp"
#include "machine/lanes/loops.hpp"

namespace tilesim::lanes {
namespace {

/// A row of A, a column of B, or the start of a sum.
struct Factors {
  void add(Elem elem, Bits x) {
    if (!is_float(elem)) return values.push_back(static_cast<double>(order_key(elem, x)));
    const FloatFormat format = format_of(elem);
    values.push_back(to_double(format, x));
    is_ordinary &= format.is_finite(x) && !format.is_subnormal(x);
    lowest_bit = std::min(lowest_bit, lowest_bit_of(values.back()));
  }

  std::vector<double> values = {};
  bool is_ordinary = true;
  int lowest_bit = no_bit;  ///< Each value is a multiple of this power of two.
};

bool is_exact(const Factors& a, const Factors& b, const Factors& start, double sizes) {
  return a.is_ordinary && b.is_ordinary && start.is_ordinary &&
         sums_exactly(std::min(a.lowest_bit + b.lowest_bit, start.lowest_bit), sizes);
}

double sum_of_products(const Factors& a, const Factors& b, Range ks) {
  double sum = 0;
  for (Int k = ks.begin; k < ks.end; ++k) sum += a.values[k] * b.values[k];
  return sum;
}

}  // namespace

int lowest_bit_of(double value) {
  if (value == 0 || !std::isfinite(value)) return no_bit;
  const auto [significand, exponent] = unpack(f64_format, std::bit_cast<Bits>(value));
  return exponent + std::countr_zero(significand);
}

bool sums_exactly(int lowest_bit, double sizes) {
  return lowest_bit >= -126 && sizes < std::ldexp(1.0, std::min(lowest_bit, 103) + 24);
}

void multiply(const Product& product, const std::function<void(Int row, Int col)>& saturates) {
  const Int size = size_of(product.elem);
  const Int line = datablock_bytes / size;
  std::vector<Factors> rows(product.rows);
  std::vector<Factors> cols(product.cols);
  for (Int k = 0; k < product.depth; ++k) {
    for (Int r = 0; r < product.rows; ++r)
      rows[r].add(product.elem, load_bits(product.a + (r * product.depth + k) * size, size));
    for (Int c = 0; c < product.cols; ++c)
      cols[c].add(
          product.elem,
          load_bits(product.b + k / line * product.b_strip_bytes + (c * line + k % line) * size, size));
  }
  for (Int i = 0; i < product.rows * product.cols; ++i) {
    const Int r = i / product.cols;
    const Int c = i % product.cols;
    const Int at = c / box_lines * product.c_strip_bytes + (r * box_lines + c % box_lines) * 4;
    Bits result = load_bits(product.c + at, 4);
    Factors start;
    start.add(is_float(product.elem) ? Elem::f32 : Elem::i32, result);
    double sizes = std::abs(start.values[0]);
    for (Int k = 0; k < product.depth; ++k) sizes += std::abs(rows[r].values[k] * cols[c].values[k]);

    if (!is_float(product.elem)) {
      if (sizes >= 0x1p31) saturates(r, c);
      const double sum = start.values[0] + sum_of_products(rows[r], cols[c], {0, product.depth});
      store_as(product.c + at, static_cast<std::int32_t>(std::clamp(sum, -0x1p31, 0x1p31 - 1)));
      continue;
    }
    for (Int k = 0; k < product.depth; k += product.group) {
      const double sum = sum_of_products(rows[r], cols[c], {k, std::min(k + product.group, product.depth)}) +
                         to_double(f32_format, result);
      result = tilesim::convert(f64_format, f32_format, std::bit_cast<Bits>(sum)).bits;
    }
    store_bits(product.c + at, 4, result);
    if (product.marks != nullptr && load_bits(product.marks + at, 4) == 0 &&
        !is_exact(rows[r], cols[c], start, sizes))
      std::fill_n(product.marks + at, 4, product.mark);
  }
}

}  // namespace tilesim::lanes
