// Single-head attention, o = softmax(q @ k.T / sqrt(32)) @ v, as one mixed kernel. Every matrix has 32
// columns. `queries` is a multiple of 32, and `keys` of 64. The blocks share out the tiles of 32 queries.
//
// Compile it with --cce-aicore-arch=dav-c220 for a2a3, or dav-c310 for a5. Either compiles the file twice,
// once for the cube core and once for the vector cores.
//
// Few flags point backwards, because the cores take turns: what one pops was made from its own last push, so
// everything that led to that push is done. A kernel that computes the scores a chunk ahead is faster, and
// needs more flags.
#include <cstddef>
#include <cstdint>
#include <pto/pto-inst.hpp>

using namespace pto;

constexpr int width = 32;          // The columns of q, k, v and o.
constexpr int height = 32;         // The queries of one tile.
constexpr int share = height / 2;  // The queries of one vector core.
constexpr int chunk = 64;          // The keys of one step.
constexpr int slots = 2;

// Each chunk of keys passes through three FIFOs, and each FIFO takes two flags between the cores. The scores
// are q @ k.T. The weights are exp(score - the largest score so far), and the product is weights @ v.
constexpr uint32_t scoresBytes = height * chunk * sizeof(float);
constexpr uint32_t weightsBytes = height * chunk * sizeof(half);
constexpr uint32_t productBytes = height * width * sizeof(float);
constexpr uint32_t ringBytes = slots * (scoresBytes + weightsBytes + productBytes);
using ScoresFifo = TPipe<0, DIR_C2V, scoresBytes, slots>;
using WeightsFifo = TPipe<2, DIR_V2C, weightsBytes, slots>;
using ProductFifo = TPipe<4, DIR_C2V, productBytes, slots>;

template <typename T, int Rows>
using Matrix =
    GlobalTensor<T, Shape<1, 1, 1, Rows, width>, Stride<Rows * width, Rows * width, Rows * width, width, 1>>;

// On a2a3, a push stores to a ring in global memory, and a pop loads from it on MTE2. On a5, a push writes
// straight into the other core's memory, and a pop only waits. Its slot then stays in use until TFREE, which
// does nothing on a2a3.
#if defined(__DAV_C310__)
constexpr bool isA5 = true;
#else
constexpr bool isA5 = false;
#endif

// Makes later work on the pipe To wait for earlier work on the pipe From.
template <pipe_t From, pipe_t To>
AICORE inline void order() {
  set_flag(From, To, EVENT_ID0);
  wait_flag(From, To, EVENT_ID0);
}

#if defined(__DAV_CUBE__)
template <int Rows, int Cols>
using MatNZ = Tile<TileType::Mat, half, Rows, Cols, BLayout::ColMajor, Rows, Cols, SLayout::RowMajor>;
template <int Rows, int Cols>
using MatZN = Tile<TileType::Mat, half, Rows, Cols, BLayout::RowMajor, Rows, Cols, SLayout::ColMajor>;

AICORE inline void multiply(__gm__ half* q, __gm__ half* k, __gm__ half* v, int queries, int keys,
                            ScoresFifo& scoresFifo, WeightsFifo& weightsFifo, ProductFifo& productFifo) {
  MatNZ<height, width> qMat;
  MatNZ<chunk, width> kMat, vMat;
  MatZN<width, chunk> ktMat;
  MatNZ<height, chunk> wMat;  // A pop gives it its address.
  TileLeft<half, height, width> qLeft;
  TileLeft<half, height, chunk> wLeft;
  TileRight<half, width, chunk> ktRight;
  TileRight<half, chunk, width> vRight;
  TileAcc<float, height, chunk> scores;
  TileAcc<float, height, width> product;
  TASSIGN(qMat, 0x0000);
  TASSIGN(kMat, 0x1000);
  TASSIGN(ktMat, 0x1000);  // An NZ tile has the bytes of its transpose in ZN.
  TASSIGN(vMat, 0x2000);
  TASSIGN(qLeft, 0x0000);
  TASSIGN(wLeft, 0x1000);
  TASSIGN(ktRight, 0x0000);
  TASSIGN(vRight, 0x1000);
  TASSIGN(scores, 0x0000);
  TASSIGN(product, 0x2000);

  for (int64_t query = get_block_idx() * height; query < queries; query += get_block_num() * height) {
    Matrix<half, height> qPart(q + query * width);
    TLOAD(qMat, qPart);
    order<PIPE_MTE2, PIPE_MTE1>();
    TMOV(qLeft, qMat);
    for (int64_t key = 0; key < keys; key += chunk) {
      Matrix<half, chunk> kPart(k + key * width), vPart(v + key * width);
      TLOAD(kMat, kPart);
      TLOAD(vMat, vPart);
      order<PIPE_MTE2, PIPE_MTE1>();
      TMOV(ktRight, ktMat);
      order<PIPE_MTE1, PIPE_M>();
      TMATMUL(scores, qLeft, ktRight);
      order<PIPE_M, PIPE_FIX>();
      TPUSH<ScoresFifo, decltype(scores), TILE_UP_DOWN>(scoresFifo, scores);

      // The values move only after this pop, which shows that the last chunk's product no longer needs
      // vRight.
      TPOP<WeightsFifo, decltype(wMat), TILE_UP_DOWN>(weightsFifo, wMat);
      if constexpr (!isA5) order<PIPE_MTE2, PIPE_MTE1>();
      TMOV(wLeft, wMat);
      TFREE<WeightsFifo, TILE_UP_DOWN>(weightsFifo);
      TMOV(vRight, vMat);
      order<PIPE_MTE1, PIPE_M>();
      TMATMUL(product, wLeft, vRight);
      order<PIPE_M, PIPE_FIX>();
      TPUSH<ProductFifo, decltype(product), TILE_UP_DOWN>(productFifo, product);

      // The next loads must wait until the moves have read L1.
      order<PIPE_MTE1, PIPE_MTE2>();
    }
  }
}
#endif

#if defined(__DAV_VEC__)
// On a2a3, a vector instruction may start before the one before it is done.
AICORE inline void settle() {
  if constexpr (!isA5) pipe_barrier(PIPE_V);
}

// One number for each query. Reductions and broadcasts take it as a column, and other instructions as a row.
struct PerQuery {
  AICORE explicit PerQuery(uint32_t address) {
    TASSIGN(row, address);
    TASSIGN(column, address);
  }
  Tile<TileType::Vec, float, 1, share> row;
  Tile<TileType::Vec, float, share, 1, BLayout::ColMajor> column;
};

AICORE inline void softmax(__gm__ float* o, int queries, int keys, ScoresFifo& scoresFifo,
                           WeightsFifo& weightsFifo, ProductFifo& productFifo) {
  constexpr float scale = 0.176776695f;  // 1 / sqrt(32)
  Tile<TileType::Vec, float, share, chunk> scores, work, tmp;
  Tile<TileType::Vec, float, share, width> product, total, result;
  Tile<TileType::Vec, half, share, chunk> weights;
  Tile<TileType::Vec, half, share, chunk, BLayout::ColMajor, share, chunk, SLayout::RowMajor> boxed;
  TASSIGN(work, 0x0000);
  TASSIGN(tmp, 0x1000);
  TASSIGN(total, 0x2000);
  TASSIGN(result, 0x2800);
  TASSIGN(weights, 0x3000);
  TASSIGN(boxed, 0x3800);
  PerQuery max(0x4000), oldMax(0x4040), fade(0x4080), sum(0x40C0), chunkSum(0x4100);

  for (int64_t query = get_block_idx() * height; query < queries; query += get_block_num() * height) {
    TEXPANDS(oldMax.row, -1e30f);
    TEXPANDS(sum.row, 0.0f);
    TEXPANDS(total, 0.0f);
    for (int64_t key = 0; key < keys; key += chunk) {
      TPOP<ScoresFifo, decltype(scores), TILE_UP_DOWN>(scoresFifo, scores);
      if constexpr (!isA5) order<PIPE_MTE2, PIPE_V>();
      TMULS(work, scores, scale);
      TFREE<ScoresFifo, TILE_UP_DOWN>(scoresFifo);
      settle();
      TROWMAX(max.column, work, tmp);
      settle();
      TMAX(max.row, max.row, oldMax.row);
      settle();
      TROWEXPANDSUB(work, work, max.column, tmp);
      settle();
      TEXP(work, work);
      settle();
      TCVT(weights, work, RoundMode::CAST_RINT);
      if constexpr (isA5) {
        // There a push converts no layout, so the weights are put into the boxes that the cube core needs.
        TMOV(boxed, weights);
        order<PIPE_V, PIPE_MTE3>();
        TPUSH<WeightsFifo, decltype(boxed), TILE_UP_DOWN>(weightsFifo, boxed);
      } else {
        order<PIPE_V, PIPE_MTE3>();
        TPUSH<WeightsFifo, decltype(weights), TILE_UP_DOWN>(weightsFifo, weights);
      }

      // While the cube core multiplies, the sums so far fade by exp(old maximum - new maximum).
      TSUB(fade.row, oldMax.row, max.row);
      settle();
      TEXP(fade.row, fade.row);
      TMOV(oldMax.row, max.row);
      TROWSUM(chunkSum.column, work, tmp);
      settle();
      TMUL(sum.row, sum.row, fade.row);
      TROWEXPANDMUL(total, total, fade.column, tmp);
      settle();
      TADD(sum.row, sum.row, chunkSum.row);

      TPOP<ProductFifo, decltype(product), TILE_UP_DOWN>(productFifo, product);
      if constexpr (!isA5) order<PIPE_MTE2, PIPE_V>();
      TADD(total, total, product);
      TFREE<ProductFifo, TILE_UP_DOWN>(productFifo);
    }
    // The result has a tile of its own, so the next queries can start while it is being stored.
    settle();
    TROWEXPANDDIV(result, total, sum.column, tmp);
    order<PIPE_V, PIPE_MTE3>();
    Matrix<float, share> oPart(o + (query + get_subblockid() * share) * width);
    TSTORE(oPart, result);
    settle();
  }
}
#endif

__global__ AICORE void attention(__gm__ half* q, __gm__ half* k, __gm__ half* v, __gm__ float* o, int queries,
                                 int keys, __gm__ uint8_t* rings, uint64_t flagsAddress) {
  if constexpr (!isA5) set_ffts_base_addr(flagsAddress);

  // Every core builds the same FIFOs. Each takes its ring, which only a2a3 uses, and then the address of its
  // slots in the core that pops it: in the UB for a vector core, or in L1 for the cube core.
  __gm__ uint8_t* const ring = rings + get_block_idx() * ringBytes;
  ScoresFifo scoresFifo(ring, 0x8000, 0);
  WeightsFifo weightsFifo(ring + slots * scoresBytes, 0, 0x4000);
  ProductFifo productFifo(ring + slots * (scoresBytes + weightsBytes), 0xC000, 0);
#if defined(__DAV_CUBE__)
  multiply(q, k, v, queries, keys, scoresFifo, weightsFifo, productFifo);
#endif
#if defined(__DAV_VEC__)
  softmax(o, queries, keys, scoresFifo, weightsFifo, productFifo);
#endif
}

std::size_t attentionRingBytes(int blocks) { return std::size_t{ringBytes} * blocks; }

void launchAttention(void* q, void* k, void* v, float* o, int queries, int keys, void* rings,
                     void* flagsAddress, int blocks, void* stream) {
  attention<<<blocks, nullptr, stream>>>(static_cast<half*>(q), static_cast<half*>(k), static_cast<half*>(v),
                                         o, queries, keys, static_cast<uint8_t*>(rings),
                                         reinterpret_cast<uint64_t>(flagsAddress));
}
