// Numbers that arrive in another type than the one that is needed.
#pragma once

#include "base/blob.hpp"
#include "numeric/floats.hpp"

namespace tilesim::inline numeric {

/// An element type, or f64.
struct NumberType {
  char kind = 'u';  ///< `i`, `u` or `f`.
  Int size = 1;
  FloatFormat format = f32_format;
  Elem coded = Elem::e4m3;  ///< If the kind is 'c'.

  /// Fails with `bad-input`.
  static NumberType named(std::string_view name);
  [[nodiscard]] std::string text(Bits bits) const;
};

/// The element with the same value, if there is one. With `may_round`, a float may take the nearest instead.
std::optional<Bits> recast(const NumberType& from, Bits bits, Elem to, bool may_round = false);

/// The same for each element. Bytes that need no change are borrowed, and u16 stands for the bits of bf16,
/// and u8 for codes. Fails with `bad-input`, in a message about `subject`.
Array recast(std::string_view from, ByteView bytes, Elem to, std::string_view subject,
             bool may_round = false);

/// A scalar operand. A float is rounded, as a typed one is, and an integer may be signed or unsigned.
Bits recast_scalar(std::string_view from, ByteView bytes, Elem to, std::string_view subject);

/// Whether integers that are taken for the bits of bf16 look like counts. They would be numbers below 1e-36.
bool may_hold_counts(const Array& bits);

}  // namespace tilesim::inline numeric
