#pragma once

#include "interp/interpreter.hpp"

namespace tilesim::api {

/// Runs the cores of all blocks until one is stopped. Reads back the tiles, scalars and memories of that
/// one's block, or else of the first. Returns a place for each of the job's outputs.
std::vector<interp::MarkedOutput> run_cores(interp::Execution& exec, Result& result);

}  // namespace tilesim::api
