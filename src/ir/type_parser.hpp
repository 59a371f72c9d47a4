#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/module.hpp"
#include "ir/scanner.hpp"

namespace tilesim::ir {

/// Parses types and attributes, and keeps their aliases.
class TypeParser {
 public:
  explicit TypeParser(Scanner& scanner) : in_(scanner) {}

  /// `!name = type` or `#name = attribute`.
  void alias();

  Type type();
  /// `A, B`.
  std::vector<Type> types();
  /// `A, B`, `(A, B)` or `()`.
  std::vector<Type> type_group();

  std::string attribute();
  /// Appends `{key = value, flag}` if one stands here.
  void optional_dictionary(Attributes& attributes);
  /// Passes `loc(...)` if one stands here.
  void optional_location();

 private:
  Type element();
  Type pointer();
  Type view(Kind kind);
  Type structure();
  Type event_ids();
  Type tile(Kind kind);
  Int extent();

  Scanner& in_;
  std::map<std::string, Type, std::less<>> type_aliases_;
  std::map<std::string, std::string, std::less<>> attribute_aliases_;
};

}  // namespace tilesim::ir
