// tilesim's own PTO API, in C++17. Each call is executed at once, on the simulated device. See docs/cpp.md.
#pragma once

#ifdef __TILESIM_SYSTEM_HEADERS__
#pragma GCC system_header
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): the vendor chose these names.
#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 1
#endif
#if !defined(__DAV_VEC__) && !defined(__DAV_CUBE__)
#define __DAV_VEC__ 1
#endif

#include "tilesim/arithmetic.hpp"
#include "tilesim/conversions.hpp"
#include "tilesim/cores.hpp"
#include "tilesim/cube.hpp"
#include "tilesim/fifo.hpp"
#include "tilesim/movement.hpp"
#include "tilesim/refused.hpp"

#undef TILESIM_TAIL
#undef TILESIM_ISSUE

using half = tilesim::compat::floats::Half;
using float16_t = half;
using bfloat16_t = tilesim::compat::floats::Brain;
using float32_t = float;
using hifloat8_t = tilesim::compat::floats::Code<0>;
using float8_e4m3_t = tilesim::compat::floats::Code<1>;
using float8_e5m2_t = tilesim::compat::floats::Code<2>;
using float8_e8m0_t = tilesim::compat::floats::Code<3>;
using float4_e2m1x2_t = tilesim::compat::floats::Code<4>;
using float4_e1m2x2_t = tilesim::compat::floats::Code<5>;
// NOLINTEND(bugprone-reserved-identifier)

#ifndef __NPU_ARCH__
// The file serves every chip.
#elif __NPU_ARCH__ == 2201
#define PTO_NPU_ARCH_A2A3 1
#define PTO_UBUF_SIZE_BYTES (192 * 1024)
#elif __NPU_ARCH__ == 3510 || __NPU_ARCH__ == 3101
#define PTO_NPU_ARCH_A5 1
#define PTO_UBUF_SIZE_BYTES (256 * 1024)
#elif __NPU_ARCH__ == 3113
#define PTO_NPU_ARCH_KIRIN9030 1
#define PTO_UBUF_SIZE_BYTES (128 * 1024)
#elif __NPU_ARCH__ == 3003
#define PTO_NPU_ARCH_KIRINX90 1
#define PTO_UBUF_SIZE_BYTES (128 * 1024)
#elif __NPU_ARCH__ == 5101
#define PTO_NPU_ARCH_KIRINDEV0000 1
#define PTO_UBUF_SIZE_BYTES (128 * 1024)
#endif

#define PTO_CEIL(x, m) ((((x) + (m)-1) / (m)) * (m))
#ifdef _DEBUG
#define PTO_ASSERT(condition, text) \
  ((condition) ? void() : ::tilesim::compat::fail_assertion(text, ::tilesim::compat::Site::here()))
#else
#define PTO_ASSERT(condition, text) void()
#endif

namespace pto {

using int4b_t = tilesim::compat::floats::Code<6>;

inline constexpr int BLOCK_BYTE_SIZE = 32;
inline constexpr int BLOCK_SIZE = 32;
inline constexpr int C0_SIZE_BYTE = 32;
inline constexpr int REPEAT_BYTE = 256;
inline constexpr int FRACTAL_NZ_ROW = 16;
inline constexpr int CUBE_BLOCK_SIZE = 512;
inline constexpr int ACC_C0_SIZE = 16;
inline constexpr int TMP_UB_OFFSET = 184 * 1024;
inline constexpr int TMP_UB_SIZE = 8 * 1024;
inline constexpr int REPEAT_MAX = 255;
inline constexpr int REPEAT_STRIDE_MAX = 255;
inline constexpr int BLOCK_MAX_PER_REPEAT = 8;

template <MaskPattern pattern>
constexpr int GetTimesByMask() {
  return pattern == MaskPattern::P1111 ? 1 : pattern <= MaskPattern::P1010 ? 2 : 4;
}

constexpr std::int32_t CeilDivision(std::int32_t a, std::int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
constexpr std::uint32_t CeilAlignment(std::uint32_t a, std::uint32_t b) {
  return b == 0 ? 0 : (a + b - 1) / b * b;
}

}  // namespace pto
