// The syntaxes that many ops share.
#include "ir/function_parser.hpp"

namespace tilesim::ir {
namespace {

std::vector<Type> dps_syntax(FunctionParser& parser, Op& op) {
  op.form = Syntax::dps;
  typed_group(parser, op);
  std::vector<Type> results;
  if (op.name != "pto.tprint") {
    parser.in.expect_word("outs");
    if (parser.in.accept(":")) {
      results.push_back(parser.types.type());
    } else {
      op.outs = typed_group(parser, op);
    }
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

/// Whether `^name:` or `^name(...):` stands here, and not a branch's target.
bool at_label(Scanner in) {
  if (!in.at("^")) return false;
  in.skip();
  if (in.at("(")) in.skip();
  return in.at(":");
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

std::size_t typed_group(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  const std::size_t start = op.operands.size();
  in.expect("(");
  while (!in.accept(")")) {
    const std::size_t first = op.operands.size();
    do {
      op.operands.push_back(parser.operand());
    } while (in.accept(",") && !in.at("{") && in.peek_word() != "no_tmp");
    if (in.accept_word("no_tmp")) op.attributes.emplace_back("no_tmp", "");
    parser.types.optional_dictionary(op.attributes);
    bool goes_on = false;
    if (in.accept(":")) {
      const Where where = in.where();
      std::vector<Type> written;
      do {
        written.push_back(parser.types.type());
      } while ((goes_on = in.accept(",")) && !in.at("%") && !in.at("\"") && in.peek_word() != "fp" &&
               in.peek_word() != "pre_quant");
      parser.check_types(op, first, written, where);
    }
    if (in.at("\"")) op.attributes.emplace_back("axis", in.string());
    goes_on |= in.accept_word("fp") || in.accept_word("pre_quant");
    if (!(goes_on && in.at("%")) && !in.at(")")) in.expected("')'");
  }
  return op.operands.size() - start;
}

std::vector<Type> generic_syntax(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  op.form = Syntax::generic;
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
  op.form = Syntax::ssa;
  parser.operands(op);
  if (parser.in.at("[")) {
    op.name += " with %memory[row, column]";
    skip_op(parser.in);
    op.form = Syntax::custom;
    return {unmodelled_type("")};
  }
  parser.types.optional_dictionary(op.attributes);
  return signature(parser, op);
}

void skip_op(Scanner& in) {
  while (!in.at_end() && !in.at("}") && !in.at(";") && !at_label(in)) {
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
