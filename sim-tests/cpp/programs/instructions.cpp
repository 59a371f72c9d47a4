// The instructions' argument orders, with template arguments spelled out and deduced.
#include "host.hpp"
#include "tiles.hpp"

using namespace pto;
using F = Vec<float, 1, 8>;
using I = Vec<int32_t, 1, 8>;
using Tmp = Vec<float, 4, 64>;

__global__ AICORE void transfers(__gm__ float* out, __gm__ float* in) {
  using G = Dense<float, 1, 8>;
  F a;
  G source, target(out);
  static_assert(std::is_void_v<decltype(TASSIGN(a, 0))>);
  static_assert(std::is_same_v<decltype(TLOAD(a, source)), RecordEvent> && std::is_empty_v<RecordEvent>);
  TASSIGN(a, uint8_t{32});
  TASSIGN<0x100>(a);
  TASSIGN(source, in + 8);
  TLOAD<F, G>(a, source);
  EXPECT(holds(a, {8, 9}) && reinterpret_cast<uint64_t>(a.data()) == 0x100);
  TSTORE<F, G>(target, a);
  pipe_barrier(PIPE_MTE3);
  TSTORE<F, G, AtomicType::AtomicAdd>(target, a);
  // A custom pad fills the rest of the last block.
  Vec<float, 1, 8, 1, 3, PadValueCustom(-1.5f)> padded;
  Dense<float, 1, 3> three(in);
  TASSIGN(padded, int64_t{0x200});
  TLOAD(padded, three);
  EXPECT(holds(padded, {0, 1, 2, -1.5, -1.5, -1.5, -1.5, -1.5}));
}

__global__ AICORE void reductions() {
  using S = Vec<float, 4, 8>;
  using RowF = Column<float, 8, 4>;
  using RowI = Column<int32_t, 8, 4>;
  S s;
  F v, a, b;
  I i, ai, bi;
  RowF rv;
  RowI ri;
  Tmp t;
  place(s, v, a, b, i, ai, bi, rv, ri, t);
  put(s, {0,  5,  10, 15, 20, 25, 30, 3,  8,  13, 18, 23, 28, 1,  6,  11,
          16, 21, 26, 31, 4,  9,  14, 19, 24, 29, 2,  7,  12, 17, 22, 27});
  TCOLARGMAX<I, S, Tmp>(i, s, t);
  EXPECT(holds(i, {3, 3, 2, 2, 1, 0, 0, 3}));
  TCOLARGMIN(v, i, s, t);
  EXPECT(holds(v, {0, 5, 2, 7}) && holds(i, {0, 0, 3, 3, 2, 1, 1, 0}));
  TCOLARGMAX<F, I, S, Tmp>(v, i, s, t);
  EXPECT(holds(v, {24, 29, 26, 31}) && holds(i, {3, 3, 2, 2}));
  TROWARGMAX<RowI, S, Tmp>(ri, s, t);
  EXPECT(holds(ri, {6, 4, 3, 1}));
  TROWARGMIN(rv, ri, s, t);
  EXPECT(holds(rv, {0, 1, 4, 2}) && holds(ri, {0, 5, 4, 2}));
  TROWMAX<RowF, S, Tmp>(rv, s, t);
  EXPECT(holds(rv, {30, 28, 31, 29}));
  TCOLMIN(v, s);
  EXPECT(holds(v, {0, 5, 2, 7, 4, 1, 6, 3}));
  TCOLMAX<F, S>(v, s);
  EXPECT(holds(v, {24, 29, 26, 31, 28, 25, 30, 27}));
  put(a, {1, 9});
  put(b, {5, 2});
  put(ai, {10, 11});
  put(bi, {20, 21});
  TPARTARGMAX<F, F, F, I, I, I>(v, a, b, i, ai, bi);
  EXPECT(holds(v, {5, 9}) && holds(i, {20, 11}));
  TPARTARGMIN(v, a, b, i, ai, bi);
  EXPECT(holds(v, {1, 2}) && holds(i, {10, 21}));
}

__global__ AICORE void lanes() {
  F d, a, b;
  I n, m;
  Tmp t;
  Vec<int32_t, 1, 8> it;
  Vec<uint8_t, 1, 32, 1, 1> mask;
  place(d, a, b, n, m, it, mask, t);
  put(a, {1, 4, 16, 64, 1, 1, 1, 1});
  put(b, {2, 2, 5, 7, 2, 2, 2, 2});
  TMAX<F, F, F>(d, a, b);
  EXPECT(holds(d, {2, 4, 16}));
  TMOV<F, F>(d, b);
  EXPECT(holds(d, {2, 2, 5}));
  TEXPANDS<I>(n, 3.75f);
  EXPECT(holds(n, {3, 3}));
  TADDS<I, I>(m, n, 1.5f);
  EXPECT(holds(m, {4, 4}));
  TPOWS<PowAlgorithm::DEFAULT, I, I, I>(m, n, 2, it);
  EXPECT(holds(m, {9, 9}));
  TPOW<PowAlgorithm::DEFAULT>(m, n, n, it);
  EXPECT(holds(m, {27, 27}));
  TDIV<DivAlgorithm::HIGH_PRECISION, F, F, F>(d, a, b);
  EXPECT(holds(d, {0.5, 2, 3.2}, 0, 1e-5));
  TDIVS(d, 8.0f, a);
  EXPECT(holds(d, {8, 2, 0.5}, 0, 1e-5));
  TCOLEXPANDDIV<DivAlgorithm::DEFAULT, F, F, F>(d, b, a);
  EXPECT(holds(d, {2, 0.5}, 0, 1e-5));
  TFMOD<FmodAlgorithm::DEFAULT, F, F, F>(d, a, b);
  EXPECT(holds(d, {1, 1}, 2));
  TSQRT<SqrtAlgorithm::DEFAULT, F, F>(d, a);
  EXPECT(holds(d, {1, 2, 4, 8}, 0, 1e-5));
  TRECIP<RecipAlgorithm::DEFAULT>(d, a);
  EXPECT(holds(d, {1, 0.25}, 0, 1e-5));
  TEXP<ExpAlgorithm::DEFAULT, F, F>(d, a);
  EXPECT(holds(d, {2.718282}, 0, 1e-5));
  TLOG<LogAlgorithm::DEFAULT, F, F>(d, a);
  EXPECT(holds(d, {0, 1.386294}, 0, 1e-5));
  put(mask, {5});
  TSELS(d, mask, a, t, -1.0f);
  EXPECT(holds(d, {1, -1, 16, -1}));
  put(a, {2.5, -2.5, 3.5});
  TCVT<true, I, F>(n, a, RoundMode::CAST_ROUND);
  EXPECT(holds(n, {3, -3, 4}));
  TCVT(n, a, RoundMode::CAST_RINT, SaturationMode::ON);
  EXPECT(holds(n, {2, -2, 4}));
  TCI<I, int32_t, 1>(n, 5);
  EXPECT(holds(n, {5, 4, 3}));
  TTRI<I, 1>(n, 2);
  EXPECT(holds(n, {0, 0, 1, 1}));
  TPRINT<PrintFormat::Width8_Precision2, I>(n);
}

__global__ AICORE void pads() {
  using S = Vec<int32_t, 1, 16, 1, 3>;
  using D = Vec<int32_t, 1, 16, 1, 16, PadValueCustom(-7)>;
  S s;
  D d;
  Vec<int32_t, 2, 32, 2, 32, PadValue::Zero> large;
  Vec<int32_t, 1, 16, 1, 16, PadValue::Max> same;
  place(s, d, large);
  put(s, {1, 2, 3, 4});
  TFILLPAD<TFillPadMode::Normal, D, S>(d, s);
  EXPECT(holds(d, {1, 2, 3, -7}) && holds(d, {-7}, 15));
  TFILLPAD_EXPAND(large, s);
  EXPECT(holds(large, {1, 2, 3, 0}) && holds(large, {0}, 63));
  TRESHAPE(same, s);
  TFILLPAD_INPLACE(same, s);
  EXPECT(holds(s, {1, 2, 3, 2147483647}));
}

int main(int argc, char** argv) {
  host::Device device;
  host::Stream stream;
  aclrtStream s = stream.handle;
  host::Buffer<> in(host::ramp(16)), sums(8);
  if (host::wants(argc, argv, "transfers")) {
    transfers<<<1, nullptr, s>>>(sums.get(), in.get());
    EXPECT(sums.read(s) == host::ramp(8, 16, 2));
  }
  if (host::wants(argc, argv, "reductions")) reductions<<<1, nullptr, s>>>();
  if (host::wants(argc, argv, "lanes")) lanes<<<1, nullptr, s>>>();
  if (host::wants(argc, argv, "pads")) pads<<<1, nullptr, s>>>();
  EXPECT(aclrtSynchronizeStream(s) == ACL_SUCCESS);
  return host::exitCode();
}
