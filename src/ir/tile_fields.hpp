#pragma once

#include <map>
#include <optional>
#include <string>

#include "ir/type.hpp"

namespace tilesim::ir {

/// Collects the fields of a tile type, by key or by position, so that all spellings end in one type.
class TileFields {
 public:
  explicit TileFields(Where where) : where_(where) {}

  static bool is_location(std::string_view word);

  void set(std::string_view key, std::string_view value, Where where);
  void set(std::string_view key, Int value, Where where) { set(key, std::to_string(value), where); }
  /// The manual lists rows, columns, layout, box, fractal and pad after the element type, without keys.
  void set_next(std::string_view value, Where where);
  /// An element type, or for a multi-tile a whole tile type.
  void set_element(Type element, Where where);
  [[nodiscard]] bool has_element() const { return element_.has_value(); }

  [[nodiscard]] Type finish(Kind kind) const;

 private:
  struct Field {
    std::string value;
    Where where;
  };

  [[nodiscard]] Int number(const std::string& key, std::optional<Int> fallback, Int least, Int most) const;
  /// The position in `choices` of the field's value, each choice being a list of synonyms. 0 if it is absent.
  [[nodiscard]] int choice(const std::string& key, const std::vector<std::string>& choices) const;
  [[nodiscard]] TileType geometry(Elem elem) const;

  Where where_;
  std::map<std::string, Field> fields_;
  std::optional<Type> element_;
  std::size_t positional_ = 0;
};

}  // namespace tilesim::ir
