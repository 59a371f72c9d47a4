#pragma once

#include "cli/command.hpp"
#include "golden/reduce_case.hpp"

namespace tilesim::cli {

/// One case for each combination of the comma lists in `golden`'s flags.
std::vector<harness::ReduceCase> sweep(const Options& options, const Model& model);

}  // namespace tilesim::cli
