// The inputs of the column arg-reductions in the suites. Each fills the physical tile, with a decoy that
// would win wherever it is not valid.
#pragma once

#include "golden/case.hpp"

namespace tilesim::golden {

using Column = std::vector<Bits>;

/// Every ordered pair of a type's special values.
std::vector<Column> special_pairs(Elem elem);
/// Every ordered triple of the most telling ones.
std::vector<Column> special_triples(Elem elem);
/// Pairs that differ in one bit: each bit, in both orders, at several magnitudes.
std::vector<Column> one_bit_pairs(Elem elem, Bits seed);

Array from_columns(const Case& reduce, const std::vector<Column>& columns);
/// Special values, drawn at random.
Array special_mix(const Case& reduce);
/// Ordinary numbers in columns of many kinds: clear winners, ties, near misses and the ends of the range.
Array mixed_columns(const Case& reduce);
/// Winners and ties in the rows at which counters and conversions go wrong, from the `first`th such row on.
Array tall_columns(const Case& reduce, Int first);

}  // namespace tilesim::golden
