// Runs a script on the simulator, and holds the result against the model's.
#pragma once

#include "oracle/cube/script.hpp"
#include "tilesim/kernel.hpp"

namespace oracle::cube {

/// The outputs are the script's buffers, in order. The result borrows the script's data.
tilesim::Result simulate(const Script& script);

/// The first example of each kind of difference. A kind names no address or line, so kernels can share it.
using Differences = std::map<std::string, std::string>;

Differences differences(const Script& script, const tilesim::Result& result);
std::string text_of(const Differences& found);

}  // namespace oracle::cube
