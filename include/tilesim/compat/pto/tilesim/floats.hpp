// The number types that C++17 lacks. They have a namespace of their own, so that an argument of such a type
// brings no function of tilesim's into a call.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tilesim::compat::floats {

/// An IEEE float of 16 bits. It computes as `float` does, and rounds to nearest even.
template <int fraction_bits>
class Float16 {
 public:
  Float16() = default;
  template <typename Number,
            std::enable_if_t<std::is_arithmetic_v<Number> || std::is_enum_v<Number>, int> = 0>
  constexpr Float16(Number value) : bits_(narrow(static_cast<double>(value))) {}
  template <int other>
  constexpr Float16(Float16<other> value) : Float16(static_cast<float>(value)) {}

  // Kernels keep global memory behind volatile pointers. As templates, these leave the type trivially
  // copyable.
  template <typename Same,
            std::enable_if_t<std::is_same_v<std::remove_const_t<Same>, volatile Float16>, int> = 0>
  Float16(Same& other) : bits_(other.bits_) {}
  template <typename = void>
  void operator=(Float16 other) volatile {
    bits_ = other.bits_;
  }  // NOLINT(misc-unconventional-assign-operator)
  operator float() const volatile { return static_cast<float>(Float16(*this)); }

  constexpr operator float() const {
    const std::uint32_t sign = (bits_ & 0x8000U) << 16U;
    const std::uint32_t size = bits_ & 0x7FFFU;
    const std::uint32_t moved = size << (23 - fraction_bits);
    if (bias == 127 || size >= infinity)
      return __builtin_bit_cast(float, sign | moved | (size >= infinity ? 0x7F800000U : 0U));
    const float value = size >> fraction_bits == 0
                            ? static_cast<float>(size) * 0x1p-24F
                            : __builtin_bit_cast(float, moved + ((127U - bias) << 23U));
    return sign != 0 ? -value : value;
  }

  constexpr Float16& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
  constexpr Float16& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
  constexpr Float16& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
  constexpr Float16& operator/=(float other) { return *this = static_cast<float>(*this) / other; }
  constexpr Float16& operator++() { return *this += 1; }
  constexpr Float16& operator--() { return *this -= 1; }
  constexpr Float16 operator++(int) {
    const Float16 old = *this;
    return ++*this, old;
  }
  constexpr Float16 operator--(int) {
    const Float16 old = *this;
    return --*this, old;
  }
  constexpr Float16 operator-() const {
    Float16 negated = *this;
    negated.bits_ ^= 0x8000U;
    return negated;
  }

 private:
  static constexpr int bias = (1 << (14 - fraction_bits)) - 1;
  static constexpr std::uint32_t infinity = (2U * bias + 1) << fraction_bits;

  static constexpr std::uint16_t narrow(double value) {
    constexpr std::uint64_t one = 1;
    const auto wide = __builtin_bit_cast(std::uint64_t, value);
    const std::uint64_t fraction = wide & ((one << 52U) - 1);
    const int exponent = static_cast<int>((wide >> 52U) & 0x7FFU) - 1023 + bias;
    const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    std::uint64_t size = 0;
    if (exponent > 2 * bias) {
      size = exponent == 1024 + bias && fraction != 0 ? infinity | (1U << (fraction_bits - 1)) : infinity;
    } else if (dropped < 54) {
      const std::uint64_t digits = fraction | (one << 52U);
      size = ((digits + (one << (dropped - 1)) - 1 + ((digits >> dropped) & 1U)) >> dropped) +
             (static_cast<std::uint64_t>(exponent < 1 ? 0 : exponent - 1) << fraction_bits);
    }
    return static_cast<std::uint16_t>(((wide >> 48U) & 0x8000U) | size);
  }

  std::uint16_t bits_;
};

// Two of one type give that type, as built-in types do.
template <int n>
constexpr Float16<n> operator+(Float16<n> a, Float16<n> b) {
  return a += b;
}
template <int n>
constexpr Float16<n> operator-(Float16<n> a, Float16<n> b) {
  return a -= b;
}
template <int n>
constexpr Float16<n> operator*(Float16<n> a, Float16<n> b) {
  return a *= b;
}
template <int n>
constexpr Float16<n> operator/(Float16<n> a, Float16<n> b) {
  return a /= b;
}

using Half = Float16<10>;
using Brain = Float16<7>;

/// Ends the launch as `unsupported`.
__attribute__((visibility("default"))) void refuse_code();

/// The types of 8 and 4 bits. A kernel moves and converts them in tiles, and cannot compute on one.
template <int kind>
struct Code {
  Code() = default;
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, float>, int> = 0>
  constexpr Code(Number value) : bits(0) {
    if (static_cast<float>(value) != 0) refuse_code();
  }

  std::uint8_t bits;
};

}  // namespace tilesim::compat::floats
