#pragma once

#include "cxx/runtime/tiles.hpp"

namespace tilesim::runtime {

/// What a session keeps for each of its cores.
struct CoreState {
  CoreId id;
  compat::Site latest;
  isa::Call call = {};  ///< Kept between instructions, to spare its construction.
  std::optional<CoreType> type = {};
  std::optional<device::Core> core = {};
  std::optional<Tiles> tiles = {};

  bool is_busy = false;       ///< Its thread is in the runtime, and not in the user's code.
  bool is_lost = false;       ///< A stray access has ended it.
  bool is_cancelled = false;  ///< It waits for what will not come.
  bool has_just_stored = false;
  lanes::Mark scalar_mark = 0;                        ///< Of the approximate values that it has read.
  std::map<std::pair<int, int>, int> drawn_ids = {};  ///< For each pair of pipes.
  Hf32 hf32 = Hf32::off;
  // For the pushes that quantise.
  std::optional<Bits> word = {};
  std::optional<Tile> words = {};
};

}  // namespace tilesim::runtime
