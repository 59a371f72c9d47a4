// Explores the orders in which the steps of a machine can happen.
#pragma once

#include "interleavings/cores/machine.hpp"

namespace interleavings::cores {

/// What some order leads to.
struct Verdict {
  bool races = false;  ///< Two cores' accesses conflict, and each can come first.
  bool hangs = false;
  bool leaves_set = false;  ///< A counter is above 0 at the end, or a set has found no partner to join.

  bool operator==(const Verdict&) const = default;
};

/// Visits every reachable state. Their number explodes with a second block.
Verdict explore_every_state(const Machine& machine);

/// Gives the same verdict, and passes over orders that differ only in steps that cannot hinder each other.
Verdict explore(const Machine& machine);

/// Whether a counter is waited for on two pipes, or gains from two sources. Its nth wait in program order
/// then need not be answered by the nth set.
bool has_contested_counter(const Machine& machine);

}  // namespace interleavings::cores
