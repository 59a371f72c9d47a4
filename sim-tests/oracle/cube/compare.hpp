// Runs a script on the simulator, and holds the result against the model's.
#pragma once

#include "oracle/cube/script.hpp"
#include "tilesim/kernel.hpp"

namespace oracle::cube {

/// The outputs are the script's buffers, in order. The result borrows the script's data.
tilesim::Result simulate(const Script& script);

/// The first difference in each memory, and all in the findings. It is empty if there are none.
std::string differences(const Script& script, const tilesim::Result& result);

}  // namespace oracle::cube
