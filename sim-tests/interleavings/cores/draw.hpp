#pragma once

#include <cstdint>

#include "interleavings/cores/program.hpp"

namespace interleavings::cores {

/// A few correct exchanges between cores, mostly with one op missing, moved, repeated or changed.
Program draw_program(std::uint64_t seed);

}  // namespace interleavings::cores
