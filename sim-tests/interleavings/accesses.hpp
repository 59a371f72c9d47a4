// Random tiles, and random instructions on them with the bytes that each one touches.
#pragma once

#include <string>
#include <vector>

#include "interleavings/dice.hpp"
#include "interleavings/program.hpp"

namespace interleavings {

struct Accesses {
  std::string declarations;
  std::vector<Op> ops;
};

Accesses draw_accesses(Dice& dice, Chip chip, int count);

/// Vector instructions on tiles of one large shape, which makes them long or just fails to.
Accesses draw_large_accesses(Dice& dice, int count);

}  // namespace interleavings
