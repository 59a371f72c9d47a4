// Events, flags, built-ins and blocks. Every kernel doubles 64 floats.
#include "host.hpp"
#include "tiles.hpp"

using namespace pto;
using T = Vec<float, 1, 64>;
using G = Dense<float, 1, 64>;

static_assert(EVENT_ID0 == 0 && EVENT_ID1 == 1 && EVENT_ID2 == 2 && EVENT_ID3 == 3 && EVENT_ID4 == 4 &&
              EVENT_ID5 == 5 && EVENT_ID6 == 6 && EVENT_ID7 == 7);
static_assert(std::is_convertible_v<pipe_t, int> && !std::is_convertible_v<Op, int>);
static_assert(PIPE_M != PIPE_MTE1 && PIPE_FIX != PIPE_ALL && DSB_ALL != DSB_UB);
static_assert(std::is_same_v<decltype(get_block_idx()), int64_t>);

__global__ AICORE void events(__gm__ float* out, __gm__ float* in) {
  T a, b, c;
  G source(in), target(out);
  place(a, b, c);
  Event<Op::TLOAD, Op::TADD> first;
  first = TLOAD(a, source);
  Event<Op::TLOAD, Op::VECTOR> second = TLOAD(b, source);
  Event<Op::TADD, Op::TSTORE_VEC> added = TADD(c, a, b, first, second);
  TSTORE(target, c, added);
}

// More events than ids, each waited for in turn.
__global__ AICORE void recordAndWait(__gm__ float* out, __gm__ float* in) {
  T a, b;
  G source(in), target(out);
  place(a, b);
  for (int pass = 0; pass < 20; ++pass) {
    Event<Op::TLOAD, Op::TMULS> loaded;
    Event<Op::TMOV_V2V, Op::TSTORE_VEC> computed;
    Event<Op::TSTORE_VEC, Op::TLOAD> stored;
    TLOAD(a, source);
    loaded.Record();
    loaded.Wait();
    TMULS(b, a, 2);
    computed.Init();
    TSYNC(computed);
    stored = TSTORE(target, b);
    stored.Wait();
  }
}

__global__ AICORE void fixedIds(__gm__ float* out, __gm__ float* in) {
  T a, b;
  G source(in), target(out);
  place(a, b);
  Event<Op::TLOAD, Op::SCALAR, false, EVENT_ID3> loaded;
  loaded = TLOAD(a, source);
  wait_flag(PIPE_MTE2, PIPE_S, static_cast<event_t>(3));
  a.SetValue(0, a.GetValue(0));
  PtoSetWaitFlag<PIPE_S, PIPE_V>();
  TADD(b, a, a);
  PtoSetWaitFlag<PIPE_V, PIPE_MTE3>(EVENT_ID7, EVENT_ID7);
  TSTORE(target, b);
}

// An event in fourth place is not a tile, and one within a pipe is a barrier.
__global__ AICORE void samePipe(__gm__ float* out, __gm__ float* in) {
  T a, b;
  Vec<int32_t, 1, 64> index;
  Vec<float, 4, 64> tmp;
  G source(in), target(out);
  place(a, b, index, tmp);
  TLOAD(a, source);
  TSYNC<Op::TLOAD>();
  Event<Op::TLOAD, Op::TLOAD> again = TLOAD(a, source);
  Event<Op::TLOAD, Op::TCOLARGMAX> loaded = TLOAD(a, source, again);
  Event<Op::TCOLARGMAX, Op::TCI> found = TCOLARGMAX(index, a, tmp, loaded);
  Event<Op::TFILLPAD_VEC, Op::TRESHAPE> added = TADD(b, a, a);
  TSYNC(found, added);
  EXPECT(index.GetValue(63) == 0 && b.GetValue(63) == 126);
  pipe_barrier(PIPE_ALL);
  TSTORE(target, b);
}

// a2a3 only.
__global__ AICORE void vectorBarriers(__gm__ float* out, __gm__ float* in) {
  T a;
  G source(in), target(out);
  place(a);
  Event<Op::TLOAD, Op::TMULS> loaded = TLOAD(a, source);
  Event<Op::TMULS, Op::TADDS> scaled = TMULS(a, a, 2, loaded);
  TADDS(a, a, 1, scaled);
  TSYNC<Op::TADDS>();
  Event<Op::TADDS, Op::TSTORE_VEC> done = TADDS(a, a, -1);
  TSTORE(target, a, done);
}

// a5 only.
__global__ AICORE void tokens(__gm__ float* out, __gm__ float* in) {
  T a;
  G source(in), target(out);
  place(a);
  get_buf(PIPE_MTE2, 5, 0);
  TLOAD(a, source);
  rls_buf(PIPE_MTE2, 5, 0);
  get_buf(PIPE_V, 5, 0);
  TADD(a, a, a);
  rls_buf(PIPE_V, 5, 0);
  get_buf(PIPE_MTE3, 5, 0);
  TSTORE(target, a);
  rls_buf(PIPE_MTE3, 5, 0);
}

__global__ AICORE void blocks(__gm__ float* out, __gm__ float* in) {
  const int64_t mine = block_idx, count = block_num;
  EXPECT(count == 4 && get_block_num() == 4 && get_subblockid() == 0 && get_subblockdim() == 1);
  Dense<float, 1, 16> source(in + block_idx * 16);
  const int64_t block_idx = get_block_idx();
  EXPECT(block_idx == mine);
  Dense<float, 1, 16> target(out + block_idx * 16);
  preload(static_cast<void*>(in), 2);
  while (get_icache_prl_st()) {
  }
  Vec<float, 1, 16> a;
  place(a);
  TLOAD(a, source);
  PtoSetWaitFlag<PIPE_MTE2, PIPE_V>();
  TADD(a, a, a);
  PtoSetWaitFlag<PIPE_V, PIPE_MTE3>();
  TSTORE(target, a);
  dcci(out, SINGLE_CACHE_LINE);
  dsb(DSB_DDR);
}

// In the style that PTOAS emits.
enum class PTOAutoSyncTailMode : int { kBarrierAll = 0 };
static AICORE inline void ptoas_auto_sync_tail(PTOAutoSyncTailMode) { pipe_barrier(PIPE_ALL); }

extern "C" __global__ AICORE void emitted(__gm__ float* v1, __gm__ float* v2) {
#if defined(__DAV_VEC__)
  set_mask_norm();
  set_vector_mask(-1, -1);
  const int32_t v3 = 32;
  const int64_t v4 = 256;
  using V5 = GlobalTensor<float, pto::Shape<1, 1, 1, 1, 32>, pto::Stride<32, 32, 32, 32, 1>, pto::Layout::ND>;
  using V6 = Tile<TileType::Vec, float, 1, 32, BLayout::RowMajor, -1, -1, SLayout::NoneBox, 512,
                  PadValue::Null, CompactMode::Null>;
  set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0);
  for (size_t v7 = 0; v7 < 2; v7 += 1) {
    V6 v8 = V6(1, v3);
    TASSIGN(v8, v4);
    V6 v9 = V6(1, v3);
    __ubuf__ float* v10 = v8.data();
    TASSIGN(v9, reinterpret_cast<uint64_t>(v10));
    V5 v11 = V5(v2 + v7 * 32, V5::Shape(), V5::Stride());
    V5 v12 = V5(v1 + v7 * 32, V5::Shape(), V5::Stride());
    wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0);
    TLOAD(v8, v11);
    set_flag(PIPE_MTE2, PIPE_V, (event_t)v7);
    wait_flag(PIPE_MTE2, PIPE_V, (event_t)v7);
    TMULS(v8, v8, 4.0f);
    pipe_barrier(PIPE_V);
    [[pto::last_use(0, 1)]] TMULS(v9, v8, 0.5f);
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    TSTORE(v12, v9);
    set_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0);
  }
  wait_flag(PIPE_MTE3, PIPE_MTE2, EVENT_ID0);
  dcci((__gm__ void*)0, cache_line_t::ENTIRE_DATA_CACHE);
  dsb((mem_dsb_t)0);
#endif
  ptoas_auto_sync_tail(PTOAutoSyncTailMode::kBarrierAll);
}

int main(int argc, char** argv) {
  host::Device device;
  host::Stream stream;
  auto run = [&](const char* name, void (*kernel)(float*, float*), int count = 1) {
    if (!host::wants(argc, argv, name)) return;
    host::Buffer<> in(host::ramp(64)), out(64);
    kernel<<<count, nullptr, stream.handle>>>(out.get(), in.get());
    host::expect(out.read(stream.handle) == host::ramp(64, 0, 2), name, __FILE__, __LINE__);
  };
  run("events", events);
  run("record-and-wait", recordAndWait);
  run("fixed-ids", fixedIds);
  run("same-pipe", samePipe);
  run("profile-only", host::onA5() ? tokens : vectorBarriers);
  run("blocks", blocks, 4);
  run("emitted", emitted);
  return host::exitCode();
}
