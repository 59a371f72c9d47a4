// The cube unit's product: its modes, its special values and its marks. lanes/product.cpp has the sums.
#include "machine/cube_unit.hpp"

namespace tilesim::inline machine {
namespace {

constexpr Int group_of_16_bits = 16;
constexpr Int group_of_hf32 = 8;

/// Replaces each element of a matrix of 32 bits by `visit(bits)`.
template <typename Visit>
void for_each_word(std::uint8_t* memory, const Matrix& matrix, const Visit& visit) {
  matrix.for_each_part([&](const Strided& part) {
    for_each_run(part, [&, memory](Range run) {
      for (std::uint8_t* at = memory + run.begin; at != memory + run.end; at += 4)
        store_as(at, visit(load_as<std::uint32_t>(at)));
    });
  });
}

}  // namespace

Int CubeUnit::group_of(const Multiplication& task) const {
  if (is_coded(task.a.matrix.elem)) return is_pair(task.a.matrix.elem) ? 64 : 32;
  if (task.a.matrix.elem != Elem::f32) return group_of_16_bits;
  return task.hf32 != Hf32::off ? group_of_hf32 : setup().model.profile->f32_products.group;
}

void CubeUnit::round_to_hf32(Scratch& operand, Reach reach, const Multiplication& task) {
  const FloatFormat format = {f32_format.exponent_bits, setup().model.profile->f32_products.hf32_bits};
  const int lost = f32_format.fraction_bits - format.fraction_bits;
  const Rounding rounding = task.hf32 == Hf32::ties_away ? Rounding::ties_away : Rounding::ties_to_even;
  const Matrix& matrix = operand.matrix;
  for (Int i = 0; i < operand.count(); ++i) {
    const Patch element = {i / matrix.cols(), i % matrix.cols(), 1, 1};
    std::uint8_t* const at = operand.data() + matrix.at(element.row, element.col);
    const Bits x = load_bits(at, 4);
    if (!f32_format.is_finite(x)) continue;
    store_bits(at, 4, tilesim::convert(f32_format, format, f32_format.flushed(x), rounding).bits << lost);
    // The vendor's sources disagree on these ties, and only its tests speak of subnormals.
    if (f32_format.is_subnormal(x) ||
        (rounding == Rounding::ties_away && low_bits(x, lost) == Bits{1} << (lost - 1)))
      set_mark(memories_.of(task.result),
               task.result.matrix.part(reached(element, reach, task.result.matrix)), setup().mark);
  }
}

bool CubeUnit::may_saturate(const Multiplication& task) {
  const auto most_added = static_cast<std::uint32_t>(task.a.matrix.cols() * 128 * 128);
  std::uint32_t largest = 0;
  for_each_word(bytes_of(task.result), task.result.matrix, [&](std::uint32_t start) {
    largest = std::max(largest, start >> 31U != 0 ? -start : start);
    return start;
  });
  return largest > highest(Elem::i32) - most_added;
}

/// Of those that reach a defined result, and before any rounding to HF32.
lanes::Kinds CubeUnit::kinds_of_operands(const Multiplication& task, Bits& all_bits) {
  lanes::Kinds found = 0;
  for (const Region& operand : {task.a, task.b.with(task.b.matrix.transposed())}) {
    gather(third_, operand);
    third_.blank(undefined_in(operand), Reach::row);
    found |= kinds(third_);
    if (operand.matrix.elem != Elem::f32) continue;
    std::uint32_t bits = 0;
    for_each_word(third_.data(), third_.matrix, [&](std::uint32_t x) { return bits |= x, x; });
    all_bits |= bits;
  }
  return found;
}

void CubeUnit::finish_sums(const Multiplication& task, Met& met) {
  const Patches undefined = undefined_in(task.result);
  unmark(task.result, undefined);
  if (task.result.matrix.elem != Elem::f32) return;
  gather(third_, task.result);
  lanes::Kinds found = kinds(third_);
  const bool saturates = setup().model.saturate;
  if ((found & lanes::kind::not_finite) != 0) {
    for_each_word(bytes_of(task.result), task.result.matrix, [saturates](std::uint32_t x) {
      const std::uint32_t size = x & 0x7FFFFFFFU;
      return size > 0x7F800000U                 ? (saturates ? 0 : 0x7FFFFFFFU)
             : saturates && size == 0x7F800000U ? x - 1
                                                : x;
    });
    third_.blank(undefined);
    if (!undefined.empty()) found = kinds(third_);
  }
  const bool has_nan = (found & lanes::kind::nan) != 0;
  met.assumptions |= leaning_on(Assumption::nan_bits, has_nan && !saturates) |
                     leaning_on(Assumption::float_mode, (found & lanes::kind::not_finite) != 0 && !saturates);
  if (!(has_nan && task.seeks_nan_operand) && !task.seeks_low_bits) return;
  Bits all_bits = 0;
  met.has_nan_operand = (kinds_of_operands(task, all_bits) & lanes::kind::nan) != 0 && has_nan;
  const int lost = f32_format.fraction_bits - setup().model.profile->f32_products.hf32_bits;
  met.assumptions |=
      leaning_on(Assumption::hf32_starts_off, task.seeks_low_bits && low_bits(all_bits, lost) != 0);
}

Met CubeUnit::multiply(const Multiplication& task) {
  const Matrix& result = task.result.matrix;
  const Elem elem = task.a.matrix.elem;
  if (is_coded(elem)) return multiply_codes(task);
  ChipMemory& l0c = memories_[task.result.space()];
  if (setup().follows_bounds()) bound_product(task);
  if (setup().follows_marks) {
    pass_marks(task.result, task.a, Reach::row);
    pass_marks(task.result, task.b, Reach::column);
  }
  gather(first_, task.a);
  lanes::Product product = {.elem = elem,
                            .rows = result.rows(),
                            .depth = task.a.matrix.cols(),
                            .cols = result.cols(),
                            .group = group_of(task),
                            .a = first_.data(),
                            .b = bytes_of(task.b) + task.b.matrix.address,
                            .b_strip_bytes = task.b.matrix.strip_bytes(),
                            .c = bytes_of(task.result) + result.address,
                            .c_strip_bytes = result.strip_bytes(),
                            .mark = setup().mark,
                            .work = &work_};
  if (elem == Elem::f32 && task.hf32 != Hf32::off) {
    second_.shape(Matrix{Layout::zn, 0, elem, up16(product.cols), task.b.matrix.window}.whole_boxes());
    second_.matrix.window = task.b.matrix.window;
    copy_elements(second_.data(), second_.matrix, bytes_of(task.b), task.b.matrix);
    round_to_hf32(first_, Reach::row, task);
    round_to_hf32(second_, Reach::column, task);

    product.b = second_.data();
    product.b_strip_bytes = second_.matrix.strip_bytes();
  }
  // A long sum is mostly approximate from its first instruction on, and then needs no second look.
  Int marked = 0;
  for (const Patch patch : is_float(elem) ? marks_in(l0c, result) : Patches{})
    marked += patch.rows * patch.cols;
  if (is_float(elem) && marked < product.rows * product.cols) {
    l0c.expect_marks(result.hull());
    product.marks = l0c.marks() + result.address;
  }

  Met met;
  const Int products = product.rows * product.depth * product.cols;
  if (setup().loops != nullptr && (is_float(elem) || !may_saturate(task))) {
    setup().loops->multiply(product);
    vector_unit_.effort.in_loops += std::max<Int>(products, 4 * product.depth * product.cols) / 2;
  } else {
    lanes::multiply(product, [&](Int row, Int col) {
      const Range element = {result.at(row, col), result.at(row, col) + 1};
      met.assumptions |=
          leaning_on(Assumption::sum_saturates, l0c.written.find(element, false) == element.end);
    });
    vector_unit_.effort.by_definition += products / 8;
  }
  finish_sums(task, met);
  if (setup().follows_bounds()) centre_bounds(task.result);
  record("mad", task.result, {&task.a, &task.b});
  return met;
}

}  // namespace tilesim::inline machine
