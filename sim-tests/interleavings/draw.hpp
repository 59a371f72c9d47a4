#pragma once

#include <cstdint>

#include "interleavings/program.hpp"

namespace interleavings {

/// A well synchronised program with up to two slips. Sync ops scattered at random would nearly always race,
/// and the programs that test a checker are those on the edge.
Program draw_program(Chip chip, std::uint64_t seed);

}  // namespace interleavings
