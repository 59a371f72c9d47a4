#pragma once

#include "base/seat.hpp"
#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"
#include "machine/profile.hpp"

namespace tilesim::inline machine {

/// All the memories that one core reaches. One on the chip takes no room until it is used.
class Memories {
 public:
  using OnChip = PerSpace<std::optional<ChipMemory>>;

  Memories(const Rooms& rooms, GlobalMemory& of_launch, std::uint8_t fill, OnChip shared = {})
      : global(of_launch), rooms_(rooms), fill_(fill), on_chip_(std::move(shared)) {}

  [[nodiscard]] const Room& room(Space space) const { return rooms_[index_of(space)]; }
  ChipMemory& operator[](Space space) {
    std::optional<ChipMemory>& memory = on_chip_[space];
    return memory ? *memory : memory.emplace(room(space).bytes, fill_);
  }
  Memory& of(const Access& access) {
    return access.is_global() ? static_cast<Memory&>(global.buffers[access.buffer]) : (*this)[access.space()];
  }

  Memory& of(const Region& region) {
    return region.tile == nullptr ? static_cast<Memory&>(global.buffers[region.buffer])
                                  : (*this)[region.space()];
  }
  [[nodiscard]] bool has_used(Space space) const {
    return on_chip_.find(space) != nullptr && on_chip_.find(space)->has_value();
  }
  /// The byte that the memories on the chip start with.
  [[nodiscard]] std::uint8_t fill() const { return fill_; }

  GlobalMemory& global;

 private:
  Rooms rooms_;
  std::uint8_t fill_;

  OnChip on_chip_;
};

}  // namespace tilesim::inline machine
