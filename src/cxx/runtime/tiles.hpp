// C++ tiles as the device's.
#pragma once

#include "cxx/runtime/buffers.hpp"

namespace tilesim::compat {

struct Storage {
  /// A stretch of instructions, with the most bytes that are known to be live at one of them.
  struct Period {
    std::array<Int, chip_spaces> live_bytes = {};
  };
  Int bytes = 0;
  int references = 1;
  Int address = dynamic;
  std::weak_ptr<RangeSet> home = {};  ///< The free space that the address came from.
  Int operand_address = dynamic;      ///< Of the tile whose scales it holds.
  Int written_at = 0;  ///< For scales, the number of MX matmuls that came before their latest write.
  std::shared_ptr<Period> last_needed = {};  ///< The one that ends with its first write, or its latest read.
};

}  // namespace tilesim::compat

namespace tilesim::runtime {

inline Where where_of(compat::Site site) { return {site.line, 0, site.file}; }

/// From a `pipe_t`.
inline Pipe pipe_numbered(int number) {
  using enum Pipe;
  constexpr std::array pipes = {s, v, m, mte1, mte2, mte3, all, fix};
  require(number >= 0 && number < length(pipes), Id::illegal_operand, "there is no pipe {}", number);
  return pipes[number];
}

/// Fails if that location is not modelled.
Space space_of(const compat::TileFacts& facts);
/// What auto mode gives a tile of this type.
Int automatic_bytes(const compat::TileFacts& facts);
bool is_of_scales(const compat::TileFacts& facts);
/// Fails if the type is not modelled or not legal. Some moves take the extents of a 4-bit tile for bytes.
TileType type_of(const compat::TileFacts& facts, bool counts_bytes = false);

/// Drops one reference, and with the last gives the space back.
void release_storage(compat::Storage* storage);

/// The tiles of one block. In auto mode it places them, each from its first use to the end of its scope. The
/// compiler would free a tile after its last use, which no run can foresee, so they may spill past their
/// memory.
class Tiles {
 public:
  /// How many times its size each memory has beyond its end, for that.
  static constexpr Int spare_copies = 3;

  Tiles(device::Core& core, const Model& model);

  /// `dynamic` if it has none.
  Int address_of(const compat::TileState& state);
  /// With its address, unless it is scratch.
  Tile tile_of(const compat::TileState& state, const isa::Role& role, bool counts_bytes = false);
  /// Once the call has all its operands: gives scratch its address, and fails if one is missing.
  void complete(isa::Call& call, const std::array<const compat::TileState*, isa::most_operands>& states);

  /// After the call, in auto mode. Fails if more tiles were live at once than their memory holds. A tile
  /// lives from its first write to its last read.
  void follow_lives(const isa::Call& call,
                    const std::array<const compat::TileState*, isa::most_operands>& states);

  /// Before the call. Scales without an address are read in room of their own, although the compiler would
  /// put them at a sixteenth of their operand's address. This fails where that could make a difference.
  void follow_scales(const isa::Call& call,
                     const std::array<const compat::TileState*, isa::most_operands>& states);

 private:
  struct ScaleRead {
    Int matmul;
    Int address;  ///< Of the tile's own room.
  };

  void locate(Tile& tile, const compat::TileState& state);
  Range take(Space space, Int bytes, Int alignment = datablock_bytes);
  /// How far into this operand the call reaches.
  Int reach_into(isa::Call& call, Tile& tmp);

  device::Core& core_;
  const Model& model_;
  std::array<std::shared_ptr<RangeSet>, chip_spaces> free_;  ///< Null until auto mode needs it.
  Range lent_;                                               ///< To the last call, whose tmp was too small.
  Footprint trial_;
  Int scaled_matmuls_ = 0;
  std::map<std::pair<Space, Int>, ScaleRead> scale_reads_;  ///< The latest for each operand's address.
  std::vector<std::shared_ptr<compat::Storage::Period>> periods_;
};

}  // namespace tilesim::runtime
