// Elements to and from text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/element.hpp"

namespace tilesim::inline numeric {

/// Whether `text` is written as a number, whatever its size.
bool is_number(std::string_view text);

/// A decimal is rounded to the nearest float, `0x...` is a bit pattern, and `nan` and `inf` are as in numpy.
/// Fails with `id` if the text is no number, or if its value does not fit.
Bits parse_element(std::string_view text, Elem elem, Id id = Id::bad_input);

/// `true` or `false` in any letter case, or 0, 1 or -1. Fails with `id`.
bool parse_boolean(std::string_view text, Id id = Id::bad_input);

/// The element with this value, or nothing if there is none.
std::optional<Bits> exact_element(Int value, Elem elem);
std::optional<Bits> exact_element(double value, Elem elem);
/// None if it lies outside the range of that coded type, if e8m0 would round it, and for a pair.
std::optional<Bits> nearest_code(double value, Elem elem);

/// For people: the shortest decimal that names the value.
std::string value_text(Elem elem, Bits bits);

/// For files: `parse_element` gives the same bits back, so an unusual NaN is written as its pattern.
std::string exact_text(Elem elem, Bits bits);

/// `0x0802`.
std::string hex_text(Elem elem, Bits bits);

/// `2050 (0x0802)`.
std::string value_and_hex(Elem elem, Bits bits);

}  // namespace tilesim::inline numeric
