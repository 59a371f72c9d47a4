#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "ir/module.hpp"
#include "ir/type_parser.hpp"

namespace tilesim::ir {

/// Parses the statements of one function and resolves their names. The syntax of each op is written in terms
/// of the public members.
class FunctionParser {
 public:
  /// In a `bare` trace, a value that is used before any definition is an input.
  FunctionParser(Scanner& scanner, TypeParser& type_parser, Function& function,
                 const IsInstruction& is_instruction, bool bare);

  void statement(Region& region);
  /// `{ ... }`, whose arguments are `arguments` or those of a `^label(...):`.
  Region region(std::vector<Value> arguments = {});
  /// `(%a: T, %b: U)`. The names may be missing, as in a declaration.
  std::vector<Value> argument_list();

  /// A name that the coming region will define.
  Value declaration();
  ValueId operand();
  /// Appends `%a, %b` to the op's operands, and returns how many there were.
  std::size_t operands(Op& op);
  /// The same inside brackets; the list may be empty.
  std::size_t operands(Op& op, std::string_view open, std::string_view close);
  /// Parses a type and holds the value to it.
  Type type_of(ValueId value);
  /// Holds the op's operands from `first` on to `written`.
  void check_types(const Op& op, std::size_t first, const std::vector<Type>& written, Where where);
  void check_type(ValueId value, const Type& written, Where where);
  /// Emits a nameless constant before the op that is being parsed.
  ValueId constant(std::string_view literal, Where where);

  [[nodiscard]] const Type& type(ValueId value) const { return function_.values[value].type; }
  /// The literal of a value that an `arith.constant` defined, or nothing.
  [[nodiscard]] std::optional<Int> literal(ValueId value) const;

  Scanner& in;
  TypeParser& types;

 private:
  std::vector<Value> result_names();
  std::vector<Type> op_body(Op& op, std::size_t result_count);
  void directive(Region& region);
  void further_blocks(Region& entry);
  void append(Region& region, Op op);
  void allocate_results(Op& op, std::vector<Value> results);
  ValueId define(Value value);
  [[nodiscard]] const ValueId* lookup(const std::string& name) const;

  Function& function_;
  const IsInstruction& is_instruction_;
  bool bare_;
  Region* current_ = nullptr;
  std::vector<std::unordered_map<std::string, ValueId>> scopes_{1};
  std::unordered_map<ValueId, Int> literals_;
};

/// Parses what follows an op's name, and returns the types of its results.
using OpSyntax = std::vector<Type> (*)(FunctionParser& parser, Op& op);

/// The syntax of an op that has its own, or null.
OpSyntax find_pto_syntax(std::string_view name);
OpSyntax find_micro_op_syntax(std::string_view name);
OpSyntax find_cores_syntax(std::string_view name);
OpSyntax find_mlir_syntax(std::string_view name);

/// `(%a, %b {attributes} : A, B)`, or with each value's type behind it. `no_tmp` among the values and a
/// quoted axis among the types become attributes. The type of an operand says all that `fp` or `pre_quant`
/// before it does.
std::size_t typed_group(FunctionParser& parser, Op& op);
std::vector<Type> generic_syntax(FunctionParser& parser, Op& op);
std::vector<Type> instruction_syntax(FunctionParser& parser, Op& op);

/// Passes an op whose syntax is unknown, up to the start of the next statement.
void skip_op(Scanner& in);

}  // namespace tilesim::ir
