#pragma once

#include <optional>
#include <span>

#include "machine/assumptions.hpp"
#include "machine/lanes/lanes.hpp"

namespace tilesim::lanes {

struct Pick {
  Bits value = 0;
  Int lane = 0;
};

/// What one lane of the vector unit computes, bit by bit. This is the reference for the vector loops. It can
/// be told to contradict one assumption: running an instruction both ways shows whether that reaches an
/// output.
class Arithmetic {
 public:
  explicit Arithmetic(const Mode& in_mode, std::optional<Assumption> denied = std::nullopt)
      : mode(in_mode), denied_(denied) {}

  // Integers wrap, unless the mode clamps them.
  Bits add(Elem elem, Bits a, Bits b);
  Bits subtract(Elem elem, Bits a, Bits b);
  Bits multiply(Elem elem, Bits a, Bits b);
  /// max or min. NaN if either is NaN, and -0 is below +0.
  Bits extreme(Direction direction, Elem elem, Bits a, Bits b);
  /// Beside a NaN only `ne` holds; the zeros are equal.
  bool compare(Comparison comparison, Elem elem, Bits a, Bits b);

  /// The extreme of the lanes and its first lane, or NaN and the first NaN's lane.
  Pick reduce(Direction direction, Elem elem, std::span<const Bits> lanes);
  /// Adds neighbours, then the neighbours of those sums, down to one. Their number is a power of two.
  Bits tree(Elem elem, std::span<Bits> lanes);

  /// An input of a divide or a function, as its variant sees it.
  Bits function_input(Elem elem, Bits x);
  /// Its result, from the correctly rounded one. Sets `is_approximate` if `is_computed`, unless that is an
  /// infinity, a NaN or a zero from underflow.
  Bits function_result(Elem elem, Bits result, bool is_computed);

  /// Applies the float mode and the NaN pattern to a result.
  Bits finish(Elem elem, Bits result);
  /// The same, where something other than the float mode says whether to saturate.
  Bits finish(Elem elem, Bits result, bool saturates);
  void raise(Events met) { events |= met & (mode.watched | ~event::optional); }

  Mode mode;
  Events events = 0;
  bool is_approximate = false;  ///< Of the last result.

 private:
  template <typename Compute>
  Bits rounded(Elem elem, Bits a, Bits b, bool is_product, const Compute& compute);
  Bits fitted(Elem elem, Int exact);

  std::optional<Assumption> denied_;
};

}  // namespace tilesim::lanes
