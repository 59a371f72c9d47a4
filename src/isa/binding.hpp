// How a front end's operands and attributes meet a declaration.
#pragma once

#include <array>
#include <optional>

#include "isa/declaration.hpp"

namespace tilesim::isa {

/// How many inputs or outputs a call has at most, and how many of them it may leave out.
struct Arity {
  Int most = 0;
  Int optional = 0;
};

Arity arity_of(const Declaration& declaration, bool of_outputs);

/// Which roles a call with so many inputs and outputs fills, in order. Nothing if the numbers do not fit.
std::optional<std::array<bool, most_operands>> given_roles(const Declaration& declaration, Int ins, Int outs);

/// Fails with `unsupported`, since no declaration of that name takes tiles in these memories.
[[noreturn]] void refuse_spaces(std::string_view name, const std::vector<Space>& spaces);

/// The number that stands for an attribute's value, in any letter case. Fails if it has no such value.
Int decode(const Declaration& declaration, const Attribute& attribute, std::string_view value);

/// The usual spelling of that number.
std::string encode(const Attribute& attribute, Int value);

/// The usual spelling of each choice. An integer has none.
std::vector<std::string> choices_of(const Attribute& attribute);

/// The spelling of the value that stands if a call gives none. Empty if there is no such value.
std::string default_of(const Attribute& attribute);

}  // namespace tilesim::isa
