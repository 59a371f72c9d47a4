#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "base/diagnostics.hpp"

namespace tilesim::inline base {

static_assert(std::endian::native == std::endian::little, "memory images are used as they are");

/// Sizes, counts and addresses. Signed, so that a user's negative number is seen as such.
using Int = std::int64_t;

/// The raw bits of one element, zero-extended.
using Bits = std::uint64_t;

inline constexpr Int datablock_bytes = 32;
inline constexpr Int repeat_bytes = 256;  ///< The widest repeat or vector register.

constexpr Int ceil_div(Int a, Int b) { return (a + b - 1) / b; }
constexpr Int round_up(Int a, Int multiple) { return ceil_div(a, multiple) * multiple; }
constexpr Int up32(Int bytes) { return round_up(bytes, datablock_bytes); }

constexpr Bits low_bits(Bits value, Int width) {
  return width >= 64 ? value : value & ((Bits{1} << width) - 1);
}
constexpr Int sign_extend(Bits value, Int width) {
  return static_cast<Int>(value << (64 - width)) >> (64 - width);
}

/// `a * b + c` for offsets and sizes that users chose. The result leaves room for further sums.
inline Int checked_mul_add(Int a, Int b, Int c = 0) {
  constexpr Int bound = Int{1} << 56;
  Int result = 0;
  const bool overflows = __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result);
  require(!overflows && result < bound && result > -bound, Id::limit,
          "an offset or size of {} * {} + {} passes the limit of 2^56", a, b, c);
  return result;
}

template <typename T>
T load_as(const std::uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void store_as(std::uint8_t* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

inline Bits load_bits(const std::uint8_t* from, Int size) {
  switch (size) {
    case 1: return *from;
    case 2: return load_as<std::uint16_t>(from);
    case 4: return load_as<std::uint32_t>(from);
    default: return load_as<std::uint64_t>(from);
  }
}

inline void store_bits(std::uint8_t* to, Int size, Bits bits) {
  switch (size) {
    case 1: return store_as(to, static_cast<std::uint8_t>(bits));
    case 2: return store_as(to, static_cast<std::uint16_t>(bits));
    case 4: return store_as(to, static_cast<std::uint32_t>(bits));
    default: return store_as(to, bits);
  }
}

template <typename Container>
Int length(const Container& container) {
  return static_cast<Int>(container.size());
}

/// Calls `visit(T())` with the unsigned type of this many bytes.
template <typename Visit>
void with_type_of_size(Int bytes, const Visit& visit) {
  if (bytes == 1) return visit(std::uint8_t());
  if (bytes == 2) return visit(std::uint16_t());
  if (bytes == 4) return visit(std::uint32_t());
  visit(Bits());
}

}  // namespace tilesim::inline base
