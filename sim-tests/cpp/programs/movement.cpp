// The instructions that reshape, gather, scatter, sort and quantise.
#include "host.hpp"
#include "tiles.hpp"

using namespace pto;
using F = Vec<float, 1, 8>;
using I = Vec<int32_t, 1, 8>;

__global__ AICORE void moves() {
  using S = Vec<float, 2, 16>;
  using Wide = Vec<float, 1, 16>;
  using Narrow = Vec<float, 1, 16, 1, 8>;
  S s;
  Wide w;
  F f;
  Vec<float, 4, 8> reshaped;
  Narrow window;
  place(s, w, f);
  generate(s, [](int i) { return i; });
  TRESHAPE<decltype(reshaped), S>(reshaped, s);
  TCOLMAX(f, reshaped);
  EXPECT(holds(f, {24, 25}));
  TSUBVIEW<Narrow, S>(window, s, 1, 8);
  TADDS(f, window, 100);
  EXPECT(holds(f, {124, 125}) && reinterpret_cast<uint64_t>(window.data()) == 96);
  TEXTRACT(f, s);
  EXPECT(holds(f, {0, 1}));
  TEXTRACT(f, s, 1, 0);
  EXPECT(holds(f, {16, 17}));
  TSCATTER<MaskPattern::P1010, ScatterAxis::SCATTER_ROW, Wide, F>(w, f);
  EXPECT(holds(w, {0, 16, 0, 17}));
  TGATHER<Wide, S, MaskPattern::P0101>(w, s);
  EXPECT(holds(w, {0, 2, 4}) && holds(w, {30}, 15));
}

__global__ AICORE void searches() {
  using S = Vec<float, 1, 64>;
  using D = Vec<int32_t, 1, 64>;
  using One = Vec<int32_t, 1, 8, 1, 1>;
  using Bytes = Vec<uint8_t, 1, 256>;
  using List = Vec<float, 1, 8, 1, 4>;
  S s, t;
  D d;
  One k, count;
  Bytes bytes;
  List a, b;
  F merged;
  place(s, t, d, k, count, a, b, merged, bytes);
  generate(s, [](int i) { return i; });
  put(k, {61});
  TGATHER<D, S, One, One, Bytes, CmpMode::GT>(d, s, k, count, bytes, 100);
  EXPECT(holds(d, {162, 163}) && holds(count, {host::onA5() ? 8.0 : 2.0}));
  put(a, {9, 0, 5, 1});
  put(b, {7, 2, 4, 3});
  MrgSortExecutedNumList taken{};
  TMRGSORT<F, S, List, List, false>(merged, taken, t, a, b);
  EXPECT(holds(merged, {9, 0, 7, 2, 5, 1, 4, 3}));
  TMRGSORT<F, S, List, List, true>(merged, taken, t, a, b);
  EXPECT(taken.mrgSortList0 == 2 && taken.mrgSortList1 == 1 && taken.mrgSortList2 + taken.mrgSortList3 == 0);
}

__global__ AICORE void quantise() {
  using S = Vec<float, 8, 32>;
  using Q = Vec<int8_t, 8, 32>;
  S s, t;
  Q q;
  Column<float, 8> scale;
  place(s, t, q, scale);
  put(s, {2, 5, 600});
  put(scale, {0.5});
  TQUANT<QuantType::INT8_SYM, Q, S, Column<float, 8>>(q, s, scale, t);
  EXPECT(holds(q, {1, 2, 127}));
}

__global__ AICORE void tables(__gm__ float* out, __gm__ float* in) {
  using G = Dense<float, 1, 8>;
  G source(in), target(out);
  F f;
  I i;
  place(f, i);
  put(i, {7, 6, 5, 4, 3, 2, 1, 0});
  MGATHER<Coalesce::Elem>(f, source, i);
  EXPECT(holds(f, {7, 6, 5}));
  put(i, {99, 6, 5, 4, 3, 2, 1, 0});
  MGATHER<Coalesce::Elem, GatherOOB::Zero, F, G, I>(f, source, i);
  EXPECT(holds(f, {0, 6, 5}));
  put(f, {-1, 16, 15, 14, 13, 12, 11, 10});
  MSCATTER<Coalesce::Elem, ScatterAtomicOp::None, ScatterOOB::Skip>(target, f, i);
}

int main(int argc, char** argv) {
  host::Device device;
  host::Stream stream;
  aclrtStream s = stream.handle;
  host::Buffer<> in(host::ramp(16)), table(8);
  if (host::wants(argc, argv, "tables")) {
    tables<<<1, nullptr, s>>>(table.get(), in.get());
    EXPECT(table.read(s) == std::vector<float>{10, 11, 12, 13, 14, 15, 16, 0});
  }
  if (host::wants(argc, argv, "moves")) moves<<<1, nullptr, s>>>();
  if (host::wants(argc, argv, "searches")) searches<<<1, nullptr, s>>>();
  if (host::wants(argc, argv, "quantise")) quantise<<<1, nullptr, s>>>();
  EXPECT(aclrtSynchronizeStream(s) == ACL_SUCCESS);
  return host::exitCode();
}
