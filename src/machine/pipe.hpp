#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilesim::inline machine {

enum class Pipe : std::uint8_t { s, v, mte2, mte3, m, mte1, fix, all };

inline constexpr std::size_t pipe_count = 7;

inline constexpr std::array<std::string_view, 8> pipe_names = {
    "PIPE_S", "PIPE_V", "PIPE_MTE2", "PIPE_MTE3", "PIPE_M", "PIPE_MTE1", "PIPE_FIX", "PIPE_ALL"};

constexpr std::size_t index_of(Pipe pipe) { return static_cast<std::size_t>(pipe); }
constexpr std::string_view name_of(Pipe pipe) { return pipe_names[index_of(pipe)]; }

/// A set of pipes, as bits.
using PipeSet = unsigned;

template <typename... Pipes>
constexpr PipeSet pipe_set(Pipes... pipes) {
  return ((1U << index_of(pipes)) | ...);
}

}  // namespace tilesim::inline machine
