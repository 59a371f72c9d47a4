// The tmp that PTOAS gives an instruction whose trace leaves it out. Where it would refuse instead, an
// instruction that cannot do without one still gets it, and one that has a form without runs that form.
#include "program/program.hpp"

namespace tilesim::run {
namespace {

TileType whole_tile(Elem elem, Int rows, Int cols) {
  cols = up32(cols * size_of(elem)) / size_of(elem);
  return {elem, rows, cols, rows, cols};
}

}  // namespace

std::optional<TileType> omitted_tmp(const Program& program, const Node& node, const Model& model) {
  const isa::Instruction& instruction = *node.instruction;
  const std::string_view name = instruction.name;
  const auto operand = [&](std::size_t role) { return program.type(node.operands[role]).tile; };
  const TileType main = operand(instruction.typed);
  const TileType dst =
      operand(std::ranges::find_if(instruction.roles,
                                   [](const isa::Role& role) { return role.is_out && !role.is_optional; }) -
              instruction.roles.begin());
  const auto only_if = [](bool applies, const TileType& type) {
    return applies ? std::optional(type) : std::nullopt;
  };
  const bool is_planned = !program.has_addresses;

  // Every profile uses these three.
  if (name == "tcolsum")
    return only_if(node.attributes[0] != 0, whole_tile(main.elem, ceil_div(main.rows, 2), main.cols));
  if (name == "tsort32") return only_if(is_planned && main.valid_cols % 32 != 0, main);
  if (name == "tmrgsort") {
    Int cols = 0;
    for (std::size_t role = 0; instruction.roles[role].kind != isa::Kind::scratch; ++role)
      cols += node.operands[role] == no_slot ? 0 : operand(role).cols;
    return whole_tile(main.elem, 1, std::max(cols, dst.cols));
  }
  if (!model.is_a2a3() || name == "trsqrt" || name.starts_with("tpow")) return std::nullopt;

  if (name == "tcvt") {
    const bool narrows = !is_float(dst.elem) && size_of(dst.elem) <= 2 &&
                         (main.elem == Elem::f16 || (main.elem == Elem::f32 && dst.elem == Elem::i16));
    const bool is_static = dst.valid_rows != dynamic && dst.valid_cols != dynamic;
    return only_if(is_planned && narrows && is_static && node.attributes[1] == 0,
                   whole_tile(Elem::f32, main.rows, std::max<Int>(main.cols, 64)));
  }
  if (name.starts_with("trowexpand")) {
    const bool has_column = operand(0).layout == Layout::dn || operand(1).layout == Layout::dn;
    return only_if(is_planned && has_column && name != "trowexpandexpdif",
                   whole_tile(main.elem, 1, 8192 / size_of(main.elem)));
  }
  if (name == "tci") return only_if(is_planned, whole_tile(Elem::f32, 1, size_of(dst.elem) == 2 ? 448 : 192));
  if (name == "trem" || name == "trems") return whole_tile(dst.elem, name == "trem" ? 2 : 1, dst.cols);
  if (name == "tprelu") return whole_tile(Elem::u8, dst.rows + 1, ceil_div(dst.cols, 8));
  if (name == "tsel") return whole_tile(Elem::i32, 1, 16);
  if (name == "tsels") return whole_tile(main.elem, 1, main.cols);
  if (name == "tgather") return operand(1);
  return name.starts_with("txor") ? dst : main;
}

}  // namespace tilesim::run
