// The names by which users reach a kernel's arguments and tiles.
#include "api/executable.hpp"
#include "base/text.hpp"

namespace tilesim::api {

Port Executable::port_of(const interp::Named& named) const {
  const ir::Value& value = *named.value;
  const ir::Type& type = value.type;
  Port port = {value.name,
               type.is_scalar()   ? Port::Kind::scalar
               : type.is_memory() ? Port::Kind::memory
                                  : Port::Kind::tile,
               type.kind == ir::Kind::boolean || type.kind == ir::Kind::index
                   ? to_string(type)
                   : std::string(name_of(type.elem))};
  if (type.holds_tiles())
    std::tie(port.physical, port.valid) =
        std::pair(Shape{type.tile.rows, type.tile.cols}, Shape{type.tile.valid_rows, type.tile.valid_cols});
  std::tie(port.line, port.column) = std::pair(value.where.line, value.where.column);
  port.may_be_stored_to = type.is_memory() && sites_.is_stored_to[sites_.family[named.slot]];
  for (const std::set<Slot>* const families : {&sites_.rings, &sites_.workspaces, &sites_.flag_bases})
    port.is_scratch |= type.is_memory() && families->contains(sites_.family[named.slot]);
  return port;
}

std::vector<interp::Named> Executable::arguments() const {
  for (const Diagnostic& diagnostic : is_valid() ? std::vector<Diagnostic>{} : diagnostics()) {
    if (diagnostic.severity == Severity::error) throw Error(diagnostic);
  }
  std::vector<interp::Named> ports;
  for (const Slot slot : program_.body.arguments) ports.push_back({slot, program_.slots[slot]});
  return ports;
}

std::vector<interp::Named> Executable::results() const {
  std::vector<interp::Named> ports = arguments();
  std::erase_if(ports, [&](const interp::Named& port) {
    return !port.type().is_memory() || !sites_.is_stored_to[sites_.family[port.slot]] ||
           port_of(port).is_scratch;
  });
  for (interp::Named& port : ports) port.is_implied = true;
  const std::vector<Node>& nodes = program_.body.nodes;
  const auto last = std::find_if(nodes.rbegin(), nodes.rend(), [](const Node& node) {
    return node.instruction != nullptr || !node.bodies.empty();
  });
  if (!ports.empty() || last == nodes.rend() || last->instruction == nullptr) return ports;
  for (std::size_t i = 0; i < last->operands.size(); ++i) {
    const Slot slot = last->operands[i];
    const isa::Role& role = last->instruction->roles[i];
    if (slot != no_slot && role.is_out && role.kind == isa::Kind::tile)
      ports.push_back({slot, program_.slots[slot], true});
  }
  return ports;
}

interp::Named Executable::input(std::string_view name) const { return port(name, true); }

interp::Named Executable::output(std::string_view name, int stop_line) const {
  const interp::Named found = port(name, false, stop_line);
  require(found.type().kind != ir::Kind::multi_tile, Id::bad_input,
          "%{} is a multi-tile; name one of its tiles", found.value->name);
  return found;
}

void Executable::require_unambiguous(std::string_view name, bool is_input) const {
  const std::vector<interp::Named> all = arguments();
  const Int position = parse_integer(name).value_or(-1);
  if (position < 0 || position >= length(all)) return;
  const interp::Named named = port(name, is_input);
  if (named.slot == all[position].slot) return;
  const std::string_view kind = named.slot < all.size() ? "argument" : "tile";
  fail(Id::bad_input,
       fmt::format("{0} is both the position of an argument and the name of a{1} {2}; write %{3} for the "
                   "first, or %{0} for the second",
                   name, kind == "tile" ? "" : "n", kind, all[position].value->name),
       {}, named.value->where);
}

interp::Named Executable::port(std::string_view name, bool is_input, int stop_line) const {
  const bool is_a_name = name.starts_with('%');
  if (is_a_name) name.remove_prefix(1);
  std::vector<interp::Named> ports = arguments();
  const std::size_t argument_count = ports.size();
  // Each call adds more candidates, so that the earlier kinds keep their names.
  const auto find_among = [&](const auto& is_port) -> std::optional<interp::Named> {
    for (const bool in_callees : {false, true}) {
      for (Slot slot = argument_count; slot < program_.slots.size(); ++slot) {
        if (is_port(slot) && program_.is_inlined[slot] == in_callees && !program_.slots[slot]->name.empty())
          ports.push_back({slot, program_.slots[slot]});
      }
      const auto has_name = [&](const interp::Named& port) { return port.value->name == name; };
      const auto found = std::ranges::find_if(ports, has_name);
      if (found == ports.end()) continue;
      const auto latest = std::find_if(ports.rbegin(), ports.rend(), [&](const interp::Named& port) {
        return has_name(port) && port.value->where.line <= stop_line;
      });
      if (latest != ports.rend() && stop_line > 0) return *latest;
      if (const auto twin = std::find_if(found + 1, ports.end(), has_name); twin != ports.end()) {
        fail(Id::bad_input, fmt::format("the name {} is ambiguous: lines {} and {} both define it",
                                        quote(name), found->value->where.line, twin->value->where.line));
      }
      return *found;
    }
    return std::nullopt;
  };
  if (const auto found = find_among([&](Slot slot) {
        return program_.type(slot).kind == ir::Kind::tile && (!is_input || sites_.made_by[slot] != no_slot);
      }))
    return *found;
  const Int position = parse_integer(name).value_or(-1);
  const bool is_position = position >= 0 && position < static_cast<Int>(argument_count);
  if (is_position && !is_a_name) return ports[position];
  if (const auto found = find_among([&](Slot slot) { return !is_input && program_.type(slot).is_scalar(); }))
    return *found;
  if (is_position) return ports[position];
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const interp::Named& candidate : ports) names.push_back(candidate.value->name);
  fail(Id::bad_input,
       fmt::format("@{} has no argument{} named {}", program_.function->name,
                   is_input ? " or allocated tile" : ", tile or scalar", quote(name)),
       suggest(name, names));
}

}  // namespace tilesim::api
