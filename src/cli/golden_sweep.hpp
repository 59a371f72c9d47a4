#pragma once

#include "cli/command.hpp"
#include "golden/case.hpp"

namespace tilesim::cli {

/// The instructions that `--op` names, each once.
std::vector<std::string> operations_in(const Options& options, const std::string& fallback);

/// One case for each combination of the comma lists in `golden`'s flags.
std::vector<golden::Case> sweep(const Options& options, const Model& model);

}  // namespace tilesim::cli
