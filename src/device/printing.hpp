// What a user sees of tiles and views.
#pragma once

#include "device/core.hpp"

namespace tilesim::device {

/// Prints aligned cells, 16 to a line, each line led by the position of its first. It stops after
/// `most_lines`, and returns whether that left nothing out.
bool print_grid(const Log& out, Shape shape, const std::function<std::string(Int row, Int col)>& cell,
                Int most_lines);

/// A tile's valid region, with `_` for an unwritten element. Returns whether that left nothing out.
bool print_tile(const Log& out, std::string_view title, Core& core, const Tile& tile);
/// Whether the last call put a NaN into the valid region of this destination.
bool wrote_nan(Core& core, const Tile& tile);

/// A loop that moves a tile could otherwise list it at every address.
inline constexpr std::size_t most_map_entries = 512;
void note_use(MapEntry& entry, const Tile& tile, const Footprint& footprint);

/// What TPRINT shows: all of a tile, or of a view.
class Printout {
 public:
  /// Fails unless the chip can print such elements.
  static void verify(const Model& model, Elem elem);

  Printout(const Tile& tile, const ChipMemory& ub);
  Printout(const View& view, GlobalBuffer& buffer);

  /// `format` counts TPRINT's three formats from 0.
  void print(const Log& out, std::string_view title, Int format) const;

  Shape shape;

 private:
  Elem elem_;
  std::function<Bits(Int row, Int col)> element_;
};

}  // namespace tilesim::device
