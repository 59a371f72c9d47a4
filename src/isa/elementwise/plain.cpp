// The elementwise instructions that are one lane operation on every profile.
#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {

void add_elementwise(Table& table) {
  using enum Sources;
  using lanes::Op;
  constexpr bool idles = true;
  constexpr bool shifts = true;
  // clang-format off
  constexpr auto rows = std::to_array<ElementwiseRow>({
      // name   operation        form             types on a2a3, and on the others
      {"tadd",  Op::add,         two_tiles,       {base_elems, vector_elems}, !idles, shifts},
      {"tsub",  Op::subtract,    two_tiles,       {base_elems, vector_elems}, !idles, shifts},
      {"tmul",  Op::multiply,    two_tiles,       {base_elems, wider_elems},  !idles, shifts},
      {"tmax",  Op::max,         two_tiles,       {base_elems, vector_elems}, !idles, shifts},
      {"tmin",  Op::min,         two_tiles,       {base_elems, vector_elems}, !idles, shifts},
      {"tand",  Op::bit_and,     two_tiles,       {integer_elems, integer_elems}},
      {"tor",   Op::bit_or,      two_tiles,       {integer_elems, integer_elems}},
      {"tadds", Op::add,         tile_and_scalar, {base_elems, vector_elems}, idles,  shifts},
      {"tmuls", Op::multiply,    tile_and_scalar, {base_elems, wider_elems},  !idles, shifts},
      {"tmaxs", Op::max,         tile_and_scalar, {base_elems, vector_elems}, !idles, shifts},
      {"tmins", Op::min,         tile_and_scalar, {base_elems, vector_elems}, idles,  shifts},
      {"tabs",  Op::abs,         one_tile,        {float_elems, base_elems | ElemSet{Elem::i8}}},
      {"trelu", Op::relu,        one_tile,        {base_elems.without(Elem::i16), base_elems.without(Elem::i16)}},
      {"tnot",  Op::bit_not,     one_tile,        {integer_elems, integer_elems}},
  });
  // clang-format on
  for (const ElementwiseRow& row : rows) add<Elementwise>(table, row);
}

}  // namespace tilesim::isa
