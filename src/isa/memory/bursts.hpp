#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// A transfer as contiguous bursts. They come in groups, within which global memory advances by a fixed step.
class Bursts {
 public:
  static constexpr Int documented_most = 4095;

  /// The tile's layout decides which strides count.
  Bursts(const Tile& tile, const View& view);

  /// Calls `visit(in_ub, in_global_memory)` for each group. The view must be located.
  template <typename Visit>
  void for_each_group(const Visit& visit) const {
    Int address = in_ub.start;
    for (Int i0 = 0; i0 < groups_[0]; ++i0) {
      for (Int i1 = 0; i1 < groups_[1]; ++i1) {
        for (Int i2 = 0; i2 < groups_[2]; ++i2, address += per_group * in_ub.pitch) {
          const Int offset = offset_bytes_ + (i0 * strides[0] + i1 * strides[1] + i2 * strides[2]) * size_;
          visit(Strided{address, in_ub.bytes, per_group, in_ub.pitch},
                Strided{offset, in_ub.bytes, per_group, step_bytes});
        }
      }
    }
  }

  Strided in_ub;  ///< All the bursts.
  Int per_group = 0;
  Int step_bytes = 0;  ///< Negative if the strides are not known.
  Extents strides;

 private:
  std::array<Int, 3> groups_{};
  Int offset_bytes_;
  Int size_;
};

/// No bursts, or bursts of no bytes. It moves nothing, and no rule applies to it.
inline bool is_empty_transfer(const Tile& tile, const View& view) {
  return view.is_empty() || (tile.type.layout == Layout::nd ? tile.valid_cols : tile.valid_rows) == 0;
}

/// The rules of a load or a store between these two.
void verify_transfer(const Call& call, const Reporter& report, const Tile& tile, const View& view,
                     bool is_load);

}  // namespace tilesim::isa
