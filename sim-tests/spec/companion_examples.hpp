// Worked examples of the instructions around the column arg-reduce.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spec/bench.hpp"

namespace spec {

/// An outcome lists what changes. Every other byte of the UB must stay.
struct Example {
  std::string name;
  Instruction instruction;
  Contents before;
  Contents on_a2a3;
  Contents on_registers;
  std::optional<Contents> by_the_manual = std::nullopt;  ///< If it is not the register outcome.
  bool saturate = false;
  std::string a2a3_error = {};
  bool manual_holds_on_a2a3 = true;
};

std::vector<Example> companion_examples();

}  // namespace spec
