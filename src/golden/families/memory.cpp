// The cases of the moves, and of the instructions that reach global memory.
#include "golden/recipe.hpp"

namespace tilesim::golden {
namespace {

void add_table_indices(const Operands& of) {
  if (of.op.attribute("coalesce") == 0) of.set(1, {1, of.valid.rows}, {});
}

Bits table_index(const Chooser& draw, Int row, Int col) {
  const View& table = draw.op.call.view(draw.c.instruction().role("table"));
  const Int entries = table.shape[3] * (draw.op.attribute("coalesce") == 0 ? 1 : table.shape[4]);
  const bool may_stray = draw.op.call.attributes[1] != 0 && draw.below(3, row, col, 3) == 0;
  return may_stray ? std::array<Bits, 3>{~Bits{0}, static_cast<Bits>(entries),
                                         entries + draw.word(row, col) % 1000}[draw.below(3, row, col, 4)]
                   : draw.index_among(entries, row, col);
}

}  // namespace

Family memory_family() {
  return {{
      {.names = "tmov", .only_moves = true, .keeps_pitches = true},
      {.names = "tfillpad", .only_moves = true, .first_choice = 1},
      {.names = "tstore", .operands = [](const Operands& of) { of.set_view(1, 0); }},
      {.names = "mgather",
       .operands =
           [](const Operands& of) {
             add_table_indices(of);
             of.shape_result();
           },
       .helper_data = table_index,
       .only_moves = true},
      {.names = "mscatter", .operands = add_table_indices, .helper_data = table_index},
  }};
}

}  // namespace tilesim::golden
