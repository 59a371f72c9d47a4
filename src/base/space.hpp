#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilesim::inline base {

/// Names a memory. Each core has its own of those on the chip.
enum class Space : std::uint8_t { ub, l1, l0a, l0b, l0c, bias, scaling, global };
inline constexpr std::size_t chip_spaces = 7;

constexpr std::size_t index_of(Space space) { return static_cast<std::size_t>(space); }
constexpr std::string_view name_of(Space space) {
  return std::array{
      "UB", "L1", "L0A", "L0B", "L0C", "bias table", "scaling buffer", "global memory"}[index_of(space)];
}

}  // namespace tilesim::inline base
