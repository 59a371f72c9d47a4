// Follows which bytes are only approximate. The vector unit moves their marks; this decides when it must.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::device {

/// The instructions that gave approximate results, in the order in which they first ran.
class ApproximateCauses {
 public:
  lanes::Mark mark_of(const isa::Call& call);
  /// `texp at line 12`.
  [[nodiscard]] std::string describe(lanes::Mark mark) const;
  [[nodiscard]] Where where(lanes::Mark mark) const { return causes_[most_marks - mark].where; }
  /// The note `approximate`, once for each `subject`.
  void note(Findings& findings, lanes::Mark mark, const std::string& subject, Int count, Int total) const;
  /// Call before each instruction. No bound survives any work on an approximate result.
  void follow_bound(const isa::Call& call, const Footprint& footprint, bool reads_marks);
  [[nodiscard]] std::optional<Bound> bound() const {
    return is_bounded_ ? std::optional(widest_) : std::nullopt;
  }

 private:
  Bound widest_;
  bool is_bounded_ = true;

  static constexpr std::size_t most_marks = 255;

  struct Cause {
    Where where;
    std::string_view op;
    std::optional<Bound> bound;
  };
  std::vector<Cause> causes_;
};

/// The parts of the UB that may hold marks. Most kernels have none, and then pay nothing.
class MarkedBytes {
 public:
  [[nodiscard]] bool empty() const { return ranges_.empty(); }
  /// Returns whether the instruction must follow marks. If not, what it writes is cleared of them.
  bool begin_instruction(const isa::Call& call, const Footprint& footprint, Ub& ub, GlobalMemory& memory);
  void clear(Range bytes, Ub& ub);

  bool reads_marks = false;  ///< Of the instruction that has begun.

 private:
  RangeSet ranges_;
};

}  // namespace tilesim::device
