#pragma once

#include <bitset>
#include <optional>
#include <span>

#include "machine/profile.hpp"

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
  Bits add(Elem elem, Bits a, Bits b);
  /// The extreme of the lanes and its first lane, or NaN and the first NaN's lane.
  Pick reduce(Direction direction, Elem elem, std::span<const std::uint32_t> lanes);

  std::bitset<assumption_count> leaned_on;
  bool met_nan = false;

 private:
  /// Positive if `a` is ahead of `b`, and negative if it is behind or either is NaN.
  Int lead(Direction direction, Elem elem, Bits a, Bits b);
  /// Notes the assumption, and says whether it stands.
  bool assume(Assumption assumption);
  bool saturates();
  /// Applies the float mode and the NaN pattern to a result.
  Bits finish(Elem elem, Bits result);

  Model model_;
  std::optional<Assumption> denied_;
};

}  // namespace tilesim
