// The custom syntax of the arith, cf, scf and func ops.
#include <map>

#include "base/text.hpp"
#include "ir/function_parser.hpp"

namespace tilesim::ir {
namespace {

using Types = std::vector<Type>;

/// `: T`, for all operands.
Type shared_type(FunctionParser& parser, Op& op) {
  if (parser.in.accept_word("overflow") || parser.in.accept_word("fastmath")) parser.in.angled();
  parser.types.optional_dictionary(op.attributes);
  parser.in.expect(":");
  const Where where = parser.in.where();
  Type type = parser.types.type();
  for (const ValueId operand : op.operands) parser.check_type(operand, type, where);
  return type;
}

Types constant_syntax(FunctionParser& parser, Op& op) {
  parser.types.optional_dictionary(op.attributes);
  const std::string_view literal = parser.in.number();
  op.attributes.emplace_back("value", parser.in.at("<") ? parser.in.angled() : literal);
  if ((literal == "true" || literal == "false") && !parser.in.at(":")) return {scalar_type(Kind::boolean)};
  return {shared_type(parser, op)};
}

Types binary_syntax(FunctionParser& parser, Op& op) {
  parser.operands(op);
  return {shared_type(parser, op)};
}

Types compare_syntax(FunctionParser& parser, Op& op) {
  op.attributes.emplace_back("predicate", parser.in.word("a predicate such as slt"));
  parser.in.expect(",");
  binary_syntax(parser, op);
  return {scalar_type(Kind::boolean)};
}

Types select_syntax(FunctionParser& parser, Op& op) {
  parser.operands(op);
  parser.types.optional_dictionary(op.attributes);
  parser.in.expect(":");
  const Where where = parser.in.where();
  // The condition's type may be written too.
  const Types written = parser.types.types();
  if (written.size() > 1) parser.check_type(op.operands[0], written.front(), where);
  for (std::size_t i = 1; i < op.operands.size(); ++i)
    parser.check_type(op.operands[i], written.back(), where);
  return {written.back()};
}

Types cast_syntax(FunctionParser& parser, Op& op) {
  binary_syntax(parser, op);
  parser.in.expect_word("to");
  return {parser.types.type()};
}

/// `%a, %b : A, B`, or nothing.
Types terminator_syntax(FunctionParser& parser, Op& op) {
  const std::size_t first = op.operands.size();
  parser.types.optional_dictionary(op.attributes);
  if (!parser.in.at("%")) return {};
  parser.operands(op);
  parser.in.expect(":");
  const Where where = parser.in.where();
  parser.check_types(op, first, parser.types.types(), where);
  return {};
}

Types condition_syntax(FunctionParser& parser, Op& op) {
  parser.operands(op, "(", ")");
  return terminator_syntax(parser, op);
}

Types call_syntax(FunctionParser& parser, Op& op) {
  op.attributes.emplace_back("callee", parser.in.name('@'));
  Types results = generic_syntax(parser, op);
  op.form = Syntax::custom;
  return results;
}

/// `(%x = %init, ...)`: appends the initial values to the operands, and the names to `arguments`.
void carried_values(FunctionParser& parser, Op& op, std::vector<Value>& arguments) {
  parser.in.expect("(");
  for (bool first = true; !parser.in.accept(")"); first = false) {
    if (!first) parser.in.expect(",");
    arguments.push_back(parser.declaration());
    parser.in.expect("=");
    op.operands.push_back(parser.operand());
  }
}

/// Parses the types of the carried values, which are the last operands and the last arguments.
Types carried_types(FunctionParser& parser, Op& op, std::size_t first_operand,
                    std::vector<Value>& arguments) {
  const Where where = parser.in.where();
  Types types = parser.types.type_group();
  parser.check_types(op, first_operand, types, where);
  for (std::size_t i = 0; i < types.size(); ++i)
    arguments[arguments.size() - types.size() + i].type = types[i];
  return types;
}

Types for_syntax(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  std::vector<Value> arguments = {parser.declaration()};
  in.expect("=");
  op.operands.push_back(parser.operand());
  in.expect_word("to");
  op.operands.push_back(parser.operand());
  in.expect_word("step");
  op.operands.push_back(parser.operand());
  Types results;
  if (in.accept_word("iter_args")) {
    carried_values(parser, op, arguments);
    in.expect("->");
    results = carried_types(parser, op, 3, arguments);
  }
  arguments[0].type = in.accept(":") ? parser.types.type() : scalar_type(Kind::index);
  for (std::size_t i = 0; i < 3; ++i) parser.check_type(op.operands[i], arguments[0].type, op.where);
  op.regions.push_back(parser.region(std::move(arguments)));
  parser.types.optional_dictionary(op.attributes);
  return results;
}

Types if_syntax(FunctionParser& parser, Op& op) {
  op.operands.push_back(parser.operand());
  parser.check_type(op.operands[0], scalar_type(Kind::boolean), op.where);
  Types results = parser.in.accept("->") ? parser.types.type_group() : Types{};
  op.regions.push_back(parser.region());
  op.regions.push_back(parser.in.accept_word("else") ? parser.region() : Region{});
  parser.types.optional_dictionary(op.attributes);
  return results;
}

Types while_syntax(FunctionParser& parser, Op& op) {
  std::vector<Value> arguments;
  if (parser.in.at("(")) carried_values(parser, op, arguments);
  parser.in.expect(":");
  carried_types(parser, op, 0, arguments);
  parser.in.expect("->");
  Types results = parser.types.type_group();
  op.regions.push_back(parser.region(std::move(arguments)));
  parser.in.expect_word("do");
  op.regions.push_back(parser.region());
  if (parser.in.accept_word("attributes")) parser.types.optional_dictionary(op.attributes);
  return results;
}

Types region_syntax(FunctionParser& parser, Op& op) {
  Types results = parser.in.accept("->") ? parser.types.type_group() : Types{};
  parser.in.accept_word("no_inline");
  op.regions.push_back(parser.region());
  parser.types.optional_dictionary(op.attributes);
  return results;
}

/// `^label(%a, %b : A, B)`
void successor(FunctionParser& parser, Op& op) {
  const std::size_t first = op.operands.size();
  Successor& to = op.successors.emplace_back(Successor{.label = std::string(parser.in.name('^'))});
  if (parser.in.accept("(")) {
    terminator_syntax(parser, op);
    parser.in.expect(")");
  }
  to.first = first;
  to.count = op.operands.size() - first;
}

Types jump_syntax(FunctionParser& parser, Op& op) {
  successor(parser, op);
  parser.types.optional_dictionary(op.attributes);
  return {};
}

Types fork_syntax(FunctionParser& parser, Op& op) {
  op.operands.push_back(parser.operand());
  parser.check_type(op.operands[0], scalar_type(Kind::boolean), op.where);
  parser.in.expect(",");
  successor(parser, op);
  parser.in.expect(",");
  return jump_syntax(parser, op);
}

}  // namespace

OpSyntax find_mlir_syntax(std::string_view name) {
  static const auto table = [] {
    std::map<std::string, OpSyntax, std::less<>> ops = {{"arith.constant", constant_syntax},
                                                        {"arith.cmpi", compare_syntax},
                                                        {"arith.cmpf", compare_syntax},
                                                        {"arith.select", select_syntax},
                                                        {"cf.br", jump_syntax},
                                                        {"cf.cond_br", fork_syntax},
                                                        {"scf.execute_region", region_syntax},
                                                        {"builtin.unrealized_conversion_cast", cast_syntax},
                                                        {"func.call", call_syntax},
                                                        {"func.return", terminator_syntax},
                                                        {"scf.yield", terminator_syntax},
                                                        {"scf.condition", condition_syntax},
                                                        {"scf.for", for_syntax},
                                                        {"scf.if", if_syntax},
                                                        {"scf.while", while_syntax}};
    for (const std::string& op :
         split("addi subi muli divsi divui remsi remui ceildivsi floordivsi maxsi "
               "minsi maxui minui andi ori xori shli shrsi shrui addf subf mulf divf negf",
               ' ')) {
      ops["arith." + op] = binary_syntax;
    }
    for (const std::string& op :
         split("index_cast index_castui trunci extsi extui fptosi sitofp extf truncf", ' ')) {
      ops["arith." + op] = cast_syntax;
    }
    return ops;
  }();
  const auto entry = table.find(name);
  return entry == table.end() ? nullptr : entry->second;
}

}  // namespace tilesim::ir
