#pragma once

#include <bitset>
#include <optional>
#include <span>

#include "machine/profile.hpp"
#include "numeric/floats.hpp"

namespace tilesim {

/// The facts graded A that decide a lane's value.
enum class Assumption : std::uint8_t { nan_bits, float_mode, subnormal_compare, add_rounding, reduce_lane };

inline constexpr std::size_t assumption_count = 5;

/// Completes "this assumes that ...".
std::string_view describe(Assumption assumption);

struct Pick {
  Bits value = 0;
  Int lane = 0;
};

/// What one lane of the vector unit computes. It notes each assumption that it leans on, and can be told to
/// contradict one: running an instruction both ways shows whether the assumption reaches an output.
class Arithmetic {
 public:
  explicit Arithmetic(const Model& model, std::optional<Assumption> denied = std::nullopt)
      : model_(model), denied_(denied) {}

  /// `a > b` for max and `a < b` for min. False beside a NaN; the zeros are equal.
  bool beats(Direction direction, Elem elem, Bits a, Bits b) { return lead(direction, elem, a, b) > 0; }
  /// `a >= b` or `a <= b`, likewise.
  bool holds(Direction direction, Elem elem, Bits a, Bits b) { return lead(direction, elem, a, b) >= 0; }

  /// max or min. NaN if either is NaN, and -0 is below +0.
  Bits extreme(Direction direction, Elem elem, Bits a, Bits b);
  /// Integers wrap, but clamp on a2a3 in saturating mode.
  Bits add(Elem elem, Bits a, Bits b) {
    if (is_float(elem)) return add_floats(elem, a, b);
    const Int sum = order_key(elem, a) + order_key(elem, b);
    const Bits wrapped = low_bits(static_cast<Bits>(sum), 8 * size_of(elem));
    if (order_key(elem, wrapped) == sum || !model_.has_memory_unit() || !saturates()) return wrapped;
    return sum < 0 ? lowest(elem) : highest(elem);
  }
  /// The extreme of the lanes and its first lane, or NaN and the first NaN's lane.
  Pick reduce(Direction direction, Elem elem, std::span<const std::uint32_t> lanes);

  std::bitset<assumption_count> leaned_on;
  bool met_nan = false;

 private:
  /// Positive if `a` is ahead of `b`, and negative if it is behind or either is NaN.
  Int lead(Direction direction, Elem elem, Bits a, Bits b) {
    if (is_nan(elem, a) || is_nan(elem, b)) {
      met_nan = true;
      return -1;
    }
    const Int difference = compare_key(elem, a) - compare_key(elem, b);
    return direction == Direction::max ? difference : -difference;
  }
  Int compare_key(Elem elem, Bits x) {
    const bool at_risk = is_float(elem) && format_of(elem).is_subnormal(x) && !model_.has_memory_unit();
    return at_risk && !assume(Assumption::subnormal_compare) ? 0 : order_key(elem, x);
  }
  Bits add_floats(Elem elem, Bits a, Bits b);
  /// Notes the assumption, and says whether it stands.
  bool assume(Assumption assumption);
  bool saturates();
  /// Applies the float mode and the NaN pattern to a result.
  Bits finish(Elem elem, Bits result);

  Model model_;
  std::optional<Assumption> denied_;
};

}  // namespace tilesim
