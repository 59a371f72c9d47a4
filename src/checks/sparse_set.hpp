#pragma once

#include "base/ranges.hpp"

namespace tilesim::checks {

/// One bit for each number, in pages that exist only once they are touched.
class SparseSet {
 public:
  /// Returns whether that added anything.
  bool add(Range range);
  /// The first number of `range` that is in the set, or its end.
  [[nodiscard]] Int find(Range range) const;

 private:
  std::vector<std::vector<Bits>> pages_;
};

}  // namespace tilesim::checks
