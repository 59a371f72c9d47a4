// Judges an instruction's operands before its model runs.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "oracle/table.hpp"

namespace oracle {

inline bool is_index(Type type, int bytes) { return !is_float(type) && size_of(type) == bytes; }

/// Collects every broken rule, since nothing says which of several a simulator must name.
class Rules {
 public:
  Rules(const Machine& machine, const Instruction& instruction)
      : machine_(machine), types_(row_of(instruction).types) {}

  void fault_if(bool broken, const char* id) {
    if (broken) ids_.insert(id);
  }
  void require(bool holds) { fault_if(!holds, "illegal-operand"); }
  void unspecified_if(bool open) { unspecified_ = unspecified_ || open; }

  /// A refusal that guards a quirk of the device, so that the manual drops it.
  void refuse_quirk_if(bool broken) { fault_if(broken && !machine_.manual, "unsupported"); }

  /// Any other refusal. Whether the manual keeps it is not stated.
  void refuse_if(bool broken);

  /// For operands that certainly do not run, where it is open whether they are illegal or unsupported.
  void reject_if(bool broken);

  /// The rule of the instruction's row.
  void require_type(Type type);

  /// The tiles have one type, which the row takes.
  void share_type(const std::vector<Tile>& tiles);

  /// Valid extents that should be equal: illegal if both are static, and otherwise the instruction runs.
  void agree_rows(const Tile& a, const Tile& b);
  void agree_cols(const Tile& a, const Tile& b);
  void agree(const Tile& a, const Tile& b);
  bool mismatched() const { return mismatched_; }

  /// A rule on valid extents. Whether it still counts when the region is empty is not stated.
  void require_shape(bool holds);

  /// Throws unless the instruction may run. An empty region does nothing, so the result is `!empty`.
  bool enforce(bool empty = false) const;

 private:
  const Machine& machine_;
  const Types& types_;
  std::set<std::string> ids_;
  bool unspecified_ = false;
  bool mismatched_ = false;
  bool misshapen_ = false;
};

}  // namespace oracle
