// The largest value of each column of a 16x256 matrix, and its row. PTO IR has no form that gives both.
#include <pto/pto-inst.hpp>

using namespace pto;

constexpr int rows = 16;
constexpr int cols = 256;

template <typename T, int R>
using Matrix = GlobalTensor<T, Shape<1, 1, 1, R, cols>, Stride<R * cols, R * cols, R * cols, cols, 1>>;

__global__ AICORE void columnArgmax(__gm__ float* values, __gm__ int32_t* indices, __gm__ float* matrix) {
  Tile<TileType::Vec, float, rows, cols> src;
  Tile<TileType::Vec, float, 1, cols> val;
  Tile<TileType::Vec, int32_t, 1, cols> idx;
  Tile<TileType::Vec, float, 1, cols> tmp;
  TASSIGN(src, 0x0000);
  TASSIGN(val, 0x4000);
  TASSIGN(idx, 0x4400);
  TASSIGN(tmp, 0x4800);
  Matrix<float, rows> input(matrix);
  Matrix<float, 1> valueRow(values);
  Matrix<int32_t, 1> indexRow(indices);

  TLOAD(src, input);
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  TCOLARGMAX(val, idx, src, tmp);
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  TSTORE(valueRow, val);
  TSTORE(indexRow, idx);
}

void launchColumnArgmax(float* values, int32_t* indices, float* matrix, void* stream) {
  columnArgmax<<<1, nullptr, stream>>>(values, indices, matrix);
}
