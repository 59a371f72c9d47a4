// The cube unit's product of 8- and 4-bit floats, with or without MX scales. Each scaled product is exact in
// f64.
#include <cmath>

#include "machine/cube_unit.hpp"
#include "numeric/codes.hpp"

namespace tilesim::inline machine {
namespace {

constexpr Int scaled_together = 32;

struct Code {
  double value;
  int lowest_bit;
  bool is_subnormal;  ///< The 4-bit types have none.
};

const std::array<Code, 256>& codes_of(Elem elem) {
  static const auto all = [] {
    std::array<std::array<Code, 256>, elem_rows.size()> tables{};
    for (const Elem of : (float8_elems | float4_elems).members()) {
      for (Bits code = 0; code < (is_pair(of) ? 16U : 256U); ++code) {
        const double value = value_of_code(of, code);
        tables[static_cast<std::size_t>(of)][code] = {
            value, lanes::lowest_bit_of(value),
            !is_pair(of) && code % 0x80 != 0 && code % 0x80 < (of == Elem::e5m2 ? 4U : 8U)};
      }
    }
    return tables;
  }();
  return all[static_cast<std::size_t>(elem)];
}

}  // namespace

/// The rows of a, or the columns of b.
struct CubeUnit::Lines {
  std::vector<double> values;   ///< Scaled.
  std::vector<int> lowest_bit;  ///< Of each line. So is the next.
  std::vector<bool> is_marked;
  std::vector<std::vector<Int>>
      subnormals;  ///< For each line, their places. A device may take them for zero.
  bool has_nan = false;
  bool has_nan_scale = false;
};

CubeUnit::Lines CubeUnit::decode(const Region& operand, const std::optional<Region>& scales) {
  const Int count = operand.matrix.rows();
  const bool has_pairs = is_pair(operand.matrix.elem);
  const Int depth = operand.matrix.cols() * (has_pairs ? 2 : 1);
  const std::array<Code, 256>& codes = codes_of(operand.matrix.elem);
  Lines lines = {std::vector<double>(count * depth), std::vector(count, lanes::no_bit),
                 std::vector<bool>(count), std::vector<std::vector<Int>>(count)};
  const auto load = [&](Scratch& into, const Region& from) {
    gather(into, from);
    into.blank(undefined_in(from), Reach::row);
    for (const Patch patch : marks_in(memories_.of(from), from.matrix))
      std::fill_n(lines.is_marked.begin() + patch.row, patch.rows, true);
  };
  load(first_, operand);
  if (scales) load(second_, *scales);
  for (Int line = 0; line < count; ++line) {
    for (Int first = 0; first < depth; first += scaled_together) {
      const int code = scales ? second_.data()[line * second_.matrix.cols() + first / scaled_together] : 127;
      const double scale = value_of_code(Elem::e8m0, static_cast<Bits>(code));
      lines.has_nan_scale |= std::isnan(scale);
      for (Int i = line * depth + first; i < line * depth + std::min(depth, first + scaled_together); ++i) {
        const auto [value, lowest_bit, is_subnormal] =
            codes[has_pairs ? (first_.data()[i / 2] >> (i % 2 * 4)) % 16 : first_.data()[i]];
        lines.values[i] = value * scale;
        lines.has_nan |= std::isnan(value);
        if (is_subnormal) lines.subnormals[line].push_back(i - line * depth);
        if (lowest_bit != lanes::no_bit)
          lines.lowest_bit[line] = std::min(lines.lowest_bit[line], lowest_bit + code - 127);
      }
    }
  }
  return lines;
}

Met CubeUnit::multiply_codes(Multiplication task) {
  const auto turned = [](const Region& region) { return region.with(region.matrix.transposed()); };
  const Lines a = decode(task.a, task.a_scales);
  const Lines b =
      decode(turned(task.b), task.b_scales ? std::optional(turned(*task.b_scales)) : std::nullopt);
  const Matrix& result = task.result.matrix;
  const Int cols = result.cols();
  const Int depth = length(b.values) / cols;
  const Int group = group_of(task);
  ChipMemory& l0c = memories_[task.result.space()];
  const bool has_start = setup().follows_bounds() && gather(source_ends_, task.result);
  for (const auto& [from, reach] : {std::pair(std::optional(task.a), Reach::row),
                                    {task.b, Reach::column},
                                    {task.a_scales, Reach::row},
                                    {task.b_scales, Reach::column}}) {
    if (from) pass_marks(task.result, *from, reach);
  }
  l0c.expect_marks(result.hull());
  reaches_.resize(2 * result.rows() * cols);
  work_.resize(depth * cols);
  for (Int i = 0; i < depth * cols; ++i) work_[i % depth * cols + i / depth] = b.values[i];

  std::uint8_t* const memory = bytes_of(task.result);
  std::vector<float> sums(cols);
  std::vector<double> parts(cols);
  std::vector<double> sizes(cols);
  for (Int row = 0; row < result.rows(); ++row) {
    for (Int col = 0; col < cols; ++col)
      sizes[col] = std::abs(sums[col] = load_as<float>(memory + result.at(row, col)));
    for (Int first = 0; first < depth; first += group) {
      std::ranges::fill(parts, 0);
      for (Int k = first; k < std::min(depth, first + group); ++k) {
        const double factor = a.values[row * depth + k];
        const double* const others = work_.data() + k * cols;
        for (Int col = 0; col < cols; ++col)
          parts[col] += factor * others[col], sizes[col] += std::abs(factor * others[col]);
      }
      for (Int col = 0; col < cols; ++col) sums[col] = static_cast<float>(parts[col] + double{sums[col]});
    }
    for (Int col = 0; col < cols; ++col) {
      const Int at = result.at(row, col);
      const double start = load_as<float>(memory + at);
      store_as(memory + at, sums[col]);
      const bool is_exact =
          lanes::sums_exactly(std::min(a.lowest_bit[row] + b.lowest_bit[col], lanes::lowest_bit_of(start)),
                              sizes[col]) &&
          a.subnormals[row].empty() && b.subnormals[col].empty();
      if (load_bits(l0c.marks() + at, 4) == 0 && !is_exact) std::fill_n(l0c.marks() + at, 4, setup().mark);
      if (!setup().follows_bounds()) continue;
      const Int i = row * cols + col;
      const double below = has_start ? start - to_double(f32_format, source_ends_.at(i).low) : 0;
      const double above = has_start ? to_double(f32_format, source_ends_.at(i).high) - start : 0;
      const double size = sizes[col] + below + above;
      // The share of 2^-24 is for the roundings here, which a device with another start does not make.
      double radius =
          static_cast<double>(depth + 1) * ((0x1p-21 + (has_start ? 0x1p-24 : 0)) * size + 0x1p-125);
      for (const auto* const places : {&a.subnormals[row], &b.subnormals[col]}) {
        for (const Int k : *places) radius += std::abs(a.values[row * depth + k] * b.values[col * depth + k]);
      }
      const bool is_bounded = size < 0x1p127 && !a.is_marked[row] && !b.is_marked[col];
      reaches_[2 * i] = is_bounded ? below + radius : std::numeric_limits<double>::infinity();
      reaches_[2 * i + 1] = above + radius;
    }
  }
  vector_unit_.effort.in_loops += result.rows() * depth * cols;

  Met met = {leaning_on(Assumption::ragged_scales, a.has_nan_scale || b.has_nan_scale)};
  task.seeks_nan_operand = false;
  finish_sums(task, met);
  met.has_nan_operand = a.has_nan || b.has_nan;
  if (setup().follows_bounds()) vector_unit_.premises.insert(premise::products), centre_bounds(task.result);
  record("mad", task.result, {&task.a, &task.b});
  return met;
}

}  // namespace tilesim::inline machine
