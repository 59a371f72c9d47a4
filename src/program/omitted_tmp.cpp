// The tmp that PTOAS gives an instruction whose trace leaves it out. Where it would refuse instead, an
// instruction that cannot do without one still gets it, and one that has a form without runs that form.
#include "isa/usual_tmp.hpp"
#include "program/program.hpp"

namespace tilesim::program {
namespace {

bool gets_tmp(const Program& program, const Node& node, const Model& model) {
  const std::string_view name = node.instruction->name;
  const auto operand = [&](std::size_t role) { return program.type(node.operands[role]).tile; };
  const TileType main = operand(node.instruction->typed);
  const TileType dst = operand(main_output(*node.instruction));
  const bool is_planned = !program.has_addresses;

  // Every profile uses these three.
  if (name == "tcolsum") return node.attributes[0] != 0;
  if (name == "tsort32") return is_planned && main.valid_cols % 32 != 0;
  if (name == "tmrgsort") return true;
  if (!model.is_a2a3() || name == "trsqrt" || name.starts_with("tpow")) return false;

  if (name == "tcvt") {
    const bool narrows = !is_float(dst.elem) && size_of(dst.elem) <= 2 &&
                         (main.elem == Elem::f16 || (main.elem == Elem::f32 && dst.elem == Elem::i16));
    const bool is_static = dst.valid_rows != dynamic && dst.valid_cols != dynamic;
    return is_planned && narrows && is_static && node.attributes[1] == 0;
  }
  if (name.starts_with("trowexpand")) {
    const bool has_column = operand(0).layout == Layout::dn || operand(1).layout == Layout::dn;
    return is_planned && has_column && name != "trowexpandexpdif";
  }
  return name != "tci" || (is_planned && !is_unsigned(dst.elem));
}

}  // namespace

std::optional<TileType> omitted_tmp(const Program& program, const Node& node, const Model& model) {
  if (!gets_tmp(program, node, model)) return std::nullopt;
  return usual_tmp(*node.instruction,
                   [&](std::size_t role) { return program.type(node.operands[role]).tile; });
}

}  // namespace tilesim::program
