// Ways to start a kernel, right and wrong. argv[1] names one.
typedef struct {  // NOLINT(modernize-use-using): files for a2a3 say this.
  unsigned char v;
} hifloat8_t;

#include <functional>
#include <map>
#include <string>

#include "host.hpp"
#include "tiles.hpp"

using namespace pto;

static_assert(__NPU_ARCH__ == 2201, "compile for a2a3");

__global__ AICORE void twice(__gm__ float* p, int offset, bool waits) {
  Vec<float, 1, 16> tile;
  Dense<float, 1, 16> memory(p + offset + 16 * block_idx);
  place(tile);
  TLOAD(tile, memory);
  if (waits) PtoSetWaitFlag<PIPE_MTE2, PIPE_V>();
  TADD(tile, tile, tile);
  PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
  TSTORE(memory, tile);
}

__global__ AICORE void illegal() {
  Vec<uint16_t, 1, 16> tile;
  place(tile);
  for (int i = 0; i < 3; ++i) TMAX(tile, tile, tile);
}

__global__ AICORE void padded(__gm__ float* p) {
  Vec<float, 1, 8, 1, 3, PadValueCustom(-1.0F)> part;
  Vec<float, 1, 8> whole;
  Dense<float, 1, 3> source(p);
  Dense<int32_t, 1, 8> target(reinterpret_cast<__gm__ int32_t*>(p + 8));
  TASSIGN(part, 0);
  TRESHAPE(whole, part);
  TLOAD(part, source);
  pipe_barrier(PIPE_ALL);
  TSTORE(target, whole);
}

__global__ AICORE void halves(volatile __gm__ half* p) {
  half a = *p;
  const half b = 2048;
  p[1] = std::max(block_idx == 0 ? a + b : -a, b * a);
  EXPECT(++a == 2 && static_cast<float>(p[1]) == 2048);
}

__global__ AICORE void idleTmp() {
  Vec<float, 8, 8> src, tmp;
  Column<float, 8> dst;
  place(src, dst);
  TASSIGN(tmp, 0x100004);
  put(src, {1, 3});
  TROWMAX(dst, src, tmp);
  EXPECT(holds(dst, {3, 0}));
}

// Each pass but the first reads what the one before it wrote.
__global__ AICORE void longChain(int passes) {
  Vec<float, 16, 64> a, b;
  place(a, b);
  TEXPANDS(a, 1);
  for (int pass = 0; pass < passes; ++pass) {
    if (pass == 0) pipe_barrier(PIPE_V);
    TADDS(b, a, 1);
    TMULS(b, b, 2);
  }
}

__global__ AICORE void shortTail(__gm__ float* p, int rest) {
  Vec<float, 1, 64, 1, DYNAMIC> tile(rest);
  Dense<float, 1, 64> last(p + 64 - rest);
  place(tile);
  TLOAD(tile, last);
  pipe_barrier(PIPE_ALL);
  TNEG(tile, tile);
  pipe_barrier(PIPE_ALL);
  TSTORE(last, tile);
}

__global__ AICORE void storesStale(__gm__ float* p) {
  Vec<float, 1, 16> tile;
  Dense<float, 1, 16> memory(p);
  place(tile);
  TSTORE(memory, tile);
}

struct Arguments {
  float* p;
};

__global__ AICORE void throughStruct(Arguments arguments) { arguments.p[2] = -1; }

__global__ AICORE void strays(__gm__ float* p, void* /*unused*/) { twice(p, 1 << 10, true); }

__global__ AICORE void asserts() { PTO_ASSERT(block_num > 1, "never"); }

__global__ AICORE void multiplies() {
  Vec<float, 16, 16> tile;
  TMATMUL(tile, tile, tile);
  THISTOGRAM<true>(tile, tile, tile);
  TQUANT<QuantType::MXFP8>(tile, tile, &tile, &tile, &tile);
}

int main(int /*argc*/, char** argv) {
  std::vector<float> own = host::ramp(16);
  host::Buffer<> device(host::ramp(64));
  float* const p = device.get();
  const std::map<std::string, std::function<void()>> ways = {
      {"plain",
       [&] {
         twice(own.data(), 0, true);
         twice(own.data(), 0, true);
         EXPECT(own == host::ramp(16, 0, 4));
       }},
      {"plain-race", [&] { twice(own.data(), 0, false); }},
      {"plain-illegal",
       [&] {
         illegal();
         twice(own.data(), 0, true);
         EXPECT(own == host::ramp(16, 0, 2));
       }},
      {"repeated",
       [&] {
         for (int i = 0; i < 3; ++i) twice<<<1>>>(p, 0, false);
       }},
      {"host-memory",
       [&] {
         twice<<<1>>>(own.data(), 0, true);
         EXPECT(own == host::ramp(16, 0, 2));
       }},
      {"astray", [&] { twice<<<1>>>(p, 1 << 20, true); }},
      {"long-copy",
       [&] {
         EXPECT(aclrtMemcpy(p, 260, host::ramp(65).data(), 260, ACL_MEMCPY_HOST_TO_DEVICE) != ACL_SUCCESS);
       }},
      {"astray-beside-host", [&] { strays<<<1>>>(p, &own); }},
      {"freed",
       [&] {
         float* const gone = host::Buffer<>(1 << 20).get();
         twice<<<1>>>(gone, 0, true);
       }},
      {"halves", [] { halves<<<1>>>(host::Buffer<half>(std::vector<half>(2, 1)).get()); }},
      {"struct", [&] { throughStruct<<<1>>>(Arguments{p}); }},
      {"long-chain", [] { longChain<<<1>>>(1); }},
      {"long-loop", [] { longChain<<<1>>>(2); }},
      {"short-tail",
       [&] {
         shortTail<<<1>>>(p, 8);
         EXPECT(device.read(nullptr)[55] == 55 && device.read(nullptr)[63] == -63);
       }},
      {"stale",
       [&] {
         storesStale<<<1>>>(p);
         twice<<<1>>>(p, 0, true);
       }},
      {"stale-replaced",
       [&] {
         storesStale<<<1>>>(p);
         EXPECT(aclrtSynchronizeStream(nullptr) == ACL_SUCCESS);
         EXPECT(aclrtMemcpy(p, 64, own.data(), 64, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS);
         twice<<<1>>>(p, 0, true);
       }},
      {"idle-tmp", [] { idleTmp<<<1>>>(); }},
      {"no-blocks", [&] { twice<<<0>>>(p, 0, true); }},
      {"assertion", [] { asserts<<<1>>>(); }},
      {"matrix", [] { multiplies<<<1>>>(); }},
      {"custom-pad",
       [&] {
         padded<<<1>>>(p);
         EXPECT(device.read(nullptr)[10] == 2 && device.read(nullptr)[11] == -1);
       }},
      {"blocks", [&] {
         twice<<<4>>>(p, 0, true);
         EXPECT(device.read(nullptr) == host::ramp(64, 0, 2));
       }}};
  ways.at(argv[1])();
  return host::exitCode();
}
