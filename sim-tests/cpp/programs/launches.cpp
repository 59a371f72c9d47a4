// The host calls, the spellings of a launch, and direct access to global memory.
#include <string>
#include <thread>

#include "tiles.hpp"
// The host header may come second.
#include "host.hpp"

using namespace std;
using namespace pto;

// Short names that the headers must leave free.
enum Names { Value, Type, Kernel, Context, Operand, Pipe, Profile, Launch, Location, detail, UB, GM };

static_assert(is_same_v<aclrtStream, void*> && is_same_v<aclFloat16, uint16_t> && is_same_v<aclError, int>);
static_assert(ACL_SUCCESS == 0);

template <class T>
AICORE void addTo(__gm__ T* p, float x) {
  Vec<T, 1, 16> t;
  Dense<T, 1, 16> g(p);
  place(t);
  TLOAD(t, g);
  PtoSetWaitFlag<PIPE_MTE2, PIPE_V>();
  TADDS(t, t, x);
  PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
  TSTORE(g, t);
  pipe_barrier(PIPE_ALL);
}

__global__ AICORE void add(__gm__ float* p, float x) { addTo(p, x); }
__global__ AICORE void add(__gm__ aclFloat16* p) { addTo(reinterpret_cast<__gm__ half*>(p), 1.5f); }
extern "C" __global__ AICORE void add_c(__gm__ float* p);
namespace ops {
template <class Amount>
__global__ AICORE void addConstant(__gm__ float* p) {
  addTo(p, Amount::value);
}
}  // namespace ops

template <class T>
struct Sum {
  T total;
};
template <class T>
Sum<T>& operator<<(Sum<T>& sum, int x) {
  sum.total += x;
  return sum;
}

#define LAUNCH(suffix, ...) add_##suffix<<<1, nullptr, s>>>(__VA_ARGS__)

// Each launch adds a bit of its own.
void spellings(aclrtStream s) {
  host::Buffer<> buffer(vector<float>(16));
  float* p = buffer.get();
  Sum<int> sum{0};
  // clang-format off
  add<<<1, nullptr, s>>>(p, 1);
  ::ops::addConstant<integral_constant<int, 2>><<<1, nullptr, s>>>(p);
  ops::addConstant<integral_constant<int, (8 >> 1)>>
      <<<1, nullptr, s>>>(p);
  LAUNCH(c, p);
  add <<< (4 >> 2), 1024, static_cast<aclrtStream>(s) >>> (p, 16);
  if (p == nullptr) add<<<1, nullptr, s>>>(p, -1); else add<<<std::min<int>(1, 2), /* >>> */ nullptr, s>>>(p, 32);
  operator<<<int>(sum, 1'000);  // no launch: add<<<1, nullptr, s>>>(p, 64)
  // clang-format on
  EXPECT(buffer.read(s) == vector<float>(16, 63) && sum.total == 1000);
  EXPECT(string("k<<<1, 0, s>>>()").size() == 16 && string(R"("k<<<1, 0, s>>>())").size() == 17);
  add(p, 64);
  EXPECT(buffer.read(s) == vector<float>(16, 127));
  host::Buffer<aclFloat16> halves(vector<aclFloat16>(16));
  add<<<1, nullptr, s>>>(halves.get());
  EXPECT(halves.read(s)[15] == 0x3E00 && aclFloat16ToFloat(0x3E00) == 1.5f);
}

extern "C" __global__ AICORE void add_c(__gm__ float* p) { addTo(p, 8); }

void threads() {
  vector<thread> workers;
  for (int n = 1; n <= 4; ++n) {
    workers.emplace_back([n] {
      EXPECT(aclrtSetDevice(0) == ACL_SUCCESS);
      host::Stream stream;
      host::Buffer<> buffer(vector<float>(16));
      for (int i = 0; i < 25; ++i) add<<<1, nullptr, stream.handle>>>(buffer.get(), n);
      EXPECT(buffer.read(stream.handle) == vector<float>(16, 25.0f * n));
    });
  }
  for (thread& worker : workers) worker.join();
}

void memory(aclrtStream s) {
  for (int pass = 0; pass < 2; ++pass) {
    host::Buffer<uint8_t> a(64), b(64);
    EXPECT(a.read(s) == vector<uint8_t>(64, 0));
    EXPECT(aclrtMemset(a.get(), 64, 0xAB, 64) == ACL_SUCCESS);
    EXPECT(aclrtMemcpy(b.get() + 8, 56, a.get(), 8, ACL_MEMCPY_DEVICE_TO_DEVICE) == ACL_SUCCESS);
    void* pinned = nullptr;
    EXPECT(aclrtMallocHost(&pinned, 64) == ACL_SUCCESS);
    EXPECT(aclrtMemcpy(pinned, 64, b.get(), 64, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS);
    const auto* got = static_cast<const uint8_t*>(pinned);
    EXPECT(got[7] == 0 && got[8] == 0xAB && got[15] == 0xAB && got[16] == 0);
    EXPECT(aclrtFreeHost(pinned) == ACL_SUCCESS);
  }
  [[maybe_unused]] const char* message = aclGetRecentErrMsg();
}

// One allocation: 16 floats for tile stores, 16 for scalar stores, and 16 integers.
__global__ AICORE void direct(__gm__ float* p) {
  uint64_t pc = 0, clock = 0;
  asm volatile("MOV %0, PC\n" : "+l"(pc));
  asm volatile("MOV %0, SYS_CNT\n" : "+l"(clock));
  addTo(p, 10);
  const float seen = p[3];
  if (seen == 13) p[16] = -seen;
  pipe_barrier(PIPE_ALL);
  Vec<float, 1, 16> t;
  Dense<float, 1, 16> written(p + 16);
  place(t);
  TLOAD(t, written);
  pipe_barrier(PIPE_ALL);
  if (t.GetValue(0) == -13) addTo(reinterpret_cast<__gm__ int32_t*>(p + 32), 1);
}

// Extents that exceed a tile are harmless while nothing uses them.
__global__ AICORE void unusedExtents(__gm__ float* p, bool registers) {
  Vec<float, 16, 16, 13, 13> src;
  Column<uint32_t, 16, 13> index;
  Vec<float, 1, 8, -1, -1> tmp(13, 13), empty(8, 0);
  Vec<uint32_t, 1, 8, -1, -1> otherTmp(13, 13), unplaced(1, 8);
  place(src, index, empty, tmp, otherTmp);
  generate(src, [](int i) { return i % 16 == 12 - i / 16; });
  TROWARGMAX(index, src, tmp);
  EXPECT(holds(index, {12, 11, 10}));
  if (!registers) return;
  TROWARGMIN(index, src, otherTmp);
  EXPECT(holds(index, {0, 1}, 11));
  TROWARGMAX(index, src, unplaced);
  EXPECT(holds(index, {1, 0}, 11));
  put(empty, {5, 6});
  GlobalTensor<float, Shape<>, Stride<>> none(p, pto::Shape(1, 1, 1, 8, 0), pto::Stride(0, 0, 0, 0, 1));
  TLOAD(empty, none);
  EXPECT(holds(empty, {5, 6}));
}

int main(int argc, char** argv) {
  for (int round = 0; round < 2; ++round) {
    host::Device device;
    host::Stream stream;
    aclrtStream s = stream.handle;
    if (host::wants(argc, argv, "spellings")) spellings(s);
    if (host::wants(argc, argv, "threads")) threads();
    if (host::wants(argc, argv, "memory")) memory(s);
    vector<float> start = host::ramp(16);
    start.resize(48);
    host::Buffer<> buffer(start);
    if (host::wants(argc, argv, "direct")) {
      direct<<<1, nullptr, s>>>(buffer.get());
      const vector<float> got = buffer.read(s);
      EXPECT(got[3] == 13 && got[16] == -13 && got[47] == 0x1p-149f);
    }
    if (host::wants(argc, argv, "extents")) unusedExtents<<<1, nullptr, s>>>(buffer.get(), host::onA5());
    EXPECT(aclrtSynchronizeStream(s) == ACL_SUCCESS);
  }
  return host::exitCode();
}
