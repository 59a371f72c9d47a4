// The core of the column fast path: one pass over a tile, with the working values in the host's registers.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// The row that a search found in each column.
using FoundRows = std::vector<std::uint16_t>;

class ColumnWinners {
 public:
  using Order = lanes::ColumnSearch::Order;

  /// Takes the valid region of an ND tile for elements of `elem`. The core must be able to hurry.
  ColumnWinners(Context& ctx, const Tile& source, Elem elem, Direction direction,
                Order order = Order::numeric);

  /// Gives floats the values of a chain of max steps: NaN if the column has one, and +0 above -0. Such a
  /// column's row becomes the last. The chain must not saturate.
  void settle_as_max();
  /// Gives them those of a chain of compares and selects: the winner's own bits, and a NaN in row 0 stays.
  void settle_as_select();

  [[nodiscard]] Bits value(Int col) const {
    return load_bits(&values[col * size_of(search_.elem)], size_of(search_.elem));
  }
  [[nodiscard]] Bits element(Int row, Int col) const {
    return load_bits(search_.data + row * search_.pitch + col * size_of(search_.elem), size_of(search_.elem));
  }
  [[nodiscard]] bool may_have_nan() const { return is_nan(search_.elem, peak); }
  [[nodiscard]] bool may_be_infinite() const {
    return is_float(search_.elem) && !format_of(search_.elem).is_finite(peak);
  }
  [[nodiscard]] bool has_nan() const;
  /// The kinds of the values.
  [[nodiscard]] lanes::Kinds kinds() const;

  Bytes values;
  FoundRows rows;
  Bits peak;  ///< At least the largest magnitude of a float, or the largest bits of an integer.

 private:
  template <typename T>
  void settle_as_max(T);

  Context& ctx_;
  const Tile& source_;
  lanes::ColumnSearch search_;
};

}  // namespace tilesim::isa
