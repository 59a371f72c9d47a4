#pragma once

#include "data/generators.hpp"
#include "golden/case.hpp"

namespace tilesim::golden {

/// Draws for one case. Each depends only on its place, and a negative row or column stands for a whole line.
struct Dice {
  explicit Dice(const Case& of_case) : seed(of_case.seed) {
    for (const char c : of_case.name) seed = data::random_word(seed, c, 0);
  }

  [[nodiscard]] Bits word(Int row, Int col, Int draw = 0) const {
    return data::random_word(seed, row, col, draw);
  }
  [[nodiscard]] Int below(Int bound, Int row, Int col, Int draw = 0) const {
    return static_cast<Int>(word(row, col, draw) % static_cast<Bits>(bound));
  }

  Bits seed;
};

}  // namespace tilesim::golden
