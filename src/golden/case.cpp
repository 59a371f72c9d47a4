// The operands of a case, from its main one.
#include "golden/cube/pipeline.hpp"
#include "golden/recipe.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::golden {
namespace {

bool serves(const Recipe& recipe, const isa::Form& form) {
  const std::string_view name = form.instruction->name;
  return (recipe.mode.empty() || recipe.mode == form.mode) &&
         std::ranges::any_of(split(recipe.names, ' '), [&](std::string_view word) {
           return word.ends_with('*')
                      ? name.size() >= word.size() && name.starts_with(word.substr(0, word.size() - 1))
                      : name == word;
         });
}

void add_source(const Operands& of, std::size_t role) {
  const isa::Role& declared = of.op.roles()[role];
  if (declared.kind == isa::Kind::view) of.set_view(role, 3);
  if (declared.is_source_tile() && !declared.is_optional)
    role == of.c.instruction().typed || role == 0 ? of.set(role, of.valid, of.c.shape)
                                                  : of.set(role, of.valid);
  if (!declared.is_number()) return;
  const Elem elem = of.elem(role);
  of.op.set_scalar(role, elem,
                   !of.c.scalar.empty()                ? parse_element(of.c.scalar, elem)
                   : declared.kind == isa::Kind::index ? chosen_scalar(of.c, elem) % 7 - 3
                                                       : chosen_scalar(of.c, elem));
}

}  // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all = {column_arg_family(),  reduce_family(),  broadcast_family(),
                                          elementwise_family(), convert_family(), memory_family(),
                                          rearrange_family(),   cube_family()};
  return all;
}

const Recipe& recipe_of(const isa::Form& form) {
  static const Recipe elementwise;
  static const auto by_form = [] {
    std::map<const isa::Form*, const Recipe*> found;
    for (const Family& family : families()) {
      for (const Recipe& recipe : family.recipes) {
        for (const auto& instruction : isa::instructions()) {
          for (const isa::Form& own : instruction->forms) {
            if (serves(recipe, own)) found.emplace(&own, &recipe);
          }
        }
      }
    }
    return found;
  }();
  const auto found = by_form.find(&form);
  return found == by_form.end() ? elementwise : *found->second;
}

Tile Operands::like_main(std::size_t role, Shape extents) const {
  return nd_tile(elem(role), extents,
                 {c.shape.rows, c.shape.cols + (c.varies_pitch ? static_cast<Int>(role) * block : 0)});
}

void Operands::set_view(std::size_t role, Int spare_rows) const {
  op.set_view(role, c.elem, {valid.rows + spare_rows, valid.cols}, valid.cols + (c.varies_pitch ? block : 0));
}

void Operands::shape_result() const {
  op.choices.valid = valid;
  op.choices.physical = {c.shape.rows, c.shape.cols + (c.varies_pitch ? 3 * block : 0)};
}

Standalone operation_of(const Case& of_case) {
  verify(
      TileType{of_case.elem, of_case.shape.rows, of_case.shape.cols, of_case.valid.rows, of_case.valid.cols});
  Standalone operation(*of_case.form, of_case.model);
  for (const auto& [name, value] : of_case.attributes) operation.set_attribute(name, value);
  const Operands operands = {of_case, operation};
  for (std::size_t role = 0; role < operation.roles().size(); ++role) add_source(operands, role);
  operation.choices = of_case.choices;
  if (!of_case.instruction().has_source_tile()) operation.choices.elem = of_case.elem;
  if (of_case.varies_pitch) operation.choices.physical.cols = of_case.shape.cols + 3 * operands.block;
  if (const auto adjust = recipe_of(*of_case.form).operands) adjust(operands);
  operation.add_results();
  if (of_case.reshape) of_case.reshape(operation);
  operation.lay_out();
  if (of_case.relocate) of_case.relocate(operation);
  return operation;
}

bool is_feasible(const Case& of_case) try {
  if (of_case.is_pipeline()) return pipeline_of(of_case), true;
  const Standalone operation = operation_of(of_case);
  return operation.end <= operation.room();
} catch (const Error&) {
  return false;
}

}  // namespace tilesim::golden
