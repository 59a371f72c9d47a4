#pragma once

#include "base/text.hpp"
#include "isa/binding.hpp"
#include "isa/instruction.hpp"

namespace tilesim::isa {

/// One call as C++. The general rule is the name in capitals, the destinations, and the inputs in the order
/// of the IR.
class CppCall {
 public:
  using Words = std::vector<std::string>;
  using Roles = std::initializer_list<std::size_t>;

  /// `operands` are by role, and empty where a role is left out.
  CppCall(const Call& of_call, Words operands)
      : call(of_call), name(upper_case(call.instruction->name)), operands_(std::move(operands)) {
    for (const bool is_out : {true, false}) {
      for (std::size_t role = 0; role < operands_.size(); ++role) {
        if (call.instruction->roles[role].is_out == is_out && !operands_[role].empty())
          arguments.push_back(operands_[role]);
      }
    }
    for (std::size_t i = 0; i < call.instruction->attributes.size(); ++i) {
      const Attribute& declared = call.instruction->attributes[i];
      if (!declared.cpp_enum.empty() && call.attributes[i] != declared.fallback)
        parameters = {declared.cpp_enum + "::" + upper_case(attribute(i))};
    }
    std::ranges::replace(name, '.', '_');
    call.instruction->spell(*this);
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{}{}{}({});{}", before, name, parameters.empty() ? "" : "<" + join(parameters) + ">",
                       join(arguments), after);
  }
  [[nodiscard]] std::string attribute(std::size_t i) const {
    return encode(call.instruction->attributes[i], call.attributes[i]);
  }
  /// `Coalesce::Row`, for the value `row`.
  [[nodiscard]] std::string enumerator(std::string_view type, std::size_t i) const {
    return fmt::format("{}::{}{}", type, upper_case(attribute(i).substr(0, 1)), attribute(i).substr(1));
  }
  [[nodiscard]] const std::string& operator[](std::size_t role) const { return operands_[role]; }
  /// Those that the call has.
  [[nodiscard]] Words given(Roles roles) const {
    Words words;
    for (const std::size_t role : roles) {
      if (!operands_[role].empty()) words.push_back(operands_[role]);
    }
    return words;
  }
  /// The template arguments are the types of these operands, and then the rest.
  void state_types(const Words& typed, const Words& rest) {
    for (const std::string& operand : typed) parameters.push_back("decltype(" + operand + ")");
    parameters.insert(parameters.end(), rest.begin(), rest.end());
  }

  const Call& call;
  std::string name;
  Words parameters;
  Words arguments;
  std::string before;  ///< Statements that set a mode for it. The next takes that back.
  std::string after;

 private:
  Words operands_;
};

}  // namespace tilesim::isa
