// What PTOAS refuses although the device could run it: `compiler-rejects`.
#pragma once

#include "program/placement.hpp"

namespace tilesim::program {

/// For an instruction that has passed its verifier.
void check_compiler_rules(const Program& program, const Node& node, const isa::Call& call,
                          const Reporter& report);

/// The rules about the other ops, and about the function as a whole.
void check_compiler_rules(const Program& program, const Sites& sites, const Survey& survey,
                          const Model& model, Findings& findings);

/// Reports that PTOAS would refuse `what`. `reason` completes "it ...".
void report_rejection(const Reporter& report, std::string_view what, std::string_view reason,
                      std::string advice = {});

}  // namespace tilesim::program
