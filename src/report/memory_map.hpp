#pragma once

#include "base/ranges.hpp"
#include "machine/profile.hpp"

namespace tilesim::report {

/// A picture of where the tiles lie, for a terminal.
std::string memory_map_text(const std::vector<MapEntry>& map, const Profile& profile);

}  // namespace tilesim::report
