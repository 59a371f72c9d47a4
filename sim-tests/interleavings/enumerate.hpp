// The brute-force oracle. It steps the pipes through every state they can reach and builds no
// happens-before relation, so that it shares no idea with the checker that it judges.
#pragma once

#include "interleavings/program.hpp"

namespace interleavings {

struct Findings {
  bool data_race = false;
  bool flag_set_twice = false;
  bool deadlock = false;  ///< Nothing after the wait that hangs is examined.

  [[nodiscard]] bool race() const { return data_race || flag_set_twice; }
};

/// Whether the two ops need something to order them.
bool conflict(Chip chip, const Op& a, const Op& b);

inline constexpr std::size_t max_ops = 32;

Findings enumerate(const Program& program);

}  // namespace interleavings
