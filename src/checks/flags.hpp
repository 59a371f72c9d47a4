#pragma once

#include <unordered_map>

#include "checks/stall.hpp"

namespace tilesim::checks {

/// How often each op of a block has run.
class Executions {
 public:
  void count(Where where) { ++counts_[key(where)]; }
  [[nodiscard]] Int of(Where where) const {
    return counts_.contains(key(where)) ? counts_.at(key(where)) : 0;
  }

 private:
  static Int key(Where where) { return (Int{where.line} << 32) + where.column; }

  std::unordered_map<Int, Int> counts_;
};

/// Counts each flag's sets and waits, and reports those that do not pair up. What mends such a flag depends
/// on the totals, so the advice is given when the block ends.
class Flags {
 public:
  struct State {
    Int sets = 0;
    Int waits = 0;
    Clock clock = {};  ///< What the latest set knows to be done. `where` and `when` are its too.
    Where where;
    When when;
    std::optional<Where> set_twice_at;

    [[nodiscard]] Int raised() const { return sets - waits; }
  };

  Flags(Findings& findings, const Spelling& spelling) : findings_(findings), spelling_(spelling) {}

  void set(Flag flag, const Clock& clock, Where where);
  /// Returns what the waiting pipe learns.
  Clock wait(Flag flag, Where where);
  /// An instruction sets flag 0 between V and S itself, and waits for it.
  void use_inside(std::string_view op, Where where);

  [[nodiscard]] const std::map<Flag, State>& all() const { return states_; }
  /// Of a wait that has found no set. Nothing is checked from then on.
  [[nodiscard]] Stall* stall() { return stall_.get(); }
  /// For a wait on another core that nothing answers, which has its own finding.
  const std::shared_ptr<Stall>& begin_stall();
  /// A finding has named the wait that this flag lacks, so its surplus needs no other.
  void excuse(Flag flag);
  /// `is_complete` is false if the block was cut short. Fails if it has stalled.
  void finish(bool is_complete);

 private:
  struct Stalled {
    Flag flag;
    Where where;
    When when;
    Int earlier_passes;  ///< Of this wait, for this flag's pipes.
    Notes notes;
  };

  void begin_stall(Flag flag, Where where);
  [[nodiscard]] std::string deadlock_advice(const Stalled& stalled) const;
  [[nodiscard]] Diagnostic stall_finding(const Stalled& stalled) const;

  Findings& findings_;
  const Spelling& spelling_;
  std::map<Flag, State> states_;
  Executions waits_;
  std::shared_ptr<Stall> stall_;
  std::optional<Stalled> stalled_;
};

}  // namespace tilesim::checks
