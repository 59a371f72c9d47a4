// The enums of the PTO API, and the words that mark code for the device. Host files include this too, and may
// have a `half` of their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../tilesim/floats.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the vendor chose these names.
#ifndef AICORE
#define AICORE __aicore__
#endif
// `tilesim-c++` finds the functions for the device by these two words, and then takes them out.
#ifndef __TILESIM_REWRITES__
#define __global__
#define __aicore__
#endif
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __in__
#define __out__
#define __tf__
// Some compilers have this as a keyword, for a type that cannot be passed.
#define __fp16 ::tilesim::compat::floats::Half
// NOLINTEND(bugprone-reserved-identifier)
#define PTO_INLINE inline
#define PTO_INTERNAL inline
#define PTO_INST inline

namespace pto {

enum class TileType { Vec, Mat, Left, Right, Acc, Bias, Scaling, ScaleLeft, ScaleRight, Ctrl };
enum class BLayout { RowMajor, ColMajor };
enum class SLayout { NoneBox, RowMajor, ColMajor };
/// Those of convolutions are not modelled.
enum class Layout {
  ND,
  DN,
  NZ,
  NCHW,
  NHWC,
  NC1HWC0,
  NCDHW,
  NDC1HWC0,
  GNCHW,
  GNC1HWC0,
  FRACTAL_Z,
  FRACTAL_Z_3D,
  MX_A_ND,
  MX_A_DN,
  MX_A_ZZ,
  MX_B_ND,
  MX_B_DN,
  MX_B_NN
};
enum class PadValue : std::uint64_t { Null, Zero, Max, Min, CustomBase = std::uint64_t{1} << 32U };
enum class CompactMode { Null, Normal, RowPlusOne, RowAlignedPadding };
enum class TFillPadMode { Normal, InPlace, Expand };
enum class AtomicType : std::uint8_t { AtomicNone, AtomicAdd };
enum class CmpMode : std::uint8_t { EQ, NE, LT, LE, GT, GE };
enum class SaturationMode : std::uint8_t { ON, OFF };
enum class RoundMode : std::uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_ROUND,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_TRUNC,
  CAST_ODD
};
enum class MaskPattern : std::uint8_t { P0101 = 1, P1010, P0001, P0010, P0100, P1000, P1111 };
enum class DivAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class ExpAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class LogAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class PowAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class SqrtAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RsqrtAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RecipAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RemAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RemSAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class FmodAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class FmodSAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class GatherAxis : std::uint8_t { GATHER_ROW, GATHER_COL };
enum class ScatterAxis : std::uint8_t { SCATTER_ROW, SCATTER_COL };
enum class Coalesce : std::uint8_t { Row, Elem };
enum class GatherOOB : std::uint8_t { Undefined, Clamp, Wrap, Zero };
enum class ScatterAtomicOp : std::uint8_t { None, Add, Max, Min };
enum class ScatterOOB : std::uint8_t { Undefined, Skip, Clamp, Wrap };
enum class ScatterConflict : std::uint8_t { Last, Default };
enum class QuantType : std::uint8_t { MXFP8, MXFP4_E2M1, INT8_SYM, INT8_ASYM };
enum class AccPhase : std::uint8_t { Unspecified, Unknown = Unspecified, Partial = 2, Final };
enum class STPhase : std::uint8_t { Unspecified, Partial = 2, Final };
enum class ReluPreMode : std::uint8_t { NoRelu, NormalRelu };
enum class AccToVecMode : std::uint8_t { SingleModeVec0, SingleModeVec1, DualModeSplitM, DualModeSplitN };
enum class TInsertMode : std::uint8_t { SPLIT2 = 2, SPLIT4 };
enum class PrintFormat : std::uint8_t { Width8_Precision4, Width8_Precision2, Width10_Precision6 };

}  // namespace pto
