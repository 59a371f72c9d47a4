// The host's side of argmax_kernel.cpp, as it would be for a board.
#include <acl/acl.h>
#include <gtest/gtest.h>

#include <vector>

void launchColumnArgmax(float* values, int32_t* indices, float* matrix, void* stream);

template <typename T>
T* toDevice(const std::vector<T>& data) {
  void* memory = nullptr;
  const std::size_t bytes = data.size() * sizeof(T);
  EXPECT_EQ(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy(memory, bytes, data.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
  return static_cast<T*>(memory);
}

template <typename T>
std::vector<T> takeFromDevice(T* memory, std::size_t count) {
  std::vector<T> data(count);
  const std::size_t bytes = count * sizeof(T);
  EXPECT_EQ(aclrtMemcpy(data.data(), bytes, memory, bytes, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
  aclrtFree(memory);
  return data;
}

TEST(ColumnArgmax, FindsTheDiagonal) {
  constexpr std::size_t rows = 16;
  constexpr std::size_t cols = 256;
  std::vector<float> matrix(rows * cols, 1);
  std::vector<int32_t> winners(cols);
  for (std::size_t col = 0; col < cols; ++col) {
    winners[col] = static_cast<int32_t>(col % rows);
    matrix[col % rows * cols + col] = 9;
  }

  aclrtStream stream = nullptr;
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  float* const input = toDevice(matrix);
  float* const values = toDevice(std::vector<float>(cols));
  int32_t* const indices = toDevice(std::vector<int32_t>(cols));
  launchColumnArgmax(values, indices, input, stream);
  aclrtSynchronizeStream(stream);

  EXPECT_EQ(takeFromDevice(values, cols), std::vector<float>(cols, 9));
  EXPECT_EQ(takeFromDevice(indices, cols), winners);
  aclrtFree(input);
  aclrtDestroyStream(stream);
  aclrtResetDevice(0);
  aclFinalize();
}
