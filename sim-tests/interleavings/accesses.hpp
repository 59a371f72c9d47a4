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

}  // namespace interleavings
