// What PTOAS refuses although the device could run it: `compiler-rejects`.
#pragma once

#include "isa/ptoas.hpp"
#include "program/placement.hpp"

namespace tilesim::program {

using isa::report_rejection;

/// For an instruction that has passed its verifier.
void check_compiler_rules(const Program& program, const Node& node, const isa::Call& call,
                          const Reporter& report);

/// The rules about the other ops, and about the function as a whole.
void check_compiler_rules(const Program& program, const Sites& sites, const Survey& survey,
                          const Model& model, Findings& findings);

}  // namespace tilesim::program
