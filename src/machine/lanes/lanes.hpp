// The words in which micro-ops are described, for their scalar definitions and their vector loops alike.
#pragma once

#include "numeric/floats.hpp"

namespace tilesim::lanes {

/// What one lane computes from one or two elements. The files `*_ops-inl.hpp` define them.
enum class Op : std::uint8_t {
  move,
  add,
  subtract,
  multiply,
  max,
  min,
  abs,
  relu,
  leaky,
  axpy,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shift_left,
  shift_right,
  divide,
  square_root,
  root_estimate,
  exp,
  ln,
  power,
  real_power,
  integer_remainder,
  floored_remainder,
  truncated_remainder,
  exact_remainder,
  match_sign,
  count,  ///< Of the operations.
};

constexpr Op extreme(Direction direction) { return direction == Direction::max ? Op::max : Op::min; }

constexpr bool is_bitwise(Op op) {
  return op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor || op == Op::bit_not;
}

enum class Comparison : std::uint8_t { eq, ne, lt, le, gt, ge };

/// What lanes met on their way, as bits. Findings are looked for only after one of these.
using Events = unsigned;

namespace event {
inline constexpr Events nan = 1U << 0U;         ///< A result is NaN.
inline constexpr Events not_finite = 1U << 1U;  ///< A result is one that the saturating mode changes.
inline constexpr Events inexact = 1U << 2U;  ///< A finite result was rounded, or an f16 subnormal took part.
inline constexpr Events subnormal = 1U << 3U;   ///< A 32-bit subnormal took part, and may matter.
inline constexpr Events overflow = 1U << 4U;    ///< An integer result does not fit its type.
inline constexpr Events flushed = 1U << 5U;     ///< A subnormal was taken for zero.
inline constexpr Events close_call = 1U << 6U;  ///< A compare told a subnormal from zero or another one.
inline constexpr Events unordered = 1U << 7U;   ///< A compare met a NaN.
/// These cost time to detect, so they are raised only while they are watched.
inline constexpr Events optional = inexact | subnormal | overflow | close_call;
}  // namespace event

/// The kinds of value that a scan can find, as bits.
using Kinds = unsigned;

namespace kind {
inline constexpr Kinds positive_zero = 1U << 0U;
inline constexpr Kinds negative_zero = 1U << 1U;
inline constexpr Kinds subnormal = 1U << 2U;
inline constexpr Kinds tiny = 1U << 3U;  ///< Not zero, and so small that a subnormal addend could show.
inline constexpr Kinds not_finite = 1U << 4U;
inline constexpr Kinds nan = 1U << 5U;
}  // namespace kind

/// The smallest magnitude that no subnormal addend can change.
constexpr Bits beyond_subnormals(FloatFormat format) {
  return (format.fraction_bits + 3) * format.smallest_normal();
}

/// An element's *mark* says whether its bits are only approximate. 0 means exact; a higher mark stands for an
/// earlier instruction, so that the highest of several names the first cause.
using Mark = std::uint8_t;

constexpr Bits in_every_byte(Mark mark) { return mark * Bits{0x0101010101010101}; }

/// What a scalar has beside its bits: its mark and, in a run with bounds, their two ends.
struct Shadow {
  Mark mark = 0;
  std::uint32_t low = 0;
  std::uint32_t high = 0;
};

/// What differs between the forms of one operation.
struct Variant {
  bool flushes = false;          ///< Subnormal inputs and results become zero.
  bool flushes_edge = false;     ///< Only the largest subnormal input does.
  bool is_exact = false;         ///< The device rounds correctly, so results are not approximate.
  bool has_quiet_nan = false;    ///< A NaN operand (of a remainder: an infinite one) gives the quiet NaN.
  bool drops_zero_sign = false;  ///< A remainder's whole quotient is never -0.
  bool smears = false;           ///< A 64-bit left shift spreads bit 31 over the bits above it.
  std::uint8_t steps = 1;        ///< So far may a device be from an approximate result.
  Bits factor = 0;               ///< Of `axpy`.
  Shadow of_factor = {};
};

struct Mode {
  bool saturates = false;        ///< f16 results stay finite.
  bool clamps_integers = false;  ///< Instead of wrapping them.
  Events watched = 0;
  Variant variant = {};
};

struct Conversion {
  Rounding rounding = Rounding::ties_to_even;
  bool clamps = false;     ///< An integer result, instead of wrapping it.
  bool saturates = false;  ///< A 16-bit float result stays finite.
  bool drops_zero_sign = false;
};

}  // namespace tilesim::lanes
