// What the definitions of the instructions share. `pto-inst.hpp` takes the two macros back.
#pragma once

#include "sync.hpp"

/// The last parameters of an instruction: the events that it waits for, and its line.
#define TILESIM_TAIL                                                                              \
  tilesim::compat::After e1 = {}, tilesim::compat::After e2 = {}, tilesim::compat::After e3 = {}, \
                         tilesim::compat::Site site = tilesim::compat::Site::here()
/// Takes the name, the inputs, the outputs and the attributes, as PTO IR has them.
#define TILESIM_ISSUE(...) (tilesim::compat::issue({site, {e1, e2, e3}}, __VA_ARGS__), RecordEvent{})

namespace tilesim::compat {

/// An instruction's result, if these are all tiles. That tells a further tile from an event.
template <typename... Tiles>
using IfTiles = std::enable_if_t<(pto::is_tile_data_v<Tiles> && ...), pto::RecordEvent>;

/// An attribute whose choices are listed in the order of the enum.
template <typename Enum>
Attribute choose(const char* name, Enum value, std::initializer_list<const char*> choices) {
  const auto position = static_cast<std::size_t>(value);
  return {name, position < choices.size() ? choices.begin()[position] : "no enumerator",
          static_cast<std::int64_t>(position)};
}

template <typename Algorithm>
Attribute precision(Algorithm algorithm) {
  return choose("precisionType", algorithm, {"default", "high_precision"});
}

inline Attribute comparison(pto::CmpMode mode) {
  return choose("cmpMode", mode, {"eq", "ne", "lt", "le", "gt", "ge"});
}

}  // namespace tilesim::compat
