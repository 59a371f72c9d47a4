// The ways in which a program may end inside a kernel. None of them loses a finding.
#pragma once

#include "tilesim/compat/pto/tilesim/launch.hpp"

namespace tilesim::runtime {

/// From now on, a crash in a kernel is a finding.
void watch_for_faults();
/// A kernel has asked for a tile's `data()` here.
void note_tile_pointer(compat::Site site);

}  // namespace tilesim::runtime
