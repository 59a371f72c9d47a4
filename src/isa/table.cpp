// The one list of families. Each adds its own rows.
#include <map>

#include "isa/instruction.hpp"

namespace tilesim::isa {

void add_transfers(Table& table);
void add_scalar_accesses(Table& table);
void add_table_accesses(Table& table);
void add_moves(Table& table);
void add_pad_fill(Table& table);
void add_elementwise(Table& table);
void add_composed(Table& table);
void add_bitwise(Table& table);
void add_remainders(Table& table);
void add_functions(Table& table);
void add_conversions(Table& table);
void add_quantisation(Table& table);
void add_masks(Table& table);
void add_broadcasts(Table& table);
void add_partial_merges(Table& table);
void add_fills(Table& table);
void add_column_arg_reductions(Table& table);
void add_column_reductions(Table& table);
void add_row_arg_reductions(Table& table);
void add_row_reductions(Table& table);
void add_sequences(Table& table);
void add_windows(Table& table);
void add_match_gather(Table& table);
void add_gathers(Table& table);
void add_sorts(Table& table);

const Table& instructions() {
  static const Table all = [] {
    Table table;
    for (const auto add_family : {add_transfers,
                                  add_scalar_accesses,
                                  add_table_accesses,
                                  add_moves,
                                  add_pad_fill,
                                  add_elementwise,
                                  add_composed,
                                  add_bitwise,
                                  add_remainders,
                                  add_functions,
                                  add_conversions,
                                  add_quantisation,
                                  add_masks,
                                  add_broadcasts,
                                  add_partial_merges,
                                  add_fills,
                                  add_column_arg_reductions,
                                  add_column_reductions,
                                  add_row_arg_reductions,
                                  add_row_reductions,
                                  add_sequences,
                                  add_windows,
                                  add_match_gather,
                                  add_gathers,
                                  add_sorts})
      add_family(table);
    return table;
  }();
  return all;
}

const std::vector<const Instruction*>& find_instructions(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string_view, std::vector<const Instruction*>> names = {{{}, {}}};
    for (const auto& instruction : instructions()) names[instruction->name].push_back(instruction.get());
    return names;
  }();
  const auto found = by_name.find(name);
  return (found == by_name.end() ? by_name.begin() : found)->second;
}

}  // namespace tilesim::isa
