#pragma once

#include <array>
#include <string_view>

#include "machine/lanes/lanes.hpp"

namespace tilesim::inline machine {

/// The bytes of a memory, or what lies beside each of them. The two ends of the bounds count only where the
/// mark gives them a form.
enum class Plane : std::uint8_t { data, marks, low, high };

inline constexpr std::array ends_of_bounds = {Plane::low, Plane::high};

/// An operand of a micro-op: rows of lanes in the UB or in registers, or one scalar for all lanes. The rows
/// are its repeat count. A source takes its shape from the destination.
struct Span {
  enum class Place : std::uint8_t { ub, registers, scalar };

  std::string_view name;
  Elem elem = Elem::f32;
  Int address = 0;  ///< Of a scalar: its bits.
  Int cols = 1;
  Int rows = 1;
  Int pitch = 0;
  Int step = 0;    ///< The bytes from lane to lane; 0 if they are packed.
  Int period = 0;  ///< If not 0, each row repeats after this many lanes.
  Place place = Place::ub;
  Plane plane = Plane::data;
  lanes::Shadow shadow = {};  ///< Of a scalar.

  static Span scalar(Elem elem, Bits bits, const lanes::Shadow& shadow = {}) {
    return {"scalar", elem, static_cast<Int>(bits), 1, 1, 0, 0, 1, Place::scalar, Plane::data, shadow};
  }

  [[nodiscard]] bool empty() const { return rows <= 0 || cols <= 0; }
  [[nodiscard]] bool is_packed() const { return step == 0 || step == size_of(elem); }
  [[nodiscard]] Int step_bytes() const { return step == 0 ? size_of(elem) : step; }
  [[nodiscard]] Int address_of(Int row, Int col) const {
    return place == Place::scalar ? address
                                  : address + row * pitch + (period == 0 ? col : col % period) * step_bytes();
  }

  /// A rectangle of it. One that repeats must be cut at a multiple of its period.
  [[nodiscard]] Span part(Int row, Int col, Int part_rows, Int part_cols) const {
    Span result = *this;
    result.address = address_of(row, col);
    result.rows = part_rows;
    result.cols = part_cols;
    return result;
  }
  [[nodiscard]] Span row(Int index) const { return part(index, 0, 1, cols); }
  [[nodiscard]] Span columns(Int first, Int count) const { return part(0, first, rows, count); }

  [[nodiscard]] Span as(Elem other) const { return with(&Span::elem, other); }
  /// The same lanes in another plane. A scalar must be in that of the data.
  [[nodiscard]] Span on(Plane other) const {
    Span result = with(&Span::plane, other);
    if (place != Place::scalar || other == Plane::data) return result;
    result.address = other == Plane::marks
                         ? static_cast<Int>(low_bits(lanes::in_every_byte(shadow.mark), 8 * size_of(elem)))
                     : other == Plane::low ? shadow.low
                                           : shadow.high;
    return result;
  }
  /// Its marks, as unsigned lanes.
  [[nodiscard]] Span marks() const { return on(Plane::marks).as(unsigned_of_size(size_of(elem))); }
  [[nodiscard]] Span named(std::string_view other) const { return with(&Span::name, other); }
  [[nodiscard]] Span with_step(Int bytes) const { return with(&Span::step, bytes); }
  [[nodiscard]] Span repeating(Int lanes) const { return with(&Span::period, lanes); }
  /// `count` rows that lie `bytes` apart. With 0, all are the first: a destination then accumulates.
  [[nodiscard]] Span with_rows(Int count, Int bytes) const {
    return with(&Span::rows, count).with(&Span::pitch, bytes);
  }
  [[nodiscard]] Span transposed() const {
    return part(0, 0, cols, rows).with(&Span::pitch, step_bytes()).with_step(pitch);
  }

 private:
  template <typename Field>
  [[nodiscard]] Span with(Field Span::*field, Field value) const {
    Span result = *this;
    result.*field = value;
    return result;
  }
};

}  // namespace tilesim::inline machine
