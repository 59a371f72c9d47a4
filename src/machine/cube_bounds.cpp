// The bounds of the cube unit's copies and products.
#include <cmath>

#include "machine/cube_unit.hpp"

namespace tilesim::inline machine {
namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();

}  // namespace

lanes::Interval CubeUnit::Ends::at(Int index) const {
  const Int size = size_of(low.matrix.elem);
  return {load_bits(low.bytes.data() + index * size, size),
          load_bits(high.bytes.data() + index * size, size)};
}

void CubeUnit::Ends::set(Int index, lanes::Interval bounds) {
  const Int size = size_of(low.matrix.elem);
  store_bits(low.data() + index * size, size, bounds.low);
  store_bits(high.data() + index * size, size, bounds.high);
}

bool CubeUnit::gather(Ends& into, const Region& from) {
  Memory& memory = memories_.of(from);
  const Matrix& matrix = from.matrix;
  if (!memory.may_have_marks(matrix.hull()) || memory.highest_mark(matrix.hull()) == 0) {
    gather(into.low, from);
    return into.high = into.low, false;
  }
  for (Scratch* const end : {&in_layout_.low, &in_layout_.high}) end->shape(matrix);
  matrix.for_each_part([&](const Strided& part) {
    for_each_run(part, [&](Range run) {
      memory.read_bounds(matrix.elem, run, in_layout_.low.data() + run.begin,
                         in_layout_.high.data() + run.begin);
    });
  });
  for (Scratch Ends::*const end : {&Ends::low, &Ends::high}) {
    (into.*end).shape(dense_matrix(matrix.elem, matrix.rows(), matrix.cols()));
    copy_elements((into.*end).data(), (into.*end).matrix, (in_layout_.*end).data(), matrix);
  }
  return true;
}

void CubeUnit::put_bounds(const Region& to) {
  Memory& memory = memories_.of(to);
  if (!memory.may_have_marks(to.matrix.hull())) return;
  copy_elements(memory.end(Plane::low), to.matrix, ends_.low.data(), ends_.low.matrix);
  copy_elements(memory.end(Plane::high), to.matrix, ends_.high.data(), ends_.high.matrix);
  to.matrix.for_each_part([&](const Strided& part) {
    for_each_run(part, [&](Range run) { memory.take_bounds(to.matrix.elem, run); });
  });
}

void CubeUnit::copy_bounds(const Region& to, const Region& from) {
  if (!memories_.of(from).may_have_marks(from.matrix.hull())) return;
  if (size_of(to.matrix.elem) == size_of(from.matrix.elem)) {
    for (const Plane end : ends_of_bounds)
      copy_elements(memories_.of(to).end(end), to.matrix, memories_.of(from).end(end), from.matrix);
    return;
  }
  gather(source_ends_, from);
  for (Scratch* const end : {&ends_.low, &ends_.high})
    end->shape(dense_matrix(to.matrix.elem, to.matrix.rows(), to.matrix.cols()));
  for (Int i = 0; i < ends_.low.count(); ++i)
    ends_.set(i, lanes::bound({}, from.matrix.elem, to.matrix.elem, source_ends_.at(i)));
}

void CubeUnit::measure(Factor& factor, const Region& from, Hf32 hf32) {
  const Elem elem = from.matrix.elem;
  gather(third_, from);
  const Int count = third_.count();
  const auto load = [&](Scratch& scratch, std::vector<float>& values) {
    values.resize(count + lanes::slack_bytes);
    const lanes::Task task = {1, count, {reinterpret_cast<std::uint8_t*>(values.data())}, scratch.rows()};
    const lanes::ConvertLoop loop = setup().loops == nullptr || !is_float(elem) || elem == Elem::f32
                                        ? nullptr
                                        : setup().loops->find_convert(elem, Elem::f32);
    if (loop != nullptr) return void(loop(task, {}, 0));
    if (elem == Elem::f32) return void(std::copy_n(scratch.data(), 4 * count, task.dst.data));
    for (Int i = 0; i < count; ++i) {
      const Bits x = load_bits(scratch.data() + i * size_of(elem), size_of(elem));
      values[i] = is_float(elem) ? static_cast<float>(to_double(format_of(elem), x))
                                 : static_cast<float>(order_key(elem, x));
    }
  };
  // The two ends are then turned into the radii and the sizes.
  const bool is_marked = gather(source_ends_, from);
  const bool is_hf32 = elem == Elem::f32 && hf32 != Hf32::off;
  for (Int i = 0; is_hf32 && i < count; ++i) {
    const FloatFormat format = {f32_format.exponent_bits, setup().model.profile->f32_products.hf32_bits};
    const int lost = f32_format.fraction_bits - format.fraction_bits;
    const auto rounded = [&](Bits x, Rounding rounding) {
      return tilesim::convert(f32_format, format, x, rounding).bits << lost;
    };
    const auto end = [&](Bits x, Rounding outwards) {
      const bool is_in_doubt = f32_format.is_subnormal(x) ||
                               (hf32 == Hf32::ties_away && low_bits(x, lost) == Bits{1} << (lost - 1));
      return rounded(x, is_in_doubt ? outwards : Rounding::ties_to_even);
    };
    const Rounding own = hf32 == Hf32::ties_away ? Rounding::ties_away : Rounding::ties_to_even;
    store_bits(third_.data() + 4 * i, 4,
               rounded(f32_format.flushed(load_bits(third_.data() + 4 * i, 4)), own));
    source_ends_.set(
        i, {end(source_ends_.at(i).low, Rounding::down), end(source_ends_.at(i).high, Rounding::up)});
  }
  load(third_, factor.values);
  load(source_ends_.low, factor.radii);
  load(source_ends_.high, factor.sizes);

  const float normal =
      is_float(elem) ? static_cast<float>(to_double(format_of(elem), format_of(elem).smallest_normal())) : 0;
  std::uint32_t any_radius = 0;
  for (Int i = 0; i < count; ++i) {
    const float value = factor.values[i];
    const float low = factor.radii[i];
    const float high = factor.sizes[i];
    const float size = std::max(std::abs(low), std::abs(high));
    // The device may take a subnormal for zero, or give it the weight of the smallest normal number.
    const bool may_vanish = (low < normal) & (high > -normal);
    const float radius = std::max(std::max(high - value, value - low), may_vanish ? std::abs(value) : 0);
    factor.values[i] = std::abs(value);
    factor.radii[i] = radius;
    factor.sizes[i] = std::max(size, size > 0 ? normal : 0);
    any_radius |= std::bit_cast<std::uint32_t>(radius);
  }
  for (Int i = 0; is_marked && !is_float(elem) && i < count; ++i) {
    if (source_ends_.at(i) == lanes::unbounded(elem)) factor.radii[i] = infinite;
  }
  factor.has_radii = any_radius << 1U != 0;
}

/// With one rounding for each sum.
void CubeUnit::add_sizes(const std::vector<float>& a, const std::vector<float>& b, const Multiplication& task,
                         std::vector<float>& sums) {
  const Int rows = task.result.matrix.rows();
  const Int depth = task.a.matrix.cols();
  const Int cols = task.result.matrix.cols();
  const auto bytes = [](const std::vector<float>& values) {
    return reinterpret_cast<const std::uint8_t*>(values.data());
  };
  second_.shape(Matrix{Layout::zn, 0, Elem::f32, up16(cols), {0, 0, depth, cols}}.whole_boxes());
  second_.matrix.window = {0, 0, depth, cols};
  copy_elements(second_.data(), second_.matrix.transposed(), bytes(b), dense_matrix(Elem::f32, cols, depth));
  third_.shape(Matrix{Layout::nz, 0, Elem::f32, up16(rows), {0, 0, rows, cols}, box_lines}.whole_boxes());
  std::fill_n(third_.data(), third_.matrix.hull().end, 0);
  third_.matrix.window = {0, 0, rows, cols};
  const lanes::Product product = {.elem = Elem::f32,
                                  .rows = rows,
                                  .depth = depth,
                                  .cols = cols,
                                  .group = depth,
                                  .a = bytes(a),
                                  .b = second_.data(),
                                  .b_strip_bytes = second_.matrix.strip_bytes(),
                                  .c = third_.data(),
                                  .c_strip_bytes = third_.matrix.strip_bytes(),
                                  .work = &work_};
  setup().loops != nullptr ? setup().loops->multiply(product) : lanes::multiply(product, {});
  sums.resize(rows * cols);
  copy_elements(reinterpret_cast<std::uint8_t*>(sums.data()), dense_matrix(Elem::f32, rows, cols),
                third_.data(), third_.matrix);
}

/// With S for the sum of its terms' sizes, a float sum is within (K + 1) (2^-21 S + 2^-125) of the true one.
/// The radii r of the factors move that by at most the sum of r(a) size(b) + |a| r(b).
void CubeUnit::bound_product(const Multiplication& task) {
  const Elem elem = task.result.matrix.elem;
  const auto depth = static_cast<float>(task.a.matrix.cols());
  Factor& a = factors_[0];
  Factor& b = factors_[1];
  measure(a, task.a, task.hf32);
  measure(b, task.b.with(task.b.matrix.transposed()), task.hf32);
  const bool has_start = gather(source_ends_, task.result);
  if (is_float(elem)) vector_unit_.premises.insert(premise::products);
  // If the operands may differ, then so may the roundings of the sum that is computed here.
  const float own_error = a.has_radii || b.has_radii || has_start
                              ? (depth / static_cast<float>(group_of(task)) + 1) * 0x1p-24F
                              : 0;
  const float share = is_float(elem) ? (depth + 1) * 0x1p-21F + own_error : 1;
  const float own_weight = is_float(elem) ? 1 : 0;
  for (std::size_t i = 0; i < a.sizes.size(); ++i) a.sizes[i] = own_weight * a.sizes[i] + a.radii[i] / share;
  add_sizes(a.sizes, b.sizes, task, a.sizes);
  if (b.has_radii) add_sizes(a.values, b.radii, task, b.radii);

  gather(third_, task.result);
  reaches_.resize(2 * third_.count());
  const auto value = [&](const Scratch& from, Int i) -> double {
    return is_float(elem) ? double{load_as<float>(from.bytes.data() + 4 * i)}
                          : load_as<std::int32_t>(from.bytes.data() + 4 * i);
  };
  // It covers the roundings of the f32 above.
  constexpr double margin = 1 + 0x1p-20;
  for (Int i = 0; i < third_.count(); ++i) {
    const double low = value(source_ends_.low, i);
    const double high = value(source_ends_.high, i);
    const double sizes = a.sizes[i] + own_weight * std::max(std::abs(low), std::abs(high));
    const double radius =
        (share * sizes + (b.has_radii ? b.radii[i] : 0) + own_weight * (depth + 1) * 0x1p-125) * margin;
    const bool is_bounded = sizes < 0x1p127 && (is_float(elem) || high - low < 0x1p32 - 1);
    reaches_[2 * i] = is_bounded ? value(third_, i) - low + radius : infinite;
    reaches_[2 * i + 1] = high - value(third_, i) + radius;
  }
}

void CubeUnit::centre_bounds(const Region& result) {
  const Elem elem = result.matrix.elem;
  gather(ends_.low, result);
  ends_.high.shape(ends_.low.matrix);
  for (Int i = 0; i < ends_.low.count(); ++i) {
    const std::uint8_t* const own = ends_.low.data() + 4 * i;
    const double sum = is_float(elem) ? double{load_as<float>(own)} : load_as<std::int32_t>(own);
    const double low = sum - reaches_[2 * i];
    const double high = sum + reaches_[2 * i + 1];
    const double most = is_float(elem) ? 0x1p127 : 0x1p31 - 1;
    // Both ends may be rounded inwards, since the device's sum is of their type.
    const auto bits = [&](double x, double (*inwards)(double)) -> Bits {
      return is_float(elem) ? std::bit_cast<std::uint32_t>(static_cast<float>(x))
                            : static_cast<std::uint32_t>(static_cast<std::int32_t>(inwards(x)));
    };
    const bool is_bounded = (low > -most && high < most) || (!is_float(elem) && low == high);
    ends_.set(i, is_bounded ? lanes::Interval{bits(low, std::ceil), bits(high, std::floor)}
                            : lanes::unbounded(elem));
  }
  put_bounds(result);
}

}  // namespace tilesim::inline machine
