// Cases and dumps on disk. A file of the wrong size throws.
#pragma once

#include <filesystem>
#include <vector>

#include "faults/case.hpp"

namespace faults {

/// The cases that `tilesim golden` wrote into `dir`, smallest first.
std::vector<Case> read_suite(const std::filesystem::path& dir, const Profile& profile);

/// The vendor's cases for the profile's algorithm, smallest first.
std::vector<Case> read_vendor_cases(const std::filesystem::path& dir, const Profile& profile);

/// Leaves the files in the case's folder that a board would.
void write_dump(const Case& c, const Dump& dump);

}  // namespace faults
