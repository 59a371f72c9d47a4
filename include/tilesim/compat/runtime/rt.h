// What hosts take from below the ACL.
#pragma once

#include <cstdint>

using rtError_t = int;
using rtStream_t = void*;

inline constexpr rtError_t RT_ERROR_NONE = 0;

#pragma GCC visibility push(default)
extern "C" {

/// The address serves only `set_ffts_base_addr`.
rtError_t rtGetC2cCtrlAddr(std::uint64_t* address, std::uint32_t* bytes);
rtError_t rtGetAiCoreCount(std::uint32_t* count);
}
#pragma GCC visibility pop
