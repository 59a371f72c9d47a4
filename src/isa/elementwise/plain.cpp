// The elementwise instructions that are one lane operation on every profile.
#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {

void add_elementwise(Table& table) {
  using enum Form;
  using lanes::Op;
  // clang-format off
  constexpr auto rows = std::to_array<ElementwiseRow>({
      // name   operation        form             types on a2a3, and on the others
      {"tadds", Op::add,         tile_and_scalar, {base_elems, vector_elems}},
      {"tmax",  Op::max,         two_tiles,       {base_elems, vector_elems}},
      {"tmin",  Op::min,         two_tiles,       {base_elems, vector_elems}},
  });
  // clang-format on
  for (const ElementwiseRow& row : rows) add<Elementwise>(table, row);
}

}  // namespace tilesim::isa
