#include "isa/usual_tmp.hpp"

#include <algorithm>

namespace tilesim::isa {
namespace {

TileType whole_tile(Elem elem, Int rows, Int cols) {
  cols = up32(cols * size_of(elem)) / size_of(elem);
  return {elem, rows, cols, rows, cols};
}

}  // namespace

std::size_t main_output(const Declaration& instruction) {
  return std::ranges::find_if(instruction.roles,
                              [](const Role& role) { return role.is_out && !role.is_optional; }) -
         instruction.roles.begin();
}

TileType usual_tmp(const Declaration& instruction, const std::function<TileType(std::size_t role)>& type_of) {
  const std::string_view name = instruction.name;
  const TileType main = type_of(instruction.typed);
  const TileType dst = type_of(main_output(instruction));
  if (name == "tcolsum") return whole_tile(main.elem, ceil_div(main.rows, 2), main.cols);
  if (name == "tmrgsort") {
    Int cols = 0;
    for (std::size_t role = 0; instruction.roles[role].kind != Kind::scratch; ++role)
      cols += type_of(role).cols;
    return whole_tile(main.elem, 1, std::max(cols, dst.cols));
  }
  if (name == "tcvt") return whole_tile(Elem::f32, main.rows, std::max<Int>(main.cols, 64));
  if (name.starts_with("trowexpand")) return whole_tile(main.elem, 1, 8192 / size_of(main.elem));
  if (name == "tci") return whole_tile(Elem::f32, 1, size_of(dst.elem) == 2 ? 448 : 192);
  if (name == "trem" || name == "trems") return whole_tile(dst.elem, name == "trem" ? 2 : 1, dst.cols);
  if (name == "tprelu") return whole_tile(Elem::u8, dst.rows + 1, ceil_div(dst.cols, 8));
  if (name == "tsel") return whole_tile(Elem::i32, 1, 16);
  if (name == "tsels") return whole_tile(main.elem, 1, main.cols);
  if (name == "tgather") return type_of(1);
  return name.starts_with("txor") ? dst : main;
}

Int least_arg_tmp_cols(Elem elem, Int source_cols) {
  const Int per_datablock = datablock_bytes / size_of(elem);
  const Int chunks = ceil_div(source_cols * size_of(elem), repeat_bytes);
  return round_up(2 * chunks, per_datablock) + round_up(chunks, per_datablock);
}

}  // namespace tilesim::isa
