#pragma once

#include <set>

#include "program/sites.hpp"

namespace tilesim::program {

/// What a walk over every op, without data, has found.
struct Survey {
  std::map<Slot, Int> family_tmp_bytes;             ///< The most that an instruction really uses as tmp.
  std::set<std::pair<std::size_t, Int>> addresses;  ///< Each site, with each address that the trace gives it.
  bool has_computed_address = false;
  bool uses_hidden_scratch = false;
  bool runs_threads = false;
  std::map<std::size_t, View>
      largest_views;  ///< For each pointer argument, among the views of constant shape.
};

/// Where a tile without an address goes.
struct Placement {
  Int address = 0;
  Int bytes = 0;  ///< Of one copy. A tile that a loop carries into its next trip has several.
  Int copies = 1;
  bool is_shared = false;  ///< With a tile that lives at another time.
};

/// One space for each site. Sites in `named` are filled or read by the user, and the second half of the pair
/// says that they live to the end. Fails with `out-of-range` if the live tiles do not fit.
std::vector<Placement> place(const Program& program, const Sites& sites, const Survey& survey,
                             const std::map<Slot, bool>& named, const Profile& profile);

/// The bytes between the rotating buffers of a multi-tile, or the size of a plain tile.
inline Int slot_bytes(const TileType& type) {
  return up32(std::max(type.reach_bytes(), reserved_by_ptoas(type).bytes()));
}

}  // namespace tilesim::program
