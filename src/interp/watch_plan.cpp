#include "base/text.hpp"
#include "interp/watcher.hpp"
#include "numeric/number_text.hpp"

namespace tilesim::interp {
namespace {

/// A name may be defined in several regions.
std::vector<Slot> slots_named(const Program& program, std::string_view name, bool takes_tiles) {
  if (name.starts_with('%')) name.remove_prefix(1);
  std::vector<Slot> slots;
  std::vector<std::string> others;
  for (Slot slot = 0; slot < program.slots.size(); ++slot) {
    const ir::Value& value = *program.slots[slot];
    if (value.name.empty() || !(value.type.is_scalar() || (takes_tiles && value.type.kind == ir::Kind::tile)))
      continue;
    value.name == name ? slots.push_back(slot) : others.push_back(value.name);
  }
  if (slots.empty())
    fail(Id::bad_input,
         fmt::format("@{} has no {} named {}", program.function->name,
                     takes_tiles ? "tile or scalar" : "scalar", quote(name)),
         suggest(name, others));
  return slots;
}

void add_lines(const Body& body, std::set<int>& lines) {
  lines.insert(body.end.line);
  for (const Node& node : body.nodes) {
    lines.insert(node.op->where.line);
    for (const Body& inner : node.bodies) add_lines(inner, lines);
  }
}

void add_live_range(const Body& body, Slot slot, std::set<std::pair<Slot, const Node*>>& live) {
  bool is_defined = std::ranges::count(body.arguments, slot) > 0;
  std::vector<const Node*> unconfirmed;
  for (const Node& node : body.nodes) {
    bool is_used = false;
    if (is_defined) {
      for_each_within(node, [&](const Node& each) {
        unconfirmed.push_back(&each);
        is_used |= std::ranges::count(each.operands, slot) > 0;
      });
    } else {
      for (const Body& inner : node.bodies) add_live_range(inner, slot, live);
    }
    for (; is_used && !unconfirmed.empty(); unconfirmed.pop_back()) live.emplace(slot, unconfirmed.back());
    is_defined |= std::ranges::count(node.results, slot) > 0;
  }
}

void require_op_at(const Program& program, int line) {
  std::set<int> lines;
  add_lines(program.body, lines);
  lines.erase(0);
  if (lines.contains(line)) return;
  const auto next = lines.lower_bound(line);
  Notes notes;
  if (next != lines.begin())
    notes.push_back(fmt::format("the op before it starts at line {}", *std::prev(next)));
  if (next != lines.end()) notes.push_back(fmt::format("the op after it starts at line {}", *next));
  fail(Id::bad_input,
       fmt::format("the run cannot stop at line {}, where no op of @{} starts", line, program.function->name),
       notes);
}

}  // namespace

WatchPlan::WatchPlan(const Program& program, const Watch& watch) {
  for (const std::string& name : watch.names)
    std::ranges::copy(slots_named(program, name, true), std::back_inserter(watched));
  for (const Slot slot : watched) add_live_range(program.body, slot, live);
  if (watch.stop_at_line != 0) require_op_at(program, watch.stop_at_line);
  const std::string* last_name = nullptr;
  for (const auto& [name, value] : watch.when) {
    if (name == "block") {
      blocks.insert(static_cast<Int>(parse_element(trim(value), Elem::u16)));
      continue;
    }
    if (name == "core" && program.is_mixed) {
      cores.insert(parse_seat(value));
      continue;
    }
    if (last_name == nullptr || *last_name != name) conditions.emplace_back();
    last_name = &name;
    for (const Slot slot : slots_named(program, name, false)) {
      const ir::Type& type = program.type(slot);
      conditions.back().emplace_back(slot, type.kind == ir::Kind::boolean
                                               ? Bits{parse_boolean(trim(value))}
                                               : parse_element(trim(value), type.elem));
    }
  }
}

}  // namespace tilesim::interp
