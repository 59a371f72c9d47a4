// Seeded test data. docs/data.md states the algorithm, and a seed must give the same bytes in every release.
#pragma once

#include <string>
#include <vector>

#include "base/blob.hpp"

namespace tilesim::data {

const std::vector<std::string>& generator_kinds();

/// Fails with `bad-input` for an unknown kind.
Generator make_generator(std::string_view kind, Bits seed, Elem elem);
/// A whole matrix from a generator, of whose rows the first `counted_rows` count.
Array generate(const Generator& generator, Elem elem, Shape shape, Int counted_rows);
Bits parse_seed(std::string_view text);

/// The `draw`th random word of the element at (row, col).
Bits random_word(Bits seed, Int row, Int col, Int draw = 0);

/// The values at the edges of a type.
std::vector<Bits> edge_values(Elem elem);

}  // namespace tilesim::data
