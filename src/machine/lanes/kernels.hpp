// Highway kernels over plain memory, dispatched at run time. They use integer compares only, so every target
// gives the same bits.
#pragma once

#include <string>
#include <vector>

#include "base/element.hpp"

namespace tilesim::simd {

/// Rows that start on 32-byte steps. Each may be read up to the end of its last 32-byte block.
struct Matrix {
  const std::uint8_t* data = nullptr;
  Elem elem = Elem::f32;
  Int rows = 0;
  Int cols = 0;
  Int pitch_bytes = 0;
};

/// The kernels, as compiled for one instruction set.
struct Kernels {
  std::int64_t target;

  /// Writes each column's extreme to `values`, and the first row that holds it to `rows` unless that is null.
  /// Floats are ordered by their bits, so -0 is below +0 and a NaN is beyond the infinity of its sign.
  ///
  /// Returns the largest magnitude of a float, or the largest bits of an unsigned integer of 16 or 32 bits.
  /// Lanes past the last column may take part in that.
  Bits (*column_extremes)(const Matrix& matrix, Direction direction, std::uint8_t* values,
                          std::uint16_t* rows);

  /// Whether a float matrix holds -0 or a subnormal. Lanes past the last column may take part.
  bool (*has_tiny_values)(const Matrix& matrix);

  void (*copy_runs)(std::uint8_t* to, Int to_pitch, const std::uint8_t* from, Int from_pitch, Int count,
                    Int bytes);

  [[nodiscard]] std::string name() const;
};

/// Those that this processor can run, the fastest first. There is always one.
std::vector<const Kernels*> supported_kernels();

}  // namespace tilesim::simd
