// The cube unit as a person writes for it: aliases, run-time shapes, events, a transpose by TRESHAPE, and the
// modes.
#include "host.hpp"
#include "tiles.hpp"

using namespace pto;

template <class T, int R, int C, BLayout Outer = BLayout::ColMajor, SLayout Inner = SLayout::RowMajor>
using Mat = Tile<TileType::Mat, T, R, C, Outer, R, C, Inner, 512>;

// c = a @ w.T + a @ w.T, for the first `rows` rows.
__global__ AICORE void twice(__gm__ half* c, __gm__ half* a, __gm__ half* w, int rows) {
  Mat<half, 32, 32> aMat;
  Mat<half, 48, 32> wMat;
  Mat<half, 32, 48, BLayout::RowMajor, SLayout::ColMajor> turned;
  TileLeftCompact<half, 32, 32, DYNAMIC, 32> left(rows);
  TileRight<half, 32, 48> right;
  TileAccCompact<float, 32, 48, DYNAMIC, 48> acc(rows);
  TASSIGN(aMat, 0);
  TASSIGN(wMat, 0x1000);
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(acc, 0);
  TRESHAPE(turned, wMat);
  Dense<half, 32, 32> aAll(a);
  Dense<half, 48, 32> wAll(w);
  GlobalTensor<half, Shape<1, 1, 1, DYNAMIC, 48>, Stride<1, 1, 1, 48, 1>> cAll(c, {rows});

  Event<Op::TLOAD, Op::TMOV_M2L> loaded;
  Event<Op::TMOV_M2R, Op::TMATMUL> fed;
  Event<Op::TMATMUL, Op::TSTORE_ACC> summed;
  TLOAD(aMat, aAll);
  loaded = TLOAD(wMat, wAll);
  TEXTRACT(left, aMat, 0, 0, loaded);
  fed = TMOV(right, turned);
  TMATMUL(acc, left, right, fed);
  pipe_barrier(PIPE_M);
  summed = TMATMUL_ACC(acc, acc, left, right);
  TSTORE(cAll, acc, summed);
}

// The first 16 x 8 elements of a's transpose, times those of b.
__global__ AICORE void crossed(__gm__ float* c, __gm__ float* a, __gm__ float* b, bool usesHf32) {
  Mat<float, 32, 16, BLayout::RowMajor, SLayout::ColMajor> aMat;
  Mat<float, 16, 16> bMat;
  TileLeftCompact<float, 32, 16, 32, 8> left;
  TileRight<float, 16, 16, 8, 16> right;
  TileAcc<float, 32, 16> acc;
  TASSIGN(aMat, 0);
  TASSIGN(bMat, 0x1000);
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(acc, 0);
  GlobalTensor<float, Shape<1, 1, 1, 32, 16>, Stride<1, 1, 1, 1, 32>, Layout::DN> aAll(a);
  Dense<float, 16, 16> bAll(b);
  Dense<float, 32, 16> cAll(c);
  left.SetKAligned(true);
  if (usesHf32) left.SetMadTF32Mode(RoundMode::CAST_RINT);
  TLOAD(aMat, aAll);
  TLOAD(bMat, bAll);
  pipe_barrier(PIPE_ALL);
  TEXTRACT(left, aMat, 0, 0);
  TMOV(right, bMat);
  pipe_barrier(PIPE_ALL);
  TMATMUL<AccPhase::Final>(acc, left, right);
  TSTORE<STPhase::Final>(cAll, acc);
  left.ResetMadMode();
}

int main() {
  host::Device device;
  host::Stream stream;
  std::vector<half> a(1024), w(1536);
  for (int i = 0; i < 1024; ++i) a[i] = half(i % 7 - 3);
  for (int i = 0; i < 1536; ++i) w[i] = half(i % 5 - 2);
  host::Buffer<half> aIn(a), wIn(w);
  for (const int rows : {3, 32}) {
    host::Buffer<half> out(rows * 48);
    twice<<<1, nullptr, stream.handle>>>(out.get(), aIn.get(), wIn.get(), rows);
    const std::vector<half> c = out.read(stream.handle);
    for (int i = 0; i < rows * 48; ++i) {
      float sum = 0;
      for (int k = 0; k < 32; ++k) sum += float(a[i / 48 * 32 + k]) * float(w[i % 48 * 32 + k]);
      EXPECT(float(c[i]) == 2 * sum);
    }
  }

  std::vector<float> corner(256);
  corner[0] = 1;
  host::Buffer<> ramp(host::ramp(512, 8192, 0.5)), pick(corner), out(512);
  for (const bool usesHf32 : {false, true}) {
    crossed<<<1, nullptr, stream.handle>>>(out.get(), ramp.get(), pick.get(), usesHf32);
    EXPECT(out.read(stream.handle)[17 * 16] == (usesHf32 ? 8200 : 8200.5));
  }
  return host::exitCode();
}
