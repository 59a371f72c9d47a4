#pragma once

#include "checks/flag.hpp"
#include "machine/footprint.hpp"

namespace tilesim::checks {

/// Phases replace the flags between M and FIX. Each 512 bytes of L0C have a bit, which a final matmul sets
/// and a final reader clears. A matmul with a phase waits for clear bits, and a reader with one for set bits.
class Phases {
 public:
  /// What the instruction knows to be done once its wait ends. Fails if that never ends.
  [[nodiscard]] Clock wait(const Footprint& footprint) const;
  /// After an instruction with a final phase, with what is done by then.
  void flip(const Footprint& footprint, const Clock& done, Where where);
  /// Reports a bit that is left set.
  void finish(Findings& findings) const;

 private:
  struct Bit {
    bool is_set = false;
    Clock done = {};
    Where where = {};
  };

  std::map<Int, Bit> bits_;
};

}  // namespace tilesim::checks
