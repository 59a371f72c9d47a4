// MX matmuls with each layout of operands and scales. test_mx_cpp.py calls them.
#include <pto/pto-inst.hpp>

using namespace pto;

namespace {

constexpr int m = 40;
constexpr int k = 256;
constexpr int n = 64;
constexpr int groups = k / 32;

enum class Placed { by_hand, by_call, not_at_all, wrongly };

template <typename T, int rows, int cols, Layout layout>
using Matrix =
    GlobalTensor<T, TileShape2D<T, rows, cols, layout>, BaseShape2D<T, rows, cols, layout>, layout>;
template <typename T, int rows, int cols, Layout layout, int valid_rows = rows>
using Mat = Tile<TileType::Mat, T, rows, cols, layout == Layout::ND ? BLayout::ColMajor : BLayout::RowMajor,
                 valid_rows, cols, layout == Layout::ND ? SLayout::RowMajor : SLayout::ColMajor>;
using Scale = float8_e8m0_t;

/// In two steps along K.
template <typename A, typename B, Layout a_layout, Layout b_layout, Layout sa_layout, Layout sb_layout,
          Placed placed>
AICORE void multiply(void* a, void* sa, void* b, void* sb, float* c) {
  constexpr int lines = sa_layout == Layout::MX_A_ZZ ? 48 : m;
  Mat<A, 64, k, a_layout, m> a_mat;
  Mat<B, k, n, b_layout> b_mat;
  Tile<TileType::Mat, Scale, 48, groups, BLayout::RowMajor, lines, groups, SLayout::RowMajor, 32> sa_mat;
  Tile<TileType::Mat, Scale, groups, n, BLayout::ColMajor, groups, n, SLayout::ColMajor, 32> sb_mat;
  TileLeftCompact<A, 64, k / 2, m, k / 2> left;
  TileRight<B, k / 2, n> right;
  TileLeftScaleCompact<Scale, 48, groups / 2, m, groups / 2> left_scales;
  TileRightScale<Scale, groups / 2, n> right_scales;
  TileAcc<float, 48, n, m, n> acc;
  TASSIGN(a_mat, 0);
  TASSIGN(b_mat, 0x10000);
  TASSIGN(sa_mat, 0x20000);
  TASSIGN(sb_mat, 0x21000);
  TASSIGN(left, 0x2000);
  TASSIGN(right, 0x4000);
  TASSIGN(acc, 0);
  if (placed == Placed::by_hand || placed == Placed::wrongly) {
    TASSIGN(left_scales, placed == Placed::wrongly ? 0 : GetScaleAddr(left.data()));
    TASSIGN(right_scales, GetScaleAddr(right.data()));
  }
  Matrix<A, m, k, a_layout> a_view(static_cast<A*>(a));
  Matrix<B, k, n, b_layout> b_view(static_cast<B*>(b));
  Matrix<Scale, lines, groups, sa_layout> sa_view(static_cast<Scale*>(sa));
  Matrix<Scale, groups, n, sb_layout> sb_view(static_cast<Scale*>(sb));
  Matrix<float, m, n, Layout::ND> c_view(c);
  TLOAD(a_mat, a_view);
  TLOAD(b_mat, b_view);
  TLOAD(sa_mat, sa_view);
  TLOAD(sb_mat, sb_view);
  for (int step = 0; step < 2; ++step) {
    pipe_barrier(PIPE_ALL);
    TEXTRACT(left, a_mat, 0, step * k / 2);
    TEXTRACT(right, b_mat, step * k / 2, 0);
    TEXTRACT(left_scales, sa_mat, 0, step * groups / 2);
    TEXTRACT(right_scales, sb_mat, step * groups / 2, 0);
    if (placed == Placed::by_call) TGET_SCALE_ADDR(left_scales, left), TGET_SCALE_ADDR(right_scales, right);
    pipe_barrier(PIPE_ALL);
    step == 0 ? TMATMUL_MX(acc, left, left_scales, right, right_scales)
              : TMATMUL_MX(acc, acc, left, left_scales, right, right_scales);
  }
  pipe_barrier(PIPE_ALL);
  TSTORE(c_view, acc);
}

}  // namespace

extern "C" __global__ AICORE void scaled(int variant, void* a, void* sa, void* b, void* sb, float* c) {
  using L = Layout;
  using E2 = float4_e2m1x2_t;
  using E4 = float8_e4m3_t;
  constexpr void (*variants[])(void*, void*, void*, void*, float*) = {
      multiply<E4, float8_e5m2_t, L::ND, L::ND, L::MX_A_ND, L::MX_B_ND, Placed::by_hand>,
      multiply<E2, E2, L::ND, L::DN, L::MX_A_ZZ, L::MX_B_NN, Placed::by_call>,
      multiply<E2, float4_e1m2x2_t, L::DN, L::ND, L::MX_A_DN, L::MX_B_DN, Placed::not_at_all>,
      multiply<E4, E4, L::ND, L::DN, L::MX_A_ND, L::MX_B_ND, Placed::wrongly>};
  variants[variant](a, sa, b, sb, c);
}

extern "C" void call(int variant, void* a, void* sa, void* b, void* sb, float* c) {
  scaled<<<1>>>(variant, a, sa, b, sb, c);
}
