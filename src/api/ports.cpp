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

void Executable::require_valid() const {
  for (const Diagnostic& diagnostic : is_valid() ? std::vector<Diagnostic>{} : diagnostics()) {
    if (diagnostic.severity == Severity::error) throw Error(diagnostic);
  }
}

std::vector<interp::Named> Executable::arguments() const {
  require_valid();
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
  require_valid();
  const std::vector<Slot>& all = program_.body.arguments;
  const Int position = parse_integer(name).value_or(-1);
  if (position < 0 || position >= length(all)) return;
  const interp::Named named = port(name, is_input);
  if (named.slot == all[position]) return;
  const std::string_view kind = named.slot < all.size() ? "argument" : "tile";
  fail(Id::bad_input,
       fmt::format("{0} is both the position of an argument and the name of a{1} {2}; write %{3} for the "
                   "first, or %{0} for the second",
                   name, kind == "tile" ? "" : "n", kind, program_.slots[all[position]]->name),
       {}, named.value->where);
}

interp::Named Executable::port(std::string_view name, bool is_input, int stop_line) const {
  const bool is_a_name = name.starts_with('%');
  if (is_a_name) name.remove_prefix(1);
  require_valid();
  std::call_once(is_indexed_, [&] {
    for (Slot slot = 0; slot < program_.slots.size(); ++slot) {
      if (!program_.slots[slot]->name.empty()) slots_by_name_.emplace(program_.slots[slot]->name, slot);
    }
  });
  const auto named = [&](Slot slot) { return interp::Named{slot, program_.slots[slot]}; };
  const std::vector<Slot>& arguments = program_.body.arguments;
  const auto is_tile = [&](Slot slot) {
    return slot < arguments.size() ||
           (program_.type(slot).kind == ir::Kind::tile && (!is_input || sites_.made_by[slot] != no_slot));
  };
  const auto is_scalar = [&](Slot slot) { return !is_input && program_.type(slot).is_scalar(); };
  const auto find_among = [&](const auto& is_port) -> std::optional<interp::Named> {
    for (const bool in_callees : {false, true}) {
      std::vector<interp::Named> found;
      for (auto [entry, end] = slots_by_name_.equal_range(name); entry != end; ++entry) {
        if (is_port(entry->second) && program_.is_inlined[entry->second] == in_callees)
          found.push_back(named(entry->second));
      }
      const auto latest = std::find_if(found.rbegin(), found.rend(), [&](const interp::Named& port) {
        return port.value->where.line <= stop_line;
      });
      if (latest != found.rend() && stop_line > 0) return *latest;
      if (found.size() > 1)
        fail(Id::bad_input, fmt::format("the name {} is ambiguous: lines {} and {} both define it",
                                        quote(name), found[0].value->where.line, found[1].value->where.line));
      if (!found.empty()) return found[0];
    }
    return std::nullopt;
  };
  if (const auto found = find_among(is_tile)) return *found;
  const Int position = parse_integer(name).value_or(-1);
  const bool is_position = position >= 0 && position < length(arguments);
  if (is_position && !is_a_name) return named(arguments[position]);
  if (const auto found = find_among(is_scalar)) return *found;
  if (is_position) return named(arguments[position]);
  std::vector<std::string> names;
  for (const bool of_scalars : {false, true}) {
    for (Slot slot = 0; slot < program_.slots.size(); ++slot) {
      if (!program_.slots[slot]->name.empty() &&
          (of_scalars ? !is_tile(slot) && is_scalar(slot) : is_tile(slot)))
        names.push_back(program_.slots[slot]->name);
    }
  }
  fail(Id::bad_input,
       fmt::format("@{} has no argument{} named {}", program_.function->name,
                   is_input ? " or allocated tile" : ", tile or scalar", quote(name)),
       suggest(name, names));
}

}  // namespace tilesim::api
