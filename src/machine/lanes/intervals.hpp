// The values that a sound device may give for one element, and how each lane operation carries them on.
#pragma once

#include "machine/lanes/arithmetic.hpp"

namespace tilesim::lanes {

/// Orders all the bits of a type. -0 is below +0, and the NaNs lie beyond the infinities.
constexpr Int rank_of(Elem elem, Bits x) {
  return order_key(elem, x) - (is_float(elem) && format_of(elem).is_negative(x) ? 1 : 0);
}

/// All the bits whose rank lies between those of its ends.
struct Interval {
  Bits low = 0;
  Bits high = 0;

  bool operator==(const Interval&) const = default;
  [[nodiscard]] bool is_point() const { return low == high; }
};

/// A float's has a NaN at each end, so arithmetic on its ends keeps it unbounded.
inline Interval unbounded(Elem elem) {
  if (!is_float(elem)) return {lowest(elem), highest(elem)};
  return {2 * format_of(elem).sign() - 1, format_of(elem).sign() - 1};
}

Interval hull(Elem elem, Interval a, Interval b);
/// Unbounded if its ends are out of order, if one is NaN, or if they are the two infinities.
Interval closed(Elem elem, Interval ends);

/// In a run with bounds, the low three bits of a mark say how to read the bounds that lie beside it, since a
/// kernel may take the same bytes for another type. The other forms stand for integers and floats of each
/// width.
enum class Form : Mark {
  none,  ///< The element is unbounded.
  bits,  ///< The low end has the bits that are surely set, and the high one those that may be.
};

inline constexpr Mark form_bits = 7;

constexpr Form form_of(Elem elem) {
  const int width = std::countr_zero(static_cast<Bits>(size_of(elem)));
  return size_of(elem) > 4 ? Form::none : static_cast<Form>(2 * (width + 1) + (is_float(elem) ? 1 : 0));
}
constexpr Form form_in(Mark mark) { return static_cast<Form>(mark & form_bits); }
constexpr Mark with_form(Mark mark, Form form) {
  return mark == 0 ? mark : static_cast<Mark>((mark & ~form_bits) | static_cast<Mark>(form));
}
/// The mark of bytes that were moved in pieces of this size, which may have split a wider element. 0 ends any
/// form.
constexpr Mark after_move(Mark mark, Int piece_bytes) {
  const Mark form = mark & form_bits;
  const Mark first_lost = piece_bytes == 0 ? 0 : piece_bytes == 1 ? 4 : piece_bytes == 2 ? 6 : 8;
  return form >= first_lost ? mark ^ form : mark;
}
/// The largest such piece that all of some addresses and sizes are multiples of. It takes them or-ed
/// together.
constexpr Int piece_of(Int addresses) { return Int{1} << std::countr_zero(static_cast<Bits>(addresses | 4)); }

/// An element, as it lies in the four planes.
struct Planes {
  Bits data = 0;
  Bits marks = 0;
  Interval ends = {};

  Planes(Bits bits, Bits its_marks, Interval its_ends) : data(bits), marks(its_marks), ends(its_ends) {}
  Planes(Elem elem, Bits bits, const Shadow& shadow)
      : data(bits),
        marks(low_bits(in_every_byte(shadow.mark), 8 * size_of(elem))),
        ends{shadow.low, shadow.high} {}

  [[nodiscard]] Interval as(Elem elem) const;
  /// In the form `bits`.
  [[nodiscard]] Interval as_bits(Int bytes) const;
};

/// Of a result that has this mark and these bounds. An integer that they decide is exact.
Shadow shadow_of(Elem elem, Mark mark, Interval bounds);

/// How the bounds of a lane operation follow from those of its operands. Rounding is monotonic, so its
/// definition is applied to their ends.
struct Rule {
  enum class Slope : std::uint8_t {
    none,      ///< Operands that are not known exactly leave the result unbounded.
    together,  ///< It is at its extremes where both operands are at their low ends, or both at their high
               ///< ones.
    opposed,   ///< Or where they are at opposite ends.
    either,    ///< At any two ends.
    folded,    ///< Or where the first is zero.
    bitwise,   ///< Each bit follows from the same bit of the operands.
  };
  /// How far a device may be from the definition's float.
  enum class Error : std::uint8_t {
    none,
    steps,            ///< As many as the variant says, unless the result is zero or infinite.
    steps_from_zero,  ///< A zero too.
    estimate,         ///< 2^-7 of it.
  };
  /// The operand that must not change its sign.
  enum class Pole : std::uint8_t { none, first, second };

  Slope slope = Slope::none;
  Error error = Error::none;
  Pole pole = Pole::none;
  /// An integer result before it wraps. The slope holds only if none does.
  double (*unwrapped)(double a, double b) = nullptr;
  /// Numbers the pieces between which the result jumps; none if the device may take either of two. The slope
  /// holds only within one.
  std::optional<Int> (*piece)(Arithmetic& unit, Elem elem, Bits a, Bits b) = nullptr;
};

// The scalar definitions of the bounds of the micro-ops.

/// For any rule but `bitwise`.
Interval bound(Op op, const Mode& mode, Elem elem, Interval a, Interval b);
Interval bound(const Conversion& conversion, Elem from, Elem to, Interval x);
/// Of a sum or an extreme that is taken as a tree. It changes the lanes.
Interval bound(Op op, const Mode& mode, Elem elem, std::span<Interval> lanes);
/// The answer, if it is the same for all values.
std::optional<bool> decide(Comparison comparison, Elem elem, Interval a, Interval b);
/// Of a choice that is left open. Unless the two meet, the values between them are wrong ones, so it is
/// unbounded.
Interval either(Elem elem, Interval a, Interval b);
/// Moves each end that is neither zero nor infinite outwards. Under `flushes`, zero follows the smallest
/// normal.
Interval stepped(FloatFormat format, Interval ends, Int steps, bool flushes = false);

}  // namespace tilesim::lanes
