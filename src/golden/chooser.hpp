// The data of a case's operands. `chosen` data is finite and aims at what its family gets wrong. `special`
// data pairs the values at the edges of the type.
#pragma once

#include "data/generators.hpp"
#include "golden/dice.hpp"
#include "golden/values.hpp"

namespace tilesim::golden {

/// Draws the elements of one operand.
struct Chooser {
  [[nodiscard]] Bits word(Int row, Int col, Int draw = 0) const {
    return dice.word(row, col, 8 * static_cast<Int>(role) + draw);
  }
  [[nodiscard]] Int below(Int bound, Int row, Int col, Int draw) const {
    return static_cast<Int>(word(row, col, draw) % static_cast<Bits>(bound));
  }
  [[nodiscard]] Bits edge(Int position) const { return edges[position % length(edges)]; }
  [[nodiscard]] Int position(Int row, Int col) const { return row * valid.cols + col; }
  [[nodiscard]] bool is_special_at(Int row, Int col) const {
    return is_special && row < valid.rows && col < valid.cols;
  }

  /// For an operation on lanes. In special data, the first source runs through the edge values, and the
  /// second takes its next after each round.
  [[nodiscard]] Bits lane(Int row, Int col) const;
  /// Edge value `which`, until every pair of them has had its turn.
  [[nodiscard]] Bits special(Int row, Int col, Int which) const;
  /// A third of the first source's lanes are hard to combine with what they meet: element `met` of the
  /// second.
  [[nodiscard]] Bits computed(Int row, Int col, Shape met) const;
  [[nodiscard]] Bits moved(Int row, Int col) const;
  /// Distinct indices, but in `chosen` data some are repeated.
  [[nodiscard]] Bits index_among(Int count, Int row, Int col) const;

  const Case& c;
  const Standalone& op;
  const std::size_t role;
  const Elem elem;
  const Shape valid;
  const Dice dice{c};
  const std::vector<Bits> edges = data::edge_values(elem);
  const bool is_special = c.data == "special";
};

}  // namespace tilesim::golden
