#pragma once

#include <memory>

#include "base/paged.hpp"
#include "interp/watcher.hpp"
#include "program/placement.hpp"

namespace tilesim::interp {

using device::MarkedOutput;

/// The tiles of one core: gives them their space in its device, and moves the user's data in and out.
class TileStore {
 public:
  /// Without a device, tiles get no addresses.
  TileStore(const Program& program, const program::Sites& sites,
            const std::vector<program::Placement>& placements, const Job& job, device::Launch& launch,
            std::optional<device::Core>& core)
      : program_(program),
        sites_(sites),
        placements_(placements),
        job_(job),
        findings_(launch.findings),
        core_(core),
        states_(sites.all.size()) {}

  /// A new tile from its site. `valid` gives the extents that the type leaves open, and `busy` the addresses
  /// of the site's earlier tiles that a loop still carries.
  std::shared_ptr<Tile> define(Slot slot, std::optional<Int> address, Shape valid,
                               const std::vector<Int>& busy);
  void move(Tile& tile, Int address);
  /// Call before an instruction uses the tile. One without an address takes over its space only now, because
  /// an earlier tile may have lived there since it was declared.
  void prepare(const Tile& tile);

  /// The valid region, as an output of the run. `writers` are those of its memory, if they were noted.
  MarkedOutput read(const Tile& tile, bool quietly, const Writers* writers);
  void note_on_map(const Tile& tile, const Footprint* footprint);
  [[nodiscard]] std::vector<MapEntry> map() const;

 private:
  struct State {
    std::shared_ptr<Tile> waiting;  ///< Defined, but not used yet.
    bool was_used;
  };

  void fill(const Tile& tile);

  const Program& program_;
  const program::Sites& sites_;
  const std::vector<program::Placement>& placements_;
  const Job& job_;
  Findings& findings_;
  std::optional<device::Core>& core_;
  Paged<State> states_;
  std::array<RangeMap<std::size_t>, chip_spaces> owners_;  ///< The site that last took over each shared byte.
  std::map<std::pair<Int, std::size_t>, MapEntry> map_;
};

/// Puts the tile at `address`, as the owner of its storage.
void set_address(Tile& tile, Int address, Int count = 1);

}  // namespace tilesim::interp
