#include "interp/spelling.hpp"

#include "interp/interpreter.hpp"

namespace tilesim::interp {
namespace {

void add_flag_ids(const Body& body, std::set<Slot>& ids) {
  for (const Node& node : body.nodes) {
    if (node.known.synchronises) ids.insert(node.operands.begin(), node.operands.end());
    for (const Body& inner : node.bodies) add_flag_ids(inner, ids);
  }
}

}  // namespace

std::string IrSpelling::flag(std::string_view op, checks::Flag flag, std::string_view variable) const {
  if (variable.empty())
    return fmt::format("pto.{}[<{}>, <{}>, <EVENT_ID{}>]", op, name_of(flag.from), name_of(flag.to), flag.id);
  return fmt::format("pto.{}_dyn [#pto.pipe<{}>, #pto.pipe<{}>, %{}]", op, name_of(flag.from),
                     name_of(flag.to), variable);
}

std::string IrSpelling::barrier(Pipe pipe) const { return fmt::format("pto.barrier <{}>", name_of(pipe)); }

void IrSpelling::find_scopes(const Body& body, const std::set<Slot>& ids, const Visible* innermost) const {
  const auto define = [&](const std::vector<Slot>& slots) {
    for (const Slot slot : slots) {
      if (ids.contains(slot)) innermost = &visible_.emplace_back(Visible{slot, innermost});
    }
  };
  define(body.arguments);
  for (const Node& node : body.nodes) {
    scopes_.try_emplace(node.op->where, innermost);
    for (const Body& inner : node.bodies) find_scopes(inner, ids, innermost);
    define(node.results);
  }
}

std::vector<std::string> IrSpelling::variables_holding(Int id) const {
  // An unrolled kernel may see very many, and the one that is meant stands near its use.
  constexpr int most_tried = 64;
  const Program& program = in_.exec.program;
  if (scopes_.empty()) {
    std::set<Slot> ids;
    add_flag_ids(program.body, ids);
    find_scopes(program.body, ids, nullptr);
  }
  std::vector<std::string> names;
  const Visible* each = scopes_[in_.current];
  for (int tried = 0; each != nullptr && tried < most_tried; each = each->outer, ++tried) {
    if (const auto* value = std::get_if<Scalar>(&in_.values[each->slot]);
        value != nullptr && *value == static_cast<Bits>(id))
      names.insert(names.begin(), program.slots[each->slot]->name);
  }
  return names;
}

}  // namespace tilesim::interp
