// The brute-force oracle. It steps the pipes through every state they can reach and builds no
// happens-before relation, so that it shares no idea with the checker that it judges.
#pragma once

#include "interleavings/program.hpp"

namespace interleavings {

struct Findings {
  /// These two look only at the ops before the first wait that has no earlier set.
  bool data_race = false;
  bool doubtful_race =
      false;  ///< Between two loads, or only if the scalar pipe does not order what it issues.
  bool flag_set_twice = false;
  bool shared_cache_line = false;
  bool flag_left_set = false;
  bool deadlock = false;
  bool early_wait = false;  ///< A wait comes before its set, and yet every op ends.

  [[nodiscard]] bool race() const { return data_race || flag_set_twice || shared_cache_line; }
};

/// Whether `b` reads the very tile that the earlier `a` wrote, and they depend on each other through no
/// other.
bool feeds(const Op& a, const Op& b);

/// Whether `a` and the later `b` need something to order them.
bool conflict(Chip chip, const Op& a, const Op& b);

inline constexpr std::size_t max_ops = 32;

Findings enumerate(const Program& program);

}  // namespace interleavings
