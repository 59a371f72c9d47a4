// The facts graded A that can decide an output bit. docs/model.md lists them for users.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>

namespace tilesim::inline machine {

enum class Assumption : std::uint8_t {
  // The lanes can contradict these, so a finding gives the other answer too.
  reduce_nan_lane,
  nan_bits,
  float_mode,
  subnormal_compare,
  subnormals_kept,
  reduce_lane,
  // An instruction knows by itself when its result leans on these.
  reduce_zero,
  overlap_order,
  many_bursts,
  conversion_range,
  conversion_wraps,
  conversion_zero_sign,
  tree_padding,
  misaligned_mask,
  sort_order,
  merge_unsorted,
  last_duplicate,
  exact_remainder,
  sum_saturates,
  relu_of_specials,
  quantised_specials,
  wide_shift,
  special_codes,
  unset_register,
  control_register,
  ragged_scales,
  drained_codes,

  rounding,
  tree_width,
  axpy_unfused,
  scalar_unit,
  conversion_rounding,
  conversion_in_place,
  atomic_add,
  bf16_computes,
  bf16_reduce,
  register_width,
  drained_subnormals,
  hf32_starts_off,
  wide_stores,
  sum_before_conversion,
  scalar_floats,
  count,
};

using Assumptions = std::bitset<static_cast<std::size_t>(Assumption::count)>;

inline Assumptions leaning_on(Assumption assumption, bool does = true) {
  return Assumptions().set(static_cast<std::size_t>(assumption), does);
}

/// Ordinary data leans on it, so it is only a note.
bool is_ordinary(Assumption assumption);

/// Completes "this assumes that ...".
std::string_view describe(Assumption assumption);

/// What the bounds of a result may rest on beside those. Each completes "the bounds assume that ...".
namespace premise {
inline constexpr std::string_view functions =
    "divides, roots, exp and log are at most 1 ulp off (some at high precision 2), which is documented only "
    "for a5";
inline constexpr std::string_view precise_power = "the high-precision power is at most 4 ulps off";
inline constexpr std::string_view estimate = "the estimate of trsqrt is off by at most 1/128 of its value";
inline constexpr std::string_view products = "the cube unit adds in any order, but keeps at least 24 bits";
inline constexpr std::string_view quantisation =
    "each step of a quantisation on the way out of an Acc is at most 1 ulp off";
inline constexpr std::string_view atomic_order = "atomic adds come in any order, and each rounds to nearest";
inline constexpr std::string_view sorted_lists =
    "a list that is sorted here when it is merged is sorted on the device too";
}  // namespace premise

}  // namespace tilesim::inline machine
