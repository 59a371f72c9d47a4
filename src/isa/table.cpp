// The one list of instructions.
#include <algorithm>

#include "isa/instruction.hpp"

namespace tilesim::isa {

extern const Behaviour load, store, column_arg_reduce, column_reduce, partial_arg_merge, row_reduce,
    row_arg_reduce, elementwise_extreme, add_scalar, expand_scalar, move, fill_pad, get_element, set_element,
    load_scalar, store_scalar;

std::span<const Instruction> instructions() {
  static constexpr auto table = std::to_array<Instruction>({
      {"tload", &load},
      {"tstore", &store},
      {"tcolargmax", &column_arg_reduce, Direction::max},
      {"tcolargmin", &column_arg_reduce, Direction::min},
      {"tcolmax", &column_reduce, Direction::max},
      {"tcolmin", &column_reduce, Direction::min},
      {"tpartargmax", &partial_arg_merge, Direction::max},
      {"tpartargmin", &partial_arg_merge, Direction::min},
      {"trowmax", &row_reduce, Direction::max},
      {"trowmin", &row_reduce, Direction::min},
      {"trowargmax", &row_arg_reduce, Direction::max},
      {"trowargmin", &row_arg_reduce, Direction::min},
      {"tmax", &elementwise_extreme, Direction::max},
      {"tmin", &elementwise_extreme, Direction::min},
      {"tadds", &add_scalar},
      {"texpands", &expand_scalar},
      {"tmov", &move},
      {"tfillpad", &fill_pad},
      {"tgetval", &get_element},
      {"tsetval", &set_element},
      {"load_scalar", &load_scalar},
      {"store_scalar", &store_scalar},
  });
  return table;
}

const Instruction* find_instruction(std::string_view op_name) {
  constexpr std::string_view dialect = "pto.";
  if (!op_name.starts_with(dialect)) return nullptr;
  const auto table = instructions();
  const auto found = std::ranges::find(table, op_name.substr(dialect.size()), &Instruction::name);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace tilesim::isa
