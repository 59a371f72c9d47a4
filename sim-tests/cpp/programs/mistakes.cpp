// One faulty kernel for each name given as argv[1]. A trailing comment on the line at fault gives that
// name, the diagnostic's id, the exit code and the profile.
#include "host.hpp"
#include "tiles.hpp"

using namespace pto;
using T = Vec<float, 1, 64>;
using G = Dense<float, 1, 64>;

// Places the tile at 0 and loads it, ordered against every pipe.
template <class TileT>
AICORE void load(TileT& tile, __gm__ float* p) {
  G source(p);
  TASSIGN(tile, 0);
  TLOAD(tile, source);
  pipe_barrier(PIPE_ALL);
}

__global__ AICORE void noFlag(__gm__ float*, __gm__ float* in) {
  T a, b;
  G source(in);
  place(a, b);
  TLOAD(a, source);
  TADDS(b, a, 1);  // finding no-flag sync-race 1 a5
}

__global__ AICORE void noBarrier(__gm__ float*, __gm__ float* in) {
  T a, b;
  place(a, b);
  load(a, in);
  TADDS(b, a, 1);
  TADDS(b, b, 1);  // finding no-barrier sync-race 1 a2a3
}

__global__ AICORE void smallTmp(__gm__ float*, __gm__ float*) {
  Vec<float, 4, 64> src;
  Vec<int32_t, 1, 64> index;
  Vec<float, 1, 8> tmp;
  place(src, index, tmp);
  generate(src, [](int i) { return i; });
  TCOLARGMAX(index, src, tmp);  // finding small-tmp tmp-overrun 0 a2a3
  EXPECT(holds(index, {3, 3}));
}

__global__ AICORE void pastBuffer(__gm__ float* out, __gm__ float* in) {
  T a;
  G target(out + 8);
  load(a, in);
  TSTORE(target, a);  // finding past-buffer out-of-range 2 a5
}

__global__ AICORE void noAddress(__gm__ float*, __gm__ float* in) {
  T a;
  G source(in);
  TLOAD(a, source);  // finding no-address illegal-operand 2 a5
}

__global__ AICORE void unwritten(__gm__ float* out, __gm__ float* in) {
  T a, b, c;
  G target(out);
  place(a, b, c);
  load(a, in);
  TADD(c, a, b);  // finding unwritten uninit-read 1 a5
  pipe_barrier(PIPE_ALL);
  TSTORE(target, c);
}

__global__ AICORE void neverWaited(__gm__ float*, __gm__ float* in) {
  T a;
  G source(in);
  place(a);
  Event<Op::TLOAD, Op::TADD> loaded;
  loaded = TLOAD(a, source);  // finding never-waited flag-left-set 0 a5
}

__global__ AICORE void neverSet(__gm__ float*, __gm__ float*) {
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1);  // finding never-set sync-deadlock 1 a2a3
}

__global__ AICORE void badType(__gm__ float*, __gm__ float*) {
  Vec<uint16_t, 1, 16> a, b;
  place(a, b);
  put(a, {1});
  TMAX(b, a, a);  // finding bad-type illegal-operand 2 a2a3
}

__global__ AICORE void sameBytes(__gm__ float* out, __gm__ float* in) {
  T a;
  G target(out);
  load(a, in);
  TSTORE(target, a);  // finding same-bytes sync-race 1 a5
}

__global__ AICORE void cubeTile(__gm__ float*, __gm__ float* in) {
  G source(in);
  // One line, since any of the three statements may be refused.
  // clang-format off
  Tile<TileType::Mat, float, 1, 64> m; TASSIGN(m, 0); TLOAD(m, source);  // finding cube-tile unsupported 2 kirin9030
  // clang-format on
}

__global__ AICORE void dereference(__gm__ float* out, __gm__ float*) {
  T a;
  TASSIGN(a, 0x100);
  put(a, {1});
  out[0] = *a.data();  // finding dereference unsupported 2 a5
}

__global__ AICORE void otherMask(__gm__ float*, __gm__ float*) {
  set_mask_norm();
  set_vector_mask(0, 0xFF);  // finding other-mask unsupported 2 a2a3
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*kernel)(float*, float*);
    int blocks;
  } mistakes[] = {
      {"no-flag", noFlag, 1},           {"no-barrier", noBarrier, 1}, {"small-tmp", smallTmp, 1},
      {"past-buffer", pastBuffer, 1},   {"no-address", noAddress, 1}, {"unwritten", unwritten, 1},
      {"never-waited", neverWaited, 1}, {"never-set", neverSet, 1},   {"bad-type", badType, 1},
      {"same-bytes", sameBytes, 2},     {"cube-tile", cubeTile, 1},   {"dereference", dereference, 1},
      {"other-mask", otherMask, 1},
  };
  if (argc < 2) return 0;
  host::Device device;
  host::Stream stream;
  host::Buffer<> in(host::ramp(64)), out(64);
  bool known = false;
  for (const auto& [name, kernel, blocks] : mistakes) {
    if (!host::wants(argc, argv, name)) continue;
    known = true;
    auto* const entry = kernel;
    const int count = blocks;
    entry<<<count, nullptr, stream.handle>>>(out.get(), in.get());
    aclrtSynchronizeStream(stream.handle);
  }
  EXPECT(known);
  return host::exitCode();
}
