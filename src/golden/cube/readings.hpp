// Some probes of the cube unit measure a number or a rule. This is how they lay their results out, and how
// `diff` reads those.
#pragma once

#include <string>

#include "base/blob.hpp"

namespace tilesim::golden {

/// `group`: each column adds two ones to 2^24. Those of column 0 lie at k = 2 and 3, column 1 has none, and
/// those of any other column c lie at 1 and c.
inline constexpr Int group_probe_depth = 64;
/// `width`: column c adds a large product, one that is `2^(least_width_probe + c)` times smaller, and the
/// opposite of the first.
inline constexpr int least_width_probe = 20;
/// `rounding`: each column adds so many halves to 2^24, and the columns after these do the same with both
/// negated.
inline constexpr std::array<Int, 3> rounding_probe_halves = {6, 2, 3};
/// `order`: bands of 16 rows, for 1 to 12 boxes that are whole and then for as many that are ragged.
inline constexpr Int order_probe_boxes = 12;

struct Reading {
  std::string text;
  bool refutes = false;  ///< Even though no defined bit differs.
};

/// What the board's result shows, in words. `want` is the golden, and its rows are `cols` apart. Fails with
/// `bad-input` for an unknown kind, or a result of the wrong size.
Reading read_probe(std::string_view kind, const Array& got, const Array& want, Int cols);

}  // namespace tilesim::golden
