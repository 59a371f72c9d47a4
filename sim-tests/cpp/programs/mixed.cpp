// Kernels for all three cores of a block. Compile it for dav-c220 or dav-c310. Without an argument it runs
// the correct ones.

#include "host.hpp"
#include "tiles.hpp"

using namespace pto;

// Each type of core has its own code under these names.
#ifdef __DAV_CUBE__
constexpr bool isCube = true;
AICORE inline int tag() { return 100; }
#else
constexpr bool isCube = false;
AICORE inline int tag() { return 200; }
#endif

#ifdef __DAV_C310__
constexpr bool isA5 = true;
#else
constexpr bool isA5 = false;
#endif

template <int Add>
AICORE int tagged() {
  return (isCube ? 1000 : 2000) + Add;
}

int constructed = 0;
const int once = ++constructed;

// Each core has 16 elements, which are a line of the scalar cache.
AICORE inline int seat() {
  return static_cast<int>(3 * get_block_idx() + (isCube ? 0 : 1 + get_subblockid()));
}

template <int Add>
__global__ AICORE void who(__gm__ int* out) {
  out[16 * seat()] = tag() + tagged<Add>() + 10 * static_cast<int>(get_subblockdim());
}

// Each core adds up what all have stored.
__global__ AICORE void census(__gm__ int* out, __gm__ int* in, __gm__ int* workspace, int mistake) {
  const int cores = static_cast<int>(3 * get_block_num());
  in[16 * seat()] = seat();
  if (mistake != 1) dcci(in + 16 * seat(), SINGLE_CACHE_LINE);
  if (mistake == 2 && seat() == 4) return;
  if (workspace != nullptr) {
    SYNCALL<SyncAllMode::Soft, SyncCoreType::Mix>(Dense<int, 1, 16>(workspace), cores);
  } else {
    SYNCALL<SyncCoreType::Mix>();  // finding no-barrier sync-deadlock 1
  }
  int sum = 0;
  for (int core = 0; core < cores; ++core) {
    sum += in[16 * core];  // finding no-flush sync-race 1
  }
  out[16 * seat()] = sum;
}

// The cube core waits for a store of the last vector core.
__global__ AICORE void spin(__gm__ volatile int* word, bool stores) {
  if (seat() == 2 && stores) *word = 1;
  if (seat() != 0) return;
  while (*word == 0) dcci(word, SINGLE_CACHE_LINE);  // finding spin sync-deadlock 1
}

using Acc = TileAcc<float, 32, 32>;

// acc = a @ a. On a vector core, none of this does anything.
AICORE inline void square(Acc& acc, __gm__ half* a) {
  Tile<TileType::Mat, half, 32, 32, BLayout::ColMajor, 32, 32, SLayout::RowMajor> mat;
  TileLeft<half, 32, 32> left;
  TileRight<half, 32, 32> right;
  TASSIGN(mat, 0);
  TASSIGN(left, 0);
  TASSIGN(right, 0);
  TASSIGN(acc, 0);
  Dense<half, 32, 32> all(a);
  TLOAD(mat, all);
  pipe_barrier(PIPE_ALL);
  TMOV(left, mat);
  TMOV(right, mat);
  pipe_barrier(PIPE_ALL);
  TMATMUL(acc, left, right);
  pipe_barrier(PIPE_ALL);
}

template <class T>
AICORE void storeHalf(__gm__ T* out, Vec<T, 16, 32>& tile, int entry) {
  Dense<T, 16, 32> mine(out + 512 * (2 * entry + get_subblockid()));
  pipe_barrier(PIPE_ALL);
  TSTORE(mine, tile);
  pipe_barrier(PIPE_ALL);
}

// Five entries pass through two slots.
__global__ AICORE void tiles(__gm__ float* out, __gm__ half* a, __gm__ float* ring, int pushes) {
  using Fifo = TPipe<0, DIR_C2V, 4096, 2>;
  Fifo fifo(ring, 0, 0);
  Acc acc;
  Vec<float, 16, 32> part;
  square(acc, a);
  for (int i = 0; i < pushes; ++i) TPUSH<Fifo, Acc, TILE_UP_DOWN>(fifo, acc);
  for (int i = 0; i < 5 && !isCube; ++i) {
    TPOP<Fifo, decltype(part), TILE_UP_DOWN>(fifo, part);  // finding no-push sync-deadlock 1
    storeHalf(out, part, i);
    TFREE<Fifo, TILE_UP_DOWN>(fifo);
  }
}

__global__ AICORE void views(__gm__ float* out, __gm__ half* a, __gm__ float* ring) {
  using Fifo = TPipe<2, isA5 ? DIR_C2V_GM : DIR_C2V, 4096, 2>;
  Fifo fifo(ring, 0, 0);
  Acc acc;
  Vec<float, 16, 32> part;
  TASSIGN(part, 0);
  square(acc, a);
  for (int i = 0; i < 5; ++i) {
    if constexpr (isCube) {
      Dense<float, 32, 32> slot(nullptr);
      TALLOC<Fifo, decltype(slot), TILE_UP_DOWN>(fifo, slot);
      TSTORE(slot, acc);
      TPUSH<Fifo, decltype(slot), TILE_UP_DOWN>(fifo, slot);
    } else {
      Dense<float, 16, 32> slot(nullptr);
      TPOP<Fifo, decltype(slot), TILE_UP_DOWN>(fifo, slot);
      TLOAD(part, slot);
      TFREE<Fifo, decltype(slot), TILE_UP_DOWN>(fifo, slot);
      storeHalf(out, part, i);
    }
  }
}

// Both vector cores of a2a3 store the same bytes, which is no fault.
__global__ AICORE void converted(__gm__ half* out, __gm__ half* a, __gm__ float* ring) {
  using Fifo = TPipe<0, DIR_C2V, 2048, 2>;
  Fifo fifo(ring, 0, 0);
  Acc acc;
  Vec<half, 32, 32> whole;
  square(acc, a);
  TPUSH<Fifo, Acc, FixpipeParams<LayoutMode_t::NZ2ND, F322F16, ReluPreMode::NormalRelu>>(fifo, acc);
  if (isCube || (isA5 && get_subblockid() == 1)) return;
  TPOP<Fifo, decltype(whole), TILE_NO_SPLIT>(fifo, whole);
  Dense<half, 32, 32> all(out);
  pipe_barrier(PIPE_ALL);
  TSTORE(all, whole);
}

__global__ AICORE void flagged(__gm__ float* out, __gm__ half* a, __gm__ float* between, pipe_t pipe) {
  Acc acc;
  Vec<float, 16, 32> part;
  TASSIGN(part, 0);
  square(acc, a);
  Dense<float, 32, 32> all(between);
  Dense<float, 16, 32> mine(between + 512 * get_subblockid());
  TSTORE(all, acc);
  if (isCube) return __builtin_cce_ffts_cross_core_sync(pipe, getFFTSMsg(FFTS_MODE_VAL, 3));
  __builtin_cce_wait_flag_dev(3);
  TLOAD(part, mine);  // finding wrong-pipe sync-race 1
  storeHalf(out, part, 0);
}

int main(int argc, char** argv) {
  host::Device device;
  host::Stream stream;
  const auto is = [&](const char* name) { return argc > 1 && host::wants(argc, argv, name); };
  std::vector<half> a(1024);
  for (int i = 0; i < 1024; ++i) a[i] = half(i % 7 - 3);
  const auto squared = [&](int i) {
    float sum = 0;
    for (int k = 0; k < 32; ++k) sum += float(a[i % 1024 / 32 * 32 + k]) * float(a[32 * k + i % 32]);
    return sum;
  };
  host::Buffer<half> aIn(a), halves(1024);
  host::Buffer<> out(5120), ring(2048);
  host::Buffer<int> seats(96), stored(96), zeros(std::vector<int>(16));
  if (is("no-flush") || is("no-barrier"))
    census<<<2, nullptr, stream.handle>>>(seats.get(), stored.get(), nullptr, is("no-flush") ? 1 : 2);
  if (is("no-push")) tiles<<<1, nullptr, stream.handle>>>(out.get(), aIn.get(), ring.get(), 4);
  if (is("wrong-pipe")) flagged<<<1, nullptr, stream.handle>>>(out.get(), aIn.get(), ring.get(), PIPE_MTE2);
  if (is("spin") || is("answered-spin")) spin<<<1, nullptr, stream.handle>>>(zeros.get(), !is("spin"));
  if (argc > 1) return 0;

  EXPECT(constructed == 1 && once == 1);
  who<1><<<2, nullptr, stream.handle>>>(seats.get());
  for (int i = 0; i < 6; ++i) EXPECT(seats.read(stream.handle)[16 * i] == (i % 3 == 0 ? 1111 : 2221));
  who<2><<<1, nullptr, stream.handle>>>(seats.get());
  EXPECT(seats.read(stream.handle)[0] == 1112);
  for (int* const workspace : {static_cast<int*>(nullptr), zeros.get()}) {
    census<<<2, nullptr, stream.handle>>>(seats.get(), stored.get(), workspace, 0);
    for (int i = 0; i < 6; ++i) EXPECT(seats.read(stream.handle)[16 * i] == 15);
  }

  const auto holdsSquares = [&](int count) {
    const std::vector<float> got = out.read(stream.handle);
    for (int i = 0; i < count; ++i) EXPECT(got[i] == squared(i));
    aclrtMemset(out.get(), out.bytes(), 0, out.bytes());
  };
  tiles<<<1, nullptr, stream.handle>>>(out.get(), aIn.get(), ring.get(), 5);
  holdsSquares(5120);
  views<<<1, nullptr, stream.handle>>>(out.get(), aIn.get(), ring.get());
  holdsSquares(5120);
  flagged<<<1, nullptr, stream.handle>>>(out.get(), aIn.get(), ring.get(), PIPE_FIX);
  holdsSquares(1024);
  converted<<<1, nullptr, stream.handle>>>(halves.get(), aIn.get(), ring.get());
  const std::vector<half> got = halves.read(stream.handle);
  for (int i = 0; i < 1024; ++i) EXPECT(float(got[i]) == std::fmax(squared(i), 0.0F));
  return host::exitCode();
}
