// The host's side of the device: memory, streams and events.
#pragma once

#include <cstddef>
#include <cstdint>

using aclError = int;
using aclrtStream = void*;
using aclrtEvent = void*;
using aclrtContext = void*;
using aclFloat16 = std::uint16_t;

inline constexpr aclError ACL_SUCCESS = 0;
inline constexpr aclError ACL_ERROR_NONE = 0;
inline constexpr aclError ACL_ERROR_INVALID_PARAM = 100000;
inline constexpr aclError ACL_ERROR_BAD_ALLOC = 200000;
inline constexpr aclError ACL_ERROR_RT_AICORE_EXCEPTION = 507015;
inline constexpr std::uint32_t ACL_EVENT_SYNC = 1;
inline constexpr std::uint32_t ACL_EVENT_TIME_LINE = 8;

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtEventRecordedStatus { ACL_EVENT_RECORDED_STATUS_NOT_READY, ACL_EVENT_RECORDED_STATUS_COMPLETE };
enum aclrtMemcpyKind : int {
  ACL_MEMCPY_HOST_TO_HOST,
  ACL_MEMCPY_HOST_TO_DEVICE,
  ACL_MEMCPY_DEVICE_TO_HOST,
  ACL_MEMCPY_DEVICE_TO_DEVICE,
  ACL_MEMCPY_DEFAULT,
  ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE,
  ACL_MEMCPY_INNER_DEVICE_TO_DEVICE,
  ACL_MEMCPY_INTER_DEVICE_TO_DEVICE
};

#pragma GCC visibility push(default)
extern "C" {

aclError aclInit(const char* configuration);
aclError aclFinalize();
aclError aclrtSetDevice(int device);
aclError aclrtResetDevice(int device);
aclError aclrtGetDevice(int* device);
aclError aclrtGetDeviceCount(std::uint32_t* count);
aclError aclrtGetHardwareSyncAddr(void** address);
aclError aclrtCreateContext(aclrtContext* context, int device);
aclError aclrtSetCurrentContext(aclrtContext context);
aclError aclrtDestroyContext(aclrtContext context);

aclError aclrtCreateStream(aclrtStream* stream);
aclError aclrtDestroyStream(aclrtStream stream);
aclError aclrtSynchronizeStream(aclrtStream stream);

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int milliseconds);
aclError aclrtSynchronizeDevice();

aclError aclrtCreateEvent(aclrtEvent* event);
aclError aclrtCreateEventWithFlag(aclrtEvent* event, std::uint32_t flags);
aclError aclrtDestroyEvent(aclrtEvent event);
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream);
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event);
aclError aclrtSynchronizeEvent(aclrtEvent event);
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status);
/// Time is not modelled, so it gives 0.
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end);

/// Fresh memory reads as zeros, but counts as unwritten.
aclError aclrtMallocAlign32(void** pointer, std::size_t bytes, aclrtMemMallocPolicy policy);
aclError aclrtMalloc(void** pointer, std::size_t bytes, aclrtMemMallocPolicy policy);
aclError aclrtFree(void* pointer);
aclError aclrtMallocHost(void** pointer, std::size_t bytes);
aclError aclrtFreeHost(void* pointer);
aclError aclrtMemcpy(void* to, std::size_t most_bytes, const void* from, std::size_t bytes,
                     aclrtMemcpyKind kind);
aclError aclrtMemset(void* to, std::size_t most_bytes, int value, std::size_t bytes);

aclError aclrtMemcpyAsync(void* to, std::size_t most_bytes, const void* from, std::size_t bytes,
                          aclrtMemcpyKind kind, aclrtStream stream);
aclError aclrtMemsetAsync(void* to, std::size_t most_bytes, int value, std::size_t bytes, aclrtStream stream);

float aclFloat16ToFloat(aclFloat16 bits);
aclFloat16 aclFloatToFloat16(float value);
/// Why this thread's last call failed, or null.
const char* aclGetRecentErrMsg();
}
#pragma GCC visibility pop
