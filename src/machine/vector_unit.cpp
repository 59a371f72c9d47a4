// The micro-ops. Each is given twice: as a call of its vector loop, and repeat by repeat.
#include "machine/vector_unit.hpp"

namespace tilesim::inline machine {
namespace {

using lanes::Op;

/// Writes `change(element)` for each element, between any widths and steps.
template <typename Change>
void copy_lanes(std::uint8_t* to, const Span& dst, const std::uint8_t* from, const Span& src,
                const Change& change) {
  with_type_of_size(size_of(dst.elem), [&]<typename To>(To) {
    with_type_of_size(size_of(src.elem), [&]<typename From>(From) {
      const auto copy_rows = [=, rows = dst.rows, cols = dst.cols, to_pitch = dst.pitch,
                              from_pitch = src.pitch](auto to_step, auto from_step) {
        for (Int row = 0; row < rows; ++row) {
          for (Int col = 0; col < cols; ++col) {
            store_as(to + row * to_pitch + col * to_step,
                     static_cast<To>(change(load_as<From>(from + row * from_pitch + col * from_step))));
          }
        }
      };
      // With constant steps the compiler vectorises the loop.
      if (dst.step == 0 && src.step == 0 && dst.cols >= 16)
        return copy_rows(std::integral_constant<Int, sizeof(To)>(),
                         std::integral_constant<Int, sizeof(From)>());
      copy_rows(dst.step_bytes(), src.step_bytes());
    });
  });
}

}  // namespace

void VectorUnit::map(Op op, const Span& dst, const Span& a, const Span& b, const lanes::Variant& variant) {
  if (dst.empty()) return;
  arithmetic_.mode.variant = variant;
  setup_.follows_bounds() ? map_bounded(op, dst, a, b) : map_marked(op, dst, a, b);
}

void VectorUnit::map_marked(Op op, const Span& dst, const Span& a, const Span& b) {
  if (setup_.follows_marks) map_on(Op::max, dst.marks(), a.marks(), b.marks());
  if (const lanes::Shadow& factor = arithmetic_.mode.variant.of_factor;
      setup_.follows_marks && factor.mark != 0)
    map_on(Op::max, dst.marks(), dst.marks(), Span::scalar(dst.elem, 0, factor).marks());
  map_on(op, dst, a, b);
}

void VectorUnit::map_on(Op op, const Span& dst, const Span& a, const Span& b) {
  const bool raises_marks =
      dst.plane == Plane::data && setup_.follows_marks && lanes::definition_of(op).may_be_approximate;
  const bool flushes = denies(Assumption::subnormals_kept, dst);
  const bool loops = can_loop({&dst, &a, &b}) && !(flushes && (op == Op::leaky || op == Op::axpy));
  if (const lanes::MapLoop loop = loops ? setup_.loops->find_map(op, dst.elem) : nullptr) {
    if (flushes && (op == Op::add || op == Op::subtract || op == Op::multiply))
      return map_flushed(loop, dst, a, b);
    lanes::Task task = task_of(dst, a, b);
    task.marks = raises_marks ? locate(dst.marks(), dst, true) : nullptr;
    task.mark = setup_.mark;
    return finish_loop(loop(task, arithmetic_.mode), dst);
  }
  const lanes::Definition& definition = lanes::definition_of(op);
  for_each_repeat(dst, dst.elem, [&](Int count, const auto& at) {
    Values values;
    Values others;
    read(at(a), count, values);
    read(at(b), count, others);
    lanes::Mark* const marks = raises_marks ? locate(at(dst).marks(), at(dst), true) : nullptr;
    for (Int lane = 0; lane < count; ++lane) {
      arithmetic_.is_approximate = false;
      values[lane] = definition.compute(arithmetic_, dst.elem, values[lane], others[lane]);
      for (Int i = 0; marks != nullptr && arithmetic_.is_approximate && i < size_of(dst.elem); ++i)
        marks[lane * dst.step_bytes() + i] = std::max(marks[lane * dst.step_bytes() + i], setup_.mark);
    }
    write(at(dst), values);
    record(definition.name, at(dst), {at(a), at(b)});
  });
}

void VectorUnit::multiply_add(const Span& dst, const Span& a, const Span& b, const Span& c) {
  if (dst.empty()) return;
  arithmetic_.mode.variant = {};
  setup_.follows_bounds() ? multiply_add_bounded(dst, a, b, c) : multiply_add_marked(dst, a, b, c);
}

void VectorUnit::multiply_add_marked(const Span& dst, const Span& a, const Span& b, const Span& c) {
  if (setup_.follows_marks) {
    const Span both = reg("marks", dst.elem, dst.cols, dst.rows).marks();
    map_on(Op::max, both, a.marks(), b.marks());
    map_on(Op::max, dst.marks(), both, c.marks());
  }
  multiply_add_on(dst, a, b, c);
}

void VectorUnit::multiply_add_on(const Span& dst, const Span& a, const Span& b, const Span& c) {
  if (can_loop({&dst, &a, &b, &c})) {
    lanes::Task task = task_of(dst, a, c);
    task.factors = {locate(b, dst, false), b.pitch};
    if (b.pitch != dst.pitch) std::tie(task.rows, task.cols) = std::pair(dst.rows, dst.cols);
    return finish_loop(setup_.loops->find_map(Op::axpy, dst.elem)(task, arithmetic_.mode), dst);
  }
  for_each_repeat(dst, dst.elem, [&](Int count, const auto& at) {
    Values values;
    Values factors;
    Values addends;
    read(at(a), count, values);
    read(at(b), count, factors);
    read(at(c), count, addends);
    for (Int lane = 0; lane < count; ++lane)
      values[lane] = arithmetic_.finish(
          dst.elem,
          tilesim::multiply_add(format_of(dst.elem), values[lane], factors[lane], addends[lane]).bits);
    write(at(dst), values);
    record("vmula", at(dst), {at(a), at(b), at(c)});
  });
}

void VectorUnit::copy(const Span& dst, const Span& src) {
  if (dst.empty()) return;
  if (setup_.follows_bounds()) return copy_bounded(dst, src);
  if (setup_.follows_marks) copy_marks(dst, src);
  copy_on(dst, src);
}

void VectorUnit::copy_on(const Span& dst, const Span& src) {
  const bool is_plain =
      setup_.loops != nullptr && dst.is_packed() && src.is_packed() && size_of(dst.elem) == size_of(src.elem);
  if (is_plain && src.period != 0) {
    setup_.loops->find_map(Op::move, dst.elem)(task_of(dst, src, src), {});
  } else if (is_plain && dst.cols > 1) {
    const lanes::Task task = task_of(dst, src, src);
    setup_.loops->copy_runs(task.dst.data, dst.pitch, task.a.data, src.pitch, task.rows,
                            task.cols * size_of(dst.elem));
  } else if (setup_.loops != nullptr && src.period == 0) {
    copy_lanes(locate(dst, dst, true), dst, locate(src, dst, false), src, std::identity());
    effort.in_loops += dst.rows * dst.cols;
  } else {
    const bool loads = dst.place == Span::Place::registers;
    const std::string_view op = src.place == Span::Place::scalar ? (loads ? "vdup" : "vector_dup")
                                : dst.place == src.place         ? "vcopy"
                                : loads                          ? "vlds"
                                                                 : "vsts";
    for_each_repeat(dst, size_of(dst.elem) < size_of(src.elem) ? dst.elem : src.elem,
                    [&](Int count, const auto& at) {
                      Values values;
                      read(at(src), count, values);
                      write(at(dst), values);
                      record(op, at(dst), {at(src)});
                    });
  }
}

void VectorUnit::copy_marks(const Span& dst, const Span& src) {
  if (size_of(dst.elem) == size_of(src.elem) || src.place == Span::Place::scalar)
    return copy_on(dst.marks(), src.as(dst.elem).marks());
  copy_lanes(locate(dst.marks(), dst, true), dst, locate(src.marks(), dst, false), src, [](auto marks) {
    const auto mark =
        std::max(static_cast<lanes::Mark>(marks), static_cast<lanes::Mark>(marks >> (8 * sizeof marks - 8)));
    return lanes::in_every_byte(mark);
  });
}

void VectorUnit::convert(const Span& dst, const Span& src, const lanes::Conversion& conversion) {
  if (dst.empty()) return;
  if (setup_.follows_bounds()) return convert_bounded(dst, src, conversion);
  if (setup_.follows_marks) copy_marks(dst, src);
  convert_on(dst, src, conversion);
}

void VectorUnit::convert_on(const Span& dst, const Span& src, const lanes::Conversion& conversion) {
  if ((is_coded(dst.elem) || is_coded(src.elem)) && can_loop({&dst, &src}) && src.period == 0) {
    return finish_loop(convert_codes(task_of(dst, src, src), src.elem, dst.elem, conversion), dst);
  }
  if (const lanes::ConvertLoop loop = can_loop({&dst, &src}) && src.period == 0 &&
                                              (conversion.rounding != Rounding::odd || dst.elem == Elem::f16)
                                          ? setup_.loops->find_convert(src.elem, dst.elem)
                                          : nullptr) {
    return finish_loop(loop(task_of(dst, src, src), conversion, setup_.watched), dst);
  }
  for_each_repeat(
      dst, size_of(dst.elem) > size_of(src.elem) ? dst.elem : src.elem, [&](Int count, const auto& at) {
        Values values;
        read(at(src), count, values);
        for (Int lane = 0; lane < count; ++lane)
          values[lane] = lanes::convert(arithmetic_, src.elem, dst.elem, values[lane], conversion);
        write(at(dst), values);
        if (setup_.log != nullptr) record(fmt::format("vconv_{}", src.elem), at(dst), {at(src)});
      });
}

void VectorUnit::compare(lanes::Comparison comparison, const Span& mask, const Span& a, const Span& b) {
  if (a.empty()) return;
  const Span bytes = mask.as(Elem::u8).part(0, 0, a.rows, ceil_div(a.cols, 8));
  if (setup_.follows_bounds()) return compare_bounded(comparison, bytes, a, b);
  if (setup_.follows_marks) {
    const Span both = reg("marks", unsigned_of_size(size_of(a.elem)), a.cols, a.rows);
    const Span eights = reg("marks", both.elem, bytes.cols, a.rows);
    map_on(Op::max, both.marks(), a.marks(), b.marks());
    reduce_on(Op::max, eights.marks(), both.marks(), 8, nullptr);
    copy_marks(bytes, eights);
  }
  compare_on(comparison, bytes, a, b);
}

void VectorUnit::compare_on(lanes::Comparison comparison, const Span& mask, const Span& a, const Span& b) {
  constexpr std::array<std::string_view, 6> names = {"vcmp_eq", "vcmp_ne", "vcmp_lt",
                                                     "vcmp_le", "vcmp_gt", "vcmp_ge"};
  if (can_loop({&a, &b})) {
    const bool flushes = denies(Assumption::subnormal_compare, a);
    const Span left = flushes ? flushed(a, a) : a;
    const Span right = flushes ? flushed(b, a) : b;
    lanes::Task task = {
        a.rows, a.cols, {locate(mask, mask, true), mask.pitch}, rows_of(left, a, 0), rows_of(right, a, 1)};
    const Int row_bytes = a.cols * size_of(a.elem);
    if (8 * mask.pitch == a.cols && left.pitch == row_bytes &&
        (right.pitch == row_bytes || right.place == Span::Place::scalar))
      task.cols *= std::exchange(task.rows, 1);
    effort.in_loops += a.rows * a.cols;
    events() |= setup_.loops->compare(task, a.elem, comparison, setup_.watched);
    return;
  }
  for_each_repeat(a, a.elem, [&](Int count, const auto& at) {
    Values left;
    Values right;
    Values bits{};
    read(at(a), count, left);
    read(at(b), count, right);
    for (Int lane = 0; lane < count; ++lane)
      bits[lane / 8] |= (arithmetic_.compare(comparison, a.elem, left[lane], right[lane]) ? 1U : 0U)
                        << (lane % 8);
    write(at(mask, 8), bits);
    effort.by_definition += count;
    record(names[static_cast<std::size_t>(comparison)], at(mask, 8), {at(a), at(b)});
  });
}

void VectorUnit::select(const Span& dst, const Span& mask, const Span& if_set, const Span& if_clear) {
  if (dst.empty()) return;
  const Span bytes = mask.as(Elem::u8).part(0, 0, dst.rows, ceil_div(dst.cols, 8));
  if (setup_.follows_bounds()) return select_bounded(dst, bytes, if_set, if_clear);
  if (setup_.follows_marks) {
    select_on(dst.marks(), bytes, if_set.marks(), if_clear.marks());
    lanes::Mark* const marks = locate(dst.marks(), dst, true);
    const lanes::Mark* const of_mask = locate(bytes.marks(), bytes, false);
    const Int eight = 8 * size_of(dst.elem);
    for (Int row = 0; row < dst.rows; ++row) {
      for (Int i = 0; i < bytes.cols; ++i) {
        const lanes::Mark mark = of_mask[row * bytes.pitch + i];
        const Int end = mark == 0 ? 0 : std::min((i + 1) * eight, dst.cols * size_of(dst.elem));
        for (Int at = i * eight; at < end; ++at)
          marks[row * dst.pitch + at] = std::max(marks[row * dst.pitch + at], mark);
      }
    }
  }
  select_on(dst, bytes, if_set, if_clear);
}

void VectorUnit::select_on(const Span& dst, const Span& mask, const Span& if_set, const Span& if_clear) {
  if (can_loop({&dst, &if_set, &if_clear})) {
    lanes::Task task = task_of(dst, if_set, if_clear);
    task.mask = {locate(mask, mask, false), mask.pitch};
    if (8 * mask.pitch != dst.cols) std::tie(task.rows, task.cols) = std::pair(dst.rows, dst.cols);
    return setup_.loops->select(task, size_of(dst.elem));
  }
  for_each_repeat(dst, dst.elem, [&](Int count, const auto& at) {
    Values bits;
    Values chosen;
    Values values;
    read(at(mask, 8), ceil_div(count, 8), bits);
    read(at(if_set), count, chosen);
    read(at(if_clear), count, values);
    for (Int lane = 0; lane < count; ++lane)
      values[lane] = (bits[lane / 8] >> (lane % 8) & 1U) != 0 ? chosen[lane] : values[lane];
    write(at(dst), values);
    record("vsel", at(dst), {at(if_set), at(if_clear)});
  });
}

void VectorUnit::reduce(Op op, const Span& values, const Span& src, Int group, const Span* lanes) {
  if (src.empty()) return;
  const Span results = values.part(0, 0, src.rows, ceil_div(src.cols, group));
  if (setup_.follows_marks) {
    setup_.has_bounds ? reduce_bounds(op, results, src, group)
                      : reduce_on(Op::max, results.marks(), src.marks(), group, nullptr);
    if (lanes != nullptr) copy_marks(lanes->part(0, 0, results.rows, results.cols), results);
    if (lanes != nullptr && setup_.has_bounds)
      drop_split_forms(lanes->part(0, 0, results.rows, results.cols), 0);
  }
  reduce_on(op, results, src, group, lanes);
}

void VectorUnit::reduce_on(Op op, const Span& values, const Span& src, Int group, const Span* lanes) {
  const bool clamps = op == Op::add && !is_float(src.elem) && arithmetic_.mode.clamps_integers;
  const bool is_wide = size_of(src.elem) == 8;
  const bool is_denied = op == Op::add ? denies(Assumption::subnormals_kept, src)
                                       : setup_.denied == Assumption::reduce_lane ||
                                             setup_.denied == Assumption::reduce_nan_lane;
  if (!can_loop({&src}) || clamps || is_denied || (is_wide && lanes != nullptr))
    return reduce_by_definition(op, values, src, group, lanes);
  if (is_wide) return reduce_wide(op, values, src, group);
  const Int total = values.rows * values.cols;
  const Int part_bytes = round_up(4 * total, lanes::pattern_bytes) + lanes::slack_bytes;
  const Int work_bytes =
      2 * part_bytes + 4 * src.rows * std::min(values.cols * group, 2 * src.cols) + 2 * lanes::slack_bytes;
  if (length(work_) < work_bytes) work_.resize(work_bytes);
  std::uint8_t* const work =
      work_.data() + -reinterpret_cast<std::uintptr_t>(work_.data()) % lanes::pattern_bytes;
  lanes::Reduction reduction = {
      {src.rows, src.cols, {}, rows_of(src, src, 0)},
      src.elem,
      op == Op::add ? group : std::min(group, src.cols),
      work,
      lanes == nullptr ? nullptr : reinterpret_cast<std::uint16_t*>(work + part_bytes),
      work + 2 * part_bytes};
  if (src.pitch == src.cols * size_of(src.elem) && src.cols % reduction.group == 0)
    reduction.task.cols *= std::exchange(reduction.task.rows, 1);
  effort.in_loops += src.rows * src.cols;
  const lanes::Events met =
      op == Op::add ? setup_.loops->sums(reduction, arithmetic_.mode)
                    : setup_.loops->extremes(reduction, op == Op::max ? Direction::max : Direction::min,
                                             arithmetic_.mode);
  const auto spread = [&](const Span& to, const std::uint8_t* from, Elem elem) {
    copy_lanes(locate(to, to, true), to, from, {{}, elem, 0, to.cols, to.rows, to.cols * size_of(elem)},
               std::identity());
  };
  spread(values, work, src.elem);
  finish_loop(met, values);
  if (lanes != nullptr) spread(lanes->part(0, 0, values.rows, values.cols), work + part_bytes, Elem::u16);
}

void VectorUnit::reduce_wide(Op op, const Span& values, const Span& src, Int group) {
  const std::uint8_t* const from = locate(src, src, false);
  std::uint8_t* const to = locate(values, values, true);
  // These bits turn any of the four orders into that of an unsigned maximum.
  const Bits flip =
      op == Op::add ? 0 : (is_unsigned(src.elem) ? 0 : Bits{1} << 63U) ^ (op == Op::min ? ~Bits{0} : 0);
  const auto fold = [&](const auto& combine) {
    for (Int row = 0; row < values.rows; ++row) {
      for (Int k = 0; k < values.cols; ++k) {
        Bits result = 0;
        for (Int col = k * group, end = std::min(col + group, src.cols); col < end; ++col)
          result = combine(result, load_as<Bits>(from + row * src.pitch + 8 * col) ^ flip);
        store_as(to + row * values.pitch + k * values.step_bytes(), result ^ flip);
      }
    }
  };
  op == Op::add ? fold(std::plus()) : fold([](Bits a, Bits b) { return std::max(a, b); });
  effort.in_loops += src.rows * src.cols;
}

void VectorUnit::reduce_by_definition(Op op, const Span& values, const Span& src, Int group,
                                      const Span* lanes) {
  for (Int row = 0; row < values.rows; ++row) {
    for (Int k = 0; k < values.cols; ++k) {
      const Span part = src.part(row, k * group, 1, std::min(group, src.cols - k * group));
      Values all{};
      read(part, part.cols, all);
      const lanes::Pick pick = op == Op::add
                                   ? lanes::Pick{arithmetic_.tree(src.elem, std::span(all).first(group))}
                                   : arithmetic_.reduce(op == Op::max ? Direction::max : Direction::min,
                                                        src.elem, std::span(all).first(part.cols));
      effort.by_definition += part.cols;
      all[0] = pick.value;
      write(values.part(row, k, 1, 1), all);
      record(op == Op::add ? "vcadd" : op == Op::max ? "vcmax" : "vcmin", values.part(row, k, 1, 1), {part});
      all[0] = static_cast<Bits>(pick.lane);
      if (lanes == nullptr) continue;
      write(lanes->part(row, k, 1, 1), all);
      record("vclane", lanes->part(row, k, 1, 1), {part});
    }
  }
}

}  // namespace tilesim::inline machine
