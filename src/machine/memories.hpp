#pragma once

#include "machine/footprint.hpp"
#include "machine/global_memory.hpp"
#include "machine/profile.hpp"

namespace tilesim::inline machine {

/// All the memories that one core reaches. One on the chip takes no room until it is used.
class Memories {
 public:
  Memories(const Profile& profile, GlobalMemory& of_launch, std::uint8_t fill, Int spare_ub_bytes)
      : global(of_launch), profile_(profile), fill_(fill), spare_ub_bytes_(spare_ub_bytes) {}

  [[nodiscard]] Room room(Space space) const {
    return {profile_.room(space).bytes + (space == Space::ub ? spare_ub_bytes_ : 0),
            profile_.room(space).alignment};
  }
  ChipMemory& operator[](Space space) {
    std::optional<ChipMemory>& memory = on_chip_[index_of(space)];
    return memory ? *memory : memory.emplace(room(space).bytes, fill_);
  }
  Memory& of(const Access& access) {
    return access.is_global() ? static_cast<Memory&>(global.buffers[access.buffer]) : (*this)[access.space()];
  }

  GlobalMemory& global;

 private:
  const Profile& profile_;
  std::uint8_t fill_;
  Int spare_ub_bytes_;
  std::array<std::optional<ChipMemory>, chip_spaces> on_chip_;
};

}  // namespace tilesim::inline machine
