// The syntaxes that many ops share.
#include "ir/function_parser.hpp"

namespace tilesim::ir {
namespace {

/// `(%a, %b {attributes} : A, B)`.
std::size_t typed_group(FunctionParser& parser, Op& op) {
  const std::size_t first = op.operands.size();
  parser.in.expect("(");
  if (parser.in.accept(")")) return 0;
  const std::size_t count = parser.operands(op);
  parser.types.optional_dictionary(op.attributes);
  if (parser.in.accept(":")) {
    const Where where = parser.in.where();
    parser.check_types(op, first, parser.types.types(), where);
  }
  parser.in.expect(")");
  return count;
}

std::vector<Type> dps_syntax(FunctionParser& parser, Op& op) {
  op.form = Form::dps;
  typed_group(parser, op);
  parser.in.expect_word("outs");
  std::vector<Type> results;
  if (parser.in.accept(":")) {
    results.push_back(parser.types.type());
  } else {
    op.outs = typed_group(parser, op);
  }
  parser.types.optional_dictionary(op.attributes);
  return results;
}

/// `: (A, B) -> (R, S)`; the parentheses are optional.
std::vector<Type> signature(FunctionParser& parser, Op& op) {
  if (!parser.in.accept(":"))
    parser.in.expected("':' and the types, as in ': !pto.tile<16x64xf32> -> !pto.tile<1x64xi32>'");
  const Where where = parser.in.where();
  parser.check_types(op, 0, parser.types.type_group(), where);
  parser.in.expect("->");
  return parser.types.type_group();
}

/// Whether `%a, %b:2 = op` stands here. If not, `in` moves past the values that were looked at.
bool at_results(Scanner& in) {
  Scanner ahead = in;
  do {
    ahead.value_name();
    if (Scanner counted = ahead; counted.accept(":") && counted.at_digit()) {
      counted.decimal();
      ahead = counted;
    }
  } while (ahead.accept(",") && ahead.at("%"));
  if (Scanner after = ahead; after.accept("=") && (after.at("\"") || !after.peek_word().empty())) return true;
  in = ahead;
  return false;
}

bool at_op_name(const Scanner& in) {
  const std::string_view word = in.peek_word();
  if (word.find('.') != std::string_view::npos || word == "return" || word == "call" || word == "module")
    return true;
  Scanner after = in;
  after.skip();
  if (in.at("\"")) return after.at("(");
  if (in.at("!") || in.at("#")) return in.starts_line() && after.at("=");
  if (in.at(".")) return in.starts_line();
  return !word.empty() && in.starts_line() && (after.at("%") || after.peek_word() == "ins");
}

}  // namespace

std::vector<Type> generic_syntax(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  op.form = Form::generic;
  parser.operands(op, "(", ")");
  if (in.at("[")) in.skip();
  if (in.accept("<")) {
    parser.types.optional_dictionary(op.attributes);
    in.expect(">");
  }
  if (in.accept("(")) {
    do {
      op.regions.push_back(parser.region());
    } while (in.accept(","));
    in.expect(")");
  }
  parser.types.optional_dictionary(op.attributes);
  return signature(parser, op);
}

std::vector<Type> instruction_syntax(FunctionParser& parser, Op& op) {
  if (parser.in.accept_word("ins")) return dps_syntax(parser, op);
  if (!parser.in.at("%")) parser.in.expected("'ins' or an operand");
  op.form = Form::ssa;
  parser.operands(op);
  if (parser.in.at("[")) {
    op.name += " with %memory[row, column]";
    skip_op(parser.in);
    op.form = Form::custom;
    return {unmodelled_type("")};
  }
  parser.types.optional_dictionary(op.attributes);
  return signature(parser, op);
}

void skip_op(Scanner& in) {
  while (!in.at_end() && !in.at("}") && !in.at(";") && !in.at("^")) {
    if (in.at(")") || in.at("]")) in.expected("an op");
    if (in.at("%")) {
      if (at_results(in)) return;
    } else if (at_op_name(in)) {
      return;
    } else {
      in.skip();
    }
  }
}

}  // namespace tilesim::ir
