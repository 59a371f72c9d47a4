// The elementwise instructions that are one lane operation on every profile.
#include "isa/elementwise/elementwise.hpp"

namespace tilesim::isa {

void add_elementwise(Table& table) {
  using enum Sources;
  using lanes::Op;
  constexpr bool idles = true;
  constexpr bool shifts = true;
  constexpr ElemSet bf16 = {Elem::bf16};
  constexpr ElemSet none = {};
  // clang-format off
  constexpr auto rows = std::to_array<ElementwiseRow>({
      // name   formula             operation     sources          types on a2a3, and on the others, and those that PTOAS refuses
      {"tadd",  "a + b",            Op::add,      two_tiles,       {base_elems, vector_elems}, {none, none}, !idles, shifts},
      {"tsub",  "a - b",            Op::subtract, two_tiles,       {base_elems, vector_elems}, {bf16, bf16}, !idles, shifts},
      {"tmul",  "a * b",            Op::multiply, two_tiles,       {base_elems, wider_elems},  {bf16, bf16}, !idles, shifts},
      {"tmax",  "max(a, b)",        Op::max,      two_tiles,       {base_elems, vector_elems}, {bf16, bf16}, !idles, shifts},
      {"tmin",  "min(a, b)",        Op::min,      two_tiles,       {base_elems, vector_elems}, {none, none}, !idles, shifts},
      {"tand",  "a & b",            Op::bit_and,  two_tiles,       {integer_elems, integer_elems}},
      {"tor",   "a | b",            Op::bit_or,   two_tiles,       {integer_elems, integer_elems}},
      {"tadds", "src + scalar",     Op::add,      tile_and_scalar, {base_elems, vector_elems}, {none, none}, idles,  shifts},
      {"tmuls", "src * scalar",     Op::multiply, tile_and_scalar, {base_elems, wider_elems},  {none, none}, !idles, shifts},
      {"tmaxs", "max(src, scalar)", Op::max,      tile_and_scalar, {base_elems, vector_elems}, {none, none}, !idles, shifts},
      {"tmins", "min(src, scalar)", Op::min,      tile_and_scalar, {base_elems, vector_elems}, {none, none}, idles,  shifts},
      {"tabs",  "abs(src)",         Op::abs,      one_tile,        {float_elems, base_elems | ElemSet{Elem::i8}}, {integer_elems, integer_elems}},
      {"trelu", "max(src, 0)",      Op::relu,     one_tile,        {base_elems.without(Elem::i16), base_elems.without(Elem::i16)}},
      {"tnot",  "~src",             Op::bit_not,  one_tile,        {integer_elems, integer_elems}, {narrow_elems | word_elems, none}},
  });
  // clang-format on
  for (const ElementwiseRow& row : rows) add<Elementwise>(table, row);
}

}  // namespace tilesim::isa
