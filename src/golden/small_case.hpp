// Cases that are written out by hand.
#pragma once

#include "golden/case.hpp"

namespace tilesim::golden {

/// Builds one, in a list. `op` may be followed by a space and a mode.
class SmallCase {
 public:
  SmallCase(std::vector<Case>& cases, const Model& model, std::string_view op, Elem elem, Shape valid,
            Shape shape = {});

  /// The first valid elements of an operand, separated by spaces. The last fills the rest of the tile.
  SmallCase& with(const std::string& role, std::string_view values);
  SmallCase& attribute(const std::string& name, const std::string& value) {
    return c.attributes[name] = value, *this;
  }
  SmallCase& scalar(std::string value) { return c.scalar = std::move(value), *this; }
  SmallCase& to(Elem elem) { return c.choices.elem = elem, *this; }
  SmallCase& tmp(bool is_given) { return c.choices.with_tmp = is_given, *this; }
  SmallCase& in_place() { return c.choices.is_in_place = true, *this; }
  SmallCase& data(std::string kind) { return c.data = std::move(kind), *this; }
  /// Replaces the operand that would follow from the main one.
  SmallCase& tile(const std::string& role, const Tile& tile);

  Case& c;
};

}  // namespace tilesim::golden
