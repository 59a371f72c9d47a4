// Arrays and structs of scalars that a function keeps for itself.
#include "base/text.hpp"
#include "interp/interpreter.hpp"
#include "numeric/number_text.hpp"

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
  require(
      element.kind == (type.holds_indices ? ir::Kind::index : ir::Kind::number) && element.elem == type.elem,
      Id::illegal_operand, "the elements of this array are {}",
      type.holds_indices ? "of the type index" : name_of(type.elem));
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

void declare_struct(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 0, 1);
  static_cast<void>(in.result_type(node, ir::Kind::structure));
  in.values[node.results[0]] = std::make_shared<LocalArray>();
}

/// The same for a struct, whose fields are numbered in order.
std::pair<LocalArray&, std::optional<Int>> struct_field(Interpreter& in, const Node& node, bool sets) {
  Interpreter::expect(node, sets ? 2 : 1, sets ? 0 : 1);
  const ir::Type& type = in.type(node.operands[0]);
  const auto* fields = std::get_if<std::shared_ptr<LocalArray>>(&in.values[node.operands[0]]);
  require(fields != nullptr && type.kind == ir::Kind::structure, Id::illegal_operand,
          "the first operand of {} must be a struct", node.op->name);
  const std::string* const written = node.attribute("path");
  std::vector<Int> path;
  for (const std::string& step : split(written == nullptr ? std::string_view() : *written, ','))
    path.push_back(parse_integer(step).value_or(-1));
  const auto field = std::ranges::find(type.fields, path, &ir::Field::path);
  if (field == type.fields.end())
    fail(Id::illegal_operand,
         fmt::format("[{}] leads to no scalar in {}", written == nullptr ? "" : *written, to_string(type)));
  const ir::Type& value = in.type(sets ? node.operands.back() : node.results[0]);
  require(value.kind == ir::Kind::number && value.elem == field->elem, Id::illegal_operand,
          "this field is {}", field->elem);
  return {**fields, field - type.fields.begin()};
}

/// Without data, only event ids are followed, and those only while the path is known.
bool follows_elements(const Interpreter& in, const Node& node) {
  return in.is_real() || (in.type(node.operands[0]).holds_indices && in.core && in.core->has_history());
}

template <auto locate>
void get(Interpreter& in, const Node& node) {
  const auto [array, number] = locate(in, node, false);
  in.values[node.results[0]] = Scalar();
  if (!follows_elements(in, node) || !number) return;
  const auto found = array.elements.find(*number);
  if (found == array.elements.end() && !in.is_real()) return;
  if (found == array.elements.end())
    in.reporter(node)(
        Id::uninit_read,
        fmt::format("this reads {} that nothing has set",
                    in.type(node.operands[0]).kind == ir::Kind::structure ? "a field of a struct"
                                                                          : "an element of a local array"),
        {"set it first; tilesim takes it for 0"});
  in.values[node.results[0]] = found == array.elements.end() ? Scalar(0) : found->second.first;
  in.set_shadow(node.results[0], found == array.elements.end() ? lanes::Shadow() : found->second.second);
}

template <auto locate>
void set(Interpreter& in, const Node& node) {
  const auto [array, number] = locate(in, node, true);
  in.count_steps(8);
  if (!follows_elements(in, node)) return;
  if (!number) return array.elements.clear();
  array.elements[*number] = {in.scalar(node.operands.back()), in.shadow(node.operands.back())};
}

}  // namespace

Handlers local_array_ops() {
  return {{"pto.declare_local_array", declare_array},    {"pto.local_array_get", get<array_element>},
          {"pto.local_array_set", set<array_element>},   {"pto.declare_eventid_array", declare_array},
          {"pto.eventid_array_get", get<array_element>}, {"pto.eventid_array_set", set<array_element>},
          {"pto.declare_struct", declare_struct},        {"pto.struct_get", get<struct_field>},
          {"pto.struct_set", set<struct_field>}};
}

}  // namespace tilesim::interp
