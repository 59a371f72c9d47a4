#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tilesim::inline base {

/// A vector core has a UB, and a cube core the memories from L1 to those of the scales.
enum class CoreType : std::uint8_t { vector, cube };

constexpr std::string_view name_of(CoreType type) { return type == CoreType::cube ? "cube" : "vector"; }

/// Names a memory. No tile lies in `second_ub`, which is how a cube core reaches its second vector core.
enum class Space : std::uint8_t {
  ub,
  l1,
  l0a,
  l0b,
  l0c,
  bias,
  scaling,
  left_scales,
  right_scales,
  second_ub,
  global
};
inline constexpr std::size_t chip_spaces = 10;
inline constexpr std::array tile_spaces = {Space::ub,      Space::l1,          Space::l0a,
                                           Space::l0b,     Space::l0c,         Space::bias,
                                           Space::scaling, Space::left_scales, Space::right_scales};

constexpr std::size_t index_of(Space space) { return static_cast<std::size_t>(space); }
constexpr std::string_view name_of(Space space) {
  return std::array{
      "UB",        "L1",         "L0A",       "L0B",          "L0C", "bias table", "scaling buffer",
      "ScaleLeft", "ScaleRight", "second UB", "global memory"}[index_of(space)];
}

/// What a tile type calls its memory.
constexpr std::string_view location_of(Space space) {
  return std::array{"vec",     "mat",     "left",    "right", "acc", "bias",
                    "scaling", "scaling", "scaling", "vec",   "gm"}[index_of(space)];
}

inline std::optional<Space> find_location(std::string_view word) {
  const auto* const found = std::ranges::find(tile_spaces, word == "ub" ? "vec" : word, location_of);
  return found == tile_spaces.end() ? std::nullopt : std::optional(*found);
}

/// A set of spaces, as bits.
using SpaceSet = unsigned;

template <typename... Spaces>
constexpr SpaceSet space_set(Spaces... spaces) {
  return ((1U << index_of(spaces)) | ...);
}

}  // namespace tilesim::inline base
