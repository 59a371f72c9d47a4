#include "emit/writer.hpp"

#include "isa/binding.hpp"

namespace tilesim::emit {

void Writer::add(std::string_view statement) {
  body_.append(indent_, ' ').append(statement).push_back('\n');
  ++statements_;
}

std::string Writer::fresh_name(const std::string& stem) {
  const Int use = ++uses_[stem];
  return use == 1 ? stem : fresh_name(fmt::format("{}_{}", stem, use));
}

std::pair<std::string, bool> Writer::name_tile(const Tile& tile, std::string_view role) {
  const auto [entry, is_new] =
      tiles_.try_emplace(fmt::format("{} {} {} {} {} {}", tile.name, tile.where.line, tile.address,
                                     tile.valid_rows, tile.valid_cols, to_string(tile.type)));
  if (is_new) {
    entry->second = fresh_name(tile.is_from_cpp() ? fmt::format("tile_l{}", tile.where.line)
                                                  : std::string(tile.name.empty() ? role : tile.name));
  }
  return {entry->second, is_new};
}

std::map<std::string_view, std::string> Writer::stated_attributes(const isa::Call& call) {
  // PTOAS wants these spelled out, or C++ has another default.
  static const std::set<std::string_view> always = {"rmode",      "satmode",     "cmpMode", "coalesce",
                                                    "quant_type", "maskPattern", "axis",    "offset"};
  const isa::Instruction& instruction = *call.instruction;
  const auto tmp = std::ranges::find(instruction.roles, isa::Kind::scratch, &isa::Role::kind);
  const bool has_tmp = tmp != instruction.roles.end() && call.has(tmp - instruction.roles.begin());
  std::map<std::string_view, std::string> stated;
  for (std::size_t i = 0; i < instruction.attributes.size(); ++i) {
    const isa::Attribute& attribute = instruction.attributes[i];
    if (call.attributes[i] != attribute.fallback || always.contains(attribute.name) ||
        (has_tmp && (attribute.name == "isBinary" || attribute.name == "exhausted")))
      stated[attribute.name] = encode(attribute, call.attributes[i]);
  }
  return stated;
}

}  // namespace tilesim::emit
