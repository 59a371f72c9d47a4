#include "emit/writer.hpp"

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
                                     tile.valid_rows, tile.valid_cols, ir_type_of(tile.type)));
  if (is_new) {
    entry->second = fresh_name(tile.is_from_cpp() ? fmt::format("tile_l{}", tile.where.line)
                                                  : std::string(tile.name.empty() ? role : tile.name));
  }
  return {entry->second, is_new};
}

}  // namespace tilesim::emit
