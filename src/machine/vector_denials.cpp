// Second runs with an assumption denied, at the speed of the vector loops. `lanes::Arithmetic` defines them.
#include "machine/vector_unit.hpp"

namespace tilesim::inline machine {
namespace {

/// Replaces each float by `change(bits)`.
template <typename Change>
void change_floats(std::uint8_t* first, const Span& span, const Change& change) {
  const auto change_as = [&]<typename T>(T /*type*/, auto step) {
    for (Int row = 0, cols = span.cols; row < span.rows; ++row) {
      std::uint8_t* const at = first + row * span.pitch;
      for (Int col = 0; col < cols; ++col)
        store_as(at + col * step, static_cast<T>(change(load_as<T>(at + col * step))));
    }
  };
  const auto in_steps = [&]<typename T>(T type) {
    if (span.is_packed()) return change_as(type, std::integral_constant<Int, sizeof(T)>());
    change_as(type, span.step);
  };
  if (size_of(span.elem) == 2) return in_steps(std::uint16_t());
  in_steps(std::uint32_t());
}

void flush_floats(std::uint8_t* first, const Span& span) {
  change_floats(first, span, [format = format_of(span.elem)]<typename T>(T x) {
    return static_cast<T>(x & format.infinity()) == 0 ? static_cast<T>(x & format.sign()) : x;
  });
}

}  // namespace

void VectorUnit::finish_loop(lanes::Events met, const Span& dst) {
  events() |= met;
  if ((met & lanes::event::nan) == 0 || !denies(Assumption::nan_bits, dst)) return;
  change_floats(locate(dst, dst, true), dst, [format = format_of(dst.elem)]<typename T>(T x) {
    return x == static_cast<T>(format.sign() - 1) ? static_cast<T>(format.quiet_nan()) : x;
  });
}

Span VectorUnit::flushed(const Span& span, const Span& shape) {
  const Span own = reg("flushed", span.elem, shape.cols, shape.rows);
  copy_on(own, span);
  flush_floats(locate(own, own, true), own);
  return own;
}

void VectorUnit::map_flushed(lanes::MapLoop loop, const Span& dst, const Span& a, const Span& b) {
  // A row may need the result of the one before.
  for (Int row = 0, used = registers_used_; row < dst.rows; ++row, registers_used_ = used) {
    const Span result = dst.row(row);
    const Span first = flushed(a.row(row), result);
    const Span second = flushed(b.row(row), result);
    events() |= loop(task_of(result, first, second), arithmetic_.mode);
    flush_floats(locate(result, result, true), result);
  }
}

}  // namespace tilesim::inline machine
