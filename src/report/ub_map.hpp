#pragma once

#include "interp/job.hpp"

namespace tilesim::harness {

/// A picture of where the tiles lie, for a terminal.
std::string ub_map_text(const std::vector<run::MapEntry>& map, const Profile& profile);

}  // namespace tilesim::harness
