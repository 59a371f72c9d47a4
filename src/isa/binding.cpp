#include "isa/binding.hpp"

#include <strings.h>

#include "base/text.hpp"

namespace tilesim::isa {
namespace {

std::string_view first_word(std::string_view words) { return words.substr(0, words.find(' ')); }

bool has_word(std::string_view words, std::string_view wanted) {
  for (; !words.empty(); words.remove_prefix(std::min(words.size(), first_word(words).size() + 1))) {
    if (first_word(words).size() == wanted.size() &&
        ::strncasecmp(words.data(), wanted.data(), wanted.size()) == 0)
      return true;
  }
  return false;
}

}  // namespace

Arity arity_of(const Declaration& declaration, bool of_outputs) {
  Arity arity;
  for (const Role& role : declaration.roles) {
    if (role.name.empty() || role.is_out != of_outputs) continue;
    ++arity.most;
    arity.optional += role.is_optional ? 1 : 0;
  }
  return arity;
}

std::optional<std::array<bool, most_operands>> given_roles(const Declaration& declaration, Int ins,
                                                           Int outs) {
  std::array<bool, most_operands> given{};
  for (const bool is_out : {false, true}) {
    const Arity arity = arity_of(declaration, is_out);
    const Int missing = arity.most - (is_out ? outs : ins);
    if (missing < 0 || missing > arity.optional) return std::nullopt;
    for (std::size_t i = 0; i < declaration.roles.size(); ++i) {
      const Role& role = declaration.roles[i];
      if (role.is_out == is_out) given[i] = !role.name.empty() && !(role.is_optional && missing > 0);
    }
  }
  return given;
}

void refuse_spaces(std::string_view name, const std::vector<Space>& spaces) {
  std::vector<std::string> locations(spaces.size());
  std::ranges::transform(spaces, locations.begin(), location_of);
  fail(Id::unsupported,
       fmt::format("{} on {} in {} is not modelled", name, spaces.size() == 1 ? "a tile" : "tiles",
                   join(locations)),
       {fmt::format("tilesim explain {} lists where its tiles may lie", name)});
}

Int decode(const Declaration& declaration, const Attribute& attribute, std::string_view value) {
  if (attribute.choices.empty()) {
    const std::optional<Int> number = parse_integer(value);
    require(number && *number == sign_extend(static_cast<Bits>(*number), 32), Id::illegal_operand,
            "{}: {} must be a 32-bit integer, not {}", declaration.name, attribute.name, quote(value));
    return *number;
  }
  for (Int choice = 0; choice < length(attribute.choices); ++choice) {
    // An attribute that is written without a value is true.
    if (has_word(attribute.choices[choice], value.empty() ? "true" : value)) return choice;
  }
  fail(Id::unsupported,
       fmt::format("{} with {} = {} is not modelled", declaration.name, attribute.name, quote(value)),
       suggest(value, choices_of(attribute)));
}

std::string encode(const Attribute& attribute, Int value) {
  return attribute.choices.empty() ? std::to_string(value)
                                   : std::string(first_word(attribute.choices[value]));
}

std::vector<std::string> choices_of(const Attribute& attribute) {
  std::vector<std::string> choices;
  choices.reserve(attribute.choices.size());
  for (const std::string_view spellings : attribute.choices) choices.emplace_back(first_word(spellings));
  return choices;
}

std::string default_of(const Attribute& attribute) {
  return attribute.is_required || attribute.fallback < 0 ? "" : encode(attribute, attribute.fallback);
}

}  // namespace tilesim::isa
