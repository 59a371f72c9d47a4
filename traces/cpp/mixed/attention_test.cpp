// The host's side of attention_kernel.cpp, as it would be for a board.
#include <acl/acl.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <vector>

std::size_t attentionRingBytes(int blocks);
void launchAttention(void* q, void* k, void* v, float* o, int queries, int keys, void* rings,
                     void* flagsAddress, int blocks, void* stream);

namespace {

constexpr std::size_t width = 32;

// These are multiples of 1/256 between -2 and 2, which f16 holds exactly.
std::vector<double> randomMatrix(std::size_t rows, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> matrix(rows * width);
  for (double& element : matrix) element = static_cast<double>(random() % 1025) / 256 - 2;
  return matrix;
}

// This is the textbook formula. No score is large enough to overflow its exponential.
std::vector<double> reference(const std::vector<double>& q, const std::vector<double>& k,
                              const std::vector<double>& v) {
  std::vector<double> o(q.size());
  for (std::size_t query = 0; query < q.size(); query += width) {
    double sum = 0;
    for (std::size_t key = 0; key < k.size(); key += width) {
      double score = 0;
      for (std::size_t col = 0; col < width; ++col) score += q[query + col] * k[key + col];
      const double weight = std::exp(score / std::sqrt(width));
      sum += weight;
      for (std::size_t col = 0; col < width; ++col) o[query + col] += weight * v[key + col];
    }
    for (std::size_t col = 0; col < width; ++col) o[query + col] /= sum;
  }
  return o;
}

class Attention : public testing::Test {
 protected:
  void SetUp() override {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream_);
  }

  void TearDown() override {
    for (void* memory : allocations_) aclrtFree(memory);
    aclrtDestroyStream(stream_);
    aclrtResetDevice(0);
    aclFinalize();
  }

  void check(int queries, int keys, int blocks) {
    const std::vector<double> q = randomMatrix(queries, 1);
    const std::vector<double> k = randomMatrix(keys, 2);
    const std::vector<double> v = randomMatrix(keys, 3);
    std::vector<float> o(q.size());
    const std::size_t bytes = o.size() * sizeof(float);
    auto* const output = static_cast<float*>(allocate(bytes));
    void* flagsAddress = nullptr;
    ASSERT_EQ(aclrtGetHardwareSyncAddr(&flagsAddress), ACL_SUCCESS);

    launchAttention(toDevice(q), toDevice(k), toDevice(v), output, queries, keys,
                    allocate(attentionRingBytes(blocks)), flagsAddress, blocks, stream_);
    ASSERT_EQ(aclrtSynchronizeStream(stream_), ACL_SUCCESS);
    ASSERT_EQ(aclrtMemcpy(o.data(), bytes, output, bytes, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);

    // Nearly all of the error comes from rounding the weights to f16.
    const std::vector<double> expected = reference(q, k, v);
    for (std::size_t i = 0; i < o.size(); ++i) ASSERT_NEAR(o[i], expected[i], 3e-4) << "element " << i;
  }

 private:
  void* allocate(std::size_t bytes) {
    void* memory = nullptr;
    EXPECT_EQ(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    allocations_.push_back(memory);
    return memory;
  }

  void* toDevice(const std::vector<double>& matrix) {
    std::vector<aclFloat16> halves(matrix.size());
    std::transform(matrix.begin(), matrix.end(), halves.begin(),
                   [](double element) { return aclFloatToFloat16(static_cast<float>(element)); });
    const std::size_t bytes = halves.size() * sizeof(aclFloat16);
    void* const memory = allocate(bytes);
    EXPECT_EQ(aclrtMemcpy(memory, bytes, halves.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
    return memory;
  }

  aclrtStream stream_ = nullptr;
  std::vector<void*> allocations_;
};

TEST_F(Attention, OneChunk) { check(/*queries=*/32, /*keys=*/64, /*blocks=*/1); }

// The first block gets two tiles of queries, and each FIFO reuses its slots.
TEST_F(Attention, ManyChunksInTwoBlocks) { check(/*queries=*/96, /*keys=*/320, /*blocks=*/2); }

}  // namespace
