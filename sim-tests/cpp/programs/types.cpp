// Headers, macros, scalars, enums, tiles and global tensors.
#include <pto/common/type.hpp>

// A host file may have its own `half`. The name would be ambiguous here if type.hpp defined one.
namespace own {
struct half {};
}  // namespace own
namespace user {
using namespace own;
static_assert(sizeof(half) == 1);
}  // namespace user
AICORE constexpr pto::RoundMode rounding() { return pto::RoundMode::CAST_RINT; }

#include <pto/common/debug.h>

#include <pto/common/constants.hpp>
#include <pto/common/pto_tile.hpp>
#include <pto/pto-inst.hpp>

#include "host.hpp"
#include "tiles.hpp"

#if !defined(__CCE_AICORE__) || !defined(__DAV_VEC__) || defined(__DAV_CUBE__) || defined(__CPU_SIM) || \
    defined(__COSTMODEL) || defined(PTO_RUN_MODE_NPU) || defined(__PTO_AUTO__)
#error "wrong target macros"
#endif

using namespace pto;
using std::is_same_v;

template <class... E>
constexpr bool countsFrom(uint64_t n, E... e) {
  return ((static_cast<uint64_t>(e) == n++ && !std::is_convertible_v<E, int>)&&...);
}
template <class... E>
constexpr bool precisions = (countsFrom(0, E::DEFAULT, E::HIGH_PRECISION) && ...);
template <size_t Bytes, class... T>
constexpr bool sized = ((sizeof(T) == Bytes && std::is_trivially_copyable_v<T>)&&...);

static_assert(is_same_v<half, float16_t> && is_same_v<half, __fp16> && is_same_v<float32_t, float>);
static_assert(!is_same_v<half, bfloat16_t> && !is_same_v<half, uint16_t> && sized<2, half, bfloat16_t>);
static_assert(sized<1, hifloat8_t, float8_e4m3_t, float8_e5m2_t, float8_e8m0_t, float4_e2m1x2_t,
                    float4_e1m2x2_t, int4b_t>);
constexpr half kTie = 2049;
constexpr bfloat16_t kBrainTie = 259.0;
constexpr float kWidened = kTie;
constexpr int kWhole = kBrainTie;
static_assert(kWidened == 2048.0f && kWhole == 260 && double(half(0.1f)) == 0.0999755859375);
static_assert(float(half(0x1p-24)) == 0x1p-24f && int(half(-2.75f)) == -2);

using TT = TileType;
using RM = RoundMode;
using MP = MaskPattern;
static_assert(countsFrom(0, TT::Vec, TT::Mat, TT::Left, TT::Right, TT::Acc, TT::Bias, TT::Scaling,
                         TT::ScaleLeft, TT::ScaleRight, TT::Ctrl));
static_assert(countsFrom(0, BLayout::RowMajor, BLayout::ColMajor));
static_assert(countsFrom(0, SLayout::NoneBox, SLayout::RowMajor, SLayout::ColMajor));
static_assert(countsFrom(0, Layout::ND, Layout::DN, Layout::NZ));
static_assert(countsFrom(0, PadValue::Null, PadValue::Zero, PadValue::Max, PadValue::Min));
static_assert(countsFrom(1ULL << 32, PadValue::CustomBase) && sizeof(PadValue) == 8);
static_assert(countsFrom(0, CompactMode::Null, CompactMode::Normal, CompactMode::RowPlusOne,
                         CompactMode::RowAlignedPadding));
static_assert(countsFrom(0, TFillPadMode::Normal, TFillPadMode::InPlace, TFillPadMode::Expand));
static_assert(countsFrom(0, AtomicType::AtomicNone, AtomicType::AtomicAdd));
static_assert(countsFrom(0, CmpMode::EQ, CmpMode::NE, CmpMode::LT, CmpMode::LE, CmpMode::GT, CmpMode::GE));
static_assert(countsFrom(0, SaturationMode::ON, SaturationMode::OFF));
static_assert(countsFrom(0, RM::CAST_NONE, rounding(), RM::CAST_ROUND, RM::CAST_FLOOR, RM::CAST_CEIL,
                         RM::CAST_TRUNC, RM::CAST_ODD));
static_assert(countsFrom(1, MP::P0101, MP::P1010, MP::P0001, MP::P0010, MP::P0100, MP::P1000, MP::P1111));
static_assert(
    precisions<DivAlgorithm, ExpAlgorithm, LogAlgorithm, PowAlgorithm, SqrtAlgorithm, RsqrtAlgorithm,
               RecipAlgorithm, RemAlgorithm, RemSAlgorithm, FmodAlgorithm, FmodSAlgorithm>);
static_assert(countsFrom(0, GatherAxis::GATHER_ROW, GatherAxis::GATHER_COL));
static_assert(countsFrom(0, ScatterAxis::SCATTER_ROW, ScatterAxis::SCATTER_COL));
static_assert(countsFrom(0, Coalesce::Row, Coalesce::Elem));
static_assert(countsFrom(0, GatherOOB::Undefined, GatherOOB::Clamp, GatherOOB::Wrap, GatherOOB::Zero));
static_assert(countsFrom(0, ScatterAtomicOp::None, ScatterAtomicOp::Add, ScatterAtomicOp::Max,
                         ScatterAtomicOp::Min));
static_assert(countsFrom(0, ScatterOOB::Undefined, ScatterOOB::Skip, ScatterOOB::Clamp, ScatterOOB::Wrap));
static_assert(countsFrom(0, ScatterConflict::Last, ScatterConflict::Default));
static_assert(countsFrom(0, QuantType::MXFP8, QuantType::MXFP4_E2M1, QuantType::INT8_SYM,
                         QuantType::INT8_ASYM));
static_assert(countsFrom(0, PrintFormat::Width8_Precision4, PrintFormat::Width8_Precision2,
                         PrintFormat::Width10_Precision6));

static_assert(DYNAMIC == -1 && BLOCK_BYTE_SIZE == 32 && BLOCK_SIZE == 32 && C0_SIZE_BYTE == 32);
static_assert(REPEAT_BYTE == 256 && FRACTAL_NZ_ROW == 16 && CUBE_BLOCK_SIZE == 512);
static_assert(TMP_UB_OFFSET == 184 * 1024 && TileConfig::fractalABSize == 512);
static_assert(GlobalTensorDim::DIM_0 == 0 && GlobalTensorDim::DIM_1 == 1 && GlobalTensorDim::DIM_2 == 2 &&
              GlobalTensorDim::DIM_3 == 3 && GlobalTensorDim::DIM_4 == 4);
static_assert(PTO_CEIL(33, 32) == 64 && PTO_CEIL(32, 32) == 32);
static_assert(uint64_t(PadValueCustom(-1.0f)) == 0x1BF800000 &&
              uint64_t(PadValueCustom(half(1))) == 0x100003C00);
static_assert(getCustomPadBits(PadValueCustom(bfloat16_t(1))) == 0x3F80);
static_assert(getCustomPadBits(PadValueCustom(int16_t(-2))) == 0xFFFE);

using Plain = Tile<TT::Vec, float, 4, 16>;
static_assert(Plain::Loc == TT::Vec && is_same_v<Plain::DType, float> && is_same_v<Plain::TileDType, float*>);
static_assert(Plain::Rows == 4 && Plain::Cols == 16 && Plain::Numel == 64 && Plain::ValidRow == 4);
static_assert(Plain::ValidCol == 16 && Plain::GetValidRow() == 4 && Plain::GetValidCol() == 16);
static_assert(Plain::BFractal == BLayout::RowMajor && Plain::isRowMajor && !Plain::isBoxedLayout);
static_assert(Plain::SFractal == SLayout::NoneBox && Plain::SFractalSize == 512 && Plain::RowStride == 16);
static_assert(Plain::PadVal == PadValue::Null && Plain::Compact == CompactMode::Null &&
              Plain::ColStride == 1);
using Boxed = Tile<TT::Acc, float, 32, 16, BLayout::ColMajor, -1, 8, SLayout::RowMajor, 1024, PadValue::Min,
                   CompactMode::Normal>;
static_assert(Boxed::Loc == TT::Acc && !Boxed::isRowMajor && Boxed::isBoxedLayout && Boxed::ValidRow == -1);
static_assert(Boxed::SFractalSize == 1024 && Boxed::PadVal == PadValue::Min && Boxed::RowStride == 1);
static_assert(Boxed::Compact == CompactMode::Normal && Boxed::ColStride == 32);
using Fixed = Dense<float, 4, 16>;
static_assert(is_tile_data_v<Plain> && !is_tile_data_v<Fixed> && !is_tile_data_v<int>);
static_assert(is_global_data_v<Fixed> && !is_global_data_v<Plain> && Fixed::layout == Layout::ND);
static_assert(is_same_v<Fixed::DType, float> && is_same_v<Fixed::Shape, Shape<1, 1, 1, 4, 16>>);
static_assert(is_same_v<Fixed::Stride, Stride<64, 64, 64, 16, 1>> && Fixed::staticShape[3] == 4);
static_assert(Fixed::staticStride[3] == 16 && Fixed::GetShape<4>() == 16 && Fixed::GetStride<0>() == 64);
static_assert(is_same_v<decltype(pto::Shape(1, 1, 1, 2, 3)), Shape<>>);
static_assert(is_same_v<decltype(pto::Stride(6, 6, 6, 3, 1)), Stride<-1, -1, -1, -1, -1>>);

using Five = std::vector<int64_t>;
template <class G>
PTO_INLINE bool describes(G g, const Five& shape, const Five& stride) {
  bool same = true;
  for (int d = 0; d < 5; ++d)
    same &= int64_t(g.GetShape(d)) == shape[d] && int64_t(g.GetStride(d)) == stride[d];
  return same;
}
template <Layout L, int R = -1, int C = -1>
using Matrix = GlobalTensor<float, TileShape2D<float, R, C, L>, BaseShape2D<float, R, C, L>, L>;

PTO_INTERNAL __aicore__ void tensors(__gm__ float __in__* p) {
  EXPECT(describes(GlobalTensor<float, Shape<>, Stride<>>(p), Five(5, 1), Five(5, 1)));
  using Mixed = GlobalTensor<float, Shape<1, -1, 1, -1, 8>, Stride<99, -1, 99, -1, 1>>;
  Mixed g(p, Mixed::Shape(2, 3), Mixed::Stride(7, 48, 7, 16, 7));
  EXPECT(g.data() == p && describes(g, {1, 2, 1, 3, 8}, {99, 48, 99, 16, 1}));
  g.SetShape<1, 3>(4, 5);
  g.SetStride<GlobalTensorDim::DIM_3>(8);
  EXPECT(describes(g, {1, 4, 1, 5, 8}, {99, 48, 99, 8, 1}));
  EXPECT(describes(Matrix<Layout::ND, 4, 16>(p), {1, 1, 1, 4, 16}, {64, 64, 64, 16, 1}));
  EXPECT(describes(Matrix<Layout::DN>(p, {8, 3}, {8, 3}), {1, 1, 1, 8, 3}, {24, 24, 24, 1, 8}));
  EXPECT(describes(Matrix<Layout::NZ, 32, 24>(p), {1, 3, 2, 16, 8}, {768, 256, 128, 8, 1}));
  EXPECT(describes(Matrix<Layout::NZ>(p, {32, 24}, {32, 24}), {1, 3, 2, 16, 8}, {768, 256, 128, 8, 1}));
}

PTO_INST __tf__ uint64_t addressOf(__ubuf__ float* p) { return reinterpret_cast<uint64_t>(p); }

__global__ AICORE void tiles(__gm__ float __out__* out, __gm__ float __in__* in) {
  tensors(in);
#ifndef _DEBUG
  PTO_ASSERT(false, "inactive");
#endif
  Vec<float, 4, 16, -1, 5> rows(3);
  Vec<float, 4, 16, 2, -1> cols(7);
  EXPECT(rows.GetValidRow() == 3 && rows.GetValidCol() == 5 && cols.GetValidCol() == 7);
  rows.SetValidRow(1);
  cols.SetValidCol(9);
  EXPECT(rows.GetValidRow() == 1 && cols.GetValidRow() == 2 && cols.GetValidCol() == 9);
  {
    Plain gone;
    Fixed source(in);
    TASSIGN(gone, 0x400);
    TLOAD(gone, source);
  }
  Vec<float, 4, 16, -1, -1> later;
  later.SetValidShape(2, 3);
  TASSIGN(later, 0x400);
  auto copy = later;
  EXPECT(holds(copy, {17, 18}, 17));
  copy.SetValue(1, -1.0f);
  copy.SetValidShape(1, 1);
  TASSIGN(copy, addressOf(later.data()) + 64);
  EXPECT(holds(copy, {16}) && addressOf(later.data()) == 0x400 && later.GetValidRow() == 2);
  // The strides of dimensions of size 1 mean nothing.
  GlobalTensor<float, Shape<>, Stride<>> window(out, pto::Shape(1, 1, 1, 2, 3),
                                                pto::Stride(0, 7, 99999, 4, 1));
  TSTORE(window, later);
}

int main() {
  host::Device device;
  host::Stream stream;
  host::Buffer<> in(host::ramp(64)), out(8);
  tiles<<<1, nullptr, stream.handle>>>(out.get(), in.get());
  EXPECT(out.read(stream.handle) == std::vector<float>{0, -1, 2, 0, 16, 17, 18, 0});
  return host::exitCode();
}
