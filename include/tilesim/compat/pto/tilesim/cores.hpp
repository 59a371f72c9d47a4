// Flags and barriers between cores, and the two raw copies with which the vendor's tests read their results.
#pragma once

#include "instruction.hpp"

#define TILESIM_SITE tilesim::compat::Site site = tilesim::compat::Site::here()

inline void ffts_cross_core_sync(pipe_t pipe, std::uint64_t message, TILESIM_SITE) {
  const int mode = static_cast<int>(message >> 4U & 3U);
  tilesim::compat::use_signal(true, (message & 15U) != 1 || mode == 3 ? -1 : mode, pipe,
                              static_cast<int>(message >> 8U & 15U), "ffts_cross_core_sync", site);
}
inline void wait_flag_dev(pipe_t pipe, std::int64_t id, TILESIM_SITE) {
  tilesim::compat::use_signal(false, 2, pipe, id, "wait_flag_dev", site);
}
inline void wait_flag_dev(std::int64_t id, TILESIM_SITE) { wait_flag_dev(PIPE_ALL, id, site); }
inline void set_intra_block(pipe_t pipe, std::int64_t id, TILESIM_SITE) {
  tilesim::compat::use_signal(true, 3, pipe, id, "set_intra_block", site);
}
inline void wait_intra_block(pipe_t pipe, std::int64_t id, TILESIM_SITE) {
  tilesim::compat::use_signal(false, 3, pipe, id, "wait_intra_block", site);
}

// PTOAS writes these names. They are macros, since GCC cannot overload a function with such a name.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define __builtin_cce_ffts_cross_core_sync ffts_cross_core_sync
#define __builtin_cce_wait_flag_dev wait_flag_dev
#define __builtin_cce_set_intra_block set_intra_block
#define __builtin_cce_wait_intra_block wait_intra_block
// NOLINTEND(bugprone-reserved-identifier)

/// Its lengths and gaps count 32 bytes.
inline void copy_cbuf_to_ubuf(const void* ub, const void* l1, bool to_second, std::int64_t count,
                              std::int64_t length, std::int64_t source_gap, std::int64_t target_gap,
                              TILESIM_SITE) {
  tilesim::compat::copy_l1_to_ub(
      ub, l1, to_second, {count, 32 * length, 32 * (length + source_gap), 32 * (length + target_gap)}, site);
}

inline void copy_ubuf_to_gm_align_v2(void* global, const void* ub, int /*stream*/, std::int64_t count,
                                     std::int64_t bytes, int /*cache*/, std::int64_t global_pitch,
                                     std::int64_t ub_pitch, TILESIM_SITE) {
  tilesim::compat::copy_ub_to_global(global, ub, {count, bytes, ub_pitch, global_pitch}, site);
}

namespace pto {

inline constexpr std::uint16_t FFTS_MODE_VAL = 2;

constexpr std::uint16_t getFFTSMsg(std::uint16_t mode, std::uint16_t id, std::uint16_t count = 1) {
  return static_cast<std::uint16_t>((count & 15U) | (mode & 3U) << 4U | (id & 15U) << 8U);
}

enum class SyncAllMode : std::uint8_t { Hard, Soft };
enum class SyncCoreType : std::uint8_t { AIVOnly, AICOnly, Mix };

template <SyncCoreType cores = SyncCoreType::AIVOnly>
void SYNCALL(TILESIM_SITE) {
  tilesim::compat::meet(static_cast<int>(cores), nullptr, 0, site);
}

template <SyncAllMode mode, SyncCoreType cores = SyncCoreType::AIVOnly, typename G>
void SYNCALL(const G& workspace, std::int32_t count = 0, TILESIM_SITE) {
  const tilesim::compat::TensorState view = workspace.tilesim_view();
  tilesim::compat::meet(static_cast<int>(cores), mode == SyncAllMode::Soft ? &view : nullptr, count, site);
}

}  // namespace pto

#undef TILESIM_SITE
