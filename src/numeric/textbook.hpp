#pragma once

#include "numeric/floats.hpp"

namespace tilesim::inline numeric {

/// numpy's argmax or argmin of `at(0)` to `at(count - 1)`: the first NaN, or else the first extreme.
template <typename At>
Int textbook_position(Direction direction, Elem elem, Int count, const At& at) {
  Int best = 0;
  for (Int i = 1; i < count && !is_nan(elem, at(best)); ++i) {
    const Int lead = order_key(elem, at(i)) - order_key(elem, at(best));
    if (is_nan(elem, at(i)) || (direction == Direction::max ? lead > 0 : lead < 0)) best = i;
  }
  return best;
}

}  // namespace tilesim::inline numeric
