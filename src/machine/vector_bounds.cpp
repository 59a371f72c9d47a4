// The micro-ops of a run with bounds. Each finds the bounds of its result before it changes any lane: for
// floats by its vector loop on the ends of its operands, and otherwise lane by lane.
#include "machine/vector_unit.hpp"

namespace tilesim::inline machine {

using lanes::Interval;
using lanes::Op;
using Slope = lanes::Rule::Slope;

struct VectorUnit::Ends {
  Span low;
  Span high;
  bool is_exact;
};

/// While it lasts, work leaves no events and no effort, and does not saturate, which would hide a NaN.
class VectorUnit::Aside {
 public:
  explicit Aside(VectorUnit& unit) : unit_(unit), arithmetic_(unit.arithmetic_), effort_(unit.effort) {
    unit.arithmetic_.mode.saturates = false;
    unit.arithmetic_.mode.watched = 0;
  }
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;
  ~Aside() { std::tie(unit_.arithmetic_, unit_.effort) = std::pair(arithmetic_, effort_); }

 private:
  VectorUnit& unit_;
  lanes::Arithmetic arithmetic_;
  Effort effort_;
};

namespace {

/// The lanes that a source really has, beside a destination of this shape.
Span own_lanes(const Span& span, const Span& shape) {
  return span.part(0, 0, span.pitch == 0 ? 1 : shape.rows,
                   span.period == 0 ? shape.cols : std::min(shape.cols, span.period));
}

template <typename T>
void close_integers(const lanes::Shadowed& rows, const std::uint8_t* low, const std::uint8_t* high) {
  const auto forms = static_cast<T>(lanes::in_every_byte(lanes::form_bits));
  const auto form = static_cast<T>(lanes::in_every_byte(static_cast<lanes::Mark>(lanes::form_of(rows.elem))));
  const Int bytes = rows.cols * Int{sizeof(T)};
  for (Int row = 0; row < rows.rows; ++row, low += bytes, high += bytes) {
    std::uint8_t* const marks = rows.marks + row * rows.data.pitch;
    std::copy_n(low, bytes, rows.low + row * rows.data.pitch);
    std::copy_n(high, bytes, rows.high + row * rows.data.pitch);
    for (Int at = 0; at < bytes; at += Int{sizeof(T)}) {
      const auto formed = static_cast<T>((load_as<T>(marks + at) & ~forms) | form);
      store_as(marks + at, load_as<T>(low + at) == load_as<T>(high + at) ? T{0} : formed);
    }
  }
}

}  // namespace

lanes::Planes VectorUnit::planes_at(const Span& span, Int row, Int col) {
  const Span element = span.part(row, col, 1, 1);
  if (span.place == Span::Place::scalar) return {span.elem, at(span), span.shadow};
  const Bits marks = setup_.follows_marks ? at(element.marks()) : 0;
  return {at(element), marks,
          marks == 0 || !setup_.has_bounds
              ? Interval()
              : Interval{at(element.on(Plane::low)), at(element.on(Plane::high))}};
}

void VectorUnit::put_shadow(const Span& span, Int row, Int col, const lanes::Shadow& shadow) {
  const Span element = span.part(row, col, 1, 1);
  for (const auto& [plane, bits] : {std::pair(Plane::marks, lanes::in_every_byte(shadow.mark)),
                                    {Plane::low, shadow.low},
                                    {Plane::high, shadow.high}})
    store_bits(locate(element.on(plane), element, true), size_of(span.elem), bits);
}

Interval VectorUnit::bound_atomic(Op op, Elem elem, GlobalBuffer& buffer, Int address, Interval other,
                                  bool has_no_order) {
  const lanes::Mode mode = {.saturates = setup_.model.saturate};
  const Interval held = buffer.bounds_at(elem, address);
  if (op != Op::add || !is_float(elem) || (!setup_.rival && !has_no_order))
    return bound(op, mode, elem, held, other);
  premises.insert(premise::atomic_order);
  return buffer.sums.add(elem, address, has_no_order ? AtomicSums::any_core : *setup_.rival, mode, held,
                         other);
}

lanes::Shadowed VectorUnit::shadowed(const Span& span) {
  const auto in = [&](Plane plane) { return locate(span.on(plane), span, false); };
  return {span.elem,        span.rows,      span.cols,      {in(Plane::data), span.pitch},
          in(Plane::marks), in(Plane::low), in(Plane::high)};
}

bool VectorUnit::has_marks(const Span& span, const Span& shape) {
  if (span.place == Span::Place::scalar) return span.shadow.mark != 0;
  const Span own = own_lanes(span, shape);
  if (!own.is_packed()) return mark_of(own) != 0;
  const lanes::Mark* const marks = locate(own.marks(), own, false);
  for (Int row = 0; row < own.rows; ++row) {
    const lanes::Mark* const first = marks + row * own.pitch;
    if (*first != 0 || std::memcmp(first, first + 1, own.cols * size_of(own.elem) - 1) != 0) return true;
  }
  return false;
}

std::optional<VectorUnit::Ends> VectorUnit::ends_of(const Span& span, const Span& shape) {
  if (!is_float(span.elem) || !can_loop({&span})) return std::nullopt;
  if (span.place == Span::Place::scalar) {
    const Interval ends = bounds_at(span);
    return Ends{Span::scalar(span.elem, ends.low), Span::scalar(span.elem, ends.high), span.shadow.mark == 0};
  }
  const Span own = span.part(0, 0, shape.rows, shape.cols);
  switch (setup_.loops->settle(shadowed(own_lanes(span, shape)))) {
    case lanes::Shade::exact: return Ends{own, own, true};
    case lanes::Shade::bounded: return Ends{own.on(Plane::low), own.on(Plane::high), false};
    default: return std::nullopt;
  }
}

void VectorUnit::close(const Span& dst, const std::vector<Span>& ends, lanes::Closing closing) {
  std::vector<lanes::Rows> rows;
  rows.reserve(ends.size());
  for (const Span& end : ends) rows.push_back({locate(end, end, false), end.pitch});
  closing.result = shadowed(dst);
  closing.ends = rows;
  setup_.loops->close(closing);
}

void VectorUnit::drop_split_forms(const Span& span, Int piece_bytes) {
  if (piece_bytes >= 4) return;
  lanes::Mark* const marks = locate(span.marks(), span, true);
  const Int runs = span.is_packed() ? 1 : span.cols;
  const Int bytes = span.cols / runs * size_of(span.elem);
  for (Int i = 0; i < span.rows * runs; ++i) {
    lanes::Mark* const first = marks + i / runs * span.pitch + i % runs * span.step;
    std::transform(first, first + bytes, first,
                   [=](lanes::Mark mark) { return lanes::after_move(mark, piece_bytes); });
  }
}

void VectorUnit::map_bounded(Op op, const Span& dst, const Span& a, const Span& b) {
  const lanes::Definition& definition = lanes::definition_of(op);
  const lanes::Rule::Error error = is_float(dst.elem) ? definition.rule.error : lanes::Rule::Error::none;
  if (error != lanes::Rule::Error::none || definition.rule.piece != nullptr)
    premises.insert(error == lanes::Rule::Error::estimate ? premise::estimate : premise::functions);
  if (!(definition.may_be_approximate && is_float(dst.elem)) && !has_marks(a, dst) && !has_marks(b, dst) &&
      arithmetic_.mode.variant.of_factor.mark == 0)
    return map_marked(op, dst, a, b);
  // A square has no negative end.
  if (op == Op::multiply && is_float(dst.elem) && a.place == Span::Place::ub && b.place == a.place &&
      std::tie(a.address, a.pitch, a.step, a.period) == std::tie(b.address, b.pitch, b.step, b.period) &&
      dst.pitch != 0) {
    const Span size = reg("size", dst.elem, dst.cols, dst.rows);
    {
      const Aside aside(*this);
      map_bounded(Op::abs, size, a, a);
    }
    return map_bounded(op, dst, size, size);
  }
  // A destination that accumulates goes row by row. The others go in parts that stay in the cache.
  constexpr Int batch_bytes = 4096;
  const Int batch = dst.pitch == 0 ? 1 : std::max<Int>(1, batch_bytes / (dst.cols * size_of(dst.elem)));
  for (Int row = 0; row < dst.rows; row += batch) {
    const auto part = [&](const Span& span) {
      return span.part(row, 0, std::min(batch, dst.rows - row), dst.cols);
    };
    const Span first = part(a);
    const Span second = part(b);
    const Int registers = registers_used_;
    if (!map_ends(op, part(dst), first, &a == &b ? first : second))
      map_each_lane(op, part(dst), first, second);
    registers_used_ = registers;
  }
}

bool VectorUnit::map_ends(Op op, const Span& dst, const Span& a, const Span& b) {
  const lanes::Rule& rule = lanes::definition_of(op).rule;
  const lanes::Variant variant = arithmetic_.mode.variant;
  if (rule.slope == Slope::none || rule.slope == Slope::bitwise || rule.piece != nullptr ||
      !can_loop({&dst}) || rule.error == lanes::Rule::Error::estimate || variant.flushes_edge ||
      variant.of_factor.mark != 0)
    return false;
  const std::optional<Ends> x = ends_of(a, dst);
  const std::optional<Ends> y = &a == &b ? x : ends_of(b, dst);
  if (!x || !y) return false;

  std::vector<Span> ends;
  const auto computed = [&](Op own, const Span& first, const Span& second) {
    const Span result = reg("end", dst.elem, dst.cols, dst.rows).on(Plane::low);
    map_on(own, result, first, second);
    return result;
  };
  std::optional<Span> crossing;
  if (const Aside aside(*this); x->is_exact && y->is_exact) {
    ends.push_back(dst);
  } else {
    const bool are_both = !x->is_exact && !y->is_exact && &a != &b;
    if (rule.slope != Slope::opposed) ends = {computed(op, x->low, y->low), computed(op, x->high, y->high)};
    if (rule.slope == Slope::opposed || (rule.slope != Slope::together && are_both))
      ends.insert(ends.end(), {computed(op, x->low, y->high), computed(op, x->high, y->low)});
    if (rule.slope == Slope::folded && !x->is_exact) {
      const Span zero = computed(
          Op::min, computed(Op::max, x->low, Span::scalar(dst.elem, format_of(dst.elem).sign())), x->high);
      ends.push_back(computed(op, zero, y->low));
      if (are_both) ends.push_back(computed(op, zero, y->high));
    }
    if (const Ends& pole = rule.pole == lanes::Rule::Pole::first ? *x : *y;
        rule.pole != lanes::Rule::Pole::none && !pole.is_exact)
      crossing = computed(Op::bit_xor, pole.low, pole.high);
  }
  map_marked(op, dst, a, b);
  close(dst, ends,
        {.crossing = crossing ? lanes::Rows{locate(*crossing, dst, false), crossing->pitch} : lanes::Rows(),
         .error = rule.error,
         .variant = variant,
         .saturates = arithmetic_.mode.saturates && dst.elem == Elem::f16});
  return true;
}

void VectorUnit::multiply_add_bounded(const Span& dst, const Span& a, const Span& b, const Span& c) {
  const std::optional<Ends> x = ends_of(a, dst);
  const std::optional<Ends> y = ends_of(b, dst);
  const std::optional<Ends> z = ends_of(c, dst);
  if (!x || !y || !z) {
    for (Int i = 0; i < dst.rows * dst.cols; ++i) {
      const auto own = [&](const Span& span) { return span.part(i / dst.cols, i % dst.cols, 1, 1); };
      const Span factor = as_scalar(own(b));
      map(Op::axpy, own(dst), own(a), own(c), {.factor = at(factor), .of_factor = factor.shadow});
    }
    return;
  }
  std::vector<Span> ends;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const auto is_high = [&](unsigned operand) { return (corner >> operand & 1U) != 0; };
    if ((is_high(0) && x->is_exact) || (is_high(1) && y->is_exact) || (is_high(2) && z->is_exact)) continue;
    const Aside aside(*this);
    ends.push_back(reg("end", dst.elem, dst.cols, dst.rows).on(Plane::low));
    multiply_add_on(ends.back(), is_high(0) ? x->high : x->low, is_high(1) ? y->high : y->low,
                    is_high(2) ? z->high : z->low);
  }
  multiply_add_marked(dst, a, b, c);
  close(dst, ends, {.saturates = arithmetic_.mode.saturates && dst.elem == Elem::f16});
}

void VectorUnit::map_each_lane(Op op, const Span& dst, const Span& a, const Span& b) {
  const lanes::Definition& definition = lanes::definition_of(op);
  const Int size = size_of(dst.elem);
  std::vector<std::array<lanes::Planes, 2>> operands;
  for_each_repeat(dst, dst.elem, [&](Int count, const auto& at) {
    const Span result = at(dst);
    operands.clear();
    for (Int lane = 0; lane < count; ++lane)
      operands.push_back({planes_at(at(a), 0, lane), planes_at(at(b), 0, lane)});
    map_marked(op, result, at(a), at(b));
    for (Int lane = 0; lane < count; ++lane) {
      const lanes::Mark mark = mark_of(result.columns(lane, 1));
      const auto& [x, y] = operands[lane];
      if (mark == 0) continue;
      if (definition.rule.slope != Slope::bitwise) {
        put_shadow(
            result, 0, lane,
            shadow_of(dst.elem, mark, bound(op, arithmetic_.mode, dst.elem, x.as(dst.elem), y.as(dst.elem))));
        continue;
      }
      Interval bits = {~Bits{0}, 0};
      for (const Bits p : {x.as_bits(size).low, x.as_bits(size).high}) {
        for (const Bits q : {y.as_bits(size).low, y.as_bits(size).high}) {
          const Bits own = definition.compute(arithmetic_, dst.elem, p, q);
          bits = {bits.low & own, bits.high | own};
        }
      }
      put_shadow(result, 0, lane,
                 {with_form(bits.is_point() ? 0 : mark, lanes::Form::bits),
                  static_cast<std::uint32_t>(bits.low), static_cast<std::uint32_t>(bits.high)});
    }
  });
}

void VectorUnit::copy_bounded(const Span& dst, const Span& src) {
  const Int size = size_of(dst.elem);
  const bool is_marked = has_marks(src, dst);
  if (is_marked && size != size_of(src.elem)) {
    // What is left of an interval's ends after they are cut still holds all that is left of its values.
    const Span whole = src.as(unsigned_of_size(size_of(src.elem)));
    std::vector<lanes::Shadow> shadows;
    for (Int i = 0; i < dst.rows * dst.cols; ++i) {
      const Span lane = whole.part(i / dst.cols, i % dst.cols, 1, 1);
      Interval ends = bounds_at(lane);
      if (size < size_of(src.elem) && ends == lanes::unbounded(lane.elem))
        ends = bounds_at(lane.as(signed_of_size(size_of(src.elem))));
      const bool fits = ends != lanes::unbounded(lane.elem) && size < 8 &&
                        low_bits(ends.high - ends.low, 8 * size_of(src.elem)) <
                            highest(unsigned_of_size(std::min(size, size_of(src.elem))));
      const Elem elem = unsigned_of_size(size);
      shadows.push_back(shadow_of(elem, mark_of(lane),
                                  fits || ends.is_point()
                                      ? Interval{low_bits(ends.low, 8 * size), low_bits(ends.high, 8 * size)}
                                      : lanes::unbounded(elem)));
    }
    for (Int i = 0; i < dst.rows * dst.cols; ++i) put_shadow(dst, i / dst.cols, i % dst.cols, shadows[i]);
    return copy_on(dst, src);
  }
  copy_marks(dst, src);
  if (is_marked) {
    const Aside aside(*this);
    for (const Plane end : ends_of_bounds) copy_on(dst.on(end), src.on(end));
    const bool is_in_runs = dst.is_packed() && src.is_packed() && src.period == 0;
    drop_split_forms(
        dst, is_in_runs ? lanes::piece_of(dst.address | src.address | dst.cols * size | dst.pitch | src.pitch)
                        : size);
  }
  copy_on(dst, src);
}

bool VectorUnit::convert_ends(const Span& dst, const Span& src, const lanes::Conversion& conversion) {
  if (is_coded(dst.elem) || is_coded(src.elem) || size_of(dst.elem) == 8) return false;
  const std::optional<Ends> from =
      can_loop({&dst}) && dst.elem != src.elem ? ends_of(src, dst) : std::nullopt;
  if (!from) return false;
  const Span low = reg("end", dst.elem, dst.cols, dst.rows).on(Plane::low);
  const Span high = low.on(Plane::high);
  {
    const Aside aside(*this);
    lanes::Conversion plain = conversion;
    plain.saturates = false;
    const lanes::Events watched =
        std::exchange(setup_.watched, arithmetic_.mode.watched = lanes::event::overflow);
    events() = 0;
    convert_on(low, from->low, plain);
    convert_on(high, from->high, plain);
    setup_.watched = watched;
    if (!is_float(dst.elem) && (((events() & lanes::event::overflow) != 0 && !conversion.clamps) ||
                                ((kinds(from->low) | kinds(from->high)) & lanes::kind::not_finite) != 0))
      return false;
  }
  copy_marks(dst, src);
  convert_on(dst, src, conversion);
  if (is_float(dst.elem))
    return close(dst, {low, high}, {.saturates = conversion.saturates && dst.elem != Elem::f32}), true;
  (size_of(dst.elem) == 1 ? close_integers<std::uint8_t>
   : size_of(dst.elem) == 2
       ? close_integers<std::uint16_t>
       : close_integers<std::uint32_t>)(shadowed(dst), locate(low, low, false), locate(high, high, false));
  return true;
}

void VectorUnit::convert_bounded(const Span& dst, const Span& src, const lanes::Conversion& conversion) {
  const Int registers = registers_used_;
  const bool is_marked = has_marks(src, dst);
  const bool is_done = is_marked && convert_ends(dst, src, conversion);
  registers_used_ = registers;
  if (is_done) return;
  if (!is_marked) return copy_marks(dst, src), convert_on(dst, src, conversion);
  std::vector<lanes::Shadow> shadows;
  const auto convert_part = [&](const Span& to, const Span& from) {
    shadows.assign(to.rows * to.cols, {});
    for (Int i = 0; i < length(shadows); ++i) {
      const Span lane = from.part(i / to.cols, i % to.cols, 1, 1);
      if (at(lane.marks()) == 0) continue;
      const Interval ends = bound(conversion, src.elem, dst.elem, bounds_at(lane));
      // A float that keeps its type is rounded to a whole number.
      if (dst.elem != src.elem || !ends.is_point()) shadows[i] = shadow_of(dst.elem, mark_of(lane), ends);
    }
    for (Int i = 0; i < length(shadows); ++i) put_shadow(to, i / to.cols, i % to.cols, shadows[i]);
    convert_on(to, from, conversion);
  };
  for_each_repeat(dst, size_of(dst.elem) > size_of(src.elem) ? dst.elem : src.elem,
                  [&](Int /*count*/, const auto& at) { convert_part(at(dst), at(src)); });
}

/// A mask of the lanes whose answer the bounds leave open.
Span VectorUnit::open_bits(lanes::Comparison comparison, const Span& a, const Span& b) {
  const Aside aside(*this);
  const Span open = mask_for(a).on(Plane::low);
  const std::optional<Ends> x = ends_of(a, a);
  const std::optional<Ends> y = ends_of(b, a);
  const bool has_nans = !x || !y || ((kinds(x->low) | kinds(y->low)) & lanes::kind::nan) != 0;
  if (has_nans || comparison == lanes::Comparison::eq || comparison == lanes::Comparison::ne) {
    std::uint8_t* const bits = locate(open, open, true);
    std::fill_n(bits, open.rows * open.pitch, 0);
    for (Int i = 0; i < a.rows * a.cols; ++i) {
      const Int row = i / a.cols;
      const Int col = i % a.cols;
      if (!decide(comparison, a.elem, bounds_at(a, row, col), bounds_at(b.as(a.elem), row, col)))
        bits[row * open.pitch + col / 8] |= static_cast<std::uint8_t>(1U << (col % 8));
    }
    return open;
  }
  compare_on(comparison, open, x->low, y->high);
  compare_on(comparison, open.on(Plane::high), x->high, y->low);
  map_on(Op::bit_xor, open, open, open.on(Plane::high));
  return open;
}

void VectorUnit::compare_bounded(lanes::Comparison comparison, const Span& mask, const Span& a,
                                 const Span& b) {
  if (!has_marks(a, a) && !has_marks(b, a))
    return copy_on(mask.marks(), Span::scalar(Elem::u8, 0)), compare_on(comparison, mask, a, b);
  const Int registers = registers_used_;
  const Span open = open_bits(comparison, a, b);
  std::vector<std::pair<Int, lanes::Mark>> causes;
  const std::uint8_t* const bits = locate(open, open, false);
  for (Int i = 0; i < open.rows * open.cols; ++i) {
    const auto eight = [&](const Span& span) {
      const Int col = i % open.cols * 8;
      return mark_of(span.part(i / open.cols, col, 1, std::min<Int>(8, a.cols - col)));
    };
    if (bits[i] != 0) causes.emplace_back(i, std::max(eight(a), eight(b)));
  }
  copy_on(mask.marks(), Span::scalar(Elem::u8, 0));
  compare_on(comparison, mask, a, b);
  for (const auto& [i, mark] : causes) {
    const auto own = static_cast<std::uint32_t>(at(mask, i / open.cols, i % open.cols));
    put_shadow(mask, i / open.cols, i % open.cols,
               {with_form(mark, lanes::Form::bits), own & ~std::uint32_t{bits[i]}, own | bits[i]});
  }
  registers_used_ = registers;
}

void VectorUnit::select_bounded(const Span& dst, const Span& mask, const Span& if_set, const Span& if_clear) {
  std::vector<std::tuple<Int, Int, lanes::Shadow>> open;
  for (Int i = has_marks(mask, mask) ? 0 : mask.rows * mask.cols; i < mask.rows * mask.cols; ++i) {
    const Int row = i / mask.cols;
    const Interval bits = planes_at(mask, row, i % mask.cols).as_bits(1);
    for (Bits left = bits.low ^ bits.high; left != 0; left &= left - 1) {
      const Int col = i % mask.cols * 8 + std::countr_zero(left);
      if (col >= dst.cols) break;
      const Interval ends = either(dst.elem, bounds_at(if_set.as(dst.elem), row, col),
                                   bounds_at(if_clear.as(dst.elem), row, col));
      open.emplace_back(row, col, shadow_of(dst.elem, mark_of(mask.part(row, col / 8, 1, 1)), ends));
    }
  }
  const bool is_marked = has_marks(if_set, dst) || has_marks(if_clear, dst);
  select_on(dst.marks(), mask, if_set.marks(), if_clear.marks());
  if (is_marked) {
    const Aside aside(*this);
    for (const Plane end : ends_of_bounds) select_on(dst.on(end), mask, if_set.on(end), if_clear.on(end));
    drop_split_forms(dst, size_of(dst.elem));
  }
  select_on(dst, mask, if_set, if_clear);
  for (const auto& [row, col, shadow] : open) put_shadow(dst, row, col, shadow);
}

void VectorUnit::reduce_bounds(Op op, const Span& values, const Span& src, Int group) {
  if (!has_marks(src, src)) return reduce_on(Op::max, values.marks(), src.marks(), group, nullptr);
  const Int registers = registers_used_;
  const Span results = reg("results", src.elem, values.cols, values.rows);
  reduce_on(Op::max, results.marks(), src.marks(), group, nullptr);
  const lanes::Mode mode = {arithmetic_.mode.saturates, arithmetic_.mode.clamps_integers};
  const Aside aside(*this);
  // A sum that saturates on its way can come back from there.
  if (const std::optional<Ends> ends =
          mode.saturates && src.elem == Elem::f16 ? std::nullopt : ends_of(src, src)) {
    reduce_on(op, results.on(Plane::low), ends->low, group, nullptr);
    reduce_on(op, results.on(Plane::high), ends->high, group, nullptr);
    close(results, {results.on(Plane::low), results.on(Plane::high)}, {});
  } else {
    std::vector<Interval> all;
    for (Int i = 0; i < values.rows * values.cols; ++i) {
      const Int row = i / values.cols;
      const Int k = i % values.cols;
      const lanes::Mark mark = mark_of(results.part(row, k, 1, 1));
      if (mark == 0) continue;
      all.clear();
      for (Int col = k * group; col < std::min(src.cols, (k + 1) * group); ++col)
        all.push_back(bounds_at(src, row, col));
      if (op == Op::add) all.resize(group);
      put_shadow(results, row, k, shadow_of(src.elem, mark, bound(op, mode, src.elem, all)));
    }
  }
  for (const Plane plane : {Plane::marks, Plane::low, Plane::high})
    copy_on(values.on(plane), results.on(plane));
  registers_used_ = registers;
}

}  // namespace tilesim::inline machine
