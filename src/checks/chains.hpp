// On a2a3, a vector instruction may read the result of a long one with no barrier between the two.
#pragma once

#include <map>

#include "checks/stamps.hpp"

namespace tilesim::checks {

/// Decides which dependences between vector instructions need no barrier, by the rule with which PTOAS leaves
/// it out. Ticks count the instructions of the vector pipe.
class Chains {
 public:
  /// What the stamp of this access should carry.
  [[nodiscard]] static std::optional<LongResult> result_of(const Footprint& footprint, const Access& access);

  void enter_loop(Int tick) { loops_.push_back({tick, tick}); }
  void begin_pass(Int tick) { loops_.back().end = tick; }
  void leave_loop() { loops_.pop_back(); }
  /// Call for each vector instruction, before it is checked.
  void visit(Where where, Int tick);

  /// Whether `access`, of the instruction at `where`, may follow the earlier one at once.
  [[nodiscard]] bool continues(const Stamp& earlier, const Footprint& footprint, const Access& access,
                               Where where) const;

 private:
  [[nodiscard]] bool is_carried(const Stamp& earlier, Where later) const;

  std::vector<Range> loops_;  ///< For each running loop, the ticks before those of its finished passes.
  std::map<Where, Int> first_ticks_;  ///< Of C++ lines.
};

}  // namespace tilesim::checks
