// Finds the instruction at which the bounds widen most, and the first at which they are lost.
#pragma once

#include "isa/instruction.hpp"
#include "machine/memories.hpp"

namespace tilesim::device {

/// A result's *width* is that of its widest bounds, as a share of its largest value. A share for each element
/// would only show which lie near zero.
class Widening {
 public:
  /// Call before and after each body.
  void before(const Footprint& footprint, Memories& memories);
  void after(const isa::Call& call, const Footprint& footprint, Memories& memories,
             const lanes::Loops* loops);

  /// The notes `approximate`. The loss is of interest only if it reaches an output.
  void report(Findings& findings, const std::function<bool()>& reaches_an_output) const;

 private:
  struct Step {
    std::string_view op;
    Where where;
    double from = 0;
    double to = 0;
    double growth = 0;
  };

  double widest_operand_ = 0;  ///< Infinite if one is unbounded.
  std::optional<Step> most_;
  std::optional<Step> loss_;
};

}  // namespace tilesim::device
