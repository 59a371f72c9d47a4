// The oracle with one case loaded, and the comparison of what it leaves with the goldens.
#pragma once

#include "faults/families/families.hpp"

namespace faults::families {

struct Board {
  oracle::Machine machine;
  oracle::Machine initial;  ///< The state before the instruction.
  oracle::Instruction instruction;

  /// One board serves many cases, which saves allocating a UB for each.
  void load(const Case& c);

  void run() { oracle::execute(machine, instruction); }

  /// Gives the instruction a tmp that is large enough for any algorithm, and lies beyond the real UB.
  void use_spare_tmp();

  oracle::Tile& src() { return instruction.ins.at(0); }
  oracle::Tile& dst() { return instruction.outs.at(0); }

  /// Whether a runner would report a mismatch. Bytes that the oracle does not state never count.
  [[nodiscard]] bool fails(const Case& c) const;

  [[nodiscard]] bool has_unstated_output(const Case& c) const;
};

}  // namespace faults::families
