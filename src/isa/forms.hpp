// The ways in which each instruction that computes can be called on its own.
#pragma once

#include "isa/instruction.hpp"

namespace tilesim::isa {

/// How the shapes of the operands go together.
enum class Family : std::uint8_t {
  lanes,
  convert,
  quantise,
  dequantise,
  compare,
  select,
  fill,
  pad_fill,
  row_expand,
  column_expand,
  by_column,
  by_block,
  by_row,
  partial,
  column_reduce,
  column_arg,
  row_reduce,
  extract,
  insert,
  concat,
  transpose,
  gather,
  block_gather,
  pattern_gather,
  match,
  scatter,
  pattern_scatter,
  sort,
  merge_runs,
  merge_lists,
  table_gather,
  table_scatter,
  store,
};

/// What the lanes compute, which says what data tests them and what data they refuse.
enum class Math : std::uint8_t {
  copy,
  sum,
  product,
  order,
  bits,
  shift,
  quotient,
  power,
  root,
  exponential,
  rounding
};

struct Form {
  const isa::Instruction* instruction = nullptr;
  std::string_view mode;  ///< Tells the forms of one name apart; empty if it has only one.
  Family family = Family::lanes;
  Math math = Math::copy;
  Direction direction = Direction::max;  ///< Of a column arg-reduce.
  bool wants_equal_shapes = false;       ///< PTOAS does, of the physical ones.
  bool reads_its_output = false;
  bool has_f32_scalar = false;  ///< Whatever the type of its tiles.

  [[nodiscard]] std::string_view name() const { return instruction->name; }
  [[nodiscard]] bool with_values() const { return mode == "value-index"; }
  /// Whether its sources leave the shape of its result open.
  [[nodiscard]] bool takes_shape() const {
    return (family >= Family::fill && family <= Family::column_expand) || family == Family::extract ||
           family == Family::scatter;
  }
  /// The position of a role; past the last if there is none.
  [[nodiscard]] std::size_t role(std::string_view role_name) const;
  [[nodiscard]] bool has_role(std::string_view role_name) const {
    return role(role_name) < instruction->roles.size();
  }
};

/// In the order of the instruction table. The first form of a name is its usual one.
const std::vector<Form>& forms();
/// Those that compute, each once. The atomic store has a form too, but is not among them.
std::vector<std::string> operation_names();
/// In any letter case. Fails with `bad-input`.
std::vector<const Form*> forms_named(std::string_view name);
/// What the instruction does, in a sentence or two.
std::string summary_of(const Form& form);
/// That of each of its forms, or its own if it has none.
std::vector<std::string> summaries_of(const isa::Instruction& instruction);
/// The roles that a caller fills when the layout is left to tilesim, in order.
std::vector<std::size_t> operand_roles(const Form& form);
/// The type of a scalar operand, when the main source has `main`.
Elem scalar_elem(const Form& form, const isa::Role& role, Elem main);
/// The usual type of an operand that holds a mask, indices or scales. If the form has none, `main`.
Elem helper_elem(const Form& form, Elem main);
/// With no mode, the usual form.
const Form& find_form(std::string_view name, std::string_view mode = {});

}  // namespace tilesim::isa
