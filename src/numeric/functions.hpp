// exp, ln, powers and the estimate of 1/sqrt, in integer arithmetic, so that every host gives the same bits.
#pragma once

#include "numeric/floats.hpp"

namespace tilesim::inline numeric {

// Correctly rounded, ties to even, for formats of up to 32 bits. A NaN result is `quiet_nan()`.
Bits exponential(FloatFormat format, Bits x);
Bits logarithm(FloatFormat format, Bits x);
/// Of `|x|`, with the special cases of `exp(y * ln |x|)`. A power within 2^-72 of a tie is taken for that
/// tie.
Bits power(FloatFormat format, Bits x, Bits y);

/// Cuts [1, 2) and [2, 4) into 128 cells each, and gives 1/sqrt of the cell's middle to the nearest 1/512.
Bits reciprocal_root_estimate(FloatFormat format, Bits x);

}  // namespace tilesim::inline numeric
