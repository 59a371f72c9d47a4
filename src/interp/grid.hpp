#pragma once

#include "base/integers.hpp"
#include "machine/vector_unit.hpp"

namespace tilesim::run {

/// Prints aligned cells, 16 to a line, each line led by the position of its first. It stops after
/// `most_lines`, and returns whether that left nothing out.
bool print_grid(const Log& out, Shape shape, const std::function<std::string(Int row, Int col)>& cell,
                Int most_lines);

}  // namespace tilesim::run
