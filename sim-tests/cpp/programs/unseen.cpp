// Plain pointers, streams and crashes. argv[1] names a scenario. A comment `finding NAME ID EXIT_CODE` marks
// the line of each finding that a scenario must give, and one without such a comment must give none.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cfenv>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "host.hpp"
#include "tiles.hpp"

using namespace pto;
using namespace std;

using Row = Vec<float, 1, 16>;
using Memory = Dense<float, 1, 16>;

// As hand-written kernels are: a guard on the chip, a worker for each chunk, and a short last chunk.
extern "C" __global__ AICORE void addOne(__gm__ float* to, __gm__ float* from, uint32_t count) {
#if __CCE_AICORE__ == 220 && defined(__DAV_C220_VEC__)
  set_atomic_none();
  const uint32_t worker = get_block_idx() * get_subblockdim() + get_subblockid();
  if (worker * 16 >= count) return;
  Vec<float, 1, 16, 1, DYNAMIC> tile(min(16U, count - worker * 16));
  Memory source(from + size_t{worker} * 16), target(to + size_t{worker} * 16);
  TASSIGN(tile, 0);
  TLOAD(tile, source);
  PtoSetWaitFlag<PIPE_MTE2, PIPE_V>();
  TADDS_IMPL(tile, tile, 1);  // finding fresh uninit-read 1
  PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
  TSTORE(target, tile);  // finding far-overrun out-of-range 2
#endif
}

__global__ AICORE void counts(__gm__ float* p) {
  p[0] = static_cast<float>(block_idx);  // finding blocks sync-race 1
}

__global__ AICORE void sharesLine(__gm__ float* p, int step) {
  p[block_idx * step] = 1;  // finding cache-line sync-race 1
}

__global__ AICORE void copies(__gm__ float* to, __gm__ const float* from) {
  const float value = from[0];  // finding unwritten uninit-read 1
  to[0] = value;                // finding overrun out-of-range 2
}

__global__ AICORE void readsBack(__gm__ float* p, __gm__ float* result, bool waits) {
  Row tile;
  Memory memory(p);
  TASSIGN(tile, 0);
  TEXPANDS(tile, 3);
  PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
  TSTORE(memory, tile);
  if (waits) PtoSetWaitFlag<PIPE_MTE3, PIPE_S>();
  result[0] = p[5];  // finding no-flag sync-race 1
}

__global__ AICORE void halves(__gm__ half* p, __gm__ half* result) {
  result[0] = static_cast<float>(p[block_num]) + 1;  // finding in-header out-of-range 2
}

struct Tiling {
  int32_t sizes[9];
};

__global__ AICORE void copiesStruct(__gm__ Tiling* to, __gm__ const Tiling* from) { *to = *from; }

__global__ AICORE void spins(volatile __gm__ float* flag) {
  while (block_idx == 0 && *flag == 0) continue;  // finding spin sync-deadlock 1
}

AICORE void loadRow(__gm__ float* p) {
  Row tile;
  TASSIGN(tile, 0);
  TLOAD(tile, Memory(p));
}

AICORE void storeRow(__gm__ float* p) {
  Row tile;
  TASSIGN(tile, 0);
  TSTORE(Memory(p), tile);  // finding helpers sync-race 1
}

__global__ AICORE void helped(__gm__ float* p) {
  loadRow(p);
  storeRow(p + 16);
}

__global__ AICORE void ends(const function<void()>* way) {
  Row tile;
  TASSIGN(tile, 0);
  static_cast<void>(tile.GetValue(0));  // finding exit uninit-read 1
  (*way)();
}

__global__ AICORE void inverts(__gm__ float* p) {
  Row tile, inverse;
  place(tile, inverse);
  TEXPANDS(tile, 3);
  pipe_barrier(PIPE_ALL);
  TRECIP<DivAlgorithm::DEFAULT>(inverse, tile);
  pipe_barrier(PIPE_ALL);
  p[0] = 2 * inverse.GetValue(0);
}

__global__ AICORE void meets() { ffts_cross_core_sync(PIPE_V, 2); }  // finding cores unsupported 2
__global__ AICORE void idles() {}

int main(int /*argc*/, char** argv) {
  const host::Stream one, other;
  aclrtStream s = one.handle;
  const host::Buffer<> x(host::ramp(40)), y(40), z(40);
  vector<float> result(40);
  const auto copyBack = [&](const host::Buffer<>& from) {
    aclrtMemcpy(result.data(), 160, from.get(), 160, ACL_MEMCPY_DEFAULT);  // finding no-wait sync-race 1
  };
  const auto inChild = [&](void (*end)(int)) {
    if (fork() == 0) {
      counts<<<2, nullptr, s>>>(y.get());
      end(0);
    }
    int status = 0;
    wait(&status);
    return WEXITSTATUS(status);
  };
  const map<string, function<void()>> ways = {
      {"right",
       [&] {
         addOne<<<3, nullptr, s>>>(y.get(), x.get(), 40);
         addOne<<<4, nullptr, s>>>(z.get(), y.get(), 40);
         EXPECT(z.read(s) == host::ramp(40, 2));
         sharesLine<<<2, nullptr, s>>>(y.get(), 16);
         readsBack<<<1, nullptr, s>>>(y.get(), z.get(), true);
         EXPECT(z.read(s)[0] == 3);
         const host::Buffer<Tiling> tiling(vector<Tiling>{{{1, 2, 3, 4, 5, 6, 7, 8, 9}}}), copy(1), again(1);
         copiesStruct<<<1, nullptr, s>>>(copy.get(), tiling.get());
         copiesStruct<<<1, nullptr, s>>>(again.get(), copy.get());
         EXPECT(again.read(s)[0].sizes[8] == 9);
       }},
      {"event",
       [&] {
         aclrtEvent done = nullptr;
         void* locked = nullptr;
         EXPECT(aclrtCreateEvent(&done) == ACL_SUCCESS && aclrtMallocHost(&locked, 160) == ACL_SUCCESS);
         addOne<<<3, nullptr, s>>>(y.get(), x.get(), 40);
         EXPECT(aclrtRecordEvent(done, s) == ACL_SUCCESS &&
                aclrtStreamWaitEvent(other.handle, done) == ACL_SUCCESS);
         addOne<<<3, nullptr, other.handle>>>(z.get(), y.get(), 40);
         aclrtMemcpyAsync(locked, 160, z.get(), 160, ACL_MEMCPY_DEVICE_TO_HOST, other.handle);
         if (argv[2] == nullptr) aclrtSynchronizeStream(other.handle);
         EXPECT(static_cast<float*>(locked)[39] == 41);
         aclrtSynchronizeDevice();
         EXPECT(aclrtDestroyEvent(done) == ACL_SUCCESS && aclrtFreeHost(locked) == ACL_SUCCESS);
       }},
      {"halves-apart",
       [&] {
         addOne<<<1, nullptr, s>>>(y.get(), x.get(), 16);
         addOne<<<1, nullptr, other.handle>>>(y.get() + 16, x.get(), 16);
       }},
      {"written-unseen",
       [&] {
         fill_n(y.get(), 40, 5.0F);
         addOne<<<3, nullptr, s>>>(z.get(), y.get(), 40);
       }},
      {"float-mode",
       [&] {
         vector<float> big(16, 0x1p24F);
         fesetround(FE_UPWARD);
         for (int i = 0; i < 2; ++i) addOne(result.data(), big.data(), 16);
         EXPECT(result[0] == 0x1p24F && fegetround() == FE_UPWARD);
       }},
      {"threads",
       [&] {
         for (int i = 0; i < 3; ++i) {
           thread([] {
             const host::Buffer<> own(host::ramp(16));
             for (;;) addOne<<<1, nullptr, own.get()>>>(own.get(), own.get(), 16);
           }).detach();
         }
         this_thread::sleep_for(chrono::milliseconds(50));
       }},
      {"fresh", [&] { addOne<<<1, nullptr, s>>>(z.get(), y.get(), 16); }},
      {"far-overrun", [&] { addOne<<<1, nullptr, s>>>(y.get() + 4096, x.get(), 16); }},
      {"blocks", [&] { counts<<<2, nullptr, s>>>(y.get()); }},
      {"cache-line", [&] { sharesLine<<<2, nullptr, s>>>(y.get(), 8); }},
      {"unwritten", [&] { copies<<<1, nullptr, s>>>(z.get(), y.get()); }},
      {"overrun",
       [&] {
         copies<<<1, nullptr, s>>>(y.get() + 40, x.get());
         EXPECT(aclrtSynchronizeStream(s) != ACL_SUCCESS && aclrtSynchronizeStream(s) == ACL_SUCCESS);
       }},
      {"no-flag", [&] { readsBack<<<1, nullptr, s>>>(y.get(), z.get(), false); }},
      {"in-header",
       [&] {
         halves<<<1, nullptr, s>>>(reinterpret_cast<half*>(x.get()) + 79, reinterpret_cast<half*>(y.get()));
       }},
      {"spin", [&] { spins<<<2, nullptr, s>>>(x.get()); }},
      {"helpers", [&] { helped(x.get()); }},
      {"approximate", [&] { inverts<<<1, nullptr, s>>>(y.get()); }},
      {"cores", [&] { meets<<<1, nullptr, s>>>(); }},
      {"idle", [&] { idles<<<1, nullptr, s>>>(); }},  // finding idle empty-launch 1
      {"no-wait",
       [&] {
         addOne<<<1, nullptr, s>>>(y.get(), x.get(), 16);
         aclrtSynchronizeStream(other.handle);
         copyBack(y);
       }},
      {"two-streams",
       [&] {
         addOne<<<1, nullptr, s>>>(y.get(), x.get(), 16);
         addOne<<<1, nullptr, other.handle>>>(z.get(), y.get(), 16);  // finding two-streams sync-race 1
       }},
      {"small-max", [&] { aclrtMemset(y.get(), 4, 0, 8); }},  // finding small-max bad-input 1
      {"wrong-free", [&] { aclrtFreeHost(y.get()); }},        // finding wrong-free out-of-range 2
      {"freed",
       [&] {
         float* const gone = host::Buffer<>(4).get();
         aclrtMemset(gone, 4, 0, 4);  // finding freed out-of-range 2
       }},
      {"exit",
       [&] {
         const function<void()> way = [] { exit(0); };  // NOLINT(concurrency-mt-unsafe)
         ends<<<1>>>(&way);
       }},
      {"abort",
       [&] {
         const function<void()> way = [] { abort(); };
         ends<<<1>>>(&way);
       }},
      {"child", [&] { EXPECT(inChild(exit) == 1); }},
      {"silent-child", [&] { EXPECT(inChild(_exit) == 0); }}};
  ways.at(argv[1])();
  aclrtSynchronizeDevice();
  return host::exitCode();
}
