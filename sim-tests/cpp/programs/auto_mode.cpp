// Compiled with --cce-pto-auto-enable: the compiler places the tiles and synchronises.
#include "host.hpp"
#include "tiles.hpp"

#ifndef __PTO_AUTO__
#error "compile with --cce-pto-auto-enable"
#endif

using namespace pto;
using T = Vec<float, 4, 16>;
using G = Dense<float, 4, 16>;

// Addresses and events mean nothing: taken at their word, these would overlap and hang.
__global__ AICORE void ignored(__gm__ float* out, __gm__ float* in) {
  T a, b, c;
  G source, target(out);
  TASSIGN(source, in);
  TASSIGN(a, 0);
  TASSIGN(b, 0);
  TASSIGN<0>(c);
  Event<Op::TLOAD, Op::TADDS> neverSet;
  Event<Op::TADD, Op::TSTORE_VEC> neverWaited;
  TLOAD(a, source);
  TASSIGN(a, 0x1000);
  TADDS(b, a, 1, neverSet);
  TSYNC(neverSet);
  PtoSetWaitFlag<PIPE_V, PIPE_MTE3>(EVENT_ID1, EVENT_ID2);
  neverWaited = TADD(c, a, b);
  TSTORE(target, c);
}

// A raw flag remains, but is not all that the kernel needs.
__global__ AICORE void rawFlag(__gm__ float* out, __gm__ float* in) {
  T a, b;
  G source(in), target(out);
  TLOAD(a, source);
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  TADD(b, a, a);
  TADDS(b, b, a.GetValue(1));
  TSTORE(target, b);
}

__global__ AICORE void aliases(__gm__ float* out, __gm__ float* in) {
  T a;
  Vec<float, 1, 64> flat;
  Vec<float, 2, 16> top, bottom;
  G source(in), target(out);
  TRESHAPE(flat, a);
  TSUBVIEW(top, a, 0, 0);
  TSUBVIEW(bottom, a, 2, 0);
  TLOAD(a, source);
  TMULS(flat, flat, 2);
  TADDS(top, top, 1);
  TADDS(bottom, top, 64);
  TSTORE(target, a);
}

// The passes declare 3 MiB of tiles in all, while `total` stays live.
__global__ AICORE void manyPasses(__gm__ float* out, __gm__ float* in) {
  using Large = Vec<float, 64, 64>;
  Dense<float, 64, 64> source(in), target(out);
  Large total;
  TEXPANDS(total, 0);
  for (int pass = 0; pass < 64; ++pass) {
    Large loaded, shifted, doubled;
    TLOAD(loaded, source);
    TADDS(shifted, loaded, pass);
    TADD(doubled, shifted, shifted);
    TADD(total, total, doubled);
  }
  TSTORE(target, total);
}

int main(int argc, char** argv) {
  host::Device device;
  host::Stream stream;
  auto run = [&](const char* name, void (*kernel)(float*, float*), const std::vector<float>& want) {
    if (!host::wants(argc, argv, name)) return;
    host::Buffer<> in(host::ramp(want.size())), out(want.size());
    kernel<<<1, nullptr, stream.handle>>>(out.get(), in.get());
    host::expect(out.read(stream.handle) == want, name, __FILE__, __LINE__);
  };
  run("ignored", ignored, host::ramp(64, 1, 2));
  run("raw-flag", rawFlag, host::ramp(64, 1, 2));
  run("aliases", aliases, host::ramp(64, 1, 2));
  run("many-passes", manyPasses, host::ramp(64 * 64, 63 * 64, 2 * 64));
  return host::exitCode();
}
