#pragma once

#include <array>

#include <functional>
#include <string_view>

#include "machine/lanes/arithmetic.hpp"
#include "machine/ub.hpp"

namespace tilesim {

inline constexpr Int most_lanes = 256;

/// An operand of a micro-op: up to 256 elements in the UB or in a register.
struct Lanes {
  std::string_view name;
  Elem elem = Elem::f32;
  Int count = 0;
  Int address = 0;
  Int stride_bytes = 0;  ///< 0 if the lanes are packed.
  bool in_register = false;

  [[nodiscard]] Int step_bytes() const { return stride_bytes == 0 ? size_of(elem) : stride_bytes; }
  [[nodiscard]] Strided bytes() const { return {address, size_of(elem), count, step_bytes()}; }
  [[nodiscard]] Lanes as(Elem other) const {
    return {name, other, count, address, stride_bytes, in_register};
  }
  [[nodiscard]] Lanes part(Int first, Int lanes) const {
    return {name, elem, lanes, address + first * step_bytes(), stride_bytes, in_register};
  }
};

using Mask = std::array<bool, most_lanes>;

/// Receives one line for each op or micro-op.
using Log = std::function<void(std::string_view line)>;

/// The micro-ops of both vector units. On a2a3 all their operands lie in the UB; the other profiles load and
/// store registers. Each reads all its lanes before it writes any, which decides the result when operands
/// overlap.
class VectorUnit {
 public:
  VectorUnit(Ub& ub, Arithmetic& arithmetic, const Log* log) : ub_(ub), arithmetic_(arithmetic), log_(log) {}

  /// One of four registers.
  static Lanes reg(Int number, std::string_view name, Elem elem, Int count) {
    return {name, elem, count, number * register_bytes, 0, true};
  }

  void vdup(const Lanes& dst, Bits value);
  /// Also loads and stores registers. A wider destination takes the zero-extended bits.
  void vcopy(const Lanes& dst, const Lanes& src);
  void vadds(const Lanes& dst, const Lanes& src, Bits scalar);
  /// `a > b`, or for min `a < b`.
  Mask vcmp_beats(Direction direction, const Lanes& a, const Lanes& b);
  /// `a >= b`, or for min `a <= b`.
  Mask vcmp_holds(Direction direction, const Lanes& a, const Lanes& b);
  void vsel(const Lanes& dst, const Mask& mask, const Lanes& if_set, const Lanes& if_clear);
  /// vmax or vmin.
  void vextreme(Direction direction, const Lanes& dst, const Lanes& a, const Lanes& b);
  /// i16 to f16, or f16 to i32.
  void vconv(const Lanes& dst, const Lanes& src);
  Pick vreduce(Direction direction, const Lanes& src);

  using Values = std::array<std::uint32_t, most_lanes>;

  /// Looks at lanes without a micro-op. Only the first `lanes.count` values are set.
  [[nodiscard]] Values read(const Lanes& lanes) const;

 private:
  static constexpr Int register_bytes = 4 * most_lanes;

  void write(const Lanes& lanes, const Values& values);
  template <bool or_equal>
  Mask compare(std::string_view op, Direction direction, const Lanes& a, const Lanes& b);
  void record(std::string_view op, const Lanes& dst, std::initializer_list<Lanes> sources) const;

  Ub& ub_;
  Arithmetic& arithmetic_;
  const Log* log_;
  std::array<std::uint8_t, 4 * register_bytes> registers_;
};

}  // namespace tilesim
