// The one list of families. Each adds its own rows.
#include <map>

#include "base/text.hpp"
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
void add_powers(Table& table);
void add_fused(Table& table);
void add_conversions(Table& table);
void add_quantisation(Table& table);
void add_mx_quantisation(Table& table);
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
void add_counted_rows(Table& table);
void add_interleaving(Table& table);
void add_histogram(Table& table);
void add_random(Table& table);
void add_match_gather(Table& table);
void add_gathers(Table& table);
void add_sorts(Table& table);
void add_mat_accesses(Table& table);
void add_feeds(Table& table);
void add_scale_moves(Table& table);
void add_products(Table& table);
void add_drains(Table& table);
void add_vec_to_mat(Table& table);
void add_cube_micro_ops(Table& table);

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
                                  add_powers,
                                  add_fused,
                                  add_conversions,
                                  add_quantisation,
                                  add_mx_quantisation,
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
                                  add_counted_rows,
                                  add_interleaving,
                                  add_histogram,
                                  add_random,
                                  add_match_gather,
                                  add_gathers,
                                  add_sorts,
                                  add_mat_accesses,
                                  add_feeds,
                                  add_scale_moves,
                                  add_products,
                                  add_drains,
                                  add_vec_to_mat,
                                  add_cube_micro_ops})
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

std::vector<std::string> computing_names() {
  std::vector<std::string> names;
  for (const auto& instruction : instructions()) {
    if (instruction->stands_alone && !instruction->is_transfer &&
        std::ranges::count(names, instruction->name) == 0)
      names.emplace_back(instruction->name);
  }
  return names;
}

const std::vector<const Form*>& forms_named(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string, std::vector<const Form*>> all;
    for (const auto& instruction : instructions()) {
      if (!instruction->stands_alone) continue;
      std::vector<const Form*>& forms = all[std::string(instruction->name)];
      for (const Form& form : instruction->forms)
        forms.insert(form.is_usual ? forms.begin() : forms.end(), &form);
    }
    return all;
  }();
  // Python and C++ write tmatmul_acc.
  std::string wanted = lower_case(trim(name));
  std::ranges::replace(wanted, '_', '.');
  if (const auto found = by_name.find(wanted); found != by_name.end()) return found->second;
  const std::optional<std::string> near = nearest(name, computing_names());
  fail(Id::bad_input, "there is no instruction that computes named " + quote(name),
       {near ? fmt::format("did you mean {}?", *near) : "they are " + join(computing_names())});
}

const Form& find_form(std::string_view name, std::string_view mode) {
  const std::vector<const Form*>& named = forms_named(name);
  const auto found = std::ranges::find(named, lower_case(mode), &Form::mode);
  if (mode.empty() || found != named.end()) return mode.empty() ? *named[0] : **found;
  std::vector<std::string> modes(named.size());
  std::ranges::transform(named, modes.begin(), &Form::mode);
  fail(Id::bad_input, fmt::format("{} has no mode {}", named[0]->instruction->name, quote(mode)),
       named.size() > 1 ? suggest(mode, modes) : Notes{});
}

}  // namespace tilesim::isa
