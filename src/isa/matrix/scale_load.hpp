#pragma once

#include "isa/matrix/matrix.hpp"

namespace tilesim::isa {

/// A TLOAD of MX scales into a Mat tile. In PTO IR the tile alone decides what moves, and in C++ the tensor's
/// layout.
class ScaleLoad {
 public:
  explicit ScaleLoad(const Call& call) : call_(call), view_(call.view(0)), tile_(call[1]) {}

  /// That layout. Its choices are in the order of `pto::Layout`.
  static Attribute attribute() {
    return {.name = "tilesim.scales",
            .choices = {"as_tile", "mx_a_nd", "mx_a_dn", "mx_a_zz", "mx_b_nd", "mx_b_dn", "mx_b_nn"},
            .in_ir = "#tilesim.scales<{}>",
            .needs_kernel = true};
  }
  static bool applies(const Call& call) { return holds_scales(call[1].type) || call.attributes[0] != 0; }

  void verify() const;
  void plan(Moves& moves) const;

 private:
  enum class Order : std::uint8_t { as_tile, by_lines, by_groups, in_boxes };

  [[nodiscard]] Order order() const;
  /// The lines and the groups that are read.
  [[nodiscard]] Shape moved() const;

  const Call& call_;
  const View& view_;
  const Tile& tile_;
};

}  // namespace tilesim::isa
