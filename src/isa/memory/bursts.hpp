#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// A transfer as contiguous bursts. The view gives their number, and the tile their length. They come in
/// groups, within which both memories advance by a fixed step.
class Bursts {
 public:
  static constexpr Int documented_most = 4095;

  /// The tile's layout decides which strides count.
  Bursts(const Call& call, const Tile& tile, const View& view);

  /// Calls `visit(in_ub, in_global_memory)` for each group. The view must be located.
  template <typename Visit>
  void for_each_group(const Visit& visit) const {
    Int address = in_ub.start;
    for (Int i0 = 0; i0 < groups_[0]; ++i0) {
      for (Int i1 = 0; i1 < groups_[1]; ++i1) {
        for (Int i2 = 0; i2 < groups_[2]; ++i2, address += per_group * in_ub.pitch) {
          const Int offset = offset_bytes_ + (i0 * strides[0] + i1 * strides[1] + i2 * strides[2]) * size_;
          visit(Strided{address, in_ub.bytes, per_group, ub_step_bytes_},
                Strided{offset, in_ub.bytes, per_group, step_bytes});
        }
      }
    }
  }

  /// Calls `visit(in_ub)` for all the bursts, in as few parts as may be.
  template <typename Visit>
  void for_each_part_in_ub(const Visit& visit) const {
    if (ub_step_bytes_ == in_ub.pitch) return visit(in_ub);
    for (Int first = 0; first < in_ub.count; first += per_group)
      visit(Strided{in_ub.run(first).begin, in_ub.bytes, per_group, ub_step_bytes_});
  }

  Strided in_ub;  ///< The number and length of the bursts, and the tile's pitch.
  Int per_group = 0;
  Int step_bytes = 0;  ///< Negative if the strides are not known.
  Extents strides;

 private:
  std::array<Int, 3> groups_{};
  Int ub_step_bytes_ = 0;
  Int offset_bytes_;
  Int size_;
};

/// No bursts, or bursts of no bytes. It moves nothing, and no rule applies to it.
inline bool is_empty_transfer(const Tile& tile, const View& view) {
  return view.is_empty() || (tile.type.layout == Layout::nd ? tile.valid_cols : tile.valid_rows) == 0;
}

/// The axis of a view along which the bursts of this ND or DN tile run.
inline std::size_t burst_axis(const Tile& tile) { return tile.is_dn() ? 3 : 4; }

inline Attribute atomic_attribute() {
  return {"atomicType", {"atomic_none", "atomic_add"}, "#pto<atomic_type {}>"};
}
void verify_atomic_add(const Call& call, Elem elem);

/// An NZ view must have the valid shape of its tile.
void verify_fractal_shape(const Call& call, const Tile& tile, const View& view);

/// The rules of a load or a store between these two.
void verify_transfer(const Call& call, const Reporter& report, const Tile& tile, const View& view,
                     bool is_load);

}  // namespace tilesim::isa
