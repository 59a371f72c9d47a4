#include "ir/function_parser.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace tilesim::ir {
namespace {

/// MLIR lets `func.` go unwritten, and the manual `pto.`.
std::string full_op_name(std::string_view written) {
  std::string name = lower_case(written);
  if (name.find('.') != std::string::npos) return name;
  return (name == "return" || name == "call" ? "func." : "pto.") + name;
}

}  // namespace

FunctionParser::FunctionParser(Scanner& scanner, TypeParser& type_parser, Function& function,
                               const IsInstruction& is_instruction, bool bare)
    : in(scanner), types(type_parser), function_(function), is_instruction_(is_instruction), bare_(bare) {}

void FunctionParser::statement(Region& region) {
  current_ = &region;
  if (in.at(".")) return directive(region);

  Op op;
  op.where = in.where();
  std::vector<Value> results = result_names();
  const std::vector<Type> result_types = op_body(op, results.size());
  types.optional_location();
  in.accept(";");

  if (!results.empty() && results.size() != result_types.size()) {
    fail(Id::syntax,
         fmt::format("{} is given {} but {}", op.name, counted(length(results), "result name"),
                     counted(length(result_types), "result type")),
         {}, op.where);
  }
  results.resize(result_types.size(), {"", {}, op.where});
  for (std::size_t i = 0; i < results.size(); ++i) results[i].type = result_types[i];

  current_ = &region;
  if (op.form == Syntax::ssa) {
    allocate_results(op, std::move(results));
  } else {
    for (Value& result : results) op.results.push_back(define(std::move(result)));
  }
  append(region, std::move(op));
}

void FunctionParser::append(Region& region, Op op) {
  if (const std::string* value = find(op.attributes, "value");
      op.name == "arith.constant" && value != nullptr) {
    if (const auto number = *value == "false" ? 0 : parse_integer(*value); number && op.results.size() == 1)
      literals_[op.results[0]] = *number;
  }
  region.ops.push_back(std::move(op));
}

std::vector<Value> FunctionParser::result_names() {
  constexpr Int most_results = 256;
  std::vector<Value> results;
  if (!in.at("%")) return results;
  do {
    const Value result = declaration();
    const Int count = in.accept(":") ? in.decimal() : 1;
    if (count > most_results - length(results)) {
      fail(Id::limit, fmt::format("this op passes the limit of {} results", most_results), {}, result.where);
    }
    results.push_back(result);
    for (Int i = 1; i < count; ++i)
      results.push_back({fmt::format("{}#{}", result.name, i), {}, result.where});
  } while (in.accept(","));
  in.expect("=");
  return results;
}

std::vector<Type> FunctionParser::op_body(Op& op, std::size_t result_count) {
  if (in.at("\"")) {
    op.name = in.string();
    return generic_syntax(*this, op);
  }
  const Scanner before = in;
  const std::string_view written = in.word("an op");
  op.name = full_op_name(written);
  if (const OpSyntax syntax = find_pto_syntax(op.name)) return syntax(*this, op);
  if (const OpSyntax syntax = find_cores_syntax(op.name)) return syntax(*this, op);
  if (const OpSyntax syntax = find_mlir_syntax(op.name)) return syntax(*this, op);
  if (is_instruction_(op.name)) return instruction_syntax(*this, op);

  const bool has_dialect = written.find('.') < written.size() - 1;
  if (!has_dialect && !in.at("%") && in.peek_word() != "ins") before.expected("an op");
  skip_op(in);
  return {result_count, unmodelled_type("")};
}

void FunctionParser::directive(Region& region) {
  const Scanner before = in;
  in.expect(".");
  if (in.accept_word("arg")) {
    Value argument = declaration();
    in.expect(":");
    argument.type = types.type();
    function_.body.arguments.push_back(define(std::move(argument)));
  } else if (in.accept_word("const")) {
    Value result = declaration();
    in.expect("=");
    Op op;
    op.name = "arith.constant";
    op.where = before.where();
    result.type = find_mlir_syntax(op.name)(*this, op).front();
    op.results = {define(std::move(result))};
    append(region, std::move(op));
  } else {
    before.expected("'.arg', '.const' or an op");
  }
  in.accept(";");
}

void FunctionParser::allocate_results(Op& op, std::vector<Value> results) {
  op.outs = results.size();
  for (Value& result : results) {
    // The manual places a result with tassign before the op that defines it.
    if (const ValueId* known = bare_ ? lookup(result.name) : nullptr) {
      check_type(*known, result.type, result.where);
      op.operands.push_back(*known);
      continue;
    }
    Op allocation;
    allocation.name = "pto.declare_tile";
    allocation.where = result.where;
    allocation.results = {define(std::move(result))};
    op.operands.push_back(allocation.results[0]);
    current_->ops.push_back(std::move(allocation));
  }
}

Region FunctionParser::region(std::vector<Value> arguments) {
  const Scanner::Nested nested(in);
  in.expect("{");
  if (in.at("^")) {
    in.name('^');
    if (in.at("(")) arguments = argument_list();
    in.expect(":");
  }
  Region result;
  scopes_.emplace_back();
  for (Value& argument : arguments) result.arguments.push_back(define(std::move(argument)));
  while (!in.at("}") && !in.at("^")) {
    if (in.at_end()) in.expected("'}'");
    statement(result);
  }
  if (in.at("^") || (!result.ops.empty() && !result.ops.back().successors.empty())) further_blocks(result);
  in.expect("}");
  scopes_.pop_back();
  return result;
}

void FunctionParser::further_blocks(Region& entry) {
  Op all = {.name = std::string(blocks_op), .where = entry.ops.empty() ? in.where() : entry.ops.back().where};
  std::map<std::string, std::size_t> labels;
  const auto require_end = [&](const Region& block) {
    if (block.ops.empty() || (block.ops.back().successors.empty() && !is_terminator(block.ops.back().name)))
      in.expected("a branch, a return or a yield at the end of the block");
  };
  require_end(entry);
  all.regions.emplace_back().ops.push_back(std::move(entry.ops.back()));
  entry.ops.pop_back();
  while (in.at("^")) {
    const Where where = in.where();
    const std::string label(in.name('^'));
    if (!labels.emplace(label, all.regions.size()).second)
      fail(Id::syntax, fmt::format("^{} is defined twice", label), {}, where);
    Region block;
    for (Value& argument : in.at("(") ? argument_list() : std::vector<Value>{})
      block.arguments.push_back(define(std::move(argument)));
    in.expect(":");
    while (!in.at("}") && !in.at("^") && !in.at_end()) statement(block);
    require_end(block);
    all.regions.push_back(std::move(block));
  }

  std::optional<Op> exit;
  for (Region& block : all.regions) {
    Op& last = block.ops.back();
    for (Successor& to : last.successors) {
      if (!labels.contains(to.label))
        fail(Id::syntax, fmt::format("^{} is not defined in this region", to.label), {}, last.where);
      to.block = labels[to.label];
    }
    if (!last.successors.empty()) continue;
    if (!exit) {
      for (const ValueId value : last.operands) all.results.push_back(define({"", type(value), last.where}));
      exit = Op{.name = last.name, .where = last.where, .operands = all.results};
    }
    last.name = "scf.yield";
  }
  entry.ops.push_back(std::move(all));
  if (exit) entry.ops.push_back(std::move(*exit));
}

std::vector<Value> FunctionParser::argument_list() {
  std::vector<Value> arguments;
  in.expect("(");
  while (!in.accept(")")) {
    if (!arguments.empty() && !in.accept(",")) in.expected("',' or ')'");
    Value argument{"", {}, in.where()};
    if (in.at("%")) {
      argument = declaration();
      in.expect(":");
    }
    argument.type = types.type();
    Attributes ignored;
    types.optional_dictionary(ignored);
    types.optional_location();
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

Value FunctionParser::declaration() {
  const Where where = in.where();
  return {std::string(in.name('%')), {}, where};
}

const ValueId* FunctionParser::lookup(const std::string& name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto entry = scope->find(name); entry != scope->end()) return &entry->second;
  }
  return nullptr;
}

ValueId FunctionParser::define(Value value) {
  if (length(function_.values) >= limits::ops) {
    fail(Id::limit, fmt::format("this function passes the limit of {} values", limits::ops), {}, value.where);
  }
  if (const ValueId* earlier = lookup(value.name)) {
    fail(Id::syntax, fmt::format("%{} is defined twice", value.name),
         {fmt::format("it first appears at line {}", function_.values[*earlier].where.line)}, value.where);
  }
  if (!value.name.empty()) scopes_.back()[value.name] = function_.values.size();
  function_.values.push_back(std::move(value));
  return function_.values.size() - 1;
}

ValueId FunctionParser::operand() {
  const Where where = in.where();
  std::string name(in.value_name());
  if (name.ends_with("#0")) name.resize(name.size() - 2);
  if (const ValueId* known = lookup(name)) return *known;
  if (!bare_) {
    std::vector<std::string> visible;
    for (const Value& value : function_.values) {
      if (lookup(value.name) != nullptr) visible.push_back(value.name);
    }
    Notes notes;
    if (const auto near = nearest(name, visible)) notes.push_back(fmt::format("did you mean %{}?", *near));
    fail(Id::syntax, fmt::format("%{} is not defined here", name), notes, where);
  }
  const ValueId input = define({name, {}, where});
  scopes_.front()[name] = input;
  function_.body.arguments.push_back(input);
  return input;
}

std::size_t FunctionParser::operands(Op& op) {
  std::size_t count = 0;
  do {
    op.operands.push_back(operand());
    ++count;
  } while (in.accept(","));
  return count;
}

std::size_t FunctionParser::operands(Op& op, std::string_view open, std::string_view close) {
  in.expect(open);
  const std::size_t count = in.at(close) ? 0 : operands(op);
  in.expect(close);
  return count;
}

Type FunctionParser::type_of(ValueId value) {
  const Where where = in.where();
  Type written = types.type();
  check_type(value, written, where);
  return written;
}

void FunctionParser::check_type(ValueId value, const Type& written, Where where) {
  Value& known = function_.values[value];
  if (known.type.kind == Kind::untyped) known.type = written;
  if (!agree(known.type, written)) {
    fail(Id::syntax, fmt::format("%{} is not of the type written here", known.name),
         {"written:  " + to_string(written),
          fmt::format("declared: {}, at line {}", to_string(known.type), known.where.line)},
         where);
  }
  if (written.kind == Kind::unmodelled && known.type.kind != Kind::unmodelled) known.type = written;
}

void FunctionParser::check_types(const Op& op, std::size_t first, const std::vector<Type>& written,
                                 Where where) {
  if (first + written.size() != op.operands.size()) {
    fail(Id::syntax,
         fmt::format("{} for {}", counted(length(written), "type"),
                     counted(static_cast<Int>(op.operands.size() - first), "operand")),
         {}, where);
  }
  for (std::size_t i = 0; i < written.size(); ++i) check_type(op.operands[first + i], written[i], where);
}

ValueId FunctionParser::constant(std::string_view literal, Where where) {
  Op op;
  op.name = "arith.constant";
  op.where = where;
  op.attributes.emplace_back("value", literal);
  op.results = {define({"", scalar_type(Kind::number), where})};
  current_->ops.push_back(op);
  return op.results[0];
}

std::optional<Int> FunctionParser::literal(ValueId value) const {
  const auto entry = literals_.find(value);
  return entry == literals_.end() ? std::nullopt : std::optional(entry->second);
}

}  // namespace tilesim::ir
