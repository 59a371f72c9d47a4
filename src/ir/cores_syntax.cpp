// The custom syntax of FIFOs and barriers between cores.
#include <map>

#include "base/text.hpp"
#include "ir/function_parser.hpp"

namespace tilesim::ir {
namespace {

/// `{attributes} (operands : types) {attributes} aiv_subblockid(%v) -> type`, of which any part may be
/// missing.
std::vector<Type> fifo_syntax(FunctionParser& parser, Op& op) {
  parser.types.optional_dictionary(op.attributes);
  if (parser.in.at("(")) typed_group(parser, op);
  parser.types.optional_dictionary(op.attributes);
  if (parser.in.accept_word("aiv_subblockid")) {
    op.attributes.emplace_back("aiv_subblockid", "");
    if (parser.operands(op, "(", ")") != 1) parser.in.expected("one operand in aiv_subblockid");
  }
  parser.types.optional_dictionary(op.attributes);
  return parser.in.accept("->") ? std::vector{parser.types.type()} : std::vector<Type>{};
}

/// `{attributes} (key = %a : A, ...)`. The attribute `operands` lists the keys.
std::vector<Type> initialize_syntax(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  parser.types.optional_dictionary(op.attributes);
  std::vector<std::string> keys;
  in.expect("(");
  while (!in.accept(")")) {
    if (!keys.empty() && !in.accept(",")) in.expected("',' or ')'");
    keys.emplace_back(in.word("the name of an operand"));
    in.expect("=");
    op.operands.push_back(parser.operand());
    in.expect(":");
    parser.type_of(op.operands.back());
  }
  op.attributes.emplace_back("operands", join(keys, ","));
  parser.types.optional_dictionary(op.attributes);
  return {};
}

/// `(operands : types) mode = M, core_type = T`.
std::vector<Type> syncall_syntax(FunctionParser& parser, Op& op) {
  typed_group(parser, op);
  for (const std::string_view key : {"mode", "core_type"}) {
    parser.in.accept(",");
    parser.in.expect_word(key);
    parser.in.expect("=");
    op.attributes.emplace_back(key, parser.types.attribute());
  }
  parser.types.optional_dictionary(op.attributes);
  return {};
}

}  // namespace

OpSyntax find_cores_syntax(std::string_view name) {
  static const std::map<std::string, OpSyntax, std::less<>> table = [] {
    std::map<std::string, OpSyntax, std::less<>> all = {{"pto.aic_initialize_pipe", initialize_syntax},
                                                        {"pto.aiv_initialize_pipe", initialize_syntax},
                                                        {"pto.syncall", syncall_syntax}};
    for (const std::string stem : {"pto.tpush", "pto.talloc", "pto.tpop", "pto.tfree"}) {
      const std::string way = stem.ends_with("push") || stem.ends_with("alloc") ? "_to_" : "_from_";
      for (const std::string& each : {stem, stem + way + "aic", stem + way + "aiv"}) all[each] = fifo_syntax;
    }
    for (const char* each : {"pto.initialize_l2g2l_pipe", "pto.initialize_l2l_pipe", "pto.set_quant_scalar",
                             "pto.set_quant_vector"})
      all[each] = fifo_syntax;
    return all;
  }();
  const auto entry = table.find(name);
  return entry == table.end() ? nullptr : entry->second;
}

}  // namespace tilesim::ir
