// Highway's settings. A file that includes this, with HWY_TARGET_INCLUDE naming itself, is compiled once for
// each instruction set.
#pragma once

// The loops need fused multiply-add and f16 conversions in hardware, and vectors of a fixed size.
#if !defined(__x86_64__)
#define HWY_COMPILE_ONLY_STATIC
#elif defined(TILESIM_ONE_TARGET)
#define HWY_DISABLED_TARGETS ((HWY_AVX2 - 1) | HWY_SSE4 | HWY_SSSE3)
#else
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSE4 | HWY_SSSE3)
#endif
#if defined(__aarch64__)
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define TILESIM_HAS_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)
#else
#define TILESIM_HAS_VECTORS (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)
#endif

// Only Highway's headers are used: its shared library spends milliseconds on a timer whenever it is loaded.
#define HWY_IS_DEBUG_BUILD 0

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>
#include <utility>

#include "machine/lanes/loops.hpp"
