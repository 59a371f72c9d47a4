#include "interp/spelling.hpp"

#include "interp/interpreter.hpp"

namespace tilesim::run {
namespace {

void add_flag_ids(const Body& body, std::set<Slot>& ids) {
  for (const Node& node : body.nodes) {
    if (find_sync_op(node.op->name) != nullptr) ids.insert(node.operands.begin(), node.operands.end());
    for (const Body& inner : node.bodies) add_flag_ids(inner, ids);
  }
}

/// Adds the values that the op at `where` can see, and returns whether it lies in this body.
bool add_scope(const Body& body, Where where, std::vector<Slot>& scope) {
  const std::size_t outer = scope.size();
  scope.insert(scope.end(), body.arguments.begin(), body.arguments.end());
  for (const Node& node : body.nodes) {
    if (node.op->where == where ||
        std::ranges::any_of(node.bodies, [&](const Body& inner) { return add_scope(inner, where, scope); }))
      return true;
    scope.insert(scope.end(), node.results.begin(), node.results.end());
  }
  scope.resize(outer);
  return false;
}

}  // namespace

std::string IrSpelling::flag(std::string_view op, hazards::Flag flag, std::string_view variable) const {
  if (variable.empty())
    return fmt::format("pto.{}[<{}>, <{}>, <EVENT_ID{}>]", op, name_of(flag.from), name_of(flag.to), flag.id);
  return fmt::format("pto.{}_dyn [#pto.pipe<{}>, #pto.pipe<{}>, %{}]", op, name_of(flag.from),
                     name_of(flag.to), variable);
}

std::string IrSpelling::barrier(Pipe pipe) const { return fmt::format("pto.barrier <{}>", name_of(pipe)); }

std::vector<std::string> IrSpelling::variables_holding(Int id) const {
  const Program& program = in_.launch.program;
  const auto [entry, is_new] = candidates_.try_emplace(in_.current);
  std::vector<Slot>& slots = entry->second;
  if (is_new) {
    std::set<Slot> ids;
    add_flag_ids(program.body, ids);
    if (!ids.empty()) add_scope(program.body, in_.current, slots);
    std::erase_if(slots, [&](Slot slot) { return !ids.contains(slot); });
  }
  std::vector<std::string> names;
  for (const Slot slot : slots) {
    if (const auto* value = std::get_if<Scalar>(&in_.values[slot]);
        value != nullptr && *value == static_cast<Bits>(id))
      names.push_back(program.slots[slot]->name);
  }
  return names;
}

}  // namespace tilesim::run
