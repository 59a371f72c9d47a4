// `--emit pto-isa`: C++ tests that drop into the vendor's tree.
#pragma once

#include "golden/folder.hpp"

namespace tilesim::golden {

/// Writes folders under `root/board`, for cases that are in `root` and have their C++. Returns their names.
/// Without `force`, a folder that is there already stays, and the new one gets another name.
std::vector<std::string> write_board_tests(const Path& root, const std::vector<GoldenCase>& cases,
                                           bool force);

}  // namespace tilesim::golden
