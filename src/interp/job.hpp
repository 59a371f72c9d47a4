#pragma once

#include "base/limits.hpp"
#include "device/core.hpp"
#include "program/program.hpp"

namespace tilesim::interp {

using program::Body;
using program::no_slot;
using program::Node;
using program::Program;
using program::Slot;

/// The value behind a port.
struct Named {
  Slot slot = 0;
  const ir::Value* value = nullptr;
  bool is_implied = false;  ///< An output that nobody asked for, so reading it must raise nothing.

  [[nodiscard]] const ir::Type& type() const { return value->type; }
};

/// A run whose names have been looked up.
struct Job {
  const Run& run;
  std::map<Slot, Input> inputs = {};  ///< In the types of their ports.
  std::vector<Named> outputs = {};
  device::Instruments instruments = {};
  std::map<Slot, std::shared_ptr<device::Allocation>> allocations =
      {};  ///< The memory that outlives the run.
  std::string file = {};

  [[nodiscard]] const Input* input(Slot slot) const {
    const auto found = inputs.find(slot);
    return found == inputs.end() ? nullptr : &found->second;
  }
};

}  // namespace tilesim::interp
