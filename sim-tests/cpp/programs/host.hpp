// The host side that the test programs share.
#pragma once

#include <acl/acl.h>

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(...) ::host::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace host {

inline std::atomic<bool> failed{false};

inline void expect(bool ok, const char* text, const char* file, int line) {
  if (ok) return;
  std::fprintf(stderr, "%s:%d: EXPECT failed: %s\n", file, line, text);
  failed = true;
}

inline int exitCode() { return failed ? 9 : 0; }

inline bool onA5() {
  const char* profile = std::getenv("TEST_PROFILE");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return profile != nullptr && std::strcmp(profile, "a5") == 0;
}

// Whether to run a scenario: the one that argv[1] names, or all without it.
inline bool wants(int argc, char** argv, const char* name) {
  return argc < 2 || std::strcmp(argv[1], name) == 0;
}

// first, first + step, first + 2 * step, ...
template <class T = float>
std::vector<T> ramp(std::size_t count, double first = 0, double step = 1) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(first + step * static_cast<double>(i));
  return values;
}

struct Device {
  Device() { EXPECT(aclInit(nullptr) == ACL_SUCCESS && aclrtSetDevice(0) == ACL_SUCCESS); }
  ~Device() {
    aclrtResetDevice(0);
    aclFinalize();
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
};

struct Stream {
  Stream() { EXPECT(aclrtCreateStream(&handle) == ACL_SUCCESS); }
  ~Stream() { aclrtDestroyStream(handle); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  aclrtStream handle = nullptr;
};

template <class T = float>
class Buffer {
 public:
  explicit Buffer(std::size_t count) : count_(count) {
    EXPECT(aclrtMalloc(&memory_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
  }
  explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) {
    EXPECT(aclrtMemcpy(memory_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS);
  }
  ~Buffer() {
    aclrtSynchronizeDevice();
    aclrtFree(memory_);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  T* get() const { return static_cast<T*>(memory_); }
  std::size_t bytes() const { return count_ * sizeof(T); }

  // The contents, once the stream's kernels are done.
  std::vector<T> read(aclrtStream stream) const {
    std::vector<T> values(count_);
    EXPECT(aclrtSynchronizeStream(stream) == ACL_SUCCESS);
    EXPECT(aclrtMemcpy(values.data(), bytes(), memory_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS);
    return values;
  }

 private:
  std::size_t count_;
  void* memory_ = nullptr;
};

}  // namespace host
