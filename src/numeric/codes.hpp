// The 8- and 4-bit types. A code of a pair is its low four bits here.
#pragma once

#include <optional>

#include "numeric/floats.hpp"

namespace tilesim::inline numeric {

/// Exact. It may be infinite or NaN.
double value_of_code(Elem elem, Bits code);

struct Coded {
  Bits code = 0;
  bool inexact = false;
  bool is_out_of_range = false;  ///< Or NaN.
};

/// Rounds as if the exponent had no upper limit. Past the largest value, a type without an infinity gives
/// NaN, and one without that either gives the largest. `saturates` makes every type do the latter, and NaN
/// give 0.
Coded code_of(Elem elem, double value, Rounding rounding = Rounding::ties_to_even, bool saturates = false);

/// The largest finite value.
double largest_value(Elem elem);

/// Counts the finite values from zero, with their signs. None for the other codes.
std::optional<Int> rank_of_code(Elem elem, Bits code);

}  // namespace tilesim::inline numeric
