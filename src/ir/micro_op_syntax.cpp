// The transfers on bare pointers. Each is modelled in one form, in which most operands are certain constants.
#include <map>

#include "base/text.hpp"
#include "ir/function_parser.hpp"

namespace tilesim::ir {
namespace {

/// Their words and operands, without the punctuation. `%` may vary, and a number is a constant.
const std::map<std::string_view, std::string_view>& micro_op_forms() {
  static const std::map<std::string_view, std::string_view> forms = {
      {"pto.mte_gm_l1_frac", "% % nd2nz shape % % src_layout % dst_group 1 1 % 0 ctrl 0 0"},
      {"pto.mte_gm_l1", "% % % nburst 1 0 0"},
      {"pto.mte_l1_l0a", "% % % % 0 0"},
      {"pto.mte_l1_l0b", "% % % % 0 0"},
      {"pto.mte_l1_bt", "% % % nburst 1 0 0"},
      {"pto.mte_l0c_gm", "% % % % % % 0 0 nz2nd"}};
  return forms;
}

std::vector<Type> micro_op_syntax(FunctionParser& parser, Op& op) {
  Scanner& in = parser.in;
  const std::vector<std::string> form = split(micro_op_forms().at(op.name), ' ');
  const auto pass_punctuation = [&] {
    while (in.accept(",") || in.accept("(") || in.accept(")")) continue;
  };
  std::size_t matched = 0;
  const Scanner start = in;
  for (; matched < form.size(); ++matched, pass_punctuation()) {
    const std::string& piece = form[matched];
    if (std::isalpha(piece[0]) != 0 ? !in.accept_word(piece) : !in.at("%")) break;
    if (piece == "%") op.operands.push_back(parser.operand());
    if (std::isdigit(piece[0]) != 0 && parser.literal(parser.operand()) != parse_integer(piece)) break;
  }
  if (matched == form.size()) parser.types.optional_dictionary(op.attributes);
  if (matched < form.size() || !in.at(":")) {
    op.name += " in this form";
    op.operands.clear();
    in = start;
  } else {
    // The destination is written second.
    std::rotate(op.operands.begin() + 1, op.operands.begin() + 2, op.operands.end());
    op.form = Syntax::dps;
    op.outs = 1;
  }
  // The types only repeat those of the operands.
  skip_op(in);
  return {};
}

}  // namespace

OpSyntax find_micro_op_syntax(std::string_view name) {
  return micro_op_forms().contains(name) ? micro_op_syntax : nullptr;
}

}  // namespace tilesim::ir
