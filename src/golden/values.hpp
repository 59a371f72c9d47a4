// Single values that test arithmetic. Each is made from the bits of one random word.
#pragma once

#include "base/element.hpp"

namespace tilesim::golden {

Bits number_of(Elem elem, Int value);
/// A float with a full fraction, from 2^least to below 2^(most + 1); or an integer of any size.
Bits ordinary_value(Elem elem, Bits word, int least = -4, int most = 4);
/// A value that is hard to combine with `first`: its equal, a neighbour, its opposite, or half its last
/// place.
Bits partner_of(Elem elem, Bits first, Bits word);
/// A source for a conversion: ties, their neighbours, and the ends of the destination's range.
Bits rounding_value(Elem from, Elem to, Bits word);
/// The value so many places higher in the type's order. The caller keeps it within the type.
Bits stepped(Elem elem, Bits value, Int steps);

}  // namespace tilesim::golden
