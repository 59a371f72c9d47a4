// Arrays of scalars that a function keeps for itself.
#include "interp/interpreter.hpp"

namespace tilesim::interp {
namespace {

void declare_array(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 1);
  const ir::Type& type = in.result_type(node, ir::Kind::local_array);
  require(std::ranges::min(type.shape) > 0, Id::illegal_operand,
          "a local array needs constant, positive extents");
  in.values[node.results[0]] = std::make_shared<LocalArray>();
}

/// The array of a get or a set, and the element's number if that is known.
std::pair<LocalArray&, std::optional<Int>> array_element(Interpreter& in, const Node& node, bool sets) {
  const auto* array = node.operands.empty()
                          ? nullptr
                          : std::get_if<std::shared_ptr<LocalArray>>(&in.values[node.operands[0]]);
  require(array != nullptr, Id::illegal_operand, "the first operand of {} must be a local array",
          node.op->name);
  const ir::Type& type = in.type(node.operands[0]);
  Interpreter::expect(node, type.shape.size() + (sets ? 2 : 1), sets ? 0 : 1);
  const ir::Type& element = in.type(sets ? node.operands.back() : node.results[0]);
  require(element.kind == ir::Kind::number && element.elem == type.elem, Id::illegal_operand,
          "the elements of this array are {}", type.elem);
  std::optional<Int> number = 0;
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    const std::optional<Int> index = in.integer(node.operands[1 + axis]);
    if (const lanes::Mark open = in.decides(node.operands[1 + axis], "an index"); open != 0)
      in.core->go_astray(open);
    require(index.value_or(0) >= 0 && index.value_or(0) < type.shape[axis], Id::out_of_range,
            "index {} lies outside the {} of dimension {}", index.value_or(0), type.shape[axis], axis);
    number =
        index && number ? std::optional(checked_mul_add(*number, type.shape[axis], *index)) : std::nullopt;
  }
  return {**array, number};
}

/// Without data, the elements are not followed.
void get_from_array(Interpreter& in, const Node& node) {
  const auto [array, number] = array_element(in, node, false);
  in.values[node.results[0]] = Scalar();
  if (!in.is_real() || !number) return;
  const auto found = array.elements.find(*number);
  if (found == array.elements.end())
    in.reporter(node)(Id::uninit_read, "this reads an element of a local array that nothing has set",
                      {"set it first; tilesim takes it for 0"});
  in.values[node.results[0]] = found == array.elements.end() ? Scalar(0) : found->second.first;
  in.set_shadow(node.results[0], found == array.elements.end() ? lanes::Shadow() : found->second.second);
}

void set_in_array(Interpreter& in, const Node& node) {
  const auto [array, number] = array_element(in, node, true);
  in.count_steps(8);
  if (in.is_real() && number)
    array.elements[*number] = {in.scalar(node.operands.back()), in.shadow(node.operands.back())};
}

}  // namespace

Handlers local_array_ops() {
  return {{"pto.declare_local_array", declare_array},
          {"pto.local_array_get", get_from_array},
          {"pto.local_array_set", set_in_array}};
}

}  // namespace tilesim::interp
