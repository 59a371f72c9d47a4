// Every limit on input. docs/limits.md states them for users.
#pragma once

#include <cstdint>

namespace tilesim::limits {

inline constexpr std::int64_t mib = std::int64_t{1} << 20;

inline constexpr std::int64_t text_file_bytes = 64 * mib;  // traces and case files
inline constexpr std::int64_t report_file_bytes = 256 * mib;
inline constexpr std::int64_t table_file_bytes = 1024 * mib;
inline constexpr std::int64_t global_memory_bytes = 4096 * mib;  // all pointers of one run together
inline constexpr int nesting = 64;                               // regions, types and calls
inline constexpr std::int64_t ops = 1'000'000;                   // of one function, with its calls inlined
inline constexpr std::int64_t attributes = 256;                  // of one op
inline constexpr std::int64_t tile_extent = std::int64_t{1} << 24;
inline constexpr std::int64_t valid_extent = 0xFFFF'FFFF;
inline constexpr std::int64_t rotating_buffers = 8192;
inline constexpr int blocks = 65'535;
inline constexpr int jobs = 1024;
inline constexpr std::int64_t default_steps = 100'000'000;
inline constexpr std::int64_t most_steps = std::int64_t{1} << 60;
inline constexpr std::int64_t options_bytes = 16384;  // TILESIM_OPTIONS
inline constexpr std::int64_t preprocessed_bytes = 256 * mib;
inline constexpr std::int64_t golden_cases = 10'000;

}  // namespace tilesim::limits
