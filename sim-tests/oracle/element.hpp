// Element types and their arithmetic. Everything goes through `double`, which is exact up to 32 bits.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace oracle {

using Bits = std::uint64_t;
using Lanes = std::vector<Bits>;

enum class Type { i8, u8, i16, u16, i32, u32, f16, bf16, f32, i64, u64 };

/// The types that this file can compute with. 64-bit integers have their arithmetic in `model/int64.hpp`.
inline constexpr std::array kComputeTypes = {Type::i8,  Type::u8,  Type::i16,  Type::u16, Type::i32,
                                             Type::u32, Type::f16, Type::bf16, Type::f32};

int size_of(Type type);
bool is_float(Type type);
bool is_unsigned(Type type);
inline bool is_int64(Type type) { return size_of(type) == 8; }
std::string name_of(Type type);
inline int block_elems(Type type) { return 32 / size_of(type); }
inline int chunk_elems(Type type) { return 256 / size_of(type); }

Bits all_ones(Type type);
Bits sign_bit(Type type);
Bits highest(Type type);  ///< +inf or the integer maximum.
Bits lowest(Type type);   ///< -inf or the integer minimum.
inline Bits quiet_nan(Type type) { return type == Type::f16 ? 0x7E00 : 0x7FC00000; }

/// How to round. The first two round to nearest.
enum class Ties { to_even, away, floor, ceil, trunc, odd };

double whole(double value, Ties ties);

/// Rounds to odd, so that rounding the result to an element type is the same as rounding `value` once.
double sticky(long double value);

double value_of(Type type, Bits bits);

/// Floats round, and NaN becomes the device's NaN. Integers wrap.
Bits bits_of(Type type, double value, Ties ties = Ties::to_even);

/// `bits_of`, after which saturating mode turns an f16 NaN into +0 and an infinity into the largest number.
Bits result_of(Type type, double value, bool saturate);

/// Saturating mode clamps f16 and integer sums.
Bits add(Type type, Bits a, Bits b, bool saturate);

struct Winner {
  Bits value = 0;
  int lane = 0;
};

/// The comparisons of a MAX instruction, or of its MIN mirror.
struct Order {
  Type type = Type::f32;
  bool minimum = false;
  bool saturate = false;

  bool beats(Bits a, Bits b) const;          ///< `a > b`; false for NaN.
  bool beats_or_ties(Bits a, Bits b) const;  ///< `a >= b`; false for NaN.
  Bits worst() const { return minimum ? highest(type) : lowest(type); }
  Bits best_of(Bits a, Bits b) const;
  Winner reduce(const Lanes& lanes) const;

  /// The manual's search: a later element wins only if it is strictly better.
  Winner scan(const Lanes& lanes) const;
};

}  // namespace oracle
