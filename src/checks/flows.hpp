#pragma once

#include "machine/memories.hpp"

namespace tilesim::checks {

/// Follows undefined elements through the instructions that lay matrices over their bytes. Kernels compute
/// and store padding on purpose, so such elements are a finding only where none beside them is defined.
class Flows {
 public:
  Flows(Memories& memories, Findings& findings) : memories_(memories), findings_(findings) {}

  /// Call before the writes are applied. Reports `uninit-read` and `undefined-output`.
  void judge(const Footprint& footprint, Where where, bool knows_global_memory);
  /// Call after that.
  void apply(const Footprint& footprint);

 private:
  /// Which elements of a result are undefined.
  class Grid;

  void judge_product(const Footprint& footprint, Where where);
  void judge_store(const Footprint& footprint, Where where, bool knows_global_memory);
  [[nodiscard]] Grid grid_of(const Footprint& footprint, std::size_t first_flow, std::size_t end) const;

  Memories& memories_;
  Findings& findings_;
  std::vector<Patches> undefined_;  ///< For each flow, in its source.
  RangeSet blamed_;                 ///< Results that `uninit-read` has explained.
};

}  // namespace tilesim::checks
