// What the bounds say of an arg-reduction: whether each line's winner is the same on every sound device.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

class Contests {
 public:
  /// Call before the body, while bounds are followed. Each row of `lines` is one contest. `line` and `place`
  /// are the words for it and for a position in it.
  Contests(Context& ctx, Direction direction, const Span& lines, std::string_view line,
           std::string_view place);

  /// Call after it. Each takes a column with one element for each line.
  void settle_indices(const Span& indices) const;
  void settle_values(const Span& values) const;

 private:
  struct Outcome {
    Int line = 0;
    lanes::Mark mark = 0;
    bool is_open = false;
    lanes::Interval value = {};
  };

  Context& ctx_;
  std::vector<Outcome> outcomes_;  ///< Of the lines that are marked.
};

}  // namespace tilesim::isa
