#include "machine/assumptions.hpp"
#include <algorithm>
#include <array>

namespace tilesim::inline machine {

bool is_ordinary(Assumption assumption) {
  using enum Assumption;
  constexpr std::array ordinary = {rounding,        tree_width,          axpy_unfused,
                                   scalar_unit,     conversion_rounding, conversion_in_place,
                                   atomic_add,      bf16_computes,       bf16_reduce,
                                   register_width,  drained_subnormals,  drained_codes,
                                   hf32_starts_off, wide_stores,         sum_before_conversion,
                                   scalar_floats};
  return std::ranges::count(ordinary, assumption) > 0;
}

std::string_view describe(Assumption assumption) {
  using enum Assumption;
  switch (assumption) {
    case nan_bits: return "a NaN result has the bits 0x7FFF or 0x7FFFFFFF";
    case float_mode: return "a kernel starts in the INF/NAN mode, not in the saturating one";
    case subnormal_compare: return "register compares do not flush subnormals";
    case subnormals_kept: return "float adds and multiplies on a2a3 keep subnormals";
    case reduce_nan_lane: return "a reduce on a2a3 picks the first NaN";
    case reduce_lane:
      return "a reduce ranks +0 above -0 when it picks a lane, and keeps that lane when it saturates";
    case reduce_zero: return "a reduce on a2a3 ranks +0 above -0";
    case overlap_order:
      return "overlapping operands are read and written in program order, one repeat at a time";
    case bf16_computes: return "this chip can compute on bf16";
    case bf16_reduce: return "a reduce takes bf16 as it takes f16";
    case many_bursts: return "more bursts work than the documented 4095";
    case conversion_range:
      return "conversions keep subnormals, and overflow as IEEE says when they round in one direction";
    case conversion_wraps: return "a conversion with saturation off keeps the low bits";
    case conversion_zero_sign:
      return "rounding f32 to a whole number gives only +0 on a2a3, and keeps a zero's sign elsewhere";
    case tree_padding: return "a sum on a2a3 takes the lanes past the valid ones for +0";
    case misaligned_mask: return "a misaligned load of mask bits does not fault";
    case sort_order: return "a sort ranks zeros and NaNs by sign and magnitude, and pads with a negative NaN";
    case merge_unsorted: return "a merge of unsorted lists keeps taking the best head";
    case last_duplicate: return "the last of several equal indices wins";
    case exact_remainder: return "the high-precision remainder is exact";
    case sum_saturates: return "an i32 sum of products saturates once, at its end";
    case relu_of_specials: return "the ReLU on the way out of an Acc takes -0 to +0, and keeps a NaN";
    case quantised_specials: return "the offset of a quantisation is signed, and a NaN gives the offset";
    case drained_subnormals: return "conversions on the way out of an Acc keep subnormals";
    case hf32_starts_off: return "a kernel starts with the HF32 mode off";
    case special_codes:
      return "a NaN among the 8-bit floats has one code, whatever its sign, and saturation gives the largest "
             "value or 0";
    case unset_register: return "a register that the MX quantisation never sets holds 0x7FFF in each lane";
    case control_register: return "the control register stays as an MX quantisation left it";
    case ragged_scales: return "an MX matmul ignores the products from K on, and spreads a NaN scale";
    case drained_codes: return "the way out of an Acc rounds to 8-bit floats, and overflows, as tcvt does";
    case wide_shift: return "a 64-bit left shift spreads bit 31 over the bits above it";
    case wide_stores: return "each store of 64-bit integers writes 64 elements";
    case sum_before_conversion: return "a2a3 rounds a sum before it converts it";
    case scalar_floats: return "the floats of the scalar unit follow IEEE";
    case rounding: return "float adds and multiplies on a2a3 round to nearest even and keep subnormals";
    case tree_width: return "each step of an f16 sum rounds to f16";
    case axpy_unfused: return "a2a3 rounds the product before it adds";
    case scalar_unit: return "the scalar unit of a2a3 rounds to nearest even and does not saturate";
    case conversion_rounding: return "conversions to f16 keep subnormals, and from i32 round to nearest even";
    case conversion_in_place: return "a conversion in place reads each chunk before it writes it";
    case atomic_add: return "atomic adds round to nearest even, and integers wrap";
    default: return "the registers of this chip have 64 bytes";
  }
}

}  // namespace tilesim::inline machine
