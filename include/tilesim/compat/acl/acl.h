// The host's side of the device: memory and streams. A launch ends before it returns, so no stream ever
// waits.
#pragma once

#include <cstddef>
#include <cstdint>

using aclError = int;
using aclrtStream = void*;
using aclFloat16 = std::uint16_t;

inline constexpr aclError ACL_SUCCESS = 0;
inline constexpr aclError ACL_ERROR_NONE = 0;
inline constexpr aclError ACL_ERROR_INVALID_PARAM = 100000;
inline constexpr aclError ACL_ERROR_BAD_ALLOC = 200000;

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind {
  ACL_MEMCPY_HOST_TO_HOST,
  ACL_MEMCPY_HOST_TO_DEVICE,
  ACL_MEMCPY_DEVICE_TO_HOST,
  ACL_MEMCPY_DEVICE_TO_DEVICE
};

#pragma GCC visibility push(default)
extern "C" {

aclError aclInit(const char* configuration);
aclError aclFinalize();
aclError aclrtSetDevice(int device);
aclError aclrtResetDevice(int device);
aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);

/// Fresh memory reads as zero. Tile instructions are held to its size.
aclError aclrtMalloc(void** pointer, std::size_t bytes, aclrtMemMallocPolicy policy);
aclError aclrtFree(void* pointer);
aclError aclrtMallocHost(void** pointer, std::size_t bytes);
aclError aclrtFreeHost(void* pointer);
aclError aclrtMemcpy(void* to, std::size_t most_bytes, const void* from, std::size_t bytes,
                     aclrtMemcpyKind kind);
aclError aclrtMemset(void* to, std::size_t most_bytes, int value, std::size_t bytes);

float aclFloat16ToFloat(aclFloat16 bits);
aclFloat16 aclFloatToFloat16(float value);
/// Why this thread's last call failed, or null.
const char* aclGetRecentErrMsg();
}
#pragma GCC visibility pop
